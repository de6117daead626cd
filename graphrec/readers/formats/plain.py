"""Plain objects, as a program or a person writes them. Their keys tell what they are, or `type` does."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import msgspec
from msgspec import UNSET, Raw, Struct, UnsetType
from xxhash import xxh3_128_hexdigest

from graphrec.readers.columns import plain_name
from graphrec.readers.context import Context, JsonFormat
from graphrec.readers.posts import MAX_HANDLE_LENGTH, Count, Handle, identifier, make_post, unescape
from graphrec.readers.report import SkipError
from graphrec.records import (
    MAX_KEY_LENGTH,
    UNDATED,
    Delete,
    Follow,
    Interaction,
    Like,
    Post,
    Record,
    Rename,
    derived_id,
    handle_key,
)
from graphrec.text.links import typed_link

Key = str | int | float | None
Words = list[str | int] | str | None

_KINDS = ("post", "like", "follow", "interaction", "rename", "delete")
_SEPARATORS = re.compile(r"""[\s|]+|[,;](?=\s|["']|https?:)|^[\[{(]|(?<=["'])[\]})]$""")
_MISSING = {"", "NA", "N/A", "NaN", "nan", "None", "null", "NULL", "[]"}


class Plain(Struct, gc=False):
    id: Key = None
    user: Key = None
    time: str | int | float | None = None
    text: str | UnsetType | None = UNSET
    handle: Handle | None = None
    links: Words = None
    hashtags: Words = None
    mentions: Words = None
    repost_of: Key = None
    quote_of: Key = None
    reply_to: Key = None
    lang: Handle | None = None
    statuses: Count | None = None
    followers: Count | None = None
    item: Key = None
    post: Key = None
    followee: Key = None
    type: str | None = None


def records(plain: Plain, context: Context, names_are_handles: bool = True) -> Sequence[Record]:
    """`names_are_handles` is False where a column's name says that it holds account ids."""
    kind = plain.type if plain.type and plain.type in _KINDS else _kind(plain)
    id = None if plain.id is None else reference(plain.id, "id")
    if kind == "delete":
        return (Delete(identifier(id or "", "id")),)
    user, handle = account(plain.user, plain.handle, names_are_handles and kind != "interaction")
    if plain.time is None and kind != "follow":
        raise SkipError("a record lacks the field `time`")
    time = UNDATED if plain.time is None else context.dates.read(plain.time)
    if kind == "post":
        return posts(plain, id, user, handle, time, names_are_handles)
    if kind == "interaction":
        return interactions([user], [time], [identifier(_given(plain.item), "item")])
    if kind == "like":
        post = identifier(_given(plain.post), "post")
        return (Like(id or derived_id("like", user, post, time), user, time, post),)
    if kind == "follow":
        followee = account_reference(identifier(_given(plain.followee), "followee"), names_are_handles)
        return (Follow(id or derived_id("follow", user, followee, time), user, time, followee),)
    return (Rename(id or derived_id("rename", user, time, handle), user, time, identifier(handle, "handle")),)


def _given(value: Key) -> str | float:
    return "" if value is None else value


def _kind(plain: Plain) -> str:
    if plain.item is not None:
        return "interaction"
    if plain.text is not UNSET or plain.links or plain.hashtags or plain.repost_of is not None:
        return "post"
    if plain.post is not None:
        return "like"
    if plain.followee is not None:
        return "follow"
    raise SkipError(f"a record needs `text`, `links`, `item`, `post` or `followee`, or a `type` of {', '.join(_KINDS)}")


def posts(plain: Plain, id: str | None, user: str, handle: str, time: int, names_are_handles: bool) -> list[Post]:
    text = unescape((plain.text or "").strip())
    original = None if plain.repost_of is None else reference(plain.repost_of, "repost_of")
    urls = tags = mentions = None
    if plain.links is not None or plain.hashtags is not None or plain.mentions is not None:
        urls, tags, mentions = words(plain.links), words(plain.hashtags), words(plain.mentions)
    id = id or derived_id(user, time, text or original or urls)
    post = make_post(
        original or id,
        "" if original else user,
        time,
        text,
        "" if original else handle,
        urls and [link.url for url in urls if "." in url and (link := typed_link(url))],
        tags and [tag for cell in tags for tag in re.split("[,;]", cell)],
        mentions and [account_reference(name[:MAX_HANDLE_LENGTH], names_are_handles) for name in mentions],
        quote_of=None if plain.quote_of is None else reference(plain.quote_of, "quote_of"),
        reply_to=None if plain.reply_to is None else reference(plain.reply_to, "reply_to"),
        via=id if original else "",
        lang=plain.lang,
        statuses=None if original else plain.statuses,
        followers=None if original else plain.followers,
    )
    if not original:
        return [post]
    if original == id:
        raise SkipError("a post cannot be a repost of itself")
    repost = Post(id, user, time, "", handle, repost_of=original, statuses=plain.statuses, followers=plain.followers)
    return [repost, post] if text or post.links or post.hashtags else [repost]


def interactions(users: Sequence[str], times: Sequence[int], items: Sequence[str]) -> list[Record]:
    """Their ids come from a hash five times quicker than `derived_id`'s, which would take longer than the reading."""
    return [
        Interaction(xxh3_128_hexdigest(f"{user}\0{item}\0{time}".encode())[:24], user, time, item)
        for user, time, item in zip(users, times, items, strict=True)
    ]


@lru_cache(maxsize=16384, typed=True)
def account(user: Key, handle: str | None, name_is_handle: bool, column: str = "user") -> tuple[str, str]:
    """An author's id and handle. A name that comes alone is a handle, unless it is a number or an address."""
    if handle:
        handle = handle.strip().removeprefix("@")[:MAX_HANDLE_LENGTH]
    if user is None or user == "":
        return identifier((handle or "").casefold(), "user"), handle or ""
    name = identifier(user, column)
    if handle or not name_is_handle or not _is_handle(name):
        return name, handle or ""
    name = identifier(name.removeprefix("@"), "user")
    return name.casefold(), name


def account_reference(name: str, name_is_handle: bool) -> str:
    return handle_key(name) if name.startswith("@") or (name_is_handle and _is_handle(name)) else name


def _is_handle(name: str) -> bool:
    return not name.isdecimal() and ":" not in name and len(name) <= MAX_HANDLE_LENGTH


def holds_ids(column: str) -> bool:
    return plain_name(column).endswith(("id", "idstr"))


def reference(value: Key, column: str) -> str | None:
    if type(value) is str and value.isdecimal() and len(value) <= MAX_KEY_LENGTH:
        return value
    return None if value is None or value in _MISSING or str(value).isspace() else identifier(value, column)


def words(cell: Words) -> list[str] | None:
    """A list, or one as a cell spells it: in JSON, as Python prints it, or with spaces. None if the cell is empty."""
    if cell is None or isinstance(cell, list):
        return cell if cell is None else [word for word in map(str, cell) if word]
    if cell in _MISSING:
        return None
    return [bare for word in _SEPARATORS.split(cell) if (bare := word.strip("\"'"))]


def names_a_kind(fields: Mapping[str, Raw]) -> bool:
    return "type" in fields and msgspec.json.decode(fields["type"]) in _KINDS


def is_enough(roles: Mapping[str, str]) -> bool:
    content = "text" in roles or "item" in roles or "links" in roles or "repost_of" in roles
    return ("user" in roles or "handle" in roles) and ("followee" in roles or ("time" in roles and content))


def what_is_missing(names: Sequence[str], roles: Mapping[str, str]) -> str:
    needs = {"user": ("user", "handle"), "time": ("time",), "text": ("text", "item", "links")}
    missing = [need for need, any_of in needs.items() if not any(role in roles for role in any_of)] or ["text"]
    return (
        f"it has no {' and no '.join(missing).replace('text', 'text or item')} among {listed(names)}. "
        f"If one of these holds it, say so like --column {missing[0]}=NAME"
    )


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"{name!r:.40}" for name in names[:12]) + (", ..." if len(names) > 12 else "") or "no fields"


@lru_cache(maxsize=64)
def with_keys(names: tuple[str, ...], roles: tuple[tuple[str, str], ...]) -> JsonFormat:
    """The format of objects that have just these keys, some of which play roles."""
    keys = {name: name for name in ("post", "type") if name in names} | dict(roles)
    handles = not holds_ids(keys.get("user", ""))
    types = {field.name: field.type for field in msgspec.structs.fields(Plain)}
    try:
        others = {f"other{n}": name for n, name in enumerate(names) if name not in keys.values()}
        fields = [(role, types.get(role, Raw)) for role in keys | others]
        schema = msgspec.defstruct("Renamed", fields, rename=keys | others, forbid_unknown_fields=True, gc=False)
    except ValueError:
        raise SkipError(f"the keys {listed(names)} cannot be used") from None
    return JsonFormat(
        "plain",
        (),
        schema,
        lambda value, context: records(Plain(**{role: getattr(value, role) for role in keys}), context, handles),
    )


class _OnlyPlain(Plain, forbid_unknown_fields=True):
    """An object with other keys may be of another format, and so is looked at anew."""


KEYS = frozenset(Plain.__struct_fields__)
FORMAT = JsonFormat("plain", (), _OnlyPlain, records)
