"""The signals of `walks.signals`, for a shortlist."""

import numpy as np

from graphrec.jit import compiled, inlined, unsigned
from graphrec.kernel.frontiers import Frontiers
from graphrec.kernel.heap import NOBODY, Floats, Heap, Ints, Marks, cut, edges_before, target_of
from graphrec.kernel.landings import Arrivals, Sources
from graphrec.kernel.layout import SLOT, TWEET
from graphrec.kernel.program import WEIGHT, Table
from graphrec.kernel.ranking import ITEM, SHARERS, SHARES
from graphrec.times import SECOND
from graphrec.walks.relations import ATTENDS, WRITTEN_BY
from graphrec.walks.signals import ATTENTION_CAP, ITEM_SIGNALS, LATELY, PART_FLOOR, TIME_FLOOR

SUM, SHARE_COUNT, AGE, IDLE, PACE, LATE_COUNT, PASSED, FIRST_SHARER, LAST_SHARER, ATTENDED, AUTHOR_FANS = range(11)
FIRST_PART = len(ITEM_SIGNALS)
_ATTENDED, _FANS, _AUTHOR = SLOT[ATTENDS.forward], SLOT[ATTENDS.backward], SLOT[WRITTEN_BY.forward]


@inlined
def _degree(heap: Heap, node: int, slot: int, time: int) -> int:
    start, end = edges_before(heap, node, slot, time)
    return (end - start) >> 1


@inlined
def _seconds(span: int) -> float:
    return (TIME_FLOOR + span) * (1 / SECOND)


@inlined
def _describe(heap: Heap, marks: Marks, rules: Ints, item: int, time: int, mine: int, my_end: int, row: Floats) -> None:
    """The user's shares are from `mine` to `my_end`, and the marks count whom the user has attended to."""
    start, end = edges_before(heap, item, rules[SHARERS], time)
    if start == end:
        for signal in range(SHARE_COUNT, FIRST_PART):
            row[signal] = _seconds(0) if AGE <= signal <= PACE else 1.0
        return
    first, last = target_of(heap, start), target_of(heap, end - 2)
    row[SHARE_COUNT] = (end - start) >> 1
    row[AGE], row[IDLE] = _seconds(time - heap[start]), _seconds(time - heap[end - 2])
    row[PACE] = _seconds(time - heap[max(start, end - 4)])
    row[LATE_COUNT] = 1 + (end - cut(heap, start, end, time - LATELY) >> 1)
    row[PASSED] = 1 + (my_end - cut(heap, mine, my_end, heap[start]) >> 1)
    row[FIRST_SHARER] = _degree(heap, first, rules[SHARES], time)
    row[LAST_SHARER] = row[FIRST_SHARER] if last == first else _degree(heap, last, rules[SHARES], time)
    row[ATTENDED], row[AUTHOR_FANS] = 1 + marks[first], 1
    if rules[ITEM] == TWEET:
        start, end = edges_before(heap, item, _AUTHOR, time)
        if end > start:
            row[AUTHOR_FANS] += _degree(heap, target_of(heap, start), _FANS, time)


@compiled
def _add_parts(
    walks: Table, frontiers: Frontiers, sources: Sources, arrivals: Arrivals, places: Ints, table: Floats
) -> None:
    row_of_place = np.full(len(arrivals.items), -1, np.int32)
    for row, place in enumerate(places):
        row_of_place[place] = row
    listed, count = np.empty(len(arrivals.item) + 1, np.int32), 0
    for arrival, place in enumerate(arrivals.item):
        listed[unsigned(count)] = arrival
        count += row_of_place[unsigned(place)] >= 0
    for arrival in listed[:count]:
        place, source = arrivals.item[arrival], arrivals.source[arrival]
        part, visit = (
            sources.damping[source] * arrivals.decay[arrival] / arrivals.sums[place],
            sources.first_visit[source],
        )
        while visit >= 0:
            walk, entry = sources.visits[visit, 0], sources.visits[visit, 1]
            table[row_of_place[place], FIRST_PART + walk] += part * walks[walk, WEIGHT] * frontiers.weights[entry]
            visit = sources.visits[visit, 2]


@compiled
def signals(
    heap: Heap, marks: Marks, rules: Ints, user: int, time: int, walks: Table,
    frontiers: Frontiers, sources: Sources, arrivals: Arrivals, places: Ints,
) -> Floats:  # fmt: skip
    """A row for each of the items at these places."""
    table = np.full((len(places), FIRST_PART + len(walks)), PART_FLOOR)
    _add_parts(walks, frontiers, sources, arrivals, places, table)
    mine, my_end = (0, 0) if user == NOBODY else edges_before(heap, user, rules[SHARES], time)
    start, end = (0, 0) if user == NOBODY else edges_before(heap, user, _ATTENDED, time)
    attention = range(max(start, end - 2 * ATTENTION_CAP), end, 2)
    for edge in attention:
        marks[unsigned(target_of(heap, edge))] += 1
    for row, place in enumerate(places):
        table[row, SUM] = arrivals.sums[place]
        _describe(heap, marks, rules, arrivals.items[place], time, mine, my_end, table[row])
    for edge in attention:
        marks[unsigned(target_of(heap, edge))] = 0
    return table


@inlined
def factor(row: Floats, exponents: Floats) -> float:
    power, log_floor = 0.0, np.log(PART_FLOOR)
    for signal in range(len(exponents)):
        value = row[signal]
        power += exponents[signal] * (log_floor if value == PART_FLOOR else 0.0 if value == 1 else np.log(value))
    return float(np.exp(power))
