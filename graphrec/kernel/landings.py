"""The last steps of walks. Walks that end in the same step take it together, each source node once."""

from typing import NamedTuple

import numpy as np

from graphrec.jit import compiled, inlined, unsigned
from graphrec.kernel.frontiers import Frontiers, damped, decayed
from graphrec.kernel.heap import Floats, Heap, Ints, Marks, all_before, all_edges, target_of
from graphrec.kernel.layout import TWEET
from graphrec.kernel.program import CAP, CURVE, DAMPING, FILTER_FIRST, FRONTIER, LANDING, RATES, SLOT_, WEIGHT, Table
from graphrec.kernel.ranking import BARRED, ITEM, SHARERS, is_filtered, passes


class Sources(NamedTuple):
    """The nodes that last steps leave from. Those of landing l are from `bounds[l]` to `bounds[l + 1]`."""

    bounds: Ints
    edges: Ints
    """For each source: where its edges before T start and end."""
    weights: Floats
    """Summed over the walks that reach the source, each times the walk's weight."""
    damping: Floats
    first_visit: Ints
    visits: Ints
    """For each visit of a walk to a source: the walk, its entry in the frontiers, and the next visit or -1."""


class Arrivals(NamedTuple):
    """Every edge by which a last step reached an item, and the items."""

    source: Ints
    item: Ints
    """A place in `items`."""
    age: Floats
    decay: Floats
    items: Ints
    sums: Floats


@compiled
def gather(heap: Heap, marks: Marks, landings: Table, walks: Table, frontiers: Frontiers, time: int) -> Sources:
    most = 0
    for walk in walks:
        most += frontiers.bounds[int(walk[FRONTIER]) + 1] - frontiers.bounds[int(walk[FRONTIER])]
    bounds = np.zeros(len(landings) + 1, np.int64)
    edges, visits = np.empty((most, 4), np.int64), np.empty((most, 3), np.int64)
    nodes, weights, damping, first_visit = (
        np.empty(most, np.int64),
        np.zeros(most),
        np.empty(most),
        np.full(most, -1, np.int64),
    )
    count = visit = 0
    for number, landing in enumerate(landings):
        for walk in range(len(walks)):
            if walks[walk, LANDING] != number:
                continue
            frontier = int(walks[walk, FRONTIER])
            for entry in range(frontiers.bounds[frontier], frontiers.bounds[frontier + 1]):
                node = frontiers.nodes[entry]
                nodes[count] = node
                count += marks[node] == 0
                marks[node] = marks[node] if marks[node] else count
                source = marks[node] - 1
                weights[source] += walks[walk, WEIGHT] * frontiers.weights[entry]
                visits[visit, 0], visits[visit, 1], visits[visit, 2] = walk, entry, first_visit[source]
                first_visit[source] = visit
                visit += 1
        first = bounds[number]
        all_before(heap, nodes[first:count], int(landing[SLOT_]), time, edges[first:])
        for source in range(first, count):
            marks[unsigned(nodes[source])] = 0
            damping[source] = damped(max(1, (edges[source, 1] - edges[source, 0]) >> 1), landing[DAMPING])
        bounds[number + 1] = count
    return Sources(bounds, edges, weights, damping, first_visit, visits)


@inlined
def _apply_curve(landing: Table, ages: Floats, decays: Floats) -> None:
    """A loop of its own, which the compiler turns into vector instructions."""
    for arrival in range(len(ages)):
        decays[arrival] = 0.0
    for part in range(CURVE - RATES):
        rate, weight = landing[RATES + part], landing[CURVE + part]
        if weight:
            for arrival in range(len(ages)):
                decays[arrival] += weight * decayed(ages[arrival] * rate)


@inlined
def _cap_after_filter(heap: Heap, marks: Marks, rules: Ints, start: int, end: int, cap: int, time: int) -> int:
    """How many of the last edges hold `cap` to open items."""
    edge = end
    while edge > start and cap:
        edge -= 2
        cap -= marks[target_of(heap, edge)] != BARRED and passes(heap, rules, target_of(heap, edge), time)
    return (end - edge) >> 1


@compiled
def land(heap: Heap, marks: Marks, rules: Ints, landings: Table, sources: Sources, time: int) -> Arrivals:
    """Items that are marked BARRED get nothing; those that fail the rules get a sum of 0."""
    most = 1
    for number, landing in enumerate(landings):
        for source in range(sources.bounds[number], sources.bounds[number + 1]):
            start, end, cap = sources.edges[source, 0], sources.edges[source, 1], int(landing[CAP])
            if landing[FILTER_FIRST]:
                cap = _cap_after_filter(heap, marks, rules, start, end, cap, time)
            sources.edges[source, 0] = max(start, end - 2 * cap)
            most += (end - sources.edges[source, 0]) >> 1
    origins, places, items = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    ages, decays = np.empty(most), np.empty(most)
    count = found = unsigned(0)
    for number, landing in enumerate(landings):
        first = count
        for source in range(sources.bounds[number], sources.bounds[number + 1]):
            for edge in range(sources.edges[source, 0], sources.edges[source, 1], 2):
                item = unsigned(target_of(heap, edge))
                mark = marks[item]
                items[found] = item
                found += unsigned(mark == 0)
                mark = mark if mark else np.int32(found)
                marks[item] = mark
                origins[count], places[count], ages[count] = source, mark - 1, time - heap[unsigned(edge)]
                count += unsigned(mark != BARRED)
        _apply_curve(landing, ages[first:count], decays[first:count])

    sums = np.zeros(found)
    for arrival in range(count):
        origin = unsigned(origins[arrival])
        sums[unsigned(places[arrival])] += sources.weights[origin] * sources.damping[origin] * decays[arrival]
    for place in range(found):
        marks[unsigned(items[place])] = 0
    if is_filtered(rules):
        for place in range(found):
            sums[place] *= passes(heap, rules, items[place], time)
    elif rules[ITEM] == TWEET:  # a post can be known from a quote alone, and has no age until somebody shares it
        for place in range(found):
            start, end = all_edges(heap, items[place], rules[SHARERS])
            sums[place] *= (end > start) & (heap[unsigned(start)] < time)
    return Arrivals(origins[:count], places[:count], ages[:count], decays[:count], items[:found], sums)
