"""Which incoming records a store takes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from graphrec.errors import InputError
from graphrec.graph.versions import carrier
from graphrec.records import Delete, Post, Record
from graphrec.times import SECOND, format_time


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


def admit(incoming: list[Record], stored: Callable[[Collection[str]], list[Record]]) -> tuple[list[Record], Tally]:
    """The records to insert. `stored` gives the store's records with some ids, and may leave out copies.

    The store ignores a copy that it already has. For each Delete it removes the records with that id or `via`.
    """
    standing = stored({record.id for record in incoming} | set(filter(None, map(carrier, incoming))))
    deleted = {record.id for record in (*standing, *incoming) if type(record) is Delete}
    versions: dict[str, list[Record]] = {}
    for record in standing:
        versions.setdefault(record.id, []).append(record)
    admitted, tally = [], Tally()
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


def _refuse_clash(known: Record, incoming: Record) -> None:
    """Versions of one post can differ in how they name the author, in the clock or in the text, but not in two."""
    if isinstance(known, Delete) or isinstance(incoming, Delete) or carrier(known):
        return
    if isinstance(known, Post) and isinstance(incoming, Post):
        if "://" in known.id:  # a URI is unique by itself
            return
        same_author = known.user == incoming.user or (known.handle and known.handle.casefold() == incoming.handle.casefold())
        same_time = len({(post.time if post.created is None else post.created) // SECOND for post in (known, incoming)}) == 1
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
