"""What a server needs of a graph, beyond what its users do."""

from collections.abc import Iterable, Sequence
from typing import Any

from graphrec.api import Graph, Pick, Picks
from graphrec.api.filtering import item_key
from graphrec.errors import InputError
from graphrec.graph.admission import Tally
from graphrec.records import Record
from graphrec.stores.models import Model
from graphrec.times import format_duration, format_time


def with_picks(asked: Picks, picks: Iterable[Pick]) -> Picks:
    """Other picks as the answer to the same question."""
    answer = Picks(picks)
    answer.time, answer.kind, answer.cutoff, answer.known = asked.time, asked.kind, asked.cutoff, asked.known
    return answer


def still_there(graph: Graph, picks: Picks) -> list[Pick]:
    """Those that have been neither deleted nor expired since they were picked."""
    keys = [item_key(picks.kind, pick.item) for pick in picks]
    return [
        pick for pick, shared in zip(picks, graph.store.sharing(picks.kind, keys, picks.time), strict=True) if shared
    ]


def parsed(objects: Iterable[Any]) -> list[Record]:
    """The first half of `Graph.add`, which needs no store."""
    from graphrec.readers import read_objects

    return read_objects(objects)


def add_each(graph: Graph, batches: Sequence[list[Record]]) -> list[Tally | InputError]:
    """The second half, for many callers at the cost of one write. Each batch lands whole or is refused by itself."""
    outcomes: list[Tally | InputError] = []
    with graph.store.writing() as writer:
        for batch in batches:
            try:
                with writer.part():
                    outcomes.append(writer.add(batch))
            except InputError as error:
                outcomes.append(error)
    return outcomes


def train_like(graph: Graph, model: Model, *, same_cutoff: bool) -> list[Model]:
    """Fits and stores a model with the options of another."""
    key = model.key
    return graph.train(
        key.method,
        kind=key.kind,
        until=format_time(key.cutoff) if same_cutoff else None,
        horizon=format_duration(key.horizon),
        preset=key.preset,
        params=model.settings.get("params"),
    )
