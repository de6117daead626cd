"""What all methods share: who is asking, which items are open to them, and the order of scored nodes."""

import math

import numpy as np

from graphrec.jit import compiled, inlined, unsigned, variable
from graphrec.kernel.heap import (
    LATEST,
    NOBODY,
    Floats,
    Heap,
    Ints,
    Marks,
    all_edges,
    edges_before,
    first_gap,
    key_before,
    label_of,
    next_gap,
    target_of,
)
from graphrec.kernel.keys import Bytes, keys_of
from graphrec.kernel.layout import HANDLE, HANDLES, HOLDERS, SPELLINGS, TWEET, URL, WRITINGS
from graphrec.walks.plans import DIGITS

BARRED = -1
"""The mark of an item that cannot be recommended."""

# Rules are the filters as an array: these fields, then the candidates, sorted, then groups. A group is two slots
# (the second can be -1), a count and that many nodes, sorted; an item must reach one of them along those slots.
SHARES, SHARERS, ITEM, MAX_AGE, CANDIDATES, RULES_HEADER = range(6)
ANY = -1

BANDS = 256
_NEAR = 2 * 10.0 ** (1 - DIGITS)


@inlined
def holder(heap: Heap, account: int, time: int) -> int:
    """The user itself, or the one who last used a handle before `time`, or NOBODY."""
    if label_of(heap, account) != HANDLE:
        return account
    start, end = edges_before(heap, account, HOLDERS, time)
    return target_of(heap, end - 2) if end > start else NOBODY


@compiled
def aliases(heap: Heap, user: int, time: int) -> Ints:
    """The user, then the handles that stand for the user at `time`."""
    if user == NOBODY:
        return np.empty(0, np.int64)
    start, end = edges_before(heap, user, HANDLES, time)
    nodes = np.full(1 + (end - start) // 2, user, np.int64)
    count = 1
    for edge in range(start, end, 2):
        if holder(heap, target_of(heap, edge), time) == user:
            nodes[count] = target_of(heap, edge)
            count += 1
    return nodes[:count]


@compiled
def mark_seen(heap: Heap, marks: Marks, rules: Ints, accounts: Ints, excluded: Ints, time: int, mark: int) -> None:
    """Marks what the user has shared, the user's posts that are known only by handle, and what is excluded."""
    for item in excluded:
        marks[item] = mark
    for place, account in enumerate(accounts):
        if place == 0 or rules[ITEM] == TWEET:
            start, end = edges_before(heap, account, WRITINGS if place else rules[SHARES], time)
            for edge in range(start, end, 2):
                marks[unsigned(target_of(heap, edge))] = mark


@inlined
def _among(rules: Ints, start: int, count: int, node: int) -> bool:
    while count > 1:
        half = count >> 1
        start, count = start + half * (rules[start + half - 1] < node), count - half
    return count == 1 and rules[start] == node


@inlined
def _reaches(heap: Heap, rules: Ints, group: int, item: int, time: int) -> bool:
    start, end = edges_before(heap, item, rules[group], time)
    for edge in range(start, end, 2):
        node = target_of(heap, edge)
        if rules[group + 1] != ANY:
            node = target_of(heap, all_edges(heap, node, rules[group + 1])[0])
        if _among(rules, group + 3, rules[group + 2], node):
            return True
    return False


@compiled
def _passes(heap: Heap, rules: Ints, item: int, time: int) -> bool:
    if rules[CANDIDATES] != ANY and not _among(rules, RULES_HEADER, rules[CANDIDATES], item):
        return False
    start, end = all_edges(heap, item, rules[SHARERS])
    if start == end or heap[start] >= time or time - heap[start] > rules[MAX_AGE]:
        return False
    group = RULES_HEADER + max(0, rules[CANDIDATES])
    while group < len(rules):
        if not _reaches(heap, rules, group, item, time):
            return False
        group += 3 + rules[group + 2]
    return True


@inlined
def is_filtered(rules: Ints) -> bool:
    return len(rules) > RULES_HEADER or rules[CANDIDATES] != ANY or rules[MAX_AGE] != LATEST


@inlined
def passes(heap: Heap, rules: Ints, item: int, time: int) -> bool:
    return not is_filtered(rules) or _passes(heap, rules, item, time)


@inlined
def rounded(value: float) -> float:
    """To DIGITS significant digits."""
    if value < 1e-290:
        return 0.0
    scale = 10.0 ** float(DIGITS - 1 - math.floor(math.log10(value)))
    return float(np.floor(value * scale + 0.5) / scale)


@inlined
def _ahead(heap: Heap, nodes: Ints, scores: Floats, place: int, other: int) -> bool:
    score, other_score = scores[unsigned(place)], scores[unsigned(other)]
    if abs(score - other_score) > _NEAR * score or (score != other_score and rounded(score) != rounded(other_score)):
        return score > other_score  # type: ignore[no-any-return]
    return key_before(heap, nodes[place], nodes[other])


@inlined
def _sort_places(heap: Heap, nodes: Ints, scores: Floats, places: Ints, start: int, end: int) -> None:
    """Best score first, then by key."""
    gap = first_gap(end - start)
    while gap:
        for unsorted in range(start + gap, end):
            moved, at = places[unsorted], unsorted
            while at - gap >= start and _ahead(heap, nodes, scores, moved, places[unsigned(at - gap)]):
                places[unsigned(at)] = places[unsigned(at - gap)]
                at -= gap
            places[unsigned(at)] = moved
        gap = next_gap(gap)


@inlined
def _band(score: float) -> int:
    """A score's leading bits: eight bands to each power of two."""
    return np.float64(score).view(np.int64) >> 49  # type: ignore[return-value]


@inlined
def _least_in(band: int) -> float:
    return np.int64(band << 49).view(np.float64)


@compiled
def select(heap: Heap, nodes: Ints, scores: Floats, count: int, places: Ints, histogram: Marks) -> int:
    """Writes the places of the `count` best scores above 0, in no order, and returns how many they are.

    A histogram finds the one narrow band in which anything has to be sorted. `places` is one longer than `scores`.
    """
    low, high = 5e-324, 0.0
    if len(scores) > count:
        top = 0
        for place in range(len(scores)):
            top = max(top, _band(scores[place]))
        for band in range(BANDS):
            histogram[band] = 0
        for place in range(len(scores)):
            histogram[unsigned(min(BANDS - 1, top - _band(scores[place])))] += 1
        band, reached = 0, histogram[0]
        while reached < count:
            band += 1
            reached += histogram[unsigned(band)]
        low = max(low, _least_in(top - band) * (1 - _NEAR) * (band < BANDS - 1))
        high = _least_in(top - band + 1) * (1 + _NEAR)
    found = unsigned(0)
    for place in range(len(scores)):
        places[found] = place
        found += unsigned(scores[place] >= low)
    if found > count:
        sure = unsigned(0)
        for each in range(found):
            place = places[each]
            places[each], places[sure] = places[sure], place
            sure += unsigned(scores[unsigned(place)] > high)
        _sort_places(heap, nodes, scores, places, variable(sure), variable(found))
    return min(variable(found), count)


@compiled
def best_places(heap: Heap, nodes: Ints, scores: Floats, count: int) -> Ints:
    places = np.empty(len(scores) + 1, np.int64)
    return places[: select(heap, nodes, scores, count, places, np.empty(BANDS, np.int32))]


@compiled
def top(heap: Heap, nodes: Ints, scores: Floats, count: int) -> tuple[Ints, Bytes, Floats]:
    """The best items in order: their nodes, their keys (of a link, its earliest spelling) and their scores."""
    places = best_places(heap, nodes, scores, count)
    _sort_places(heap, nodes, scores, places, 0, len(places))
    items, shown, best = np.empty_like(places), np.empty_like(places), np.empty(len(places))
    for rank, place in enumerate(places):
        items[rank] = shown[rank] = nodes[place]
        best[rank] = rounded(scores[place])
        if label_of(heap, nodes[place]) == URL:
            shown[rank] = target_of(heap, all_edges(heap, nodes[place], SPELLINGS)[0])
    return items, keys_of(heap, shown), best


@compiled
def bar(
    heap: Heap, marks: Marks, rules: Ints, excluded: Ints, user: int, time: int, items: Ints, scores: Floats
) -> None:
    """Zeroes the scores of the items that the user has seen or that fail the rules."""
    accounts, filtered = aliases(heap, user, time), is_filtered(rules)
    mark_seen(heap, marks, rules, accounts, excluded, time, variable(BARRED))
    for place, item in enumerate(items):
        if marks[unsigned(item)] == BARRED or (filtered and not _passes(heap, rules, item, time)):
            scores[place] = 0.0
    mark_seen(heap, marks, rules, accounts, excluded, time, variable(0))


@compiled
def top_open(
    heap: Heap, marks: Marks, rules: Ints, excluded: Ints, user: int, time: int, count: int, items: Ints, scores: Floats
) -> tuple[Ints, Bytes, Floats]:
    bar(heap, marks, rules, excluded, user, time, items, scores)
    return top(heap, items, scores, count)
