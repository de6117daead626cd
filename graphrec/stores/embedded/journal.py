"""The records table: a journal of numbered changes, which can be read as it stood after any that is not yet purged."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from msgspec import json, msgpack
from xxhash import xxh3_64_intdigest

from graphrec.graph.admission import Tally, admit
from graphrec.graph.versions import content
from graphrec.records import Delete, Post, Record, shared_post
from graphrec.stores.base import Writer

_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(Record).decode

_STANDS = "added <= :clock AND (removed IS NULL OR removed > :clock)"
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

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.clock = position(connection).clock
        self.has_removed = False

    def add(self, records: list[Record]) -> Tally:
        admitted, tally = admit(records, Snapshot(self.connection, self.clock).originals)
        rows = map(_row, range(self.clock + 1, self.clock + 1 + len(admitted)), admitted)
        statement = "INSERT OR IGNORE INTO records (added, id, shared, content, time, via, body) VALUES (?,?,?,?,?,?,?)"
        if self.connection.executemany(statement, rows).rowcount > 0:
            deleted = [record for record in admitted if type(record) is Delete]
            self._advance(len(admitted))
            if deleted:
                self._remove(deleted)
        return tally

    def _remove(self, deletes: list[Delete]) -> None:
        """In the same change as the last record added. A delete itself stays, to keep its id out."""
        statement = "UPDATE records SET removed = ? WHERE (id = ?2 OR via = ?2) AND removed IS NULL AND body != ?3"
        rows = [(self.clock, delete.id, _encode(delete)) for delete in deletes]
        self.has_removed |= self.connection.executemany(statement, rows).rowcount > 0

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
    if type(record) is Post and record.via:
        digest = xxh3_64_intdigest(_encode(content(record))) >> 1
        return number, record.id, shared_post(record), digest, record.time, record.via, _encode(record)
    return number, record.id, shared_post(record), None, None, None, _encode(record)
