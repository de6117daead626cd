"""The expectation step of LDA and pLSI: which topics a document's words come from. Fitting and fold-in share it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from graphrec.jit import compiled, inlined

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float64]

_ITERATIONS = 50
_SETTLED = 1e-3  # the share of a document's words that may still move between topics
_NEGLIGIBLE = 1e-9  # a topic with so little weight in a document does not recover, and is skipped
_TINY = 1e-100


def expected_counts(
    documents: csr_array, word_topics: Floats, *, alpha: float, collect: bool = False
) -> tuple[Floats, Floats]:
    """How many of each document's words each topic accounts for, and, if collected, the same per word.

    With a Dirichlet prior `alpha` this is LDA's variational step; with 0 it is pLSI's EM. Every document starts
    from equal topics and stops by itself, so its result depends on nothing else.
    """
    topics = word_topics.shape[1]
    by_document = np.zeros((documents.shape[0], topics))
    by_word = np.zeros((len(word_topics) if collect else 0, topics))
    starts, words = documents.indptr.astype(np.int64), documents.indices.astype(np.int64)
    longest = int(np.diff(starts).max(initial=0))
    scratch = np.empty(topics), np.empty(longest), np.empty(topics * longest)
    _infer(starts, words, documents.data, word_topics, float(alpha), by_document, by_word, *scratch)
    return by_document, by_word


@inlined
def _exp_digamma(x: float) -> float:
    """Three steps of the recurrence, then the asymptotic series: good to about five digits."""
    y = x + 2.5
    return (y + (1 / 24 - 37 / 5760 / (y * y)) / y) * math.exp(-1 / x - 1 / (x + 1) - 1 / (x + 2))


@inlined
def _explain(counts: Floats, local: Floats, weights: Floats, ratios: Floats) -> None:
    """Sets `ratios` to each word's count over its likelihood under the weights."""
    size = len(counts)
    for word in range(size):
        ratios[word] = _TINY
    for topic in range(len(weights)):
        weight = weights[topic]
        if weight:
            row = local[topic * size :]
            for word in range(size):
                ratios[word] += weight * row[word]
    for word in range(size):
        ratios[word] = counts[word] / ratios[word]


@compiled
def _infer(
    starts: NDArray[np.int64],
    all_words: NDArray[np.int64],
    all_counts: Floats,
    word_topics: Floats,
    alpha: float,
    by_document: Floats,
    by_word: Floats,
    weights: Floats,
    ratios: Floats,
    local: Floats,
) -> None:
    topics = len(weights)
    for document in range(len(by_document)):
        start, end = starts[document], starts[document + 1]
        words, counts, mass, size = all_words[start:end], all_counts[start:end], by_document[document], end - start
        length = 0.0
        for word in range(size):
            length += counts[word]
            for topic in range(topics):
                local[topic * size + word] = word_topics[words[word], topic]
        for topic in range(topics):
            weights[topic] = 1.0
        for iteration in range(_ITERATIONS):
            _explain(counts, local, weights, ratios)
            moved = heaviest = 0.0
            for topic in range(topics):
                share = 0.0
                if weights[topic]:
                    row = local[topic * size :]
                    for word in range(size):
                        share += ratios[word] * row[word]
                    share *= weights[topic]
                moved += abs(share - mass[topic])
                mass[topic] = share
                heaviest = max(heaviest, share)
            if moved <= _SETTLED * length or iteration == _ITERATIONS - 1:
                break
            floor = _NEGLIGIBLE * (_exp_digamma(alpha + heaviest) if alpha else heaviest)
            for topic in range(topics):
                if weights[topic]:
                    weight = _exp_digamma(alpha + mass[topic]) if alpha else mass[topic]
                    weights[topic] = weight if weight > floor else 0.0
        if len(by_word):
            for word in range(size):
                for topic in range(topics):
                    by_word[words[word], topic] += weights[topic] * ratios[word] * word_topics[words[word], topic]
