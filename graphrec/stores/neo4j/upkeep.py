"""Opening a database: whose it is, its schema, and a graph that was derived by older rules."""

import time
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from graphrec.errors import StoreError
from graphrec.graph.changes import edge_changes
from graphrec.graph.derive import RULES_VERSION
from graphrec.progress import log
from graphrec.stores.neo4j import journal
from graphrec.stores.neo4j.connection import Connection
from graphrec.stores.neo4j.layout import ALL_EDGES, FIRST_EDGES, NODE_LABELS, OWN_LABELS, schema
from graphrec.stores.neo4j.writer import BATCH, apply, locked

FORMAT_VERSION = 1

_LABELS = (*(label.name for label in NODE_LABELS), *OWN_LABELS)
_SCHEMA = zlib.crc32("".join(schema()).encode())
_SCHEMA_ATTEMPTS = 5
_DELETED_AT_ONCE = 50_000


def check(connection: Connection, *, create: bool) -> None:
    """Leaves the database ready to use, or refuses it with nothing changed."""
    stamp = _stamp(connection) or _start(connection, create)
    if stamp["format"] > FORMAT_VERSION or stamp["rules"] > RULES_VERSION:
        raise StoreError(f"a newer graphrec has written to {connection.address}. Upgrade graphrec.")
    if stamp.get("schema") != _SCHEMA:
        _create_schema(connection)
        with connection.transaction() as transaction:
            transaction.run("MATCH (f:Graphrec {id: 'format'}) SET f.schema = $schema", schema=_SCHEMA)
    if stamp["rules"] < RULES_VERSION:
        _derive_anew(connection)


def _stamp(connection: Connection) -> dict[str, Any]:
    """Empty if there is no store."""
    return connection.value("RETURN coalesce(COLLECT { MATCH (f:Graphrec {id: 'format'}) RETURN f{.*} }[0], {})")  # type: ignore[no-any-return]


def _start(connection: Connection, create: bool) -> dict[str, Any]:
    used = connection.value(f"RETURN [{', '.join(f'EXISTS {{ (:{label}) }}' for label in _LABELS)}]")
    if stamp := _stamp(connection):  # another process has just made it
        return stamp
    if any(used):
        raise StoreError(
            f"the database at {connection.address} is not a graphrec store, and has its own nodes labelled "
            f"{_LABELS[used.index(True)]}. Use another database."
        )
    if not create:
        raise StoreError(
            f"there is no store at {connection.address}. Check --store, or make one with `graphrec load PATH`."
        )
    _create_schema(connection)
    with connection.transaction() as transaction:
        transaction.run(
            """MERGE (f:Graphrec {id: 'format'}) ON CREATE SET f.format = $format, f.rules = $rules, f.schema = $schema
            MERGE (s:Graphrec {id: 'state'}) ON CREATE SET s.clock = 0, s.numbered = 0, s.revision = randomUUID()""",
            format=FORMAT_VERSION,
            rules=RULES_VERSION,
            schema=_SCHEMA,
        )
    return _stamp(connection)


def _create_schema(connection: Connection) -> None:
    """No lock can cover this, so of two processes that do it at once, one may have to try again."""
    for attempts_left in reversed(range(_SCHEMA_ATTEMPTS)):
        try:
            with connection.transaction() as transaction:
                for statement in schema():
                    transaction.run(statement)
            break
        except StoreError as error:
            code = getattr(error.__cause__, "code", "")
            if not attempts_left or not ("Transient" in code or "Schema" in code):
                raise
            time.sleep(1)
    with connection.transaction() as transaction:
        transaction.run("CALL db.awaitIndexes(86400)")


def _derive_anew(connection: Connection) -> None:
    """The stamp changes last, so that if this is cut short the next process starts it over."""
    with locked(connection) as lock:
        if _stamp(connection)["rules"] == RULES_VERSION:
            return
        log.info("Deriving the graph anew from its records, by this graphrec's rules.")
        _delete_graph(connection)
        ids = _all_ids(connection)
        while batch := list(islice(ids, BATCH)):
            with connection.transaction() as transaction:
                stored = journal.Stored(transaction.value)
                versions = stored.versions(batch)
                apply(transaction, edge_changes(journal.Overlay(), stored, versions, set()), batch, versions)
        lock.run("MATCH (f:Graphrec {id: 'format'}) SET f.rules = $rules", rules=RULES_VERSION)


def _all_ids(connection: Connection) -> Iterator[str]:
    statement = "MATCH (r:GraphrecRecord) WHERE r.id IS NOT NULL WITH r.id AS id ORDER BY id RETURN DISTINCT id"
    return (id_ for rows in connection.stream(statement, BATCH) for (id_,) in rows)


def _delete_graph(connection: Connection) -> None:
    """A node stays if an edge of somebody else's ends at it."""
    types = "|".join(sorted({each.name for each in (*ALL_EDGES.values(), *FIRST_EDGES.values())}))
    labels = "|".join(label.name for label in NODE_LABELS)
    for found in (f"(:{labels})-[x:{types}]->(:{labels})", f"(x:{labels}) WHERE NOT EXISTS {{ (x)--() }}"):
        deleted = _DELETED_AT_ONCE
        while deleted == _DELETED_AT_ONCE:
            with connection.transaction() as transaction:
                deleted = transaction.value(f"MATCH {found} WITH x LIMIT {_DELETED_AT_ONCE} DELETE x RETURN count(*)")
