"""Statuses from Mastodon's API. Their `id`s are local to the server asked, so addresses stand for them."""

from msgspec import Struct

from graphrec.readers.context import Context, JsonFormat
from graphrec.readers.dates import api_time
from graphrec.readers.formats.mastodon import MASTODON, handle_at, text_and_urls
from graphrec.readers.posts import Count, Handle, Id, Reference, copies, make_post, mention, with_edit
from graphrec.records import Post, bounded


class _Account(Struct, gc=False):
    url: Id
    id: str | int = ""
    uri: Reference | None = None
    acct: Handle = ""
    statuses_count: Count | None = None
    followers_count: Count | None = None

    @property
    def handle(self) -> str:
        return self.acct if "@" in self.acct else handle_at(self.url) or self.acct


class _Tag(Struct, gc=False):
    name: str


class _Quote(Struct, gc=False):
    quoted_status: "_Status | None" = None


class _Status(Struct, gc=False):
    uri: Id
    account: _Account
    created_at: str
    visibility: str
    content: str | None = None
    edited_at: str | None = None
    language: str | None = None
    tags: list[_Tag] | None = None
    mentions: list[_Account] | None = None
    reblog: "_Status | None" = None
    quote: _Quote | None = None
    in_reply_to_id: str | int | None = None
    in_reply_to_account_id: str | int | None = None


def _parent(status: _Status) -> str | None:
    """The parent's address follows from its local id only if its author is local, and so has no domain in `acct`."""
    if status.in_reply_to_id is None:
        return None
    for account in (status.account, *(status.mentions or ())):
        if account.id == status.in_reply_to_account_id and "@" not in account.acct:
            return bounded(f"{account.uri or account.url.replace('/@', '/users/')}/statuses/{status.in_reply_to_id}")
    return None


def _content(status: _Status) -> Post:
    account, quoted = status.account, status.quote and status.quote.quoted_status
    text, urls = text_and_urls(status.content or "")
    return make_post(
        status.uri,
        account.uri or account.url,
        api_time(status.created_at),
        text,
        account.handle,
        urls,
        [tag.name for tag in status.tags or ()],
        [mention("", other.handle) for other in status.mentions or ()],
        quote_of=quoted.uri if quoted else None,
        reply_to=_parent(status),
        lang=status.language,
        statuses=account.statuses_count,
        followers=account.followers_count,
        platform=MASTODON,
    )


def _records(status: _Status, context: Context) -> list[Post]:
    context.require_public(status.visibility == "public")
    account, original = status.account, status.reblog
    if original:
        user, time = account.uri or account.url, api_time(status.created_at)
        posts = [Post(status.uri, user, time, "", account.handle, repost_of=original.uri)]
    else:
        posts = with_edit(_content(status), api_time(status.edited_at)) if status.edited_at else [_content(status)]
    quote = (original or status).quote
    carried = [
        _content(other)
        for other in (original, quote.quoted_status if quote else None)
        if other and (other.visibility == "public" or context.options.include_private)
    ]
    return posts + copies(posts[-1], carried)


FORMAT = JsonFormat("Mastodon API", ({"account", "content", "visibility"},), _Status, _records)
