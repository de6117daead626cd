"""Puts edges into the nodes' lists and takes them out, in place, at any time: appends, late events and deletes."""

import numpy as np

from graphrec.graph.edges import SOURCE, TARGET, TIME, VIA, Edges
from graphrec.jit import compiled, inlined, variable
from graphrec.kernel.blocks import capacity, resize, shortfall
from graphrec.kernel.heap import (
    EDGE_COUNTS,
    EVERYONE,
    LATEST,
    LENGTH_BITS,
    USES,
    Heap,
    Ints,
    Marks,
    all_edges,
    cut,
    first_gap,
    key_before,
    next_gap,
    row_of,
    sort_unique,
    target_of,
)
from graphrec.kernel.layout import BACKWARD, FIRST_FORWARD, FORWARD, KEEPS_VIA, NO_SLOT, NUMBER, POOLED

ADD, REMOVE = 1, -1


@inlined
def _precedes(heap: Heap, time: int, ends: int, other_time: int, other_ends: int) -> bool:
    if time != other_time or ends == other_ends:
        return time < other_time
    if ends >> 32 != other_ends >> 32:
        return key_before(heap, ends >> 32, other_ends >> 32)
    return key_before(heap, ends & 0xFFFFFFFF, other_ends & 0xFFFFFFFF)


@inlined
def _sort(heap: Heap, edges: Ints, start: int, end: int) -> None:
    gap = first_gap((end - start) // 2)
    while gap:
        for unsorted in range(start + 2 * gap, end, 2):
            time, ends, place = edges[unsorted], edges[unsorted + 1], unsorted
            while place - 2 * gap >= start and _precedes(
                heap, time, ends, edges[place - 2 * gap], edges[place - 2 * gap + 1]
            ):
                edges[place], edges[place + 1] = edges[place - 2 * gap], edges[place - 2 * gap + 1]
                place -= 2 * gap
            edges[place], edges[place + 1] = time, ends
        gap = next_gap(gap)


@inlined
def _merge_in(heap: Heap, start: int, end: int, edges: Ints, first: int, last: int) -> None:
    """From the back, so that an append moves nothing."""
    write = end + last - first
    while last > first:
        write -= 2
        if end > start and _precedes(heap, edges[last - 2], edges[last - 1], heap[end - 2], heap[end - 1]):
            end -= 2
            heap[write], heap[write + 1] = heap[end], heap[end + 1]
        else:
            last -= 2
            heap[write], heap[write + 1] = edges[last], edges[last + 1]


@inlined
def _take_out(heap: Heap, start: int, end: int, edges: Ints, first: int, last: int) -> bool:
    """Whether all of the edges were there."""
    write = cut(heap, start, end, edges[first])
    for read in range(write, end, 2):
        if first < last and heap[read] == edges[first] and heap[read + 1] == edges[first + 1]:
            first += 2
        else:
            heap[write], heap[write + 1] = heap[read], heap[read + 1]
            write += 2
    return first == last


@inlined
def _ends(edges: Edges, row: int, direction: int) -> tuple[int, int]:
    """The node whose list an edge goes into, and the edge's second word there."""
    if direction == POOLED:
        return EVERYONE, edges[row, TARGET] << 32 | edges[row, SOURCE]
    if direction in (FORWARD, FIRST_FORWARD):
        return edges[row, SOURCE], edges[row, TARGET] << 32 | edges[row, VIA]
    return edges[row, TARGET], edges[row, SOURCE] << 32 | edges[row, VIA]


@compiled
def _owners(marks: Marks, edges: Edges, direction: int) -> tuple[Ints, Ints]:
    """The nodes whose lists the edges go into, and how many words each gets."""
    nodes = np.empty(len(edges), np.int64)
    count = 0
    for row in range(len(edges)):
        node = _ends(edges, row, direction)[0]
        if not marks[node]:
            nodes[count] = node
            count += 1
        marks[node] += 2
    words = np.empty(count, np.int64)
    for place in range(count):
        words[place], marks[nodes[place]] = marks[nodes[place]], 0
    return nodes[:count], words


@compiled
def _change_lists(heap: Heap, marks: Marks, slot: int, edges: Edges, direction: int, sign: int) -> None:
    nodes, words = _owners(marks, edges, direction)
    last = 0
    for place, node in enumerate(nodes):
        marks[node] = last
        last += words[place]
    grouped = np.empty(last, np.int64)
    for row in range(len(edges)):
        node, ends = _ends(edges, row, direction)
        grouped[marks[node]], grouped[marks[node] + 1] = edges[row, TIME], ends
        marks[node] += 2
    for node in nodes:
        marks[node] = 0

    last = 0
    for place, node in enumerate(nodes):
        first, last = last, last + words[place]
        _sort(heap, grouped, first, last)
        start, end = all_edges(heap, node, slot)
        size, new_size = end - start, end - start + sign * words[place]
        if sign == REMOVE and not _take_out(heap, start, end, grouped, first, last):
            raise LookupError
        start = resize(heap, start, size, new_size)
        if sign == ADD:
            _merge_in(heap, start, start + size, grouped, first, last)
        heap[row_of(heap, node) - 1 - slot] = start << LENGTH_BITS | new_size // 2


@compiled
def _first_times(heap: Heap, relation: Ints, pairs: Ints) -> Ints:
    """When each pair was first joined, or LATEST: found in the shorter of its two nodes' lists."""
    times = np.full(len(pairs), LATEST, np.int64)
    for place, pair in enumerate(pairs):
        start, end = all_edges(heap, pair & 0xFFFFFFFF, relation[BACKWARD])
        wanted = pair >> 32
        if relation[FORWARD] != NO_SLOT:
            other_start, other_end = all_edges(heap, pair >> 32, relation[FORWARD])
            if other_end - other_start < end - start:
                start, end, wanted = other_start, other_end, pair & 0xFFFFFFFF
        for edge in range(start, end, 2):
            if target_of(heap, edge) == wanted:
                times[place] = heap[edge]
                break
    return times


@compiled
def _differing(pairs: Ints, times: Ints, other_times: Ints) -> Edges:
    edges = np.zeros((len(pairs), 4), np.int64)
    count = 0
    for place, pair in enumerate(pairs):
        if times[place] != other_times[place] and times[place] != LATEST:
            edges[count, SOURCE], edges[count, TARGET], edges[count, TIME] = pair >> 32, pair & 0xFFFFFFFF, times[place]
            count += 1
    return edges[:count]


@compiled
def _change(heap: Heap, marks: Marks, relation: Ints, edges: Edges, sign: int) -> int:
    """Also redoes the first edge of each pair. If the heap is too small, does nothing and returns its shortfall."""
    needed = 0
    for direction in range(POOLED + 1):
        if relation[direction] != NO_SLOT:
            owners, words = _owners(marks, edges, direction)
            for place, node in enumerate(owners):
                start, end = all_edges(heap, node, relation[direction])
                if direction > BACKWARD:  # a list of first edges can shrink and grow again
                    needed += 2 * capacity(end - start + words[place])
                elif capacity(end - start) != capacity(end - start + sign * words[place]):
                    needed += capacity(end - start + sign * words[place])
    if shortfall(heap, needed):
        return shortfall(heap, needed)

    pairs = np.empty(len(edges) if relation[FIRST_FORWARD] != NO_SLOT else 0, np.int64)
    for row in range(len(pairs)):
        pairs[row] = edges[row, SOURCE] << 32 | edges[row, TARGET]
    pairs = pairs[: sort_unique(pairs, variable(0), len(pairs))]
    were_first = _first_times(heap, relation, pairs)
    for direction in range(FORWARD, BACKWARD + 1):
        if relation[direction] != NO_SLOT:
            _change_lists(heap, marks, relation[direction], edges, direction, sign)
    are_first = _first_times(heap, relation, pairs)
    for firsts, first_sign in (
        (_differing(pairs, were_first, are_first), REMOVE),
        (_differing(pairs, are_first, were_first), ADD),
    ):
        for direction in range(FIRST_FORWARD, POOLED + 1):
            if relation[direction] != NO_SLOT and len(firsts):
                _change_lists(heap, marks, relation[direction], firsts, direction, first_sign)

    for row in range(len(edges)):
        heap[row_of(heap, edges[row, SOURCE]) + USES] += sign
        heap[row_of(heap, edges[row, TARGET]) + USES] += sign
    heap[EDGE_COUNTS + relation[NUMBER]] += sign * len(edges)
    return 0


@compiled
def renumber(edges: Edges, bounds: Ints, relations: Ints, nodes: Ints) -> None:
    """From a subgraph's numbers to the heap's. Relation r has the edges from `bounds[r]` to `bounds[r + 1]`."""
    for number, relation in enumerate(relations):
        for row in range(bounds[number], bounds[number + 1]):
            edges[row, SOURCE], edges[row, TARGET] = nodes[edges[row, SOURCE]], nodes[edges[row, TARGET]]
            edges[row, VIA] = nodes[edges[row, VIA]] if relation[KEEPS_VIA] else EVERYONE


@compiled
def change(heap: Heap, marks: Marks, edges: Edges, bounds: Ints, relations: Ints, sign: int) -> tuple[int, int]:
    """Adds or removes edges, a relation at a time. Returns how many relations it did, and the heap's shortfall.

    Raises LookupError at an edge that is not there.
    """
    for number, relation in enumerate(relations):
        missing = _change(heap, marks, relation, edges[bounds[number] : bounds[number + 1]], sign)
        if missing:
            return number, missing
    return len(relations), 0
