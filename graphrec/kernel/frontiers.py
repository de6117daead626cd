"""The inner steps of walks: from the start to the weighted nodes that the last steps leave from."""

from typing import NamedTuple

import numpy as np

from graphrec.jit import compiled, inlined
from graphrec.kernel.heap import EVERYONE, NOBODY, Floats, Heap, Ints, Marks, edges_before, target_of
from graphrec.kernel.program import (
    BEFORE_ME,
    CAP,
    DAMPING,
    FIRST_STEP,
    KEEP,
    PARENT,
    POOL,
    RATE,
    SLOT_,
    TO_ACCOUNTS,
    Table,
)
from graphrec.kernel.ranking import best_places, holder


class Frontiers(NamedTuple):
    """Frontier f is the entries from `bounds[f]` to `bounds[f + 1]`."""

    bounds: Ints
    nodes: Ints
    weights: Floats
    times: Ints
    """Of one edge by which the entry was reached."""
    parents: Ints
    """The entry that this edge left from, or -1."""


@inlined
def decayed(scaled_age: float) -> float:
    base = 1.0 + scaled_age
    return float(1.0 / (base * np.sqrt(base)))


@inlined
def damped(degree: int, damping: float) -> float:
    if damping == 0 or degree == 1:
        return 1.0
    if damping == 1:
        return 1.0 / degree
    return float(1.0 / np.sqrt(degree) if damping == 0.5 else np.exp(-damping * np.log(degree)))


@compiled
def spread(heap: Heap, marks: Marks, steps: Table, starts: Ints, time: int) -> Frontiers:
    size = len(starts) + 1
    for step in steps:
        size += int(step[KEEP])
    bounds = np.zeros(FIRST_STEP + len(steps) + 1, np.int64)
    out = Frontiers(
        bounds, np.empty(size, np.int64), np.ones(size), np.empty(size, np.int64), np.full(size, -1, np.int64)
    )
    for entry, node in enumerate(starts):
        out.nodes[entry] = node
    out.nodes[len(starts)] = EVERYONE
    bounds[POOL], bounds[POOL + 1] = len(starts), len(starts) + 1
    if len(starts):
        for number, step in enumerate(steps):
            bounds[FIRST_STEP + number + 1] = _take(heap, marks, step, out, bounds[FIRST_STEP + number], time)
    else:
        bounds[FIRST_STEP:] = 1
    return out


@compiled
def _take(heap: Heap, marks: Marks, step: Table, out: Frontiers, filled: int, time: int) -> int:
    """Writes one step's frontier from entry `filled` on, and returns where it ends."""
    first, last = out.bounds[int(step[PARENT])], out.bounds[int(step[PARENT]) + 1]
    slot, cap, rate, asker = int(step[SLOT_]), int(step[CAP]), step[RATE], out.nodes[0]
    to_accounts = step[TO_ACCOUNTS] != 0
    most = (last - first) * cap + 1
    nodes, weights, origins = np.empty(most, np.int64), np.empty(most), np.empty((most, 2), np.int64)
    count = 0
    for entry in range(first, last):
        at = out.times[entry] if step[BEFORE_ME] else time
        start, edge = edges_before(heap, out.nodes[entry], slot, at)
        weight = out.weights[entry] * damped((edge - start) >> 1, step[DAMPING])
        left = cap
        while edge > start and left:
            edge -= 2
            node = holder(heap, target_of(heap, edge), time) if to_accounts else target_of(heap, edge)
            if node in (asker, NOBODY):
                continue
            left -= 1
            # Written without a branch on whether the node is new, which a processor cannot foresee.
            nodes[count], weights[count], origins[count, 0], origins[count, 1] = node, 0.0, edge, entry
            mark = marks[np.uint64(node)]
            count += mark == 0
            mark = mark if mark else count
            marks[np.uint64(node)] = mark
            weights[np.uint64(mark - 1)] += weight * decayed((at - heap[np.uint64(edge)]) * rate) if rate else weight
    for node in nodes[:count]:
        marks[np.uint64(node)] = 0

    kept = best_places(heap, nodes, weights[:count], int(step[KEEP]))
    total = 0.0
    for place in kept:
        total += weights[place]
    for place in kept:
        out.nodes[filled], out.weights[filled] = nodes[place], weights[place] / total
        out.times[filled], out.parents[filled] = heap[origins[place, 0]], origins[place, 1]
        filled += 1
    return filled
