"""The writing side. Records and their edges land in the same transaction, so a store is whole after any crash."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from threading import Timer

from graphrec.errors import StoreError
from graphrec.graph.admission import Tally, admit
from graphrec.graph.changes import Changes, edge_changes
from graphrec.graph.versions import carrier
from graphrec.progress import log, task
from graphrec.records import Delete, Record
from graphrec.stores.base import Writer
from graphrec.stores.neo4j import journal, topics
from graphrec.stores.neo4j.connection import Connection, Transaction
from graphrec.stores.neo4j.difference import difference
from graphrec.stores.neo4j.edges import EdgeWriter, caption_posts
from graphrec.stores.neo4j.pending import Pending

BATCH = 4000
"""Records in a transaction. Each makes about 25 edges, which the server holds in its heap until the commit."""

_PATIENCE = 2


@contextmanager
def locked(connection: Connection) -> Iterator[Transaction]:
    """Holds the format node in a transaction of its own, so that the lock outlasts the writer's commits.

    The server releases it if this process dies.
    """
    notice = Timer(_PATIENCE, log.info, ["Waiting for another process to finish with this store."])
    with connection.transaction() as lock:
        notice.start()
        try:
            lock.run("MATCH (f:Graphrec {id: 'format'}) SET f.locked = true REMOVE f.locked")
        finally:
            notice.cancel()
        yield lock


@contextmanager
def writing(connection: Connection) -> Iterator["GraphWriter"]:
    with locked(connection), closing(Pending()) as pending, ExitStack() as open_transaction:
        writer = GraphWriter(connection, pending, open_transaction)
        yield writer
        writer.send()


def apply(transaction: Transaction, changes: Changes, ids: Collection[str], versions: list[Record]) -> None:
    """`ids` are those of the records that changed, and `versions` what is left of them."""
    with topics.refolding(transaction, ids, versions):
        EdgeWriter(transaction, difference(changes)).write()
    caption_posts(transaction, ids, versions)


class GraphWriter(Writer):
    """Up to BATCH records land in one transaction, and so do removals with what is added in their place."""

    def __init__(self, connection: Connection, pending: Pending, open_transaction: ExitStack) -> None:
        self._connection, self._pending, self._open_transaction = connection, pending, open_transaction
        self._begun: Transaction | None = None
        self._clock: int | None = None
        self._depth, self._has_removed = 0, False

    @property
    def _transaction(self) -> Transaction:
        if self._begun is None:
            self._begun = self._open_transaction.enter_context(self._connection.transaction())
            clock = self._begun.value("MATCH (s:Graphrec {id: 'state'}) SET s.clock = s.clock + 1 RETURN s.clock")
            if self._clock not in (None, clock - 1):
                raise StoreError("this writer lost its lock on Neo4j, and another has written. Run this again.")
            self._clock = clock
        return self._begun

    def add(self, records: list[Record]) -> Tally:
        ask = self._transaction.value
        admitted, tally = admit(records, lambda ids: journal.originals(ask, ids) + self._pending.originals(ids))
        self._pending.extend(journal.without_known_copies(ask, admitted))
        self._send_if_many()
        return tally

    def remove(self, records: list[Record]) -> None:
        self.send()
        self._has_removed = True
        unwanted, found = set(records), journal.located(self._transaction.value, "id", {each.id for each in records})
        self._change([], {node: record for node, record in found.items() if record in unwanted})

    def expire(self, before: int, most: int) -> int:
        self.send()
        old = journal.older(self._transaction.value, before, most)
        self._change([], old)
        return len(old)

    def set_note(self, name: str, value: str) -> None:
        self.send()
        self._transaction.run("MERGE (n:GraphrecNote {id: $name}) SET n.value = $value", name=name, value=value)

    @contextmanager
    def part(self) -> Iterator[None]:
        count = self._pending.count
        self._depth += 1
        try:
            yield
        except BaseException:
            self._pending.cut_to(count)
            raise
        finally:
            self._depth -= 1
        self._send_if_many()

    def _send_if_many(self) -> None:
        if not self._depth and self._pending.count >= BATCH:
            self.send()
            self._commit()

    def _commit(self) -> None:
        if not self._has_removed:
            self._open_transaction.close()
            self._begun = None

    def send(self) -> None:
        """Writes what is pending, in batches of equal size. The last is left to commit with whatever follows."""
        count = self._pending.count
        if not count:
            return
        size = -(-count // -(-count // BATCH))
        with task("Writing to Neo4j", count) if count > 3 * BATCH else nullcontext(lambda done: None) as advance:
            for number, batch in enumerate(self._pending.batches(size)):
                if number:
                    self._commit()
                self._insert(batch)
                advance(len(batch))
        self._pending.cut_to(0)

    def _insert(self, records: list[Record]) -> None:
        ask, deleted = self._transaction.value, {record.id for record in records if type(record) is Delete}
        standing = journal.located(ask, "id", deleted) | journal.located(ask, "via", deleted)
        self._change(
            [
                record
                for record in journal.without_known_copies(ask, records)
                if type(record) is Delete or not (record.id in deleted or carrier(record) in deleted)
            ],
            {node: record for node, record in standing.items() if type(record) is not Delete},
        )

    def _change(self, added: list[Record], removed: dict[str, Record]) -> None:
        if not added and not removed:
            return
        transaction, removed_ids = self._transaction, {record.id for record in removed.values()}
        before = journal.Stored(transaction.value)
        after = journal.Overlay(journal.Stored(transaction.value, removed) if removed else before, added)
        ids = removed_ids | {record.id for record in added}
        changes, versions = edge_changes(before, after, added, removed_ids), after.versions(ids)
        if removed:
            transaction.run(journal.DELETE, nodes=list(removed))
        transaction.run("MATCH (s:Graphrec {id: 'state'}) SET s.revision = randomUUID()")
        transaction.run(journal.INSERT, rows=list(map(journal.row, added)))
        apply(transaction, changes, ids, versions)
