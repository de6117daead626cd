"""Which edges go and which come when records are added or removed, at a cost in proportion to the change."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from graphrec.graph.derive import LONGEST_CHAIN, Subgraph, derive
from graphrec.graph.versions import without_later_copies
from graphrec.records import Delete, Post, Record, shared_post


class Snapshot(Protocol):
    """A store's records as they stand at one point."""

    def versions(self, ids: Collection[str]) -> list[Record]:
        """The records with these ids. Of copies that differ only in `time` and `via`, the earliest is enough."""

    def sharers(self, ids: Collection[str]) -> set[str]:
        """The ids of the records whose `shared_post` is one of these ids."""


class Changes(NamedTuple):
    """Edges to take away and edges to put in. Those that stay can be in both."""

    old: Subgraph | None
    new: Subgraph | None


def edge_changes(before: Snapshot, after: Snapshot, added: list[Record], removed_ids: set[str]) -> Changes:
    """`added` holds the records that only `after` has; `removed_ids`, the ids of those that only `before` has."""
    changed = {record.id for record in added} | removed_ids
    old = without_later_copies(before.versions(changed))
    new = [record for record in (*old, *added) if record.id not in removed_ids] + after.versions(removed_ids)
    if old:
        # One more copy of a much-shared post says nothing new, and must not redo the shares of all who shared it.
        new = without_later_copies(new)
        changed = {record.id for record in set(old).symmetric_difference(new)}
        old = [record for record in old if record.id in changed]
        new = [record for record in new if record.id in changed]

    dependent: set[str] = set()
    reached = changed
    for _ in range(LONGEST_CHAIN):
        reached = before.sharers(reached) - changed - dependent
        dependent |= reached
    unchanged = before.versions(dependent)
    return Changes(_derive(before, old + unchanged), _derive(after, new + unchanged))


def _derive(snapshot: Snapshot, records: list[Record]) -> Subgraph | None:
    if not records:
        return None
    known = {record.id for record in records}
    context: list[Record] = []
    reached = records
    for _ in range(LONGEST_CHAIN):
        wanted = set(filter(None, map(shared_post, reached))) - known
        known |= wanted
        reached = [record for record in snapshot.versions(wanted) if isinstance(record, Post | Delete)]
        context += reached
    return derive(records, context)
