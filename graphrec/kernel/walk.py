"""Runs a program of walks as of a time: to rank, to explain, and to learn from."""

from typing import NamedTuple

import numpy as np

from graphrec.jit import compiled, inlined, variable
from graphrec.kernel.frontiers import Frontiers, decayed, spread
from graphrec.kernel.heap import EVERYONE, NOBODY, Floats, Heap, Ints, Marks, cut, edges_before, label_of
from graphrec.kernel.keys import Bytes
from graphrec.kernel.landings import Arrivals, Sources, gather, land
from graphrec.kernel.layout import USER
from graphrec.kernel.program import CURVE, RATES, WEIGHT, Table
from graphrec.kernel.ranking import BARRED, SHARERS, SHARES, aliases, best_places, mark_seen, top
from graphrec.times import SECOND
from graphrec.walks.signals import ITEM_SIGNALS, PART_FLOOR, TIME_FLOOR

_ITEM_SIGNALS = len(ITEM_SIGNALS)


class Trace(NamedTuple):
    frontiers: Frontiers
    sources: Sources
    arrivals: Arrivals


@compiled
def trace(
    heap: Heap,
    marks: Marks,
    rules: Ints,
    excluded: Ints,
    start: int,
    time: int,
    steps: Table,
    landings: Table,
    walks: Table,
) -> Trace:
    """`start` is a user, an item or NOBODY."""
    from_item = start != NOBODY and label_of(heap, start) != USER
    accounts = aliases(heap, NOBODY if from_item else start, time)
    frontiers = spread(heap, marks, steps, np.full(1, start, np.int64) if from_item else accounts, time)
    sources = gather(heap, marks, landings, walks, frontiers, time)
    mark_seen(heap, marks, rules, accounts, excluded, time, variable(BARRED))
    arrivals = land(heap, marks, rules, landings, sources, time)
    mark_seen(heap, marks, rules, accounts, excluded, time, variable(0))
    return Trace(frontiers, sources, arrivals)


@compiled
def signals(heap: Heap, rules: Ints, user: int, time: int, walks: Table, traced: Trace, places: Ints) -> Floats:
    """A row for each of the items at these places, as `walks.signals` lists them."""
    frontiers, sources, arrivals = traced
    table = np.zeros((len(places), _ITEM_SIGNALS + len(walks)))
    row_of_place = np.full(len(arrivals.items), -1, np.int32)
    for row, place in enumerate(places):
        row_of_place[place] = row
    for arrival, place in enumerate(arrivals.item):
        row = row_of_place[np.uint64(place)]
        if row >= 0:
            source = arrivals.source[arrival]
            mass, visit = sources.damping[source] * arrivals.decay[arrival], sources.first_visit[source]
            while visit >= 0:
                table[row, _ITEM_SIGNALS + sources.visits[visit, 0]] += (
                    mass * frontiers.weights[sources.visits[visit, 1]]
                )
                visit = sources.visits[visit, 2]

    mine, my_end = (0, 0) if user == NOBODY else edges_before(heap, user, rules[SHARES], time)
    for row, place in enumerate(places):
        start, end = edges_before(heap, arrivals.items[place], rules[SHARERS], time)
        born, last = (heap[start], heap[end - 2]) if end > start else (time, time)
        table[row, 0] = arrivals.sums[place]
        table[row, 1] = max(1, (end - start) >> 1)
        table[row, 2] = (TIME_FLOOR + time - born) / SECOND
        table[row, 3] = (TIME_FLOOR + time - last) / SECOND
        table[row, 4] = 1 + (my_end - cut(heap, mine, my_end, born) >> 1)
        table[row, 5] = 1 + (my_end - cut(heap, mine, my_end, last) >> 1)
        for walk in range(len(walks)):
            part = walks[walk, WEIGHT] * table[row, _ITEM_SIGNALS + walk] / arrivals.sums[place]
            table[row, _ITEM_SIGNALS + walk] = PART_FLOOR + part
    return table


@inlined
def _is_personal(traced: Trace) -> bool:
    """Whether any walk that does not start at Everyone reached an open item."""
    frontiers, sources, arrivals = traced
    for arrival in range(len(arrivals.source)):
        entry = sources.visits[sources.first_visit[arrivals.source[arrival]], 1]
        if frontiers.nodes[entry] != EVERYONE and arrivals.sums[arrivals.item[arrival]] > 0:
            return True
    return False


@compiled
def rank(
    heap: Heap, marks: Marks, rules: Ints, excluded: Ints, start: int, time: int, count: int,
    steps: Table, landings: Table, walks: Table, exponents: Floats, shortlist: int,
) -> tuple[tuple[Ints, Bytes, Floats], bool]:  # fmt: skip
    """The best items, and whether they are personal."""
    traced = trace(heap, marks, rules, excluded, start, time, steps, landings, walks)
    items, scores = traced.arrivals.items, traced.arrivals.sums
    personal = _is_personal(traced)
    if len(exponents):
        places = best_places(heap, items, scores, shortlist)
        table = signals(heap, rules, start, time, walks, traced, places)
        short_items, short_scores = np.empty_like(places), np.empty(len(places))
        least, log_floor = np.inf, np.log(PART_FLOOR)
        for row, place in enumerate(places):
            power = 0.0
            for signal, exponent in enumerate(exponents):
                if exponent:
                    power += exponent * (log_floor if table[row, signal] == PART_FLOOR else np.log(table[row, signal]))
            factor = np.exp(power)
            least = min(least, factor)
            short_items[row], short_scores[row] = items[place], scores[place] * factor
        if count < len(places):
            return top(heap, short_items, short_scores, count), personal
        for place in range(len(scores)):
            scores[place] *= least if len(places) else 0.0
        for row, place in enumerate(places):
            scores[place] = short_scores[row]
    return top(heap, items, scores, count), personal


@compiled
def masses(landings: Table, walks: Table, traced: Trace, wanted: Ints) -> Floats:
    """By walk and half-life, before any weight: the mass on each wanted item, and last that on all items."""
    frontiers, sources, arrivals = traced
    parts = CURVE - RATES
    by_source = np.zeros((len(sources.weights), len(wanted) + 1, parts))
    for number, landing in enumerate(landings):
        for arrival, source in enumerate(arrivals.source):
            if sources.bounds[number] <= source < sources.bounds[number + 1]:
                for row in range(len(wanted) + 1):
                    if row == len(wanted) or wanted[row] == arrivals.items[arrivals.item[arrival]]:
                        for part in range(parts):
                            by_source[source, row, part] += decayed(arrivals.age[arrival] * landing[RATES + part])
    table = np.zeros((len(wanted) + 1, len(walks), parts))
    for source in range(sources.bounds[-1]):
        visit = sources.first_visit[source]
        while visit >= 0:
            weight = sources.damping[source] * frontiers.weights[sources.visits[visit, 1]]
            for row in range(len(wanted) + 1):
                for part in range(parts):
                    table[row, sources.visits[visit, 0], part] += weight * by_source[source, row, part]
            visit = sources.visits[visit, 2]
    return table
