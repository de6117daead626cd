"""For a plan and a query, the statement to run and its parameters."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

from msgspec.structs import asdict

from graphrec.errors import StoreError
from graphrec.stores.neo4j.files import shipped
from graphrec.stores.neo4j.naming import sendable
from graphrec.times import SECOND, format_time
from graphrec.walks.catalogue import blend_walks, popular_walk, similar_walks
from graphrec.walks.plans import HashtagPlan, Plan, Query, SessionPlan, WalkPlan
from graphrec.walks.relations import Kind
from graphrec.walks.signals import ITEM_SIGNALS
from graphrec.walks.steps import HALF_LIVES, Step, Walk

Accounts = Callable[[str], list[str]]
"""For a name: the user's id and handles or, if there is no such user, the name as a handle."""

_SETTINGS = {
    HashtagPlan: (
        "hashtag",
        "measure combine aggregate user_weight hashtag_weight top_n neighbours empty_match active_user active_url",
    ),
    SessionPlan: ("stg", "beta eta rho empty_session"),
}
"""The file that runs each type of plan, and the fields that it takes as they are."""


class Shape(NamedTuple):
    """All of a plan of walks that is in its statement's text. The rest is parameters."""

    kind: Kind
    walks: tuple[tuple[str, tuple[Step, ...]], ...]
    half_lives: int
    from_item: bool = False
    filter_first: bool = False


class Call(NamedTuple):
    statement: str
    parameters: dict[str, Any]


def _shape(kind: Kind, walks: tuple[Walk, ...], half_lives: int, *, from_item: bool, filter_first: bool) -> Shape:
    """With `filter_first` a last step's cap is a parameter, as callers try a small one before a large one."""
    steps = [(*walk.steps[:-1], replace(walk.last, cap=0)) if filter_first else walk.steps for walk in walks]
    return Shape(
        kind, tuple(zip((walk.name for walk in walks), steps, strict=True)), half_lives, from_item, filter_first
    )


@cache
def shipped_shapes(kind: Kind) -> dict[str, Shape]:
    return {
        "blend": _shape(kind, blend_walks(kind), len(HALF_LIVES), from_item=False, filter_first=False),
        "blend-fast": _shape(kind, blend_walks(kind, True), len(HALF_LIVES), from_item=False, filter_first=False),
        "popular": _shape(kind, (popular_walk(kind, 0),), 1, from_item=False, filter_first=True),
        "similar": _shape(kind, similar_walks(kind), 1, from_item=True, filter_first=False),
    }


@lru_cache(maxsize=256)
def _walks_call(plan: WalkPlan) -> Call:
    """A file runs any plan with some of its walks: the others get no weight. Any other plan gets its own text."""
    half_lives = sorted({half_life for curve in plan.curves for half_life, _ in curve})
    shape = _shape(plan.kind, plan.walks, len(half_lives), from_item=plan.from_item, filter_first=plan.filter_first)
    for name, known in shipped_shapes(plan.kind).items():
        if known._replace(walks=shape.walks) == shape and set(shape.walks) <= set(known.walks):
            shape, statement = known, shipped(f"{plan.kind}/{name}")
            break
    else:
        from graphrec.stores.neo4j.generating import walks_statement

        statement = walks_statement(shape)
    return Call(statement, walk_parameters(plan, shape))


def walk_parameters(plan: WalkPlan, shape: Shape) -> dict[str, Any]:
    half_lives = sorted({half_life for curve in plan.curves for half_life, _ in curve})
    signals = (*ITEM_SIGNALS, *(walk.name for walk in plan.walks))
    parameters = {
        "weights": {name: 0.0 for name, _ in shape.walks} | {walk.name: float(walk.weight) for walk in plan.walks},
        "half_lives": [half_life / SECOND for half_life in half_lives],
        "curves": {
            walk.name: [float(dict(curve).get(half_life, 0)) for half_life in half_lives]
            for walk, curve in zip(plan.walks, plan.curves, strict=True)
        },
        "exponents": {name: float(plan.exponents[name]) for name in signals if name in plan.exponents},
        "shortlist": plan.shortlist if plan.exponents else 0,
    }
    return parameters | {"latest": plan.walks[0].last.cap} if plan.filter_first else parameters


def settings(plan: Plan, accounts: Accounts) -> tuple[str, dict[str, Any]]:
    """Of a plan that is not one of walks: its file's name and its parameters. Durations go in seconds."""
    if not isinstance(plan, HashtagPlan | SessionPlan):
        raise StoreError(f"Neo4j cannot run a {type(plan).__name__}. Use an embedded store: see `graphrec copy`.")
    name, plain = _SETTINGS[type(plan)]
    parameters = {field: getattr(plan, field) for field in plain.split()}
    parameters["window"] = plan.window and plan.window / SECOND
    if isinstance(plan, SessionPlan):
        parameters |= session_settings(plan.session_length, plan.session_lengths, accounts)
    for field in fields(plan):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        if field.name not in ("kind", *parameters) and getattr(plan, field.name) != default:
            raise StoreError(f"Neo4j cannot run {name} with {field.name}. Use an embedded store: see `graphrec copy`.")
    return name, parameters


def session_settings(usual: int, own: Mapping[str, int], accounts: Accounts) -> dict[str, Any]:
    lengths = [[accounts(user)[0], length / SECOND] for user, length in own.items()]
    return {"session_length": usual / SECOND, "session_lengths": lengths}


def asked(query: Query, explain: bool, accounts: Accounts, *, from_item: bool = False) -> dict[str, Any]:
    """The parameters that all rankings take."""
    filters: dict[str, Any] = {}
    if query.filters:
        listed = {name: values for name, values in asdict(query.filters).items() if isinstance(values, tuple)}
        filters = {
            name: list(map(sendable, values)) for name, values in listed.items() if values or name == "candidates"
        }
        if query.filters.authors:
            filters["authors"] = [key for name in filters["authors"] for key in accounts(name)]
        if query.filters.max_age is not None:
            filters["max_age"] = query.filters.max_age / SECOND
    return {
        "item" if from_item else "user": query.start and sendable(query.start),
        "time": format_time(query.time),
        "top": query.count,
        "explain": explain,
        "filters": filters,
    }


def call(plan: Plan, query: Query, explain: bool, accounts: Accounts) -> Call:
    if isinstance(plan, WalkPlan):
        statement, parameters = _walks_call(plan)
        return Call(statement, asked(query, explain, accounts, from_item=plan.from_item) | parameters)
    name, parameters = settings(plan, accounts)
    return Call(shipped(f"{plan.kind}/{name}"), asked(query, explain, accounts) | parameters)
