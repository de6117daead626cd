"""Keeping forgotten accounts out. A store holds a delete for each of their names, under a hash of the name."""

import re
from collections.abc import Set

from msgspec.structs import replace

from graphrec.records import Delete, Follow, Post, Record, derived_id, handle_key
from graphrec.text.entities import find_mentions

SOMEBODY_FORGOTTEN = "graphrec:forgotten:"
"""The id of a delete that tells that there are any, and the start of each one's id."""


def mark_of(name: str) -> str:
    """`name` is an account id or a handle key."""
    return SOMEBODY_FORGOTTEN + derived_id(name)


def makers(record: Record) -> set[str]:
    """The names of a record's maker. With an id, the handle is not one: it may have passed to another account."""
    if isinstance(record, Delete):
        return set()
    if isinstance(record, Post) and record.handle and record.user in ("", record.handle.casefold()):
        return {record.user, handle_key(record.handle)} - {""}
    return {record.user}


def accounts_in(record: Record) -> set[str]:
    """The names of its maker and of all whom it mentions or follows."""
    if isinstance(record, Post):
        return makers(record).union(record.mentions, map(handle_key, find_mentions(record.text)))
    return makers(record) | {record.followee} if isinstance(record, Follow) else makers(record)


def without(record: Record, gone: Set[str]) -> Record | None:
    """None if these accounts made it or are what it follows. Others' posts stay, less their mentions of them."""
    if gone.isdisjoint(accounts_in(record)):
        return record
    if not isinstance(record, Post) or not gone.isdisjoint(makers(record)):
        return None
    text = record.text
    for handle in sorted(set(find_mentions(text)), key=len, reverse=True):
        if handle_key(handle) in gone:
            text = re.sub(rf"[@＠]{re.escape(handle)}(?!\w)", "@…", text)
    return replace(record, text=text, mentions=tuple(name for name in record.mentions if name not in gone))
