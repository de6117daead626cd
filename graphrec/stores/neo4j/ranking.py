"""Runs a plan on the server. Only the ranked items come back, and their paths if asked for."""

from functools import partial

from msgspec.structs import replace

from graphrec.errors import NotFoundError
from graphrec.records import handle_key
from graphrec.stores.neo4j.calls import call
from graphrec.stores.neo4j.connection import Connection
from graphrec.stores.neo4j.naming import account, named, sendable
from graphrec.walks.plans import Path, Plan, Query, Ranking, WalkPlan
from graphrec.walks.relations import ITEM_LABEL


def rank(connection: Connection, plan: Plan, query: Query, explain: bool) -> Ranking:
    start, from_item = query.start, isinstance(plan, WalkPlan) and plan.from_item
    if start and not from_item and not start.isascii():  # Cypher can lower a handle's case, but not fold it
        if not (found := account(connection, start, query.time)):
            raise NotFoundError(start)
        query = replace(query, start=found.user.key)
    statement, parameters = call(plan, query, explain, partial(account_keys, connection, query.time))
    rows = connection.read(statement, **parameters)
    if not rows and start is not None:  # which is also what an unknown start gives
        exists = f"RETURN EXISTS {{ (:{ITEM_LABEL[plan.kind].name} {{id: $id}}) }}"
        if not (connection.value(exists, id=sendable(start)) if from_item else account(connection, start, query.time)):
            raise NotFoundError(start)
    paths = None
    if explain:
        keys = {tuple(node) for row in rows for path in row["paths"] for node in path["nodes"]}
        nodes = named(connection, keys, query.time)
        paths = [
            [
                Path(path["walk"], path["mass"], tuple(nodes[label, key] for label, key in path["nodes"]), path["at"])
                for path in row["paths"]
            ]
            for row in rows
        ]
    items, scores = [row["item"] for row in rows], [row["score"] for row in rows]
    return Ranking(items, scores, sum(row["personal"] for row in rows), paths)


def account_keys(connection: Connection, time: int, name: str) -> list[str]:
    found = account(connection, name, time)
    return found.keys if found else [handle_key(sendable(name))]
