"""What a server needs of a graph, beyond what its users do."""

from collections.abc import Collection, Iterable, Sequence
from tempfile import TemporaryDirectory
from typing import Any, Self

from msgspec import Struct

from graphrec.api import Graph, Pick, Picks
from graphrec.api.filtering import item_key
from graphrec.errors import InputError, NotFoundError
from graphrec.graph.admission import Tally
from graphrec.graph.versions import shown_version
from graphrec.records import Record
from graphrec.stores.embedded.lock import Lock
from graphrec.stores.embedded.store import EmbeddedStore
from graphrec.stores.models import ModelKey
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


def is_remote(graph: Graph) -> bool:
    return not isinstance(graph.store, EmbeddedStore)


def warm_up(graph: Graph) -> None:
    """Compiles or loads the code for writes and for `blend`, on a scratch store."""
    posts = [{"id": user, "user": user, "time": 1e9, "text": f"https://example.org/{user} #owls"} for user in "ab"]
    parsed(posts)
    if not is_remote(graph):
        with TemporaryDirectory() as folder, Graph(folder) as scratch:
            scratch.add(posts)
            scratch.describe(scratch.recommend("a", explain=True))
            scratch.forget(posts="b", thorough=False)


class Stillness:
    """`with stillness as is_still:` never waits. If it is true, neither does a question to the store inside it."""

    def __init__(self, graph: Graph) -> None:
        store, self.is_written_to = graph.store, False
        self._held = (Lock(store.folder), store.cache) if isinstance(store, EmbeddedStore) else None

    def __enter__(self) -> bool:
        if self._held is None:
            return False
        lock, cache = self._held
        self.is_written_to = not lock.try_to_read()
        return not self.is_written_to and cache.is_unchanged()  # otherwise it has some catching up to do

    def __exit__(self, *error: object) -> None:
        if self._held:
            self._held[0].release()


def texts_of(graph: Graph, ids: Collection[str], time: int) -> dict[str, str]:
    """Of those posts that were known by then."""
    return {id_: post.text for id_, post in shown_version(graph.store.versions(ids), time).items()}


class Served(Graph):
    """Another's open store. It suggests no names for an unknown one, since that takes a look at every user."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph._address)
        self._store = graph._open(create=True)

    def _unknown_user(self, name: str) -> NotFoundError:
        return NotFoundError(f"this store has no user {name!r:.100}. Give an account's id or handle.")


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
