"""Tables of posts, of interactions and of follows, under the column names that people use."""

import re
from collections.abc import Callable, Sequence

from graphrec.readers.context import ColumnReader, Context, Header, Row, RowReader, TableFormat
from graphrec.readers.formats import plain
from graphrec.readers.posts import identifier, identifiers, is_rounded, make_post, tweet_id, unescape
from graphrec.readers.report import SkipError
from graphrec.records import UNDATED, Follow, Record, derived_id
from graphrec.text.links import link_key

_EXTRAS = ("links", "hashtags", "mentions", "repost_of", "quote_of", "reply_to", "lang", "statuses", "followers")
_ADDRESSES = ("status_url", "tweet_url", "permalink", "url", "link")
_TIME_OF_DAY = re.compile(r" ?\d\d?:\d\d")


def count(cell: str) -> int | None:
    cell = cell.removesuffix(".0")
    return int(cell) if cell.isdecimal() and len(cell) < 19 else None


def whole_id(id: str, addresses: Sequence[str]) -> str:
    """An id that a spreadsheet has rounded is still whole in the post's address."""
    if not id.isdecimal() and is_rounded(id.strip()):
        return next(filter(None, (tweet_id(link_key(address) or "") for address in addresses)), id)
    return id


def _time_is_split(header: Header, context: Context) -> bool:
    return header.has("date", "time") and not header.has("created_at") and "time" not in context.options.columns


def _time_reader(header: Header, context: Context) -> Callable[[str, Row], int]:
    """The date and the time of day may have a column each."""
    read = context.dates.read
    if not _time_is_split(header, context):
        return lambda cell, row: read(cell)
    cells = header.cells("date", "time")

    def joined(cell: str, row: Row) -> int:
        date, time = cells(row)
        time = time.removeprefix("1899-12-31 ")  # how a workbook holds a time of day
        if _TIME_OF_DAY.match(time):
            return read(f"{date.strip().removesuffix(' 00:00:00')} {time.strip()}")
        return read(cell or date)

    return joined


def _posts(header: Header, context: Context) -> RowReader:
    roles = header.roles
    cells, addresses = header.role_cells("id", "user", "handle", "time", "text"), header.cells(*_ADDRESSES)
    extras = header.role_cells(*_EXTRAS) if any(role in roles for role in _EXTRAS) else None
    read_time, id_column = _time_reader(header, context), roles.get("id", "id")
    handles = not plain.holds_ids(roles.get("user", ""))

    def records(row: Row) -> Sequence[Record]:
        id, name, handle, cell, text = cells(row)
        time = read_time(cell, row)
        if not id.isdecimal():
            id = plain.reference(whole_id(id, addresses(row)), id_column) or ""
        user, handle = plain.account(name, handle, handles, roles.get("user", "user"))
        if extras is None:
            text = unescape(text.strip())
            return (
                make_post(identifier(id, id_column) if id else derived_id(user, time, text), user, time, text, handle),
            )
        links, tags, mentions, repost_of, quote_of, reply_to, lang, statuses, followers = extras(row)
        post = plain.Plain(
            text=text,
            links=links,
            hashtags=tags,
            mentions=mentions,
            repost_of=repost_of,
            quote_of=quote_of,
            reply_to=None if is_rounded(reply_to) else reply_to,
            lang=lang.strip()[:35],
            statuses=count(statuses),
            followers=count(followers),
        )
        return plain.posts(post, plain.reference(id, id_column), user, handle, time, handles)

    return records


def _interaction_columns(header: Header) -> tuple[str, str, str]:
    return header.roles.get("user") or header.roles["handle"], header.roles["time"], header.roles["item"]


def _interactions(header: Header, context: Context) -> RowReader:
    user_column, _, item_column = columns = _interaction_columns(header)
    cells, read_time = header.cells(*columns), _time_reader(header, context)

    def records(row: Row) -> Sequence[Record]:
        user, time, item = cells(row)
        return plain.interactions(
            [identifier(user, user_column)], [read_time(time, row)], [identifier(item, item_column)]
        )

    return records


def _many_interactions(header: Header, context: Context) -> ColumnReader | None:
    user_column, _, item_column = names = _interaction_columns(header)
    pick = header.cells(*names)

    def records(columns: list[tuple[str, ...]]) -> list[Record]:
        users, times, items = pick(columns)
        return plain.interactions(
            identifiers(users, user_column), context.dates.read_all(times), identifiers(items, item_column)
        )

    return None if _time_is_split(header, context) else records


def _follows(header: Header, context: Context) -> RowReader:
    roles = header.roles
    cells, read_time = header.role_cells("user", "handle", "followee", "time"), _time_reader(header, context)
    handles, followee_handles = not plain.holds_ids(roles.get("user", "")), not plain.holds_ids(roles["followee"])

    def records(row: Row) -> Sequence[Record]:
        name, handle, other, cell = cells(row)
        user, _ = plain.account(name, handle, handles, roles.get("user", "user"))
        if user == roles.get("user", "").casefold():
            raise SkipError("it repeats the header")
        followee = plain.account_reference(identifier(other, roles["followee"]), followee_handles)
        time = read_time(cell, row) if cell.strip() else UNDATED
        return (Follow(derived_id("follow", user, followee, time), user, time, followee),)

    return records


def _has(header: Header, *roles: str) -> bool:
    return ("user" in header.roles or "handle" in header.roles) and all(role in header.roles for role in roles)


def _is_interactions(header: Header) -> bool:
    return _has(header, "time", "item")


def _is_posts(header: Header) -> bool:
    return _has(header, "time", "text") or _has(header, "time", "links")


def _is_follows(header: Header) -> bool:
    return _has(header, "followee") and "text" not in header.roles


INTERACTIONS = TableFormat("table of interactions", _is_interactions, _interactions, _many_interactions)
POSTS = TableFormat("table of posts", _is_posts, _posts)
FOLLOWS = TableFormat("table of follows", _is_follows, _follows)
