"""Tweets as snscrape writes them."""

from msgspec import Struct

from graphrec.readers.context import Context, JsonFormat
from graphrec.readers.dates import api_time
from graphrec.readers.posts import Count, Handle, Id, copies, make_post, mention, unescape
from graphrec.readers.report import NOT_A_POST, SkipError
from graphrec.records import Post


class _User(Struct, rename="camel", gc=False):
    id: int | Id
    username: Handle = ""
    protected: bool | None = None
    statuses_count: Count | None = None
    followers_count: Count | None = None


class _Link(Struct, gc=False):
    url: str | None = None


class _Tweet(Struct, rename="camel", gc=False):
    """Also a tombstone or a bare reference, which has no user or date."""

    id: int | Id
    date: str | None = None
    user: _User | None = None
    raw_content: str | None = None
    content: str | None = None
    links: list[_Link] | None = None
    outlinks: list[str] | None = None
    hashtags: list[str] | None = None
    mentioned_users: list[_User] | None = None
    retweeted_tweet: "_Tweet | None" = None
    quoted_tweet: "_Tweet | None" = None
    in_reply_to_tweet_id: int | Id | None = None
    lang: str | None = None


class _Whole(_Tweet, kw_only=True):
    rendered_content: str | None


class _Stub(Struct):
    _type: str
    id: int | str
    user: None = None


def _content(tweet: _Tweet | None, include_private: bool = False) -> list[Post]:
    """The tweet and those that it quotes, as far as the record holds them."""
    if tweet is None or not tweet.date or (user := tweet.user) is None or (user.protected and not include_private):
        return []
    quoted, parent = tweet.quoted_tweet, tweet.in_reply_to_tweet_id
    post = make_post(
        str(tweet.id),
        str(user.id),
        api_time(tweet.date),
        unescape(tweet.raw_content or tweet.content or ""),
        user.username,
        [link.url or "" for link in tweet.links] if tweet.links else tweet.outlinks or (),
        tweet.hashtags,
        [mention(str(other.id), other.username) for other in tweet.mentioned_users or ()],
        quote_of=str(quoted.id) if quoted else None,
        reply_to=str(parent) if parent else None,
        lang=tweet.lang,
        statuses=user.statuses_count,
        followers=user.followers_count,
    )
    return [post, *_content(quoted)[:1]] if quoted else [post]


def _records(tweet: _Tweet, context: Context) -> list[Post]:
    if not tweet.date or (user := tweet.user) is None:
        raise SkipError(reason=NOT_A_POST)
    context.require_public(not user.protected)
    if original := tweet.retweeted_tweet:
        post = Post(
            str(tweet.id),
            str(user.id),
            api_time(tweet.date),
            "",
            user.username,
            repost_of=str(original.id),
            statuses=user.statuses_count,
            followers=user.followers_count,
        )
        carried = _content(original)
    else:
        post, *carried = _content(tweet, include_private=True)
    return [post, *copies(post, carried)] if carried else [post]


def _nothing(stub: _Stub, context: Context) -> list[Post]:
    raise SkipError(reason=NOT_A_POST)


FORMAT = JsonFormat("snscrape", ({"renderedContent", "date", "user"},), _Whole, _records)
STUBS = JsonFormat("snscrape", ({"_type", "id"},), _Stub, _nothing)
