"""The entries of a Bluesky feed, and the bare posts of a search."""

from msgspec import Struct

from graphrec.readers.context import Context, JsonFormat
from graphrec.readers.dates import api_time
from graphrec.readers.formats.bluesky import AtRecord, bluesky_post, record_time
from graphrec.readers.posts import Handle, Id, Reference, copies
from graphrec.records import Post, derived_id


class _Author(Struct, gc=False):
    did: Id
    handle: Handle = ""


class _Embedded(Struct, rename="camel", gc=False):
    """A quoted post is one or two `record`s down. A blocked or deleted one has no `value`."""

    record: "_Embedded | None" = None
    uri: Reference = ""
    author: _Author | None = None
    value: AtRecord | None = None
    indexed_at: str = ""


class _View(Struct, rename="camel", gc=False):
    uri: Id
    author: _Author
    record: AtRecord
    indexed_at: str
    embed: _Embedded | None = None


class _Reason(Struct, rename="camel", gc=False):
    """A pin has no `by`."""

    by: _Author | None = None
    uri: Reference = ""
    indexed_at: str = ""


class _Entry(Struct, gc=False):
    post: _View
    reason: _Reason | None = None


def _post(uri: str, author: _Author, record: AtRecord, indexed_at: str) -> Post:
    return bluesky_post(uri, author.did, record_time(record, api_time(indexed_at)), record, author.handle)


def _records(entry: _Entry, context: Context) -> list[Post]:
    view, reason = entry.post, entry.reason
    posts = [_post(view.uri, view.author, view.record, view.indexed_at)]
    quoted = view.embed
    while quoted and quoted.record:
        quoted = quoted.record
    if quoted and quoted.uri and quoted.value and quoted.author:
        posts.append(_post(quoted.uri, quoted.author, quoted.value, quoted.indexed_at))
    if reason and (by := reason.by):
        id = reason.uri or derived_id("repost", by.did, view.uri)
        posts.insert(0, Post(id, by.did, api_time(reason.indexed_at), "", by.handle, repost_of=view.uri))
    return [posts[0], *copies(posts[0], posts[1:])]


ENTRIES = JsonFormat("Bluesky feed", ({"post"},), _Entry, _records)
VIEWS = JsonFormat(
    "Bluesky feed", ({"uri", "author", "record"},), _View, lambda view, context: _records(_Entry(view), context)
)
