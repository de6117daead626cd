"""What is in cypher/. `python -m graphrec.api.statements` writes it anew from the walks and the templates."""

import textwrap
from typing import Any

from graphrec.errors import OptionError
from graphrec.recommenders import method_named
from graphrec.recommenders.base import DEFAULT_PRESET, AnyRecommender
from graphrec.recommenders.popular import Popular
from graphrec.recommenders.similar import Similar
from graphrec.stores.neo4j import calls
from graphrec.stores.neo4j.files import FOLDER, literal
from graphrec.stores.neo4j.layout import schema
from graphrec.stores.neo4j.topic_ranking import has_cypher, topic_call, topic_settings
from graphrec.times import parse_time
from graphrec.walks.plans import Plan, Query, WalkPlan
from graphrec.walks.relations import KINDS, Kind

PER_KIND = {
    "blend": "Recommends by many walks, with a decay on every edge: the default method.",
    "blend-fast": "Recommends by fewer walks than blend, with tighter caps.",
    "hashtag": "Recommends by item similarity over users and hashtags (Yazdanfar, 2013).",
    "stg": "Recommends by paths through users and their sessions (Chatterjee, Javed and Prakash).",
    "popular": "Recommends what has been shared most lately.",
    "similar": "Lists the items with the same sharers, hashtags and words as one item.",
    "why": "Draws the heaviest paths by which blend gets from a user to one item.",
}
TOPIC_STG = {"topic-stg": "Recommends posts by paths through users, their sessions and a trained model's topics."}
GENERAL = {
    "sessions": "Draws a user's latest sessions, with their posts, links and hashtags.",
    "neighbourhood": "Draws a hashtag's latest posts, with their authors, links and other hashtags.",
    "user": "Finds the account that an id or a handle stands for, and its handles.",
    "schema": "Creates the constraints and indexes. The first load runs it.",
}

_TIME = "2024-03-10T12:00:00Z"
_EXAMPLES: dict[str, dict[str, Any]] = {
    "sessions": {"user": "ana", "time": _TIME, "top": 3},
    "neighbourhood": {"hashtag": "birds", "time": _TIME, "top": 15},
    "user": {"user": "Ana", "handle": "@ana", "time": _TIME},
}
_ITEMS: dict[Kind, str] = {"links": "example.org/owls", "posts": "1", "items": "1"}


def listed() -> list[tuple[str, str, str]]:
    """Each one's name, the options that it needs, and what it does."""
    rows = [
        (name, " ".join(f"--{each}" for each in _needs(name)), about)
        for name, about in (PER_KIND | TOPIC_STG | GENERAL).items()
    ]
    return [*rows, ("style", "", "Gives Neo4j Browser captions and colours for the graph.")]


def style_sheet() -> str:
    return f":style {(FOLDER / 'style.grass').read_text(encoding='utf-8')}"


def _needs(name: str) -> tuple[str, ...]:
    return {"similar": ("item",), "why": ("user", "item"), "neighbourhood": ("hashtag",), "schema": ()}.get(
        name, ("user",)
    )


def check_arguments(name: str, top: int, **given: str | None) -> None:
    if name not in PER_KIND | TOPIC_STG | GENERAL:
        raise OptionError(f"there is no query {name!r}. Choose from {', '.join(PER_KIND | TOPIC_STG | GENERAL)}.")
    if top < 1:
        raise OptionError("top must be a whole number from 1.")
    for option, value in given.items():
        if (value is None) == (option in _needs(name)):
            raise OptionError(f"{name} {'needs' if value is None else 'takes no'} --{option}.")


def plan_of(recommender: AnyRecommender | None) -> Plan:
    if getattr(recommender, "social", None):
        raise OptionError("social edges have no Cypher. Leave out social_weight, or use `graphrec recommend`.")
    return recommender.plans[0] if isinstance(recommender, Popular) else recommender.plan  # type: ignore[union-attr]


def method_and_preset(name: str, preset: str = DEFAULT_PRESET) -> tuple[str, str]:
    return {"blend-fast": ("blend", "fast"), "why": ("blend", DEFAULT_PRESET)}.get(name, (name, preset))


def _example(name: str, kind: Kind) -> dict[str, Any]:
    """With the method's defaults."""
    if name == "similar":
        plan: Plan = Similar(kind).plan
    else:
        method, preset = method_and_preset(name)
        built = method_named(method)
        plan = plan_of(built(kind, preset, built.parse(kind, preset, {}), None))
    query = Query(_ITEMS[kind] if name == "similar" else "ana", parse_time(_TIME), 10)
    parameters = calls.asked(query, False, lambda name: [name], from_item=name == "similar")
    if isinstance(plan, WalkPlan):
        parameters |= calls.walk_parameters(plan, _shape(name, kind))
    else:
        parameters |= calls.settings(plan, lambda name: [name])[1]
    if name == "why":
        kept = ("user", "time", "top", "weights", "half_lives", "curves")
        return {"item": _ITEMS[kind]} | {each: parameters[each] for each in kept}
    return parameters


def _topic_example() -> dict[str, Any]:
    params = method_named("topic-stg").parse("posts", DEFAULT_PRESET, {})
    parameters = calls.asked(Query("ana", parse_time(_TIME), 10), False, lambda name: [name]) | {"model": None}
    return parameters | topic_settings(params, lambda name: [name])


def topic_call_of(recommender: AnyRecommender | None, query: Query, accounts: calls.Accounts) -> calls.Call:
    if recommender is None:
        raise OptionError("no topic-stg model fits this time. Make one with `graphrec train --method topic-stg`.")
    if not has_cypher(plan := recommender.plan):  # type: ignore[attr-defined]
        raise OptionError(
            "social edges and anchors have no Cypher. Leave out their weights, or use `graphrec recommend`."
        )
    return topic_call(plan, query, False, accounts)


def _shape(name: str, kind: Kind) -> calls.Shape:
    return calls.shipped_shapes(kind)["blend" if name == "why" else name]


def _file(about: str, parameters: dict[str, Any] | None, text: str) -> str:
    comment = textwrap.wrap(f"{about} Generated: see cypher/README.md.", 117)
    return "".join(f"// {line}\n" for line in comment + [f":param {literal(parameters)}"] * bool(parameters)) + text


def generated() -> dict[str, str]:
    """Each file's text, by its path in cypher/."""
    from graphrec.stores.neo4j.generating import statement, walks_statement

    files = {f"{name}.cypher": _file(GENERAL[name], each, statement(name)) for name, each in _EXAMPLES.items()}
    files["schema.cypher"] = _file(GENERAL["schema"], None, "".join(f"{each};\n" for each in schema()))
    for kind in KINDS:
        for name, about in PER_KIND.items():
            is_walks = name not in ("hashtag", "stg")
            text = walks_statement(_shape(name, kind), drawn=name == "why") if is_walks else statement(name, kind)
            files[f"{kind}/{name}.cypher"] = _file(f"{about} For {kind}.", _example(name, kind), text)
    for name, about in TOPIC_STG.items():
        files[f"posts/{name}.cypher"] = _file(about, _topic_example(), statement(name, "posts"))
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        (FOLDER / path).parent.mkdir(exist_ok=True)
        (FOLDER / path).write_text(text, encoding="utf-8")
