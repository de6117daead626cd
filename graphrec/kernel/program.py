"""A plan of walks as the tables that the kernel runs. Walks that begin alike, or end alike, share that work."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.kernel.layout import SLOT
from graphrec.walks.plans import WalkPlan
from graphrec.walks.signals import ITEM_SIGNALS
from graphrec.walks.steps import HALF_LIVES, Curve, Step

Table = NDArray[np.float64]
"""Whole numbers are held as floats too: one plain array passes into compiled code fastest."""

START, POOL, FIRST_STEP = range(3)
"""Frontiers: where the walks start, Everyone, and then what each inner step reaches."""

# Columns of a step. A last step, or landing, has no PARENT, RATE or KEEP, but a curve.
SLOT_, CAP, DAMPING, PARENT, RATE, KEEP, BEFORE_ME, TO_ACCOUNTS, FILTER_FIRST, RATES = range(10)
CURVE = RATES + len(HALF_LIVES)
# Columns of a walk.
FRONTIER, LANDING, WEIGHT = range(3)


class Program(NamedTuple):
    steps: Table
    landings: Table
    walks: Table
    exponents: Table


def compile_plan(plan: WalkPlan) -> Program:
    steps: dict[tuple[int, Step], int] = {}
    landings: dict[tuple[Step, Curve], int] = {}
    walks = []
    for walk, curve in zip(plan.walks, plan.curves, strict=True):
        frontier = POOL if walk.from_everyone else START
        for step in walk.steps[:-1]:
            frontier = steps.setdefault((frontier, step), FIRST_STEP + len(steps))
        walks.append((frontier, landings.setdefault((walk.last, curve), len(landings)), walk.weight))
    signals = (*ITEM_SIGNALS, *(walk.name for walk in plan.walks)) if plan.exponents else ()
    return Program(
        _table([_row(step, parent) for parent, step in steps], RATES),
        _table([_row(step, 0, plan.filter_first) + _curve(curve) for step, curve in landings], CURVE + len(HALF_LIVES)),
        _table(walks, 3),
        np.array([plan.exponents.get(name, 0.0) for name in signals], np.float64),
    )


def _row(step: Step, parent: int, filter_first: bool = False) -> list[float]:
    rate = 1 / step.half_life if step.half_life else 0.0
    flags = step.before_me, step.to_accounts, filter_first
    return [SLOT[step.hop], step.cap, step.damping, parent, rate, step.keep, *flags]


def _curve(curve: Curve) -> list[float]:
    padding = [0.0] * (len(HALF_LIVES) - len(curve))
    return [1 / half_life for half_life, _ in curve] + padding + [weight for _, weight in curve] + padding


def _table(rows: list[Any], columns: int) -> Table:
    return np.array(rows, np.float64).reshape(-1, columns)
