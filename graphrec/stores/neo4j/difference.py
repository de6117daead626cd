"""The net effect of a change: only the edges that really come or go."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.graph.changes import Changes
from graphrec.graph.edges import SOURCE, TARGET, TIME, VIA, Edges
from graphrec.graph.facts import NO_EDGES
from graphrec.graph.nodes import Nodes
from graphrec.graph.versions import shown_version
from graphrec.records import Record
from graphrec.stores.neo4j.layout import ALL_EDGES
from graphrec.times import LATEST, format_time
from graphrec.walks.relations import Label, Relation


class Difference(NamedTuple):
    nodes: list[tuple[Label, str]]
    """By the numbers in the tables."""
    added: dict[Relation, Edges]
    removed: dict[Relation, Edges]

    def vias(self, edges: Edges) -> list[str | None]:
        """The post or the user that each edge came from. A like or a table's row is no node."""
        return [None if self.nodes[via][0] is Label.Event else self.nodes[via][1] for via in edges[:, VIA].tolist()]


def difference(changes: Changes) -> Difference:
    """It takes over the new subgraph's nodes."""
    nodes, added = (changes.new.nodes, dict(changes.new.edges)) if changes.new else (Nodes(), {})
    removed = {}
    if changes.old:
        renumbered = np.array([nodes.by_label[label][key] for label, key in changes.old.nodes.listed()])
        for relation, table in changes.old.edges.items():
            old = table.copy()
            old[:, [SOURCE, TARGET, VIA]] = renumbered[table[:, [SOURCE, TARGET, VIA]]]
            added[relation], removed[relation] = _net(added.get(relation, NO_EDGES), old)
    listed = nodes.listed()
    return Difference(listed, *({each: e for each, e in side.items() if len(e)} for side in (added, removed)))


def _net(new: Edges, old: Edges) -> tuple[Edges, Edges]:
    edges, places = np.unique(np.concatenate((new, old)), axis=0, return_inverse=True)
    change = np.bincount(places, np.repeat([1, -1], [len(new), len(old)])).astype(np.int64)
    return edges.repeat(change.clip(min=0), axis=0), edges.repeat((-change).clip(min=0), axis=0)


def ends(*tables: Edges) -> NDArray[np.int64]:
    return np.unique(np.concatenate((NO_EDGES, *tables))[:, [SOURCE, TARGET]])


def earliest(edges: Edges) -> Edges:
    """Of each pair of nodes."""
    ordered = edges[edges[:, TIME].argsort()]
    return ordered[np.unique(ordered[:, SOURCE] << 32 | ordered[:, TARGET], return_index=True)[1]]


def stored(tables: dict[Relation, Edges]) -> Iterator[tuple[Relation, Edges]]:
    """The relations of which all edges are kept."""
    return ((relation, edges) for relation, edges in tables.items() if relation in ALL_EDGES)


def captions(versions: list[Record]) -> dict[str, tuple[str | None, str]]:
    """What people read on a post's node: its text and its time."""
    return {
        id_: (post.text or None, format_time(post.time if post.created is None else post.created))
        for id_, post in shown_version(versions, LATEST + 1).items()
    }
