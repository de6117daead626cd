"""The SQLite file: its schema, its format version, and a connection for each thread."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from graphrec.errors import StoreError
from graphrec.progress import log

FILE_NAME = "graphrec.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"grec")

_SETTINGS = """
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -262144;             -- KiB
PRAGMA journal_size_limit = 67108864;    -- the log of a big load is cut back even while a server holds the store open
"""

_SCHEMA = """
CREATE TABLE state (
    identity INTEGER NOT NULL,  -- tells this store's cache from another's
    clock INTEGER NOT NULL,     -- the number of the last change
    purged INTEGER NOT NULL     -- records removed up to this change are gone for good
);
CREATE TABLE records (
    added INTEGER PRIMARY KEY,  -- the change that added it
    removed INTEGER,            -- the change that removed it; the row stays until the cache has seen that
    id TEXT NOT NULL,
    shared TEXT,                -- the post that it reposts, quotes or likes
    time INTEGER,               -- what expiry goes by
    via TEXT,                   -- these two for copies only
    content INTEGER,            -- a hash of all but time and via
    body BLOB NOT NULL          -- MessagePack
);
CREATE INDEX records_by_id ON records (id, content);
CREATE INDEX records_by_shared ON records (shared) WHERE shared IS NOT NULL;
CREATE UNIQUE INDEX copies ON records (via, id, content, time) WHERE via IS NOT NULL AND removed IS NULL;
CREATE INDEX records_by_removal ON records (removed) WHERE removed IS NOT NULL;
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE models (
    method TEXT, kind TEXT, horizon INTEGER, preset TEXT, cutoff INTEGER,
    settings TEXT NOT NULL,     -- JSON
    arrays BLOB NOT NULL,       -- .npz
    PRIMARY KEY (method, kind, horizon, preset, cutoff)
);
"""


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._thread = threading.local()

    @property
    def connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._thread, "connection", None)
        if connection is None:
            connection = self._thread.connection = self.connect()
        return connection

    def connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.folder / FILE_NAME, timeout=2, isolation_level=None, check_same_thread=False)
        connection.executescript(_SETTINGS)
        return connection

    def is_blank(self) -> bool:
        """Whether there is no schema yet. Refuses, with nothing changed, a file that this graphrec must not touch."""
        application, version, tables = self.connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION_ID:
            raise StoreError(f"{self.folder / FILE_NAME} is not a graphrec database. Choose another --store.")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.folder} has format {version}, and this graphrec reads up to {FORMAT_VERSION}. Upgrade graphrec."
            )
        return not tables

    def create(self) -> None:
        self.connection.executescript(f"""
            PRAGMA page_size = 8192;
            PRAGMA journal_mode = WAL;
            BEGIN IMMEDIATE;
            {_SCHEMA}
            INSERT INTO state VALUES ({secrets.randbits(62)}, 0, 0);
            PRAGMA application_id = {_APPLICATION_ID};
            PRAGMA user_version = {FORMAT_VERSION};
            COMMIT;
        """)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """To write. It waits for as long as another writer takes."""
        connection = self.connection
        _when_free(connection, "BEGIN IMMEDIATE")
        try:
            yield connection
            connection.execute("COMMIT")
        finally:
            connection.rollback()

    def rewrite(self) -> None:
        """Leaves no deleted bytes in the file or its write-ahead log. `secure_delete` misses those of moved rows."""
        _when_free(self.connection, "VACUUM")
        _when_free(self.connection, "PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Each thread's connection closes as it loses its last reference."""
        self._thread = threading.local()


def _when_free(connection: sqlite3.Connection, statement: str) -> None:
    """Each attempt waits for the connection's timeout, between which Ctrl-C gets through."""
    for attempt in count():
        if attempt == 1:
            log.info("Waiting for another process to finish with this store.")
        try:
            is_busy = (connection.execute(statement).fetchone() or (False,))[0]  # a checkpoint says so in a row
        except sqlite3.OperationalError as error:
            if not (is_busy := error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY):
                raise
        if not is_busy:
            return
