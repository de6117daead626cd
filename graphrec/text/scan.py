"""The tokeniser's hot loops. They read UTF-8 texts, each of which ends in a byte that UTF-8 never uses."""

import numpy as np
from numpy.typing import NDArray

from graphrec.jit import compiled, inlined

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Spans = NDArray[np.int64]

END = 0xFF
# The classes of characters. Those from UNSPACED on can be part of a hashtag, those from LETTER on of a word.
UNKNOWN, OTHER, SPACE, HASH, AT, UNSPACED, UNDERSCORE, LETTER, DIGIT, MARK = range(10)

_DOT, _AT, _NEWLINE = b".@\n"
_HTTP = tuple(b"http")
_S, _COLON, _SLASH = b"s:/"
_LOWER = 0x20


@inlined
def _byte(data: Bytes, at: int) -> int:
    # An unsigned index spares the check for a negative one.
    return np.int64(data[np.uint64(at)])  # type: ignore[return-value]


@inlined
def _decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point at a position, and the next position. A text's end reads as a line break."""
    lead = _byte(data, at)
    if lead < 0x80:
        return lead, at + 1
    if lead == END:
        return _NEWLINE, at + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0x7F >> size)
    for following in range(at + 1, at + size):
        point = point << 6 | _byte(data, following) & 0x3F
    return point, at + size


@inlined
def _read(data: Bytes, at: int, classes: Bytes) -> tuple[int, int]:
    point, after = _decode(data, at)
    return _byte(classes, point), after


@inlined
def _run_end(data: Bytes, at: int, classes: Bytes, lowest: int) -> int:
    while True:
        kind, after = _read(data, at, classes)
        if kind < lowest:
            return at
        at = after


@inlined
def _starts_url(data: Bytes, at: int) -> bool:
    for offset in range(4):
        if _byte(data, at + offset) | _LOWER != _HTTP[offset]:
            return False
    at += 4 + (_byte(data, at + 4) | _LOWER == _S)
    return _byte(data, at) == _COLON and _byte(data, at + 1) == _SLASH and _byte(data, at + 2) == _SLASH


@inlined
def _before_url(data: Bytes, start: int, end: int) -> int:
    """Where a run ends if a URL is glued to it."""
    if _byte(data, end) == _COLON:
        for at in range(max(start, end - 5), end - 3):
            if _starts_url(data, at):
                return at
    return end


@inlined
def _handle_end(data: Bytes, at: int, classes: Bytes) -> int:
    """Handles go on over dots and a second `@`, as Bluesky's and Mastodon's do."""
    end = _run_end(data, at, classes, UNDERSCORE)
    while end > at and (_byte(data, end) == _DOT or _byte(data, end) == _AT):
        further = _before_url(data, end + 1, _run_end(data, end + 1, classes, UNDERSCORE))
        if further == end + 1:
            break
        end = further
    return end


@compiled
def unclassified(data: Bytes, at: int, classes: Bytes, points: Ints) -> tuple[int, int]:
    """Fills `points` with code points that have no class yet. Gives their number, and where to go on."""
    count = 0
    while at < len(data) and count < len(points):
        if _byte(data, at) < 0x80:
            at += 1
            continue
        point, at = _decode(data, at)
        if classes[point] == UNKNOWN:
            points[count] = point
            count += 1
    return count, at


@compiled
def find_spans(data: Bytes, classes: Bytes, spans: Spans, texts: Ints) -> int:
    """Writes each raw token's start and end, and the text that it is in. Gives their number."""
    count = text = at = 0
    word_end = pair_end = -1
    while at < len(data):
        start = at
        kind, at = _read(data, start, classes)
        end = start
        if kind == LETTER:
            end = _before_url(data, start, _run_end(data, at, classes, LETTER))
            at = word_end = end
            while end == start and kind != SPACE:  # a URL
                kind, after = _read(data, at, classes)
                at = at if kind == SPACE else after
        elif (kind == HASH or kind == AT) and start != word_end:  # noqa: SIM109
            end = _handle_end(data, at, classes) if kind == AT else _run_end(data, at, classes, UNSPACED)
            at = word_end = end = _before_url(data, at, end)
        elif kind == UNSPACED:
            at = _run_end(data, at, classes, MARK)
            kind, after = _read(data, at, classes)
            if kind == UNSPACED:
                end = pair_end = _run_end(data, after, classes, MARK)
            elif at != pair_end:
                end = at
        elif kind == DIGIT:
            word_end = at
        elif _byte(data, start) == END:
            text += 1
        if end - start > 2 or (end - start == 2 and kind == AT):
            spans[count, 0], spans[count, 1], texts[count] = start, end, text
            count += 1
    return count


@inlined
def _same(data: Bytes, start: int, spelled: Bytes, at: int, size: int) -> bool:
    for offset in range(size):
        if _byte(data, start + offset) != _byte(spelled, at + offset):
            return False
    return _byte(spelled, at + size) == _NEWLINE


@compiled
def intern(
    data: Bytes, spans: Spans, numbers: Ints, salt: int, slots: Spans, spelled: Bytes, distinct: int, written: int
) -> tuple[int, int]:
    """Numbers the spans by content, and adds each new one as a line to the bytes `written` in `spelled`.

    `slots` is a hash table of (line's start, its number + 1), a power of two long. Both must have room for all spans.
    Gives the new `distinct` and `written`.
    """
    mask = len(slots) - 1
    for span in range(len(spans)):
        start, size = spans[span, 0], spans[span, 1] - spans[span, 0]
        mixed = salt
        for at in range(start, start + size):
            mixed = (mixed ^ _byte(data, at)) * 0x2545F4914F6CDD1D
        slot = mixed >> 32 & mask
        while slots[slot, 1] and not _same(data, start, spelled, slots[slot, 0], size):
            slot = (slot + 1) & mask
        if not slots[slot, 1]:
            distinct += 1
            slots[slot, 0], slots[slot, 1] = written, distinct
            for offset in range(size):
                spelled[written + offset] = data[start + offset]
            spelled[written + size] = _NEWLINE
            written += size + 1
        numbers[span] = slots[slot, 1] - 1
    return distinct, written
