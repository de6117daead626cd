"""Records that have been admitted but not yet sent. A file of any size waits here until all of it has passed."""

import sqlite3
from collections.abc import Collection, Iterator

from msgspec import json

from graphrec.graph.versions import carrier
from graphrec.records import Record
from graphrec.stores.neo4j.journal import decoded, encoded


class Pending:
    def __init__(self) -> None:
        self._table = sqlite3.connect("")  # in memory while it is small, then in a file with no name
        self._table.executescript("""
            CREATE TABLE records (place INTEGER PRIMARY KEY, id TEXT, body TEXT NOT NULL);
            CREATE INDEX by_id ON records (id)""")
        self.count = 0

    def extend(self, records: list[Record]) -> None:
        rows = (
            (place, None if carrier(record) else record.id, encoded(record))
            for place, record in enumerate(records, self.count)
        )
        self._table.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)
        self.count += len(records)

    def originals(self, ids: Collection[str]) -> list[Record]:
        statement = "SELECT body FROM json_each(?) AS named CROSS JOIN records ON records.id = named.value"
        rows = self._table.execute(statement, (json.encode(list(ids)).decode(),)) if self.count else ()
        return decoded(body for (body,) in rows)

    def batches(self, size: int) -> Iterator[list[Record]]:
        rows = self._table.execute("SELECT body FROM records ORDER BY place")
        while batch := rows.fetchmany(size):
            yield decoded(body for (body,) in batch)

    def cut_to(self, count: int) -> None:
        self._table.execute("DELETE FROM records WHERE place >= ?", (count,))
        self.count = count

    def close(self) -> None:
        self._table.close()
