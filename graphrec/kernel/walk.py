"""Runs a program of walks as of a time: to rank, to explain, and to learn from."""

from typing import NamedTuple

import numpy as np

from graphrec.jit import compiled, inlined, variable
from graphrec.kernel.frontiers import Frontiers, decayed, spread
from graphrec.kernel.heap import EVERYONE, NOBODY, Floats, Heap, Ints, Marks, label_of
from graphrec.kernel.keys import Bytes
from graphrec.kernel.landings import Arrivals, Sources, gather, land
from graphrec.kernel.layout import USER
from graphrec.kernel.program import CURVE, RATES, Table
from graphrec.kernel.ranking import BARRED, aliases, best_places, mark_seen, top
from graphrec.kernel.signals import factor, signals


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
        table = signals(
            heap, marks, rules, start, time, walks, traced.frontiers, traced.sources, traced.arrivals, places
        )
        short_items, short_scores, least = np.empty_like(places), np.empty(len(places)), np.inf
        for row, place in enumerate(places):
            boost = factor(table[row], exponents)
            short_items[row], short_scores[row], least = items[place], scores[place] * boost, min(least, boost)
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
