"""The rows that `export` writes. They read back to exactly the records that they were made from."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

from graphrec.readers.context import Context, JsonFormat
from graphrec.readers.dates import api_time
from graphrec.readers.posts import Count, Id, Reference
from graphrec.readers.report import SkipError
from graphrec.records import Delete, Follow, Interaction, Like, Post, Record, Rename
from graphrec.text.links import parse_link
from graphrec.times import format_time

MARK = "graphrec"
"""The key that tells these rows from plain ones. Its value is the version of their layout."""

_TYPES = {Post: "post", Like: "like", Follow: "follow", Interaction: "interaction", Rename: "rename", Delete: "delete"}


def to_row(record: Record) -> dict[str, Any]:
    """A record as JSON's types. In the row of a repost of a known id, reading ignores text, links and hashtags.

    >>> to_row(Like("9", "ana", 0, "1"))
    {'id': '9', 'user': 'ana', 'time': '1970-01-01T00:00:00Z', 'post': '1', 'type': 'like', 'graphrec': 1}
    """
    row = asdict(record)
    if not isinstance(record, Delete):
        row["time"] = format_time(record.time)
    if isinstance(record, Post):
        row["links"] = [link.url for link in record.links]
        row["hashtags"], row["mentions"] = list(record.hashtags), list(record.mentions)
        row["created"] = None if record.created is None else format_time(record.created)
    row["type"], row[MARK] = _TYPES[type(record)], 1
    return row


class _Row(Struct, gc=False):
    graphrec: Literal[1]
    type: Literal["post", "like", "follow", "interaction", "rename", "delete"]
    id: Id
    user: Reference = ""
    time: str = ""
    text: str = ""
    handle: Reference = ""
    links: tuple[str, ...] = ()
    hashtags: tuple[Id, ...] = ()
    mentions: tuple[Id, ...] = ()
    repost_of: Reference | None = None
    quote_of: Reference | None = None
    reply_to: Reference | None = None
    via: Reference = ""
    created: str | None = None
    lang: str = ""
    statuses: Count | None = None
    followers: Count | None = None
    post: Reference = ""
    followee: Reference = ""
    item: Reference = ""


_TARGETS: dict[str, tuple[type[Like | Follow | Interaction | Rename], str]] = {
    "like": (Like, "post"),
    "follow": (Follow, "followee"),
    "interaction": (Interaction, "item"),
    "rename": (Rename, "handle"),
}


def _records(row: _Row, context: Context) -> tuple[Record]:
    if row.type == "delete":
        return (Delete(row.id),)
    if not row.user and not (row.via and row.type == "post"):
        raise SkipError("a record lacks the field `user`")
    time = api_time(row.time)
    if row.type != "post":
        kind, field = _TARGETS[row.type]
        if not (target := getattr(row, field)):
            raise SkipError(f"a record lacks the field `{field}`")
        return (kind(row.id, row.user, time, target),)
    if row.repost_of:
        row.text, row.links, row.hashtags = "", (), ()
    return (
        Post(
            row.id,
            row.user,
            time,
            row.text,
            row.handle,
            tuple(filter(None, map(parse_link, row.links))) if row.links else (),
            row.hashtags,
            row.mentions,
            row.repost_of,
            row.quote_of,
            row.reply_to,
            row.via,
            None if row.created is None else api_time(row.created),
            row.lang,
            row.statuses,
            row.followers,
        ),
    )


FORMAT = JsonFormat("graphrec export", ({MARK, "id"},), _Row, _records)
