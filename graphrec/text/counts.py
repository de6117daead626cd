"""Posts as bags of words, and the filters on posts and words that come before any model."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.errors import TooLittleDataError
from graphrec.text.words import Tokens, tokenise

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Counts(NamedTuple):
    """How often each post holds each word. The words are sorted, so nothing depends on the order of the posts."""

    matrix: csr_array
    words: list[str]

    def totals(self) -> NDArray[np.float64]:
        """Each word's count over all posts."""
        return np.bincount(self.matrix.indices, self.matrix.data, len(self.words)).astype(np.float64)

    def of_posts(self, posts: NDArray[Any]) -> Counts:
        """Some of the posts, by index or mask."""
        return Counts(self.matrix[posts], self.words)

    def frequent(self, min_count: int = 10, max_count: int | None = None) -> Counts:
        """The words whose counts lie in a range, ends included. It is an error if there are none.

        >>> count_words(["owls hunt mice", "owls sleep"]).frequent(2).words
        ['owls']
        """
        totals = self.totals()
        require_words(self)
        kept = np.flatnonzero((totals >= max(min_count, 1)) & (totals <= (max_count or np.inf)))
        if not len(kept):
            wanted = f"{min_count} to {max_count} times" if max_count else f"{min_count} times or more"
            raise TooLittleDataError(
                f"too little text: no word occurs {wanted} in {self.matrix.shape[0]:,} posts. "
                f"Load more posts, or set min_count={int(totals[totals > 0].min())}."
            )
        return Counts(self.matrix[:, kept], [self.words[word] for word in kept])


def require_words(counts: Counts) -> None:
    if not counts.matrix.nnz:
        raise TooLittleDataError("there are no words to work with. Load posts that have text, or choose a later time.")


def count_words(texts: Sequence[str]) -> Counts:
    """
    >>> counts = count_words(["owls, owls and bats", "", "bats"])
    >>> counts.words, counts.matrix.toarray().tolist()
    (['bats', 'owls'], [[1.0, 2.0], [0.0, 0.0], [1.0, 0.0]])
    """
    tokens = tokenise(texts)
    words = sorted(tokens.vocabulary)
    return Counts(count_known(tokens, len(texts), columns_of(words)), words)


def columns_of(words: Sequence[str]) -> dict[str, int]:
    return {word: column for column, word in enumerate(words)}


def count_known(tokens: Tokens, texts: int, columns: Mapping[str, int]) -> csr_array:
    """Texts × columns. Words without a column are left out."""
    column = np.array([columns.get(word, -1) for word in tokens.vocabulary], np.int32)[tokens.word]
    known = column >= 0
    return _tally(tokens.text[known], column[known], (texts, len(columns)))


def pooled(matrix: csr_array, groups: NDArray[np.integer], size: int) -> csr_array:
    """The sum of each group's rows. `groups` gives every row a number below `size`."""
    return _tally(groups, np.arange(len(groups)), (size, len(groups))) @ matrix


def _tally(rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]) -> csr_array:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def in_dictionary(words: Sequence[str], dictionary: Collection[str] | None = None) -> NDArray[np.bool_]:
    """Without a dictionary, every word that is not a hashtag or mention and has no digit counts as in it."""
    if dictionary is None:
        return np.array([word[0] not in "#@" and not any(map(str.isdigit, word)) for word in words], bool)
    listed = set(tokenise(list(dictionary)).vocabulary)
    return np.array([word in listed for word in words], bool)


def filter_posts(
    counts: Counts,
    *,
    languages: Sequence[str] | None = None,
    has_link: NDArray[np.bool_] | None = None,
    known: NDArray[np.bool_] | None = None,
) -> NDArray[np.bool_]:
    """Which posts pass. Each filter is on if its argument is given.

    `languages` keeps posts in English and those that name no language. `has_link` drops posts with links.
    `known`, from `in_dictionary`, drops posts with half or more of their words outside the dictionary.
    """
    kept = np.ones(counts.matrix.shape[0], bool)
    if languages is not None:
        kept &= np.array([language.lower().partition("-")[0] in ("en", "") for language in languages], bool)
    if has_link is not None:
        kept &= ~has_link
    if known is not None:
        kept &= counts.matrix @ np.where(known, 1.0, -1.0) > 0
    return kept


def select_features(
    counts: Counts, *, features: int = 3500, t1: int = 100, t2: int = 50, dictionary: Collection[str] | None = None
) -> NDArray[np.intp]:
    """The words, seen more than `t2` times, whose posts are richest in uncommon dictionary words. Best first."""
    totals = counts.totals()
    post_weights = counts.matrix @ (in_dictionary(counts.words, dictionary) / np.maximum(max(t1, 1), totals))
    eligible = np.flatnonzero(totals > t2)
    holds = counts.matrix[:, eligible].sign()
    scores = post_weights @ holds / holds.sum(axis=0)
    # Single precision, so that equal scores tie, and go by word, in whatever order they were summed.
    return eligible[np.argsort(-scores.astype(np.float32), kind="stable")[:features]]
