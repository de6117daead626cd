"""`topic-stg`: paths from a user and a session, through topics, to users and sessions, and on to topics and posts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.text.folding import TopicFolding
from graphrec.text.inference import Floats
from graphrec.text.rows import Ints, row_sum

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from graphrec.walks.plans import Social

Compare = Literal["walk", "dot", "cosine", "hellinger", "jensen-shannon"]
SOURCES = ("history", "session", "social")


@dataclass(frozen=True, eq=False)
class TopicPlan:
    """Paths source → topic → user or session → topic, and from there to posts."""

    model: tuple[str, str, int, str, int]
    """The fields of the key of the model whose Topic nodes are walked."""
    about: TopicFolding
    """Gives any post's ABOUT edges."""
    beta: float
    propagate: bool
    compare: Compare
    session_length: int
    session_lengths: Mapping[str, int]
    empty_session: Literal["latest", "user"]
    window: int | None
    social: Social | None
    anchor_weight: float
    anchors: Mapping[str, list[str]]
    """By user id."""


class Shares(NamedTuple):
    """Users' first shares of posts that have a row. Each user's lie together, in time order."""

    starts: Ints
    """Where each user's begin, and where the last one's end."""
    rows: Ints
    times: Ints

    def of(self, user: int) -> slice:
        return slice(self.starts[user], self.starts[user + 1])


class TopicGraph:
    """The graph at one time. A share stands for a post of the user who shared it, in their session of that time."""

    def __init__(self, plan: TopicPlan, about: csr_array, shares: Shares, session_lengths: Ints) -> None:
        self.plan, self.about, self.shares, self.session_lengths = plan, about, shares, session_lengths
        self.masses = masses = np.bincount(shares.rows, minlength=about.shape[0]).astype(np.float64) @ about
        self.per_mass: Floats = np.divide(1.0, masses, out=np.zeros_like(masses), where=masses > 0)

    def sources(self, user: int, session_time: int, ties: Mapping[int, float]) -> Floats:
        """What the first step brings each topic, in a row for each of SOURCES. `ties` are other users' weights."""
        plan, mine = self.plan, self.shares.of(user)
        rows, times, length = self.shares.rows[mine], self.shares.times[mine], int(self.session_lengths[user])
        opens = session_time - session_time % length
        start, end = times.searchsorted((opens, opens + length))
        if start == end > 0 and plan.empty_session == "latest":
            start = times.searchsorted(times[end - 1] - times[end - 1] % length)
        beta = plan.beta if start < end else 1.0
        sources = np.zeros((len(SOURCES), self.about.shape[1]))
        usable = {other: tie for other, tie in ties.items() if len(self.shares.rows[self.shares.of(other)])}
        handed = plan.social.share if plan.social and usable else 0.0
        sources[0], sources[1] = beta * (1 - handed) * self._mean(rows), (1 - beta) * self._mean(rows[start:end])
        scale = beta * handed / (sum(usable.values()) or 1)
        for other, tie in usable.items():
            sources[2] += scale * tie * self._mean(self.shares.rows[self.shares.of(other)])
        return sources

    def _mean(self, rows: Ints) -> Floats:
        return row_sum(self.about, rows) / max(1, len(rows))

    def preference(self, source: Floats) -> Floats:
        """`source` times Φ: two more steps, by way of the posts of each topic and their users and sessions."""
        if not self.plan.propagate or not source.any():
            return source
        starts, users, sizes, user_sizes = self._sessions
        arrived = np.add.reduceat((self.about @ (source * self.per_mass))[self.shares.rows], starts)
        to_user = arrived * sizes / (sizes + user_sizes)
        per_post = np.bincount(users, to_user)[users] / user_sizes + (arrived - to_user) / sizes
        preference: Floats = np.bincount(self.shares.rows, per_post.repeat(sizes), self.about.shape[0]) @ self.about
        return preference

    @cached_property
    def phi(self) -> Floats:
        """Topics × topics, for when many users are asked about."""
        return np.array([self.preference(topic) for topic in np.eye(self.about.shape[1])])

    @cached_property
    def _sessions(self) -> tuple[Ints, Ints, Ints, Ints]:
        """For each session: its first share, its user, its number of shares, and its user's."""
        counts = np.diff(self.shares.starts)
        bins = self.shares.times // self.session_lengths.repeat(counts)
        opens = np.append(True, bins[1:] != bins[:-1])
        opens[self.shares.starts[:-1][counts > 0]] = True
        starts = np.flatnonzero(opens)
        users = self.shares.starts.searchsorted(starts, side="right") - 1
        return starts, users, np.diff(starts, append=len(bins)), counts[users]

    def scores(self, preference: Floats, posts: csr_array) -> Floats:
        compare = self.plan.compare
        if compare in ("walk", "dot"):
            return posts @ (preference * self.per_mass if compare == "walk" else preference)  # type: ignore[no-any-return]
        post = np.arange(posts.shape[0]).repeat(np.diff(posts.indptr))
        sums: Floats = np.bincount(post, self.terms(preference, posts.indices, posts.data), posts.shape[0]).astype(
            np.float64
        )
        if compare == "cosine":
            lengths = np.sqrt(np.bincount(post, posts.data**2, posts.shape[0]) * (preference @ preference))
            return sums / np.where(lengths > 0, lengths, 1.0)
        return 1 - np.sqrt(np.maximum(0, 1 - sums))

    def terms(self, preference: Floats, topics: NDArray[np.integer], weights: Floats) -> Floats:
        """What each ABOUT edge adds to the sum that its post's score is made from."""
        liked: Floats = preference[topics]
        if self.plan.compare == "hellinger":
            return np.sqrt(liked * weights)
        if self.plan.compare == "jensen-shannon":
            from scipy.special import xlogy

            both = liked + weights
            return -(xlogy(liked, liked / both) + xlogy(weights, weights / both)) / np.log(4)  # type: ignore[no-any-return]
        return liked * weights * (self.per_mass[topics] if self.plan.compare == "walk" else 1.0)
