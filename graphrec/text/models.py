"""Fitted text models. Each is a few plain arrays, from which any post's vector follows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from graphrec.text.counts import Counts, columns_of, count_known, require_words
from graphrec.text.inference import Floats, expected_counts
from graphrec.text.words import tokenise

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class TextModel:
    """`arrays` is all there is to store: the class called on them gives the model back.

    A post's vector depends on the arrays and its text alone. It is zero if the post has no word that the model knows.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.arrays = dict(arrays)

    @classmethod
    def of(cls, words: Sequence[str], **arrays: NDArray[Any]) -> Self:
        return cls({"words": np.frombuffer("\n".join(words).encode(), np.uint8), **arrays})

    @cached_property
    def words(self) -> list[str]:
        return self.arrays["words"].tobytes().decode().split("\n")

    @cached_property
    def _columns(self) -> dict[str, int]:
        return columns_of(self.words)

    def counts(self, texts: Sequence[str]) -> csr_array:
        """Texts × the model's words."""
        return count_known(tokenise(texts), len(texts), self._columns)


class Tfidf(TextModel):
    """Arrays: `words`, `idf`."""

    def vectors(self, texts: Sequence[str]) -> csr_array:
        """Sparse rows of unit length, with a column per word."""
        return unit_tfidf(self.counts(texts), self.arrays["idf"])


class TopicModel(TextModel):
    """Arrays: `words`, `word_topics` (words × topics)."""

    @cached_property
    def word_topics(self) -> Floats:
        return np.array(self.arrays["word_topics"], np.float64, order="C")

    def topics(self, texts: Sequence[str]) -> Floats:
        """Texts × topics: weights that are not negative and sum to 1."""
        raise NotImplementedError

    def top_words(self, top: int = 10) -> list[list[tuple[str, float]]]:
        """Each topic's heaviest words, with their weights."""
        return [
            [(self.words[word], float(weights[word])) for word in np.argsort(-weights, kind="stable")[:top]]
            for weights in self.word_topics.T
        ]


class Lsi(TopicModel):
    """Also `idf`. The topics are singular vectors, so their words' weights have signs."""

    def vectors(self, texts: Sequence[str]) -> Floats:
        """Texts × dimensions: rows of unit length."""
        projected = unit_tfidf(self.counts(texts), self.arrays["idf"]) @ self.word_topics
        return _divided(projected, np.linalg.norm(projected, axis=1))

    def topics(self, texts: Sequence[str]) -> Floats:
        return self.vectors(texts) ** 2


class Mixture(TopicModel):
    """LDA or pLSI. Also `alpha`, LDA's prior on a post's topics, which is 0 in pLSI, and `shares`.

    `shares` is each topic's share of all words, largest first. Topics that the data has no use for end up near 0.
    """

    def topics(self, texts: Sequence[str]) -> Floats:
        # The prior is not added: it would give every post an edge to every topic.
        mass, _ = expected_counts(self.counts(texts), self.word_topics, alpha=self.arrays["alpha"].item())
        return _divided(mass, mass.sum(axis=1))


def fit_tfidf(counts: Counts) -> Tfidf:
    """
    >>> from graphrec.text.counts import count_words
    >>> model = fit_tfidf(count_words(["owls hunt", "owls sleep"]))
    >>> model.words, model.vectors(["owls hunt mice"]).toarray().tolist()
    (['hunt', 'owls', 'sleep'], [[1.0, 0.0, 0.0]])
    """
    require_words(counts)
    return Tfidf.of(counts.words, idf=inverse_frequency(counts.matrix))


def inverse_frequency(documents: csr_array) -> Floats:
    """ln(documents / documents with the word). Empty documents do not count, and a word in none weighs nothing."""
    holding = np.bincount(documents.indices, minlength=documents.shape[1])
    return np.where(holding, np.log(np.count_nonzero(np.diff(documents.indptr)) / np.maximum(holding, 1)), 0.0)


def unit_tfidf(documents: csr_array, idf: Floats) -> csr_array:
    weighted = documents.copy()
    weighted.data *= idf[weighted.indices]
    weighted.eliminate_zeros()
    row = np.repeat(np.arange(weighted.shape[0]), np.diff(weighted.indptr))
    weighted.data /= np.sqrt(np.bincount(row, weighted.data**2))[row]
    return weighted


def strongest(topics: Floats, *, most: int = 5, least_weight: float = 0.02) -> csr_array:
    """Each post's few main topics, scaled to sum to 1 again: its edges in the graph. The heaviest always stays.

    >>> strongest(np.array([[0.6, 0.2, 0.2], [0, 0, 0]]), most=2).toarray().round(2).tolist()
    [[0.75, 0.25, 0.0], [0.0, 0.0, 0.0]]
    """
    from scipy.sparse import csr_array

    chosen = np.argsort(-topics, axis=1, kind="stable")[:, :most]
    weights = np.take_along_axis(topics, chosen, axis=1)
    weights[:, 1:] *= weights[:, 1:] >= least_weight
    weights = _divided(weights, weights.sum(axis=1))
    post, place = np.nonzero(weights)
    return csr_array((weights[post, place], (post, chosen[post, place])), shape=topics.shape)


def _divided(rows: Floats, sizes: Floats) -> Floats:
    rows /= np.where(sizes > 0, sizes, 1.0)[:, None]
    return rows
