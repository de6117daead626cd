"""The inner steps of walks: from the start to the weighted nodes that the last steps leave from."""

from typing import NamedTuple

import numpy as np

from graphrec.jit import compiled, inlined, unsigned, variable
from graphrec.kernel.heap import EVERYONE, NOBODY, Floats, Heap, Ints, Marks, all_before, cut, target_of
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
    START,
    TO_ACCOUNTS,
    Table,
)
from graphrec.kernel.ranking import BANDS, holder, select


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


class _Reached(NamedTuple):
    """Scratch for one step at a time."""

    spans: Ints
    nodes: Ints
    weights: Floats
    origins: Ints
    """For each node: the first edge by which it was reached << 20 | the entry that the edge left from."""
    places: Ints
    histogram: Marks


@compiled
def spread(heap: Heap, marks: Marks, steps: Table, starts: Ints, time: int) -> Frontiers:
    size, most = len(starts) + 1, 0
    for step in steps:
        parent = int(step[PARENT]) - FIRST_STEP
        size += int(step[KEEP])
        most = max(most, int(step[CAP]) * (int(steps[parent, KEEP]) if parent >= 0 else len(starts) + 1) + 1)
    bounds, columns = np.ones(FIRST_STEP + len(steps) + 1, np.int64), np.full((3, size), -1, np.int64)
    out = Frontiers(bounds, columns[0], np.ones(size), columns[1], columns[2])
    for entry, node in enumerate(starts):
        out.nodes[entry] = node
    out.nodes[len(starts)] = EVERYONE
    bounds[START], bounds[POOL], bounds[POOL + 1] = 0, len(starts), len(starts) + 1
    columns = np.empty((3, most), np.int64)
    reached = _Reached(
        np.empty((size, 4), np.int64), columns[0], np.empty(most), columns[1], columns[2], np.empty(BANDS, np.int32)
    )
    for number in range(len(steps) if len(starts) else 0):
        count = _follow(heap, marks, steps[number], out, reached, time)
        bounds[FIRST_STEP + number + 1] = _keep(
            heap, int(steps[number, KEEP]), reached, count, out, bounds[FIRST_STEP + number]
        )
    return out


@inlined
def _follow(heap: Heap, marks: Marks, step: Table, out: Frontiers, reached: _Reached, time: int) -> int:
    """Takes one step from its parent's frontier, and returns how many nodes it reaches."""
    first, last = out.bounds[int(step[PARENT])], out.bounds[int(step[PARENT]) + 1]
    slot, cap, rate, asker = int(step[SLOT_]), int(step[CAP]), step[RATE], out.nodes[0]
    to_accounts, before_me, damping = step[TO_ACCOUNTS] != 0, step[BEFORE_ME] != 0, step[DAMPING]
    spans, nodes, weights, origins = reached.spans, reached.nodes, reached.weights, reached.origins
    all_before(heap, out.nodes[first:last], slot, time, spans)
    count = unsigned(0)
    for entry in range(first, last):
        at, start, edge = out.times[entry] if before_me else time, spans[entry - first, 0], spans[entry - first, 1]
        if before_me:
            edge = cut(heap, start, edge, at)
        weight, left = out.weights[entry] * damped((edge - start) >> 1, damping), cap
        while edge > start and left:
            edge -= 2
            node = holder(heap, target_of(heap, edge), time) if to_accounts else target_of(heap, edge)
            if node in (asker, NOBODY):
                continue
            left -= 1
            # Written without a branch on whether the node is new, which a processor cannot foresee.
            nodes[count], weights[count], origins[count] = node, 0.0, edge << 20 | entry
            mark = marks[unsigned(node)]
            count += unsigned(mark == 0)
            mark = mark if mark else np.int32(count)
            marks[unsigned(node)] = mark
            weights[unsigned(mark - 1)] += weight * decayed((at - heap[unsigned(edge)]) * rate) if rate else weight
    for place in range(count):
        marks[unsigned(nodes[place])] = 0
    return variable(count)


@inlined
def _keep(heap: Heap, keep: int, reached: _Reached, count: int, out: Frontiers, filled: int) -> int:
    """Writes the heaviest nodes from entry `filled` on, and returns where they end."""
    kept = select(heap, reached.nodes, reached.weights[:count], keep, reached.places, reached.histogram)
    total = 0.0
    for each in range(kept):
        total += reached.weights[unsigned(reached.places[each])]
    for each in range(kept):
        place, entry = unsigned(reached.places[each]), unsigned(filled + each)
        out.nodes[entry], out.weights[entry] = reached.nodes[place], reached.weights[place] / total
        out.times[entry], out.parents[entry] = (
            heap[unsigned(reached.origins[place] >> 20)],
            reached.origins[place] & 0xFFFFF,
        )
    return filled + kept
