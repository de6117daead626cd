"""The two fits, on plain arrays. Each is drawn towards the built-in values, which matters when examples are few."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from graphrec.kernel.heap import Floats, Ints

_MIX_PRIOR = 0.05
_EXPONENT_PRIOR = 5.0
_LEAST_PART = 0.002
"""A walk or a half-life that brings less of the shared items' sums is not worth its time."""


def _minimum(loss: Callable[[Floats], tuple[float, Floats]], start: Floats) -> Floats:
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x  # type: ignore[no-any-return]


def fit_mix(
    hits: Floats, totals: Floats, importance: Floats, landings: Ints, weights: Floats, curve: Floats
) -> tuple[Floats, Floats]:
    """Weights of the walks, and a curve for each landing, that minimise -log(the shared item's sum / all items' sums).

    `hits` and `totals` are masses by example, walk and half-life; `landings` gives each walk's.
    """
    walks, shape = len(weights), (landings.max() + 1, len(curve))
    start = np.log(np.concatenate((weights, np.tile(curve, shape[0]))))
    hits, totals = hits.reshape(len(hits), -1), totals.reshape(len(totals), -1)

    def unpack(logs: Floats) -> tuple[Floats, Floats]:
        return np.exp(logs[:walks]), np.exp(logs[walks:]).reshape(shape)

    def mix(logs: Floats) -> Floats:
        weights, curves = unpack(logs)
        return (weights[:, None] * curves[landings]).ravel()

    def by_parameter(parts: Floats) -> Floats:
        by_curve = np.zeros(shape)
        np.add.at(by_curve, landings, parts.reshape(walks, -1))
        return np.concatenate((parts.reshape(walks, -1).sum(axis=1), by_curve.ravel()))

    def loss(logs: Floats) -> tuple[float, Floats]:
        mixed = mix(logs)
        hit, total = hits @ mixed, totals @ mixed
        slope = by_parameter(mixed * ((importance / total) @ totals - (importance / hit) @ hits))
        value = importance @ np.log(total / hit) + _MIX_PRIOR / 2 * np.sum((logs - start) ** 2)
        return float(value), slope + _MIX_PRIOR * (logs - start)

    logs = _minimum(loss, start)
    parts = by_parameter(mix(logs) * ((importance / (hits @ mix(logs))) @ hits)) / importance.sum()
    return unpack(np.where(parts < _LEAST_PART, -np.inf, logs))


def fit_exponents(tables: list[Floats], answers: list[Floats]) -> Floats:
    """Exponents under which a softmax over each shortlist favours the shared items. The first signal is the sum."""
    logs, wanted = np.log(np.concatenate(tables)), np.concatenate(answers)
    sizes = np.array([len(table) for table in tables])
    starts = sizes.cumsum() - sizes
    importance = np.add.reduceat(wanted, starts)

    def loss(exponents: Floats) -> tuple[float, Floats]:
        powers = logs[:, 0] + logs @ exponents
        powers -= np.maximum.reduceat(powers, starts).repeat(sizes)
        scores = np.exp(powers)
        sums = np.add.reduceat(scores, starts)
        value = importance @ np.log(sums) - wanted @ powers + _EXPONENT_PRIOR / 2 * exponents @ exponents
        return float(value), (scores * (importance / sums).repeat(sizes) - wanted) @ logs + _EXPONENT_PRIOR * exponents

    return _minimum(loss, np.zeros(logs.shape[1]))
