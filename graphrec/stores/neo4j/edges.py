"""Writes a difference into the graph, within one transaction.

Labels and types come from `layout`, never from the data: all that users wrote travels as parameters.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphrec.graph.edges import SOURCE, TARGET, TIME, Edges
from graphrec.graph.facts import NO_EDGES
from graphrec.records import Record
from graphrec.stores.neo4j.connection import Transaction
from graphrec.stores.neo4j.difference import Difference, captions, earliest, ends, stored
from graphrec.stores.neo4j.layout import ALL_EDGES, FIRST_EDGES, EdgeType, in_full, node_id
from graphrec.walks import relations as rel
from graphrec.walks.relations import Relation

_EACH_NODE = "UNWIND $nodes AS element MATCH (node) WHERE elementId(node) = element"
_EACH_EDGE = f"""{_EACH_NODE} WITH collect(node) AS nodes
    UNWIND range(0, size($at) - 1) AS i WITH i, nodes[$source[i]] AS a, nodes[$target[i]] AS b"""
"""Each node is looked up once, however many edges it gets."""

CAPTIONS = {
    rel.SPELLED: """SET node.url = COLLECT {
        MATCH (node)-[e:SPELLED]->(s) WITH e, coalesce(s.full, s.id) AS url
        RETURN url ORDER BY e.at, url LIMIT 1 }[0]""",
    rel.NAMED: """SET node.handle = COLLECT {
        MATCH ()-[e:NAMED]->(s) USING INDEX e:NAMED(source, at) WHERE e.source = node.number AND e.at IS NOT NULL
        RETURN s.id ORDER BY e.source DESC, e.at DESC, s.id DESC LIMIT 1 }[0]""",
}
"""A link's earliest spelling and a user's latest handle, as properties."""


class EdgeWriter:
    def __init__(self, transaction: Transaction, change: Difference) -> None:
        self._run, self._value, self._change = transaction.run, transaction.value, change
        self._elements = np.empty(len(change.nodes), object)
        self._numbers = np.zeros(len(change.nodes), np.int64)
        self._is_new = np.zeros(len(change.nodes), np.bool_)

    def write(self) -> None:
        added, removed = self._change.added, self._change.removed
        self._merge_nodes(ends(*added.values(), *removed.values()))
        for relation, edges in stored(removed):
            self._remove(ALL_EDGES[relation], edges)
        for relation, edges in stored(added):
            self._create(ALL_EDGES[relation], edges)
        for relation in FIRST_EDGES:
            self._redo_firsts(relation, added.get(relation, NO_EDGES), removed.get(relation, NO_EDGES))
        for relation, setting in CAPTIONS.items():
            sources = np.union1d(*(side.get(relation, NO_EDGES)[:, SOURCE] for side in (added, removed)))
            self._for_nodes(sources, setting)
        self._for_nodes(ends(*removed.values()), "AND NOT EXISTS { (node)--() } DELETE node")

    def _for_nodes(self, nodes: NDArray[np.int64], clause: str) -> None:
        if len(nodes):
            self._run(f"{_EACH_NODE} {clause}", nodes=self._elements[nodes].tolist())

    def _merge_nodes(self, wanted: NDArray[np.int64]) -> None:
        by_label = defaultdict(list)
        for node in wanted.tolist():
            by_label[self._change.nodes[node][0]].append(node)
        first_new = self._value(
            "MATCH (s:Graphrec {id: 'state'}) SET s.numbered = s.numbered + $count RETURN s.numbered - $count",
            count=len(wanted),
        )
        number = first_new
        for label, nodes in by_label.items():
            keys = [self._change.nodes[node][1] for node in nodes]
            self._elements[nodes], self._numbers[nodes] = self._value(
                f"""UNWIND range(0, size($ids) - 1) AS i MERGE (node:{label.name} {{id: $ids[i]}})
                ON CREATE SET node.number = $number + i, node.full = $full[$ids[i]]
                RETURN [collect(elementId(node)), collect(node.number)]""",
                ids=list(map(node_id, keys)),
                full={node_id(key): key for key in keys if in_full(key)},
                number=number,
            )
            number += len(nodes)
        self._is_new[wanted] = self._numbers[wanted] >= first_new

    def _for_edges(self, edges: Edges, clause: str, **more: Any) -> None:
        if len(edges):
            nodes, places = np.unique(edges[:, [SOURCE, TARGET]], return_inverse=True)
            self._run(
                f"{_EACH_EDGE} {clause}",
                nodes=self._elements[nodes].tolist(),
                source=places[:, 0].tolist(),
                target=places[:, 1].tolist(),
                at=edges[:, TIME].tolist(),
                **more,
            )

    def _create(self, kept: EdgeType, edges: Edges) -> None:
        vias = self._change.vias(edges) if kept.keeps_via else []
        self._for_edges(edges, f"CREATE (a)-[:{kept.name} {_properties(kept, '$at[i]')}]->(b)", via=vias)

    def _remove(self, kept: EdgeType, edges: Edges) -> None:
        """Edges that are stored alike cannot be told apart, so any of them will do."""
        vias = self._change.vias(edges) if kept.keeps_via else [None] * len(edges)
        counts = Counter(zip(*edges[:, [SOURCE, TARGET, TIME]].T.tolist(), vias, strict=True))
        found = f"(a)-[e:{kept.name}]->(b) WHERE"
        if kept.indexed or kept.pooled:  # both ends can have very many edges
            fields = [*kept.indexed[:1], "at"]
            found = f"(x)-[e:{kept.name}]->(y) USING INDEX e:{kept.name}({', '.join(fields)}) WHERE [x, y] = [a, b] AND"
            found += "".join(f" e.{end} = {_NUMBER[end]} AND" for end in fields[:-1])
        self._for_edges(
            np.array([edge[:3] for edge in counts], np.int64),
            f"""UNWIND COLLECT {{ MATCH {found} e.at = $at[i] AND coalesce(e.via, '') = $via[i] RETURN e }}[..$count[i]]
            AS gone WITH collect(gone) AS edges FOREACH (gone IN edges | DELETE gone)""",
            via=[edge[3] or "" for edge in counts],
            count=list(counts.values()),
        )

    def _redo_firsts(self, relation: Relation, added: Edges, removed: Edges) -> None:
        """A pair with a new node has no edges but the added ones. For the others the server must look."""
        first, pairs = FIRST_EDGES[relation], earliest(np.concatenate((added, removed)))
        is_new = self._is_new[pairs[:, SOURCE]] | self._is_new[pairs[:, TARGET]]
        self._create(first, pairs[is_new])
        every = "(b)-[e:CONTAINS]->()" if relation is rel.HAS_SESSION else f"(a)-[e:{ALL_EDGES[relation].name}]->(b)"
        time = f"COLLECT {{ MATCH {every} RETURN min(e.at) }}[0]" if len(removed) else _EARLIER
        self._for_edges(
            pairs[~is_new],
            f"""OPTIONAL MATCH (a)-[old:{first.name}]->(b) WITH a, b, old, {time} AS at
            WHERE NOT coalesce(old.at = at, false)
            WITH collect([a, b, old, at]) AS pairs UNWIND pairs AS pair
            WITH pair[0] AS a, pair[1] AS b, pair[2] AS old, pair[3] AS at DELETE old
            WITH a, b, at WHERE at IS NOT NULL CREATE (a)-[:{first.name} {_properties(first, "at")}]->(b)""",
        )


_NUMBER = {"source": "a.number", "target": "b.number"}
_EARLIER = "CASE WHEN old.at < $at[i] THEN old.at ELSE $at[i] END"


def _properties(kept: EdgeType, time: str) -> str:
    fields = [f"at: {time}", *(f"{end}: {_NUMBER[end]}" for end in kept.indexed), *["via: $via[i]"] * kept.keeps_via]
    return f"{{{', '.join(fields)}}}"


def caption_posts(transaction: Transaction, ids: Collection[str], versions: list[Record]) -> None:
    """A post with no versions left loses its text, even if others' likes keep its node."""
    shown = captions(versions)
    transaction.run(
        "UNWIND $rows AS row MATCH (t:Tweet {id: row[0]}) SET t.text = row[1], t.time = row[2]",
        rows=[(id_, *shown.get(id_, (None, None))) for id_ in ids],
    )
