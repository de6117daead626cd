"""The records table: a journal of numbered changes, which can be read as it stood after any that is not yet purged."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from msgspec import json, msgpack
from xxhash import xxh3_64_intdigest

from graphrec.errors import StoreError
from graphrec.graph.admission import Tally, admit, expiry_time
from graphrec.graph.versions import content
from graphrec.records import Delete, Post, Record, shared_post
from graphrec.stores.base import Writer

MOST_EVENTS = 150_000_000
"""Safely under what the heap can address: 2**28 edges in a list, and 2**35 words in all."""

_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(Record).decode

_STANDS = "added <= :clock AND (removed IS NULL OR removed > :clock)"
# sqlite3 looks for an adapter for None and for bytes, which takes as long as the insert. So: "" and bytearray.
_INSERT = """
    INSERT OR IGNORE INTO records (added, id, shared, content, time, via, body)
    VALUES (?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''), nullif(?, ''), ?)"""
_NAMED = "json_each(:ids) AS named CROSS JOIN records ON records.{} = named.value"


class Position(NamedTuple):
    identity: int
    clock: int
    purged: int


def position(connection: sqlite3.Connection) -> Position:
    return Position(*connection.execute("SELECT * FROM state").fetchone())


def decoded(rows: Iterable[tuple[bytes]]) -> list[Record]:
    return list(map(_decode, map(itemgetter(0), rows)))


def _as_json(ids: Collection[str]) -> str:
    return json.encode(ids).decode()


@dataclass(frozen=True)
class Snapshot:
    """The records after change number `clock`."""

    connection: sqlite3.Connection
    clock: int

    def _select(self, statement: str, ids: Collection[str]) -> Iterable[tuple]:  # type: ignore[type-arg]
        if not ids or not self.clock:
            return ()
        return self.connection.execute(statement, {"ids": _as_json(ids), "clock": self.clock})

    def versions(self, ids: Collection[str]) -> list[Record]:
        # SQLite takes the other columns from the row that has the minimum.
        statement = f"""
            SELECT body, min(time) FROM {_NAMED.format("id")} WHERE {_STANDS}
            GROUP BY named.key, content, iif(content IS NULL, added, 0)"""
        return decoded(self._select(statement, ids))

    def originals(self, ids: Collection[str]) -> list[Record]:
        """The versions that are not copies."""
        return decoded(self._select(f"SELECT body FROM {_NAMED.format('id')} WHERE content IS NULL AND {_STANDS}", ids))

    def sharers(self, ids: Collection[str]) -> set[str]:
        statement = f"SELECT records.id FROM {_NAMED.format('shared')} WHERE {_STANDS}"
        return {id_ for (id_,) in self._select(statement, ids)}

    def added_since(self, earlier: int) -> list[Record]:
        statement = f"SELECT body FROM records WHERE added > :earlier AND {_STANDS}"
        return decoded(self.connection.execute(statement, {"earlier": earlier, "clock": self.clock}))

    def removed_since(self, earlier: int) -> set[str]:
        statement = "SELECT id FROM records WHERE removed > ?1 AND removed <= ?2 AND +added <= ?1"
        return {id_ for (id_,) in self.connection.execute(statement, (earlier, self.clock))}


class JournalWriter(Writer):
    """Works inside a transaction of the caller's."""

    def __init__(self, connection: sqlite3.Connection, events_held: int) -> None:
        self.connection = connection
        self.clock = position(connection).clock
        self._full_at = self.clock + MOST_EVENTS - events_held
        self.has_removed = False

    def add(self, records: list[Record]) -> Tally:
        admitted, tally = admit(records, Snapshot(self.connection, self.clock).originals)
        if self.clock + len(admitted) > self._full_at and any(type(record) is not Delete for record in admitted):
            raise StoreError(f"an embedded store holds up to {MOST_EVENTS:,} events. Expire some, or start another.")
        rows = map(_row, range(self.clock + 1, self.clock + 1 + len(admitted)), admitted)
        if self.connection.executemany(_INSERT, rows).rowcount > 0:
            deleted = [record for record in admitted if type(record) is Delete]
            self._advance(len(admitted))
            if deleted:
                self._carry_out(deleted)
        return tally

    def _carry_out(self, deletes: list[Delete]) -> None:
        """In the same change as the last record added. A delete itself stays, to keep its id out."""
        self._mark("id = ? AND body != ?", [(delete.id, _encode(delete)) for delete in deletes])
        self._mark("via = ?", [(delete.id,) for delete in deletes])

    def remove(self, records: list[Record]) -> None:
        self._advance(1)
        self._mark("id = ? AND body = ?", [(record.id, _encode(record)) for record in records])

    def expire(self, before: int, most: int) -> int:
        old = self.connection.execute(
            "SELECT added FROM records WHERE time < ? AND removed IS NULL LIMIT ?", (before, most)
        ).fetchall()
        if old:
            self._advance(1)
        return self._mark("added = ?", old)

    def set_note(self, name: str, value: str) -> None:
        self.connection.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    def _mark(self, condition: str, rows: Iterable[tuple[object, ...]]) -> int:
        statement = f"UPDATE records SET removed = {self.clock} WHERE {condition} AND removed IS NULL"
        count = self.connection.executemany(statement, rows).rowcount
        self.has_removed |= count > 0
        return count

    def _advance(self, changes: int) -> None:
        self.clock += changes
        self.connection.execute("UPDATE state SET clock = ?", (self.clock,))

    @contextmanager
    def part(self) -> Iterator[None]:
        clock = self.clock
        self.connection.execute("SAVEPOINT part")
        try:
            yield
        except BaseException:
            self.clock = clock
            if self.connection.in_transaction:  # a full disk makes SQLite roll back all of it
                self.connection.execute("ROLLBACK TO part")
            raise
        finally:
            if self.connection.in_transaction:
                self.connection.execute("RELEASE part")


def purge(connection: sqlite3.Connection, clock: int) -> None:
    """Erases the records that were removed up to a change which the cache has seen."""
    if connection.execute("DELETE FROM records WHERE removed <= ?", (clock,)).rowcount:
        connection.execute("UPDATE state SET purged = max(purged, ?)", (clock,))


def _row(number: int, record: Record) -> tuple[object, ...]:
    digest: int | str
    time: int | str
    if type(record) is Post and record.via:
        digest, time, via = xxh3_64_intdigest(_encode(content(record))) >> 1, record.time, record.via
    else:
        digest, time, via = "", "" if (expiry := expiry_time(record)) is None else expiry, ""
    return number, record.id, shared_post(record) or "", digest, time, via, bytearray(_encode(record))
