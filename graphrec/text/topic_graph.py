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
from graphrec.times import LATEST
from graphrec.walks.plans import Node, Social
from graphrec.walks.relations import Label

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Compare = Literal["walk", "dot", "cosine", "hellinger", "jensen-shannon"]
SOURCES = ("history", "session", "social")


@dataclass(frozen=True, eq=False)
class TopicPlan:
    """Paths source → topic → user or session → topic, and from there to posts."""

    about: TopicFolding
    """Gives any post's ABOUT edges. Its digest tells its Topic nodes from other models'."""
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

    def node(self, topic: int) -> Node:
        """In a path, a topic goes by its heaviest words."""
        return Node(Label.Word, f"topic {topic}", self.about.names[topic])


class Shares(NamedTuple):
    """Users' first shares of posts that have a row. Each user's lie together, in time order."""

    starts: Ints
    """Where each user's begin, and where the last one's end."""
    rows: Ints
    times: Ints

    def of(self, user: int) -> slice:
        return slice(self.starts[user], self.starts[user + 1])


class Sessions:
    """The shares of all times with their ABOUT edges, side by side in the order of users and sessions.

    A share of a post that has had several texts is there once for each. It counts at the T with since < T <= until.
    """

    def __init__(self, about: csr_array, shares: Shares, since: Ints, until: Ints, lengths: Ints) -> None:
        self.about, self.shares, self.lengths = about, shares, lengths
        self.since, self.until, self.edges = np.maximum(since, shares.times), until, about[shares.rows]
        self.settled = int(max(self.since.max(initial=0), until[until < LATEST].max(initial=0))) + 1
        """From this time on, nothing changes."""
        counts = np.diff(shares.starts)
        bins = shares.times // lengths.repeat(counts)
        self.opens = np.diff(bins, prepend=0) != 0
        self.opens[shares.starts[:-1][counts > 0]] = True
        self.session_of = self.opens.cumsum() - 1
        self.user_of = shares.starts.searchsorted(np.flatnonzero(self.opens), side="right") - 1


class TopicGraph:
    """The graph at one time. A share stands for a post of the user who shared it, in their session of that time."""

    def __init__(self, plan: TopicPlan, sessions: Sessions, time: int) -> None:
        from scipy.sparse import csr_array

        self.plan, self.sessions, self.time, edges = plan, sessions, time, sessions.edges
        self._asked = 0
        self._visible = visible = (sessions.since < time) & (sessions.until >= time)
        if plan.window:
            visible &= sessions.shares.times >= time - plan.window
        # A run is a stretch of a session that is all visible or all hidden. Its edges are one row, and no copy.
        opens = sessions.opens.copy()
        opens[1:] |= visible[1:] != visible[:-1]
        bounds = np.append(np.flatnonzero(opens), len(opens))
        self._runs = csr_array((edges.data, edges.indices, edges.indptr[bounds]), (len(bounds) - 1, edges.shape[1]))
        self._counted, self._session = visible[bounds[:-1]].astype(np.float64), sessions.session_of[bounds[:-1]]
        self._sizes = np.bincount(self._session, np.diff(bounds) * self._counted)
        self.masses: Floats = self._counted @ self._runs
        self.per_mass: Floats = np.divide(1.0, self.masses, out=np.zeros_like(self.masses), where=self.masses > 0)

    def sources(self, user: int, session_time: int, ties: Mapping[int, float]) -> Floats:
        """What the first step brings each topic, in a row for each of SOURCES. `ties` are other users' weights."""
        plan, (rows, times), length = self.plan, self._shared_by(user), int(self.sessions.lengths[user])
        opens = session_time - session_time % length
        start, end = times.searchsorted((opens, opens + length))
        if start == end > 0 and plan.empty_session == "latest":
            start = times.searchsorted(times[end - 1] - times[end - 1] % length)
        beta = plan.beta if start < end else 1.0
        others = [(tie, theirs) for other, tie in ties.items() if len(theirs := self._shared_by(other)[0])]
        handed = beta * plan.social.share if plan.social and others else 0.0
        sources = np.zeros((len(SOURCES), len(self.masses)))
        sources[0], sources[1] = (beta - handed) * self._mean(rows), (1 - beta) * self._mean(rows[start:end])
        if others:
            sources[2] = (
                handed * sum(tie * self._mean(theirs) for tie, theirs in others) / sum(tie for tie, _ in others)
            )
        return sources

    def _shared_by(self, user: int) -> tuple[Ints, Ints]:
        shares = self.sessions.shares
        visible = self._visible[own := shares.of(user)]
        return shares.rows[own][visible], shares.times[own][visible]

    def _mean(self, rows: Ints) -> Floats:
        return row_sum(self.sessions.about, rows) / max(1, len(rows))

    def preference(self, source: Floats) -> Floats:
        """`source` times Φ: two more steps, by way of the posts of each topic and their users and sessions."""
        if not self.plan.propagate or not source.any():
            return source
        self._asked += 1
        # Φ costs as much as one walk for each topic, so it pays only once that many have been asked for.
        return source @ self._phi if self._asked > len(source) else self._walked(source)

    def _walked(self, source: Floats) -> Floats:
        users, sizes = self.sessions.user_of, np.maximum(self._sizes, 1)
        user_sizes = np.maximum(np.bincount(users, self._sizes), 1)[users]
        arrived = np.bincount(self._session, self._runs @ (source * self.per_mass) * self._counted)
        to_user = arrived * sizes / (sizes + user_sizes)
        per_post = np.bincount(users, to_user)[users] / user_sizes + (arrived - to_user) / sizes
        preference: Floats = per_post[self._session] * self._counted @ self._runs
        return preference

    @cached_property
    def _phi(self) -> Floats:
        return np.array([self._walked(topic) for topic in np.eye(len(self.masses))])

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
