"""What every store does. Recommenders see only the reading side."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from graphrec.graph.admission import Tally
from graphrec.records import Record
from graphrec.stores.models import Model, ModelKey
from graphrec.walks.plans import Node, Plan, Query, Ranking
from graphrec.walks.relations import Kind

if TYPE_CHECKING:
    from graphrec.stores.embedded.mirror import Mirror
    from graphrec.stores.embedded.store import EmbeddedStore
    from graphrec.text.topic_graph import TopicPlan


@dataclass(frozen=True)
class Summary:
    """What a request needs to fill in its defaults."""

    kinds: dict[Kind, int]
    """Those that the store has, in the order of KINDS, each with the time of its first share."""
    first: int | None
    last: int | None
    """Of the dated records that are not copies."""
    models: tuple[ModelKey, ...]
    """In order. The very same tuple for as long as no model is saved."""


class Counts(Struct, frozen=True):
    posts: int
    authors: int
    nodes: dict[str, int]
    edges: dict[str, int]


class Sharing(Struct, frozen=True):
    """How an item had been shared by some time."""

    first: int
    users: int
    latest: list[Node]
    """The last three users, newest first."""


class Reader(ABC):
    """Safe to use from several threads at once."""

    @abstractmethod
    def summary(self) -> Summary: ...

    @abstractmethod
    def rank(self, plan: Plan, query: Query, explain: bool = False) -> Ranking:
        """Raises NotFoundError if the store has never seen the query's start."""

    def rank_topics(self, plan: "TopicPlan", query: Query, explain: bool = False) -> Ranking:
        """Like `rank`. A store that has no Topic nodes of its own leaves it to its mirror."""
        return self.mirror().rank_topics(plan, query, explain)

    def mirror(self) -> "EmbeddedStore":
        """The same records on this machine, to score items by. Unlike `local`, it is kept and brought up to date."""
        return self._mirror.current(self)

    @cached_property
    def _mirror(self) -> "Mirror":
        from graphrec.stores.embedded.mirror import Mirror

        return Mirror()

    def revision(self) -> object:
        """Anything that differs after each change to the records. With None, `mirror` compares them all each time."""
        return None

    @abstractmethod
    def user(self, name: str, time: int) -> Node | None:
        """By id, or else by handle: its last user before `time` or, failing that, its first."""

    @abstractmethod
    def user_names(self) -> list[str]:
        """Each user's latest handle, or id if there is none."""

    @abstractmethod
    def sharing(self, kind: Kind, keys: list[str], time: int) -> list[Sharing | None]:
        """For each item; None if nobody had shared it."""

    @abstractmethod
    def counts(self) -> Counts:
        """Of the nodes and edges in `relations.PUBLIC`."""

    @abstractmethod
    def versions(self, ids: Collection[str]) -> list[Record]:
        """As in `changes.Snapshot`."""

    @abstractmethod
    def records(self) -> Iterator[list[Record]]:
        """All of them, in batches, deletes included."""

    @abstractmethod
    def model(self, key: ModelKey) -> Model: ...

    @abstractmethod
    def activity(self, bounds: list[int]) -> list[int]:
        """How many dated records, copies aside, lie from each of these ascending times to before the next."""

    @abstractmethod
    def note(self, name: str) -> str | None: ...

    @abstractmethod
    def local(self) -> AbstractContextManager["EmbeddedStore"]:
        """The same records and models as arrays on this machine, for work that asks thousands of questions."""


class Writer(ABC):
    @abstractmethod
    def add(self, records: list[Record]) -> Tally:
        """Takes what `admission.admit` lets in, deletes included."""

    @abstractmethod
    def remove(self, records: list[Record]) -> None:
        """Takes out exactly these records. Unlike a delete, it does not keep them from coming back."""

    @abstractmethod
    def expire(self, before: int, most: int) -> int:
        """Removes up to `most` dated records from before a time, and returns how many.

        A delete counts as made when it was stored, and one that keeps a user out never expires.
        """

    @abstractmethod
    def set_note(self, name: str, value: str) -> None:
        """Keeps a short text, such as a stream's cursor. It lands no earlier than what was added before it."""

    @abstractmethod
    def part(self) -> AbstractContextManager[None]:
        """What is added inside lands whole or, on an exception, not at all."""


class Store(Reader):
    @abstractmethod
    def writing(self) -> AbstractContextManager[Writer]:
        """Waits for any other writer. Once it ends, what was added is safe and counts in every answer."""

    @abstractmethod
    def save_model(self, model: Model) -> None:
        """Replaces any model with the same key."""

    @abstractmethod
    def delete_models(self, keys: Collection[ModelKey]) -> None: ...

    @abstractmethod
    def scrub(self) -> None:
        """Clears the store's files of what has been removed, as far as it has them in its own hands."""

    @abstractmethod
    def close(self) -> None: ...
