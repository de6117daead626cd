"""What a server needs of a graph, beyond what its users do."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from msgspec import Struct

from graphrec.api import Graph, Pick, Picks
from graphrec.api.filtering import item_key
from graphrec.errors import InputError, NotFoundError
from graphrec.graph.admission import Tally
from graphrec.records import Record
from graphrec.stores.models import ModelKey
from graphrec.times import LATEST, format_duration, format_time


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


def warm_up(graph: Graph) -> None:
    """Makes the store if there is none, and loads the code that the first post and the first request will need."""
    graph._open(create=True)
    parsed([{"id": "1", "user": "ana", "time": 1, "text": "https://example.org/owls #birds"}])
    graph.sample_user()


def require_user(graph: Graph, name: str) -> None:
    """Unlike the facade it suggests no other names, which takes a look at every user."""
    if graph.store.user(name, LATEST) is None:
        raise NotFoundError(f"this store has no user {name!r:.100}. Give an id or a handle; /users finds them.")


class Recipe(Struct, frozen=True):
    """All that it takes to fit a model again."""

    key: ModelKey
    params: dict[str, str]

    @classmethod
    def of(cls, graph: Graph, key: ModelKey) -> Self:
        return cls(key, graph.store.model(key).settings.get("params", {}))

    def train(self, graph: Graph) -> list[ModelKey]:
        """Nothing, if the store has too little for it."""
        key, until, horizon = self.key, format_time(self.key.cutoff), format_duration(self.key.horizon)
        if key.kind not in graph.store.summary().kinds:
            return []
        models = graph.train(
            key.method, kind=key.kind, until=until, horizon=horizon, preset=key.preset, params=self.params
        )
        return [model.key for model in models]
