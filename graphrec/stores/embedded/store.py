"""The embedded store's side of the store interface."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec
import numpy as np

from graphrec.errors import StoreError
from graphrec.kernel.arrays import Arrays
from graphrec.kernel.heap import EVERYONE, LATEST, NOBODY
from graphrec.kernel.names import named
from graphrec.kernel.runners import runner
from graphrec.records import Record
from graphrec.stores.base import Counts, Sharing, Store, Summary
from graphrec.stores.embedded import database, lock
from graphrec.stores.embedded.cache import NO_ROOM, Cache
from graphrec.stores.embedded.journal import JournalWriter, Snapshot, decoded, purge
from graphrec.stores.embedded.scoring import Scoring
from graphrec.stores.models import Model, ModelKey, pack_arrays, unpack_arrays
from graphrec.walks import relations as rel
from graphrec.walks.plans import Node, Plan, Query, Ranking
from graphrec.walks.relations import ITEM_LABEL, KINDS, PUBLIC_LABELS, Kind, Label

if TYPE_CHECKING:
    from graphrec.stores.embedded.corpora import Corpora
    from graphrec.text.topic_graph import TopicPlan

_IS_MODEL = "(method, kind, horizon, preset, cutoff) = (?,?,?,?,?)"


class EmbeddedStore(Store):
    def __init__(self, folder: Path, *, create: bool) -> None:
        self.folder = folder.absolute()
        self._summary: Summary | None = None
        self._models: tuple[int, tuple[ModelKey, ...]] | None = None
        with self._errors():
            _check_folder(folder, create)
            self.database = database.Database(self.folder)
            is_blank = not (folder / database.FILE_NAME).exists() or self.database.is_blank()
            writers = lock.Lock(self.folder)
            if is_blank:
                with writers:
                    if self.database.is_blank():
                        self.database.create()
            self.cache = Cache(self.database, writers, self._forget_summary)
            with self.cache:
                pass

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if getattr(error, "errno", None) in NO_ROOM or code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                advice = "The disk may be full. What was loaded before is safe: make room and run this again."
            elif isinstance(error, msgspec.DecodeError) or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                advice = f"Its {database.FILE_NAME} is damaged: restore it, or load the files into a new store."
            else:
                advice = "Check that you may read and write that folder."
            raise StoreError(f"cannot use the store {self.folder}: {error}. {advice}") from error

    def _forget_summary(self) -> None:
        self._summary = None

    def summary(self) -> Summary:
        if self.cache.is_unchanged() and (summary := self._summary):
            return summary
        with self.cache as arrays:
            if self._summary is None:
                if self._models is None or self._models[0] != self.cache.state.models:
                    keys = self.database.connection.execute("SELECT method, kind, horizon, preset, cutoff FROM models")
                    self._models = self.cache.state.models, tuple(sorted(ModelKey(*key) for key in keys))
                shares = {kind: arrays.edges(EVERYONE, rel.SHARED[kind].forward.pooled)[0] for kind in KINDS}
                events = arrays.edges(EVERYONE, rel.ACTIVE.forward)[0]
                first, last = (int(events[0]), int(events[-1])) if len(events) else (None, None)
                kinds = {kind: int(times[0]) for kind, times in shares.items() if len(times)}
                self._summary = Summary(kinds, first, last, self._models[1])
            return self._summary

    def rank(self, plan: Plan, query: Query, explain: bool = False) -> Ranking:
        with self.cache as arrays:
            return runner(plan).run(arrays, query, explain)

    def rank_topics(self, plan: "TopicPlan", query: Query, explain: bool = False) -> Ranking:
        with self.corpora.at(plan.about, query.time, plan.window) as corpus:
            return corpus.rank_topics(plan, query, explain)

    @cached_property
    def corpora(self) -> "Corpora":
        from graphrec.stores.embedded.corpora import Corpora

        return Corpora(self.cache, self.database, self.versions)

    @contextmanager
    def scoring(self, kind: Kind, time: int, window: int | None) -> Iterator[Scoring]:
        """Holds off writers, so it must be brief, and not nested."""
        with self.cache as arrays:
            yield Scoring(arrays, self.versions, kind, time, window)

    def user(self, name: str, time: int) -> Node | None:
        with self.cache as arrays:
            user = arrays.find_user(name, time)
            return None if user == NOBODY else named(arrays, user, time)

    def user_names(self) -> list[str]:
        with self.cache as arrays:
            return arrays.keys_of(arrays.last_targets(arrays.labelled(Label.User), rel.NAMED.forward))

    def sharing(self, kind: Kind, keys: list[str], time: int) -> list[Sharing | None]:
        with self.cache as arrays:
            return [_sharing(arrays, kind, key, time) for key in keys]

    def counts(self) -> Counts:
        with self.cache as arrays:
            nodes = {label.name: arrays.node_count(label) for label in PUBLIC_LABELS}
            edges = dict.fromkeys((relation.name for relation in rel.PUBLIC), 0)
            for relation in rel.PUBLIC:
                edges[relation.name] += arrays.edge_count(relation)
            edges[rel.HAS_SESSION.name] = nodes[Label.Session.name]
            authors = int((arrays.degrees(arrays.labelled(Label.User), rel.PUBLISHED.forward) > 0).sum())
            return Counts(arrays.edge_count(rel.PUBLISHED), authors, nodes, edges)

    def versions(self, ids: Collection[str]) -> list[Record]:
        with self._errors():
            return Snapshot(self.database.connection, LATEST).versions(ids)

    def records(self) -> Iterator[list[Record]]:
        with self._errors(), closing(self.database.connect()) as connection:
            rows = connection.execute("SELECT body FROM records WHERE removed IS NULL")
            while batch := rows.fetchmany(20_000):
                yield decoded(batch)

    def model(self, key: ModelKey) -> Model:
        statement = f"SELECT settings, arrays FROM models WHERE {_IS_MODEL}"
        with self._errors():
            if not (row := self.database.connection.execute(statement, msgspec.structs.astuple(key)).fetchone()):
                raise StoreError(f"the {key.method} model has just been deleted. Ask again.")
            settings, arrays = row
            return Model(key, msgspec.json.decode(settings), unpack_arrays(arrays))

    def activity(self, bounds: list[int]) -> list[int]:
        with self.cache as arrays:
            return np.diff(arrays.edges(EVERYONE, rel.ACTIVE.forward)[0].searchsorted(bounds)).tolist()  # type: ignore[no-any-return]

    def note(self, name: str) -> str | None:
        with self._errors():
            row = self.database.connection.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
            return row[0] if row else None

    def local(self) -> AbstractContextManager[Self]:
        return nullcontext(self)

    def mirror(self) -> Self:
        return self

    @contextmanager
    def writing(self) -> Iterator[JournalWriter]:
        with self._errors():
            with self.cache as arrays:
                events = arrays.edge_count(rel.ACTIVE)
            with self.database.transaction() as connection:
                yield (writer := JournalWriter(connection, events))
            applied = self.cache.update()
            if writer.has_removed:
                with self.database.transaction() as connection:
                    purge(connection, applied)

    def save_model(self, model: Model) -> None:
        row = (
            *msgspec.structs.astuple(model.key),
            msgspec.json.encode(model.settings).decode(),
            pack_arrays(model.arrays),
        )
        self._change_models("INSERT OR REPLACE INTO models VALUES (?,?,?,?,?,?,?)", [row])

    def delete_models(self, keys: Collection[ModelKey]) -> None:
        self._change_models(f"DELETE FROM models WHERE {_IS_MODEL}", map(msgspec.structs.astuple, keys))

    def _change_models(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._errors():
            with self.database.transaction() as connection:
                connection.executemany(statement, rows)
            self.cache.note_new_model()

    def scrub(self) -> None:
        with self._errors():
            applied = self.cache.update()
            with self.database.transaction() as connection:
                purge(connection, applied)
            self.database.rewrite()

    def close(self) -> None:
        with self._errors():
            self.cache.close()
            self.database.close()


def _check_folder(folder: Path, create: bool) -> None:
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if names & {database.FILE_NAME, lock.FILE_NAME}:
        return
    if names - {".DS_Store", "lost+found"} or folder.is_file():
        raise StoreError(f"{folder} is not a graphrec store. Give --store a store, an empty folder or a new one.")
    if not create:
        raise StoreError(f"there is no store at {folder}. Check --store, or make one with `graphrec load PATH`.")
    folder.mkdir(parents=True, exist_ok=True)


def _sharing(arrays: Arrays, kind: Kind, key: str, time: int) -> Sharing | None:
    item, sharers = arrays.find(ITEM_LABEL[kind], key), rel.SHARED[kind].backward.first
    if item == NOBODY or not (latest := arrays.latest(item, sharers, time, count=3)):
        return None
    times = arrays.edges(item, sharers)[0]
    return Sharing(int(times[0]), int(times.searchsorted(time)), [named(arrays, user, time) for user in latest])
