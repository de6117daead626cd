"""Runs `topic-stg` on the server, through a model's Topic nodes."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from graphrec.errors import NotFoundError
from graphrec.stores.neo4j import topics
from graphrec.stores.neo4j.calls import Accounts, Call, asked, session_settings
from graphrec.stores.neo4j.connection import Connection
from graphrec.stores.neo4j.files import shipped
from graphrec.stores.neo4j.naming import account
from graphrec.stores.neo4j.ranking import account_keys
from graphrec.text.topic_graph import TopicPlan
from graphrec.times import SECOND
from graphrec.walks.plans import Path, Query, Ranking


def has_cypher(plan: TopicPlan) -> bool:
    return not plan.social and not plan.anchor_weight


def topic_settings(plan: TopicPlan, accounts: Accounts) -> dict[str, Any]:
    """Those that need no model. The method's parameters have the same names, so they can stand in for a plan."""
    settings = {name: getattr(plan, name) for name in ("beta", "propagate", "compare", "empty_session")}
    settings["window"] = plan.window and plan.window / SECOND
    return settings | session_settings(plan.session_length, plan.session_lengths, accounts)


def topic_call(plan: TopicPlan, query: Query, explain: bool, accounts: Accounts) -> Call:
    parameters = asked(query, explain, accounts) | {"model": plan.about.digest} | topic_settings(plan, accounts)
    return Call(shipped(f"posts/{topics.METHOD}"), parameters)


def rank_topics(connection: Connection, plan: TopicPlan, query: Query, explain: bool) -> Ranking | None:
    """None if the server cannot answer: it has no Cypher for the plan, or no Topic nodes for its model."""
    if not has_cypher(plan) or not topics.are_stored(connection, plan.about.digest):
        return None
    if query.start is not None:
        if not (found := account(connection, query.start, query.time)):
            raise NotFoundError(query.start)
        query = replace(query, start=found.user.key)
    statement, parameters = topic_call(plan, query, explain, partial(account_keys, connection, query.time))
    rows = connection.read(statement, **parameters)
    if not topics.are_stored(connection, plan.about.digest):  # deleted from under the walk
        return None
    paths = [
        [Path(path["walk"], path["mass"], (plan.node(path["topic"]),), path["at"]) for path in row["paths"]]
        for row in rows
    ]
    return Ranking([row["item"] for row in rows], [row["score"] for row in rows], len(rows), paths if explain else None)
