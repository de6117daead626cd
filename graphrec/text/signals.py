"""Words that mark a day, and words that mark a user."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.progress import log
from graphrec.text.counts import Counts, pooled, require_words
from graphrec.walks.plans import significant


class Trend(NamedTuple):
    day: int
    word: str
    times: int
    """The word's count on that day."""
    mean: float
    """Its mean over all days; per post, if normalised."""
    sigmas: float
    """How many standard deviations the day lies above the mean."""


class Anchors(NamedTuple):
    words: list[str]
    coverage: float
    """The share of the user's posts that hold one of the words."""


def trending(
    counts: Counts, days: NDArray[np.integer], *, sigmas: float = 3.0, min_count: int = 10, normalise: bool = False
) -> list[Trend]:
    """The words that are `sigmas` standard deviations above their daily mean: by day, then by excess over the mean.

    `days` numbers each post's day. Every day from the first to the last counts, also one without posts.
    `normalise` divides a count by its day's posts.
    """
    require_words(counts)
    span = int(days.max() - days.min()) + 1
    if span < sigmas**2 + 1:
        log.warning(
            f"The posts span {span} of the {np.ceil(sigmas**2 + 1):.0f} days that a word needs "
            f"to rise {sigmas:g} standard deviations. Load more days, or lower sigmas."
        )
    dates, date, posts = np.unique(days, return_inverse=True, return_counts=True)
    cells = pooled(counts.matrix, date, len(dates)).tocoo()
    day, word, count = cells.row, cells.col, cells.data
    value = count / posts[day] if normalise else count
    mean = (np.bincount(word, value) / span)[word]
    excess = value - mean
    silent_days = span - np.bincount(word)[word]
    deviation = np.sqrt((np.bincount(word, excess**2)[word] + silent_days * mean**2) / span)
    rounding = 1e-9 * mean
    found = np.flatnonzero((count >= min_count) & (deviation > rounding) & (excess >= sigmas * deviation - rounding))
    found = np.array(sorted(found, key=lambda i: (day[i], -significant(excess[i]), counts.words[word[i]])), int)
    return [
        Trend(int(dates[day[i]]), counts.words[word[i]], int(count[i]), float(mean[i]), float(excess[i] / deviation[i]))
        for i in found
    ]


def anchor_words(
    counts: Counts, users: NDArray[np.integer], days: NDArray[np.integer], *, anchor_days: int = 3
) -> dict[int, Anchors]:
    """For each user who has any, the words that nobody else uses and that they use on `anchor_days` days or more.

    `users` and `days` number each post's author and day.
    """
    cells = counts.matrix.tocoo()
    post, word = cells.row, cells.col
    owner = np.zeros(len(counts.words), users.dtype)
    owner[word] = users[post]
    shared = np.zeros(len(counts.words), bool)
    shared[word[owner[word] != users[post]]] = True
    private = ~shared[word]
    word_days = np.unique(np.column_stack((word[private], days[post[private]])), axis=0)
    is_anchor = np.bincount(word_days[:, 0], minlength=len(counts.words)) >= max(anchor_days, 1)
    covered, posts = np.bincount(users[np.unique(post[is_anchor[word]])]), np.bincount(users)
    anchors: dict[int, Anchors] = {}
    for anchor in np.flatnonzero(is_anchor):
        user = int(owner[anchor])
        anchors.setdefault(user, Anchors([], float(covered[user] / posts[user]))).words.append(counts.words[anchor])
    return anchors
