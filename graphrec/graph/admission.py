"""Which incoming records a store takes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from time import time_ns

from graphrec.errors import InputError
from graphrec.graph.forgetting import SOMEBODY_FORGOTTEN, makers, mark_of, names_in, post_name, posts_by, without
from graphrec.graph.versions import carrier
from graphrec.records import UNDATED, Delete, Follow, Post, Record
from graphrec.times import SECOND, format_time

Lookup = Callable[[Collection[str]], list[Record]]


@dataclass
class Tally:
    """What became of the records of a load. Copies of posts inside other posts are not counted."""

    new: int = 0
    known: int = 0
    deleted: int = 0
    """Left out, because they have been deleted or forgotten."""

    @property
    def read(self) -> int:
        return self.new + self.known + self.deleted

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.new + other.new, self.known + other.known, self.deleted + other.deleted)


def admit(incoming: list[Record], stored: Lookup) -> tuple[list[Record], Tally]:
    """The records to insert. `stored` gives the store's records with some ids, and may leave out copies.

    The store ignores a copy that it already has. For each Delete it removes the records with that id or `via`.
    """
    standing = stored({SOMEBODY_FORGOTTEN, *(record.id for record in incoming), *filter(None, map(carrier, incoming))})
    deleted = {record.id for record in (*standing, *incoming) if type(record) is Delete}
    admitted: list[Record] = []
    tally = Tally()
    if SOMEBODY_FORGOTTEN in deleted:
        incoming, tally.deleted = _without_the_forgotten(incoming, deleted, stored)
    versions: dict[str, list[Record]] = {}
    for record in standing:
        versions.setdefault(record.id, []).append(record)
    for record in incoming:
        via = carrier(record)
        if deleted and type(record) is not Delete and (record.id in deleted or via in deleted):
            tally.deleted += not via
        elif via:
            admitted.append(record)
        elif record in (others := versions.setdefault(record.id, [])):
            tally.known += 1
        else:
            for other in others:
                _refuse_clash(other, record)
            others.append(record)
            admitted.append(record)
            tally.new += 1
    return admitted, tally


def _without_the_forgotten(incoming: list[Record], deleted: set[str], stored: Lookup) -> tuple[list[Record], int]:
    """What is left, and how many records, copies aside, are not."""
    marks = {name: mark_of(name) for name in set().union(*map(names_in, incoming))}
    found = deleted | {record.id for record in stored(set(marks.values()))}
    if not (gone := {name for name, mark in marks.items() if mark in found}):
        return incoming, 0
    # Also their posts that the store never held, unless only a copy says so and the post itself is another's.
    theirs = posts_by(incoming, gone)
    others = {
        record.id for record in (*incoming, *stored(theirs)) if not carrier(record) and gone.isdisjoint(makers(record))
    }
    gone.update(map(post_name, theirs - others))
    cleared = [without(record, gone) for record in incoming]
    dropped = {record.id for record, left in zip(incoming, cleared, strict=True) if not left and not carrier(record)}
    return [record for record in cleared if record and carrier(record) not in dropped], len(dropped)


def expiry_time(record: Record) -> int | None:
    """What a record's age is counted from, if it expires. A delete is never older than what it deletes."""
    if isinstance(record, Delete):
        return None if record.id.startswith(SOMEBODY_FORGOTTEN) else time_ns() // 1000
    return None if type(record) is Follow and record.time == UNDATED else record.time


def _refuse_clash(known: Record, incoming: Record) -> None:
    """Versions of one post can differ in how they name the author, in the clock or in the text, but not in two."""
    if isinstance(known, Delete) or isinstance(incoming, Delete) or carrier(known):
        return
    if isinstance(known, Post) and isinstance(incoming, Post):
        if "://" in known.id:  # a URI is unique by itself
            return
        same_author = known.user == incoming.user or (
            known.handle and known.handle.casefold() == incoming.handle.casefold()
        )
        same_time = (
            len({(post.time if post.created is None else post.created) // SECOND for post in (known, incoming)}) == 1
        )
        edit = known.created is not None or incoming.created is not None
        if (same_author and edit) or bool(same_author) + same_time + (known.text == incoming.text) >= 2:
            return
    elif type(known) is type(incoming) and known.user == incoming.user:
        return
    raise InputError(
        f"the id {incoming.id!r} is already known with another author, time or text ({known.user!r} at "
        f"{format_time(known.time)}; here {incoming.user!r} at {format_time(incoming.time)}). "
        "If this file numbers its own rows, load it with --id-prefix NAME."
    )
