"""Events from Bluesky's Jetstream, in either version."""

from collections.abc import Sequence

import msgspec
from msgspec import Raw, Struct

from graphrec.readers.context import Context, JsonFormat
from graphrec.readers.dates import api_time
from graphrec.readers.formats.bluesky import POST, AtRecord, Subject, bluesky_post, record_time
from graphrec.readers.json_values import decode
from graphrec.readers.posts import Handle, Id, Reference, edit
from graphrec.readers.report import NOT_A_POST, SkipError
from graphrec.records import Delete, Follow, Like, Post, Record, Rename, bounded, derived_id

_LIKE, _REPOST, _FOLLOW = "app.bsky.feed.like", "app.bsky.feed.repost", "app.bsky.graph.follow"
_COLLECTIONS = {POST, _LIKE, _REPOST, _FOLLOW}
_decode_record = msgspec.json.Decoder(AtRecord).decode


class _Commit(Struct, gc=False):
    operation: str = ""
    collection: str = ""
    rkey: str = ""
    record: Raw = Raw(b"{}")  # other apps' records have any shape


class _Identity(Struct, gc=False):
    handle: Handle | None = None


class _Event(Struct, gc=False):
    did: Id
    time_us: int
    commit: _Commit | None = None
    identity: _Identity | None = None


class _Payload(_Commit):
    did: Reference = ""
    time: str = ""
    handle: Handle | None = None
    identity: _Identity | None = None


class _Frame(Struct, gc=False):
    payload: _Payload


def _commit(did: str, seen: int, commit: _Commit) -> Record:
    collection = commit.collection
    if collection not in _COLLECTIONS:
        raise SkipError(reason=NOT_A_POST)
    uri = bounded(f"at://{did}/{collection}/{commit.rkey}")
    if commit.operation == "delete":
        return Delete(uri)
    record = decode(_decode_record, commit.record)
    time, subject = record_time(record, seen), record.subject
    if collection == POST:
        if commit.operation == "update":
            return edit(bluesky_post(uri, did, seen, record), uri, time)
        return bluesky_post(uri, did, time, record)
    if not (target := subject.uri if isinstance(subject, Subject) else subject):
        raise SkipError("a record lacks the field `subject`")
    if collection == _FOLLOW:
        return Follow(uri, did, time, target)
    if f"/{POST}/" not in target:  # feeds and labelers can be liked too
        raise SkipError(reason=NOT_A_POST)
    return Like(uri, did, time, target) if collection == _LIKE else Post(uri, did, time, repost_of=target)


def _rename(did: str, seen: int, handle: str | None) -> Rename:
    if not handle or handle == "handle.invalid":
        raise SkipError(reason=NOT_A_POST)
    return Rename(derived_id("rename", did, seen, handle), did, seen, handle)


def _event_records(event: _Event, context: Context) -> Sequence[Record]:
    seen = api_time(event.time_us)
    if event.commit:
        return (_commit(event.did, seen, event.commit),)
    return (_rename(event.did, seen, event.identity.handle if event.identity else None),)


def _frame_records(frame: _Frame, context: Context) -> Sequence[Record]:
    payload = frame.payload
    if not payload.did:
        raise SkipError(reason=NOT_A_POST)
    if payload.collection:
        return (_commit(payload.did, api_time(payload.time), payload),)
    return (_rename(payload.did, api_time(payload.time), (payload.identity or payload).handle),)


V1 = JsonFormat("Bluesky Jetstream", ({"did", "time_us"},), _Event, _event_records)
V2 = JsonFormat("Bluesky Jetstream", ({"$type", "payload"},), _Frame, _frame_records)
