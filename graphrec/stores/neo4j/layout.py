"""How the relations lie in Neo4j: their types, and the indexes that make "the last 30 edges" one short seek.

Neo4j keeps a node's edges in no order. So every node has a `number`, and an edge that walks follow carries its ends'
numbers as `source` and `target`, in an index with its time `at`.
"""

from collections import Counter
from dataclasses import dataclass

from graphrec.records import MAX_KEY_LENGTH, bounded
from graphrec.walks import relations as rel
from graphrec.walks.relations import Hop, Label, Relation

NODE_LABELS = tuple(label for label in Label if label not in (Label.Event, Label.Topic))
OWN_LABELS = ("Graphrec", "GraphrecRecord", "GraphrecModel", "GraphrecNote", Label.Topic.name)

_ITEM_WORD = {Label.URL: "LINK", Label.Tweet: "POST", Label.Item: "ITEM"}


@dataclass(frozen=True)
class EdgeType:
    name: str
    indexed: tuple[str, ...] = ()
    """Of `source` and `target`, those that have an index with `at`."""
    pooled: bool = False
    """There is an index on `at` alone."""
    keeps_via: bool = False


def _named(relation: Relation, name: str) -> str:
    """Each kind has a type of its own, because the server knows a node's degree by type without counting."""
    item = _ITEM_WORD.get(relation.source) or _ITEM_WORD.get(relation.target)
    return f"{item}_{name}" if Counter(each.name for each in rel.RELATIONS)[relation.name] > 1 else name


def _edge_type(relation: Relation) -> EdgeType:
    if relation is rel.FOLLOWS or relation in rel.SHORTCUTS:
        # An item has few edges of its own, and they are read whole.
        ends = ("target",) if relation.source in _ITEM_WORD else ("source", "target")
        return EdgeType(_named(relation, relation.name), ends, keeps_via=relation.by_user)
    indexed = {rel.USES_HANDLE: ("target",), rel.NAMED: ("source",)}.get(relation, ())
    return EdgeType(relation.name, indexed, pooled=relation is rel.ACTIVE, keeps_via=relation in rel.SHARED.values())


ALL_EDGES = {relation: _edge_type(relation) for relation in rel.RELATIONS}
FIRST_EDGES = {
    **{each: EdgeType(_named(each, "FIRST_SHARED"), ("source", "target"), pooled=True) for each in rel.SHARED.values()},
    rel.USES_HANDLE: EdgeType("HAS_HANDLE"),
    rel.HAS_SESSION: ALL_EDGES.pop(rel.HAS_SESSION),
}
"""The earliest edge of each pair of nodes. Of HAS_SESSION, only these are kept."""


def edge_type(hop: Hop) -> EdgeType:
    return (FIRST_EDGES if hop.first_only else ALL_EDGES)[hop.relation]


def index_of(hop: Hop) -> tuple[str, ...]:
    """The properties of the index that lists a node's edges in order of time, if there is one."""
    if hop.from_everyone:
        return ("at",)
    end = "target" if hop.reverse else "source"
    return (end, "at") if end in edge_type(hop).indexed else ()


def node_id(key: str) -> str:
    """The offline importer drops empty text, so Everyone has a name."""
    return bounded(key) if in_full(key) else key or "everyone"


def in_full(key: str) -> str | None:
    """A spelling can be too long for an index. Its node then has the whole of it as `full`."""
    return key if len(key) > 2 * MAX_KEY_LENGTH else None


def schema() -> list[str]:
    unique = [*(label.name for label in NODE_LABELS), *(label for label in OWN_LABELS if label != "GraphrecRecord")]
    statements = [
        f"CREATE CONSTRAINT graphrec_{label.lower()} IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE"
        for label in unique
    ]
    statements += [
        f"CREATE INDEX graphrec_record_{field} IF NOT EXISTS FOR (r:GraphrecRecord) ON (r.{field})"
        for field in ("id", "shared", "via", "expiry")
    ]
    for each in (*ALL_EDGES.values(), *FIRST_EDGES.values()):
        for fields in [(end, "at") for end in each.indexed] + [("at",)] * each.pooled:
            statements.append(
                f"CREATE INDEX graphrec_{each.name.lower()}_{fields[0]} IF NOT EXISTS "
                f"FOR ()-[e:{each.name}]-() ON ({', '.join(f'e.{field}' for field in fields)})"
            )
    return statements
