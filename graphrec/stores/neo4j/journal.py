"""The records, each a node with no edges. The graph can always be derived from them again."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any

from msgspec import json
from xxhash import xxh3_64_intdigest

from graphrec.graph.admission import expiry_time
from graphrec.graph.versions import carrier, content
from graphrec.records import Post, Record, shared_post

Ask = Callable[..., Any]
"""Runs a statement with parameters, and gives the one value that it returns."""

FIELDS = ("id", "shared", "via", "content", "expiry", "body")

_decode = json.Decoder(list[Record]).decode
_NAMED = "UNWIND $ids AS id MATCH (r:GraphrecRecord {{{}: id}})"


def encoded(record: Record) -> str:
    return json.encode(record).decode()


def decoded(bodies: Iterable[str]) -> list[Record]:
    return _decode(f"[{','.join(bodies)}]")


def row(record: Record) -> tuple[str, str | None, str | None, int | None, int | None, str]:
    """The values of FIELDS. `content` is what equal copies have in common."""
    if type(record) is Post and record.via:
        digest = xxh3_64_intdigest(json.encode(content(record))) >> 1
        return record.id, shared_post(record), record.via, digest, record.time, encoded(record)
    return record.id, shared_post(record), None, None, expiry_time(record), encoded(record)


INSERT = f"UNWIND $rows AS row CREATE (:GraphrecRecord {{{', '.join(f'{f}: row[{n}]' for n, f in enumerate(FIELDS))}}})"
DELETE = "UNWIND $nodes AS node MATCH (r) WHERE elementId(r) = node DELETE r"


def originals(ask: Ask, ids: Collection[str]) -> list[Record]:
    """The versions that are not copies."""
    return decoded(ask(f"{_NAMED.format('id')} WHERE r.via IS NULL RETURN collect(r.body)", ids=list(ids)))


def located(ask: Ask, field: str, ids: Collection[str]) -> dict[str, Record]:
    """By element id, the records whose `id` or `via` is one of these."""
    if not ids:
        return {}
    nodes, bodies = ask(f"{_NAMED.format(field)} RETURN [collect(elementId(r)), collect(r.body)]", ids=list(ids))
    return dict(zip(nodes, decoded(bodies), strict=True))


def older(ask: Ask, before: int, most: int) -> dict[str, Record]:
    statement = """MATCH (r:GraphrecRecord) WHERE r.expiry < $before WITH r ORDER BY r.expiry LIMIT $most
        RETURN [collect(elementId(r)), collect(r.body)]"""
    nodes, bodies = ask(statement, before=before, most=most)
    return dict(zip(nodes, decoded(bodies), strict=True))


def without_known_copies(ask: Ask, records: list[Record]) -> list[Record]:
    carriers = set(filter(None, map(carrier, records)))
    if not carriers:
        return records
    known = set(decoded(ask(f"{_NAMED.format('via')} RETURN collect(r.body)", ids=list(carriers))))
    return [record for record in dict.fromkeys(records) if record not in known]


class Stored:
    """A `changes.Snapshot` of the server's records, less some by element id. It asks for each id once."""

    def __init__(self, ask: Ask, without: Collection[str] = ()) -> None:
        self._ask, self._without = ask, list(without)
        self._versions: dict[str, list[Record]] = {}

    def versions(self, ids: Collection[str]) -> list[Record]:
        if missing := [id_ for id_ in set(ids) if id_ not in self._versions]:
            statement = f"""{_NAMED.format("id")} WHERE NOT elementId(r) IN $without
                WITH id, coalesce(r.content, r.body) AS same, min([r.expiry, r.body])[1] AS body RETURN collect(body)"""
            self._versions.update((id_, []) for id_ in missing)
            for record in decoded(self._ask(statement, ids=missing, without=self._without)):
                self._versions[record.id].append(record)
        return [record for id_ in ids for record in self._versions[id_]]

    def sharers(self, ids: Collection[str]) -> set[str]:
        statement = f"{_NAMED.format('shared')} WHERE NOT elementId(r) IN $without RETURN collect(r.id)"
        return set(self._ask(statement, ids=list(ids), without=self._without)) if ids else set()


class Overlay:
    """A `changes.Snapshot` of some records on top of others, if any."""

    def __init__(self, base: Stored | None = None, added: Iterable[Record] = ()) -> None:
        self._base, self._added = base, defaultdict[str, list[Record]](list)
        for record in added:
            self._added[record.id].append(record)

    def versions(self, ids: Collection[str]) -> list[Record]:
        added = [record for id_ in ids for record in self._added.get(id_, ())]
        return added + self._base.versions(ids) if self._base else added

    def sharers(self, ids: Collection[str]) -> set[str]:
        added = {id_ for id_, versions in self._added.items() if any(shared_post(each) in ids for each in versions)}
        return added | self._base.sharers(ids) if self._base else added
