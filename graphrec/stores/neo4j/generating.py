"""Writes Cypher from the templates. Walks that begin alike, or end alike, share that work, as in the kernel."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from graphrec.errors import StoreError
from graphrec.stores.neo4j.calls import Shape
from graphrec.stores.neo4j.files import literal
from graphrec.stores.neo4j.layout import edge_type, index_of
from graphrec.times import SECOND, format_duration
from graphrec.walks import relations as rel
from graphrec.walks import signals
from graphrec.walks.plans import DIGITS
from graphrec.walks.relations import ITEM_LABEL, Kind, Label
from graphrec.walks.steps import Step

_ON_PATHS = [label.name for label in Label if label not in (Label.Everyone, Label.Spelling, Label.Event, Label.Topic)]


class _Frontier(NamedTuple):
    name: str
    parent: str
    step: Step
    walks: list[str]


class _Landing(NamedTuple):
    step: Step
    walks: list[tuple[str, str]]
    """Each with the frontier that it leaves from."""


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    templates = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True)
    templates.globals |= {name: value for name, value in vars(signals).items() if name.isupper()}
    templates.globals |= {"rel": rel, "edge_type": edge_type, "index_of": index_of, "described": _described}
    templates.globals |= {"DIGITS": DIGITS, "SECOND": SECOND, "LABELS": literal(_ON_PATHS)}
    return templates


def statement(template: str, kind: Kind = "links", **values: Any) -> str:
    text = _templates().get_template(f"{template}.jinja").render(kind=kind, label=ITEM_LABEL[kind].name, **values)
    return text.strip() + "\n"


def walks_statement(shape: Shape, *, drawn: bool = False) -> str:
    """`drawn` gives the heaviest paths to one item, instead of a ranking."""
    frontiers: dict[tuple[str, Step], _Frontier] = {}
    landings: dict[Step, _Landing] = {}
    for name, steps in shape.walks:
        if not (name.isascii() and name.isidentifier()):
            raise StoreError(f"Neo4j cannot run a walk named {name!r}. Use letters, digits and underscores.")
        at = "everyone" if steps[0].hop.from_everyone else "origin"
        for number, step in enumerate(steps[:-1], 1):
            frontier = frontiers.setdefault((at, step), _Frontier(f"{name}{number}", at, step, []))
            frontier.walks.append(name)
            at = frontier.name
        landings.setdefault(steps[-1], _Landing(steps[-1], [])).walks.append((name, at))
    return statement(
        "walks",
        shape.kind,
        shape=shape,
        frontiers=list(frontiers.values()),
        landings=list(landings.values()),
        second_stage=not shape.from_item and not shape.filter_first,
        drawn=drawn,
    )


def _described(step: Step) -> str:
    hop = step.hop
    words = [f"the last {step.cap or 'few'} {edge_type(hop).name} edges"]
    words += ["of everybody" if hop.from_everyone else f"{'into' if hop.reverse else 'from'} each {hop.start.name}"]
    words += ["before the user's own"] * step.before_me
    words += [f"(half-life {format_duration(step.half_life)})"] if step.half_life else []
    return " ".join(words) + (f"; keep {step.keep}." if step.keep else ".")
