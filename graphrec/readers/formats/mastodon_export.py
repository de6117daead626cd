"""The activities in the outbox.json of a Mastodon export. Only their audience tells which are public."""

from collections.abc import Sequence

from msgspec import Struct

from graphrec.readers.context import Context, JsonFormat
from graphrec.readers.dates import api_time
from graphrec.readers.formats.mastodon import MASTODON, handle_at, text_and_urls
from graphrec.readers.posts import Id, Reference, make_post, mention, with_edit
from graphrec.readers.report import NOT_A_POST, SkipError
from graphrec.records import Post

_PUBLIC = frozenset({"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"})


class _Tag(Struct, gc=False):
    type: str = ""
    name: str = ""
    href: Reference | None = None


class _Note(Struct, rename="camel", gc=False):
    id: Id
    content: str | None = None
    content_map: dict[str, str] | None = None
    updated: str | None = None
    tag: list[_Tag] | None = None
    quote: Reference | None = None
    quote_uri: Reference | None = None
    in_reply_to: Reference | None = None


class _Activity(Struct, gc=False):
    id: Id
    type: str
    actor: Id
    published: str
    object: Id | _Note
    to: list[str] | str | None = None


def outboxes(names: Sequence[str]) -> list[str]:
    return [name for name in names if name.rpartition("/")[2] == "outbox.json"]


def _records(activity: _Activity, context: Context) -> list[Post]:
    audience, note = activity.to or (), activity.object
    context.require_public(not _PUBLIC.isdisjoint([audience] if isinstance(audience, str) else audience))
    time, handle = api_time(activity.published), handle_at(activity.actor)
    if activity.type == "Announce":
        return [
            Post(activity.id, activity.actor, time, "", handle, repost_of=note if isinstance(note, str) else note.id)
        ]
    if activity.type != "Create" or isinstance(note, str):
        raise SkipError(reason=NOT_A_POST)
    text, urls = text_and_urls(note.content or "")
    tags = note.tag or ()
    post = make_post(
        note.id,
        activity.actor,
        time,
        text,
        handle,
        urls,
        [tag.name for tag in tags if tag.type == "Hashtag"],
        [mention(tag.href, tag.name) for tag in tags if tag.type == "Mention"],
        quote_of=note.quote or note.quote_uri,
        reply_to=note.in_reply_to,
        lang=next(iter(note.content_map or ()), ""),
        platform=MASTODON,
    )
    return with_edit(post, api_time(note.updated)) if note.updated else [post]


FORMAT = JsonFormat("Mastodon export", ({"actor", "object", "type"},), _Activity, _records)
