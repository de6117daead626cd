"""The envelopes of Jetstream's frames, in both versions. What is inside them is left to the readers."""

import json
import re
import time
from typing import Any, NamedTuple

from graphrec.errors import GraphrecError
from graphrec.server.bluesky.syntax import DID
from graphrec.times import DAY, parse_time

LARGEST_FRAME = 1024 * 1024
FIRST_TIMESTAMP = 10**15
"""Jetstream reads a cursor from here on as microseconds, and a smaller one as a sequence number."""

_is_did = re.compile(DID).fullmatch


class Event(NamedTuple):
    kind: str
    did: str
    time: int
    seq: int | None
    """Only in v2."""
    active: bool | None
    """Only in an `account` event."""
    frame: dict[str, Any]


class Notice(NamedTuple):
    text: str
    final: bool


def parse(data: bytes) -> Event | Notice | None:
    """None for a frame that is none of Jetstream's.

    >>> parse(b'{"$type": "error", "error": "ConsumerTooSlow"}'), parse(b"[1]")
    (Notice(text='ConsumerTooSlow', final=True), None)
    """
    if len(data) > LARGEST_FRAME:
        return None
    try:
        frame = json.loads(data)  # unlike msgspec, it takes the lone surrogates that real posts hold
        match frame:
            case {"kind": str(kind), "time_us": int(at)}:
                return _event(kind, at, None, frame, frame)
            case {"payload": {"$type": str(type_), "seq": int(seq), "time": str(at)} as payload}:
                return _event(type_.rpartition("#")[2], parse_time(at), seq, payload, frame)
            case {"payload": {"name": str(name)}}:
                return Notice(name[:100], final=False)
            case {"$type": "error"}:
                return Notice(str(frame.get("error"))[:100], final=True)
    except (ValueError, RecursionError, GraphrecError):
        pass
    return None


def _event(kind: str, at: int, seq: int | None, body: dict[str, Any], frame: dict[str, Any]) -> Event | None:
    did = body.get("did")
    # A cursor in the future would skip all that is missed until the next connection.
    if not isinstance(did, str) or not _is_did(did) or not FIRST_TIMESTAMP <= at < time.time_ns() // 1000 + DAY:
        return None
    if seq is not None and not 0 <= seq < FIRST_TIMESTAMP:
        return None
    match kind, body:
        case "account", {"account": {"active": bool(active)}}:
            return Event(kind, did, at, seq, active, frame)
        case "account", _:
            return None
    return Event(kind, did, at, seq, None, frame)
