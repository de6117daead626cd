"""The official driver, with one clear error for each way in which a server can fail."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from graphrec.errors import StoreError

Rows = list[neo4j.Record]

_READ_ATTEMPTS = 3
_ADVICE = {
    "Unauthorized": "Check NEO4J_USERNAME and NEO4J_PASSWORD.",
    "AuthenticationRateLimit": "Check NEO4J_USERNAME and NEO4J_PASSWORD, and wait a few seconds.",
    "CredentialsExpired": "Set a new password in Neo4j Browser, and put it in NEO4J_PASSWORD.",
    "DatabaseNotFound": "Check the name after the address, or in NEO4J_DATABASE.",
    "Forbidden": "Use an account that may do this.",
    "SyntaxError": "graphrec needs Neo4j 5.26 or later.",
    "MemoryPoolOutOfMemoryError": "Give the server a larger heap (server.memory.heap.max_size).",
}
_RUN_AGAIN = "What was loaded before is safe: check the server, and run this again."

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # every failure becomes a StoreError; once is enough


class Connection:
    """Safe to share between threads."""

    def __init__(self, address: str) -> None:
        if "@" in address or "?" in address:  # not repeated here: it may hold a password
            raise StoreError(
                "a Neo4j address is SCHEME://HOST[:PORT][/DATABASE]. Give the account in NEO4J_USERNAME and "
                "NEO4J_PASSWORD."
            )
        self.address, password = address, os.environ.get("NEO4J_PASSWORD")
        try:
            parts = urlsplit(address)
            self._database = unquote(parts.path.strip("/")) or os.environ.get("NEO4J_DATABASE") or None
            self._driver = neo4j.GraphDatabase.driver(
                f"{parts.scheme}://{parts.netloc}",
                auth=(os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None,
                connection_timeout=4,
                connection_acquisition_timeout=4,
                max_transaction_retry_time=0,
                liveness_check_timeout=1,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (ValueError, DriverError):
            raise StoreError("that is not a Neo4j address. Write it like bolt://localhost:7687.") from None

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except Neo4jError as error:
            advice = _ADVICE.get((error.code or "").rpartition(".")[2], _RUN_AGAIN)
            said = (error.message or "").partition("\n")[0].rstrip(". ")
            raise StoreError(f"Neo4j at {self.address} says: {said:.300}. {advice}") from error
        except DriverError as error:
            raise StoreError(
                f"cannot reach Neo4j at {self.address}. Check that it is running, and the address (with +s for TLS). "
                "What was loaded before is safe."
            ) from error

    def read(self, statement: str, /, **parameters: Any) -> Rows:
        """It sees all that this connection has committed, on any member of a cluster."""
        with self.errors():
            for attempts_left in reversed(range(_READ_ATTEMPTS)):
                try:
                    with self._session(neo4j.READ_ACCESS) as session:
                        return list(session.run(statement, parameters))
                except Neo4jError as error:  # a writer can delete an edge from under a reader
                    if not attempts_left or error.code != "Neo.ClientError.Statement.EntityNotFound":
                        raise
        raise AssertionError

    def value(self, statement: str, /, **parameters: Any) -> Any:
        """Of a statement that returns one."""
        return self.read(statement, **parameters)[0][0]

    def stream(self, statement: str, size: int) -> Iterator[Rows]:
        with self.errors(), self._session(neo4j.READ_ACCESS, size) as session:
            result = session.run(statement)
            while rows := result.fetch(size):
                yield rows

    @contextmanager
    def transaction(self) -> Iterator["Transaction"]:
        """To write. It commits at the end, unless there was an exception."""
        with self.errors(), self._session(neo4j.WRITE_ACCESS) as session, session.begin_transaction(timeout=0) as begun:
            yield Transaction(begun)

    def _session(self, access: str, fetch_size: int = -1) -> neo4j.Session:
        return self._driver.session(
            database=self._database,
            default_access_mode=access,
            bookmark_manager=self._driver.execute_query_bookmark_manager,
            fetch_size=fetch_size,
        )

    def close(self) -> None:
        self._driver.close()


class Transaction:
    def __init__(self, begun: neo4j.Transaction) -> None:
        self._begun = begun

    def run(self, statement: str, /, **parameters: Any) -> Rows:
        return list(self._begun.run(statement, parameters))

    def value(self, statement: str, /, **parameters: Any) -> Any:
        return self.run(statement, **parameters)[0][0]
