"""Moving a whole store, and taking its queries to Neo4j Browser."""

import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from graphrec.api.choosing import Choice
from graphrec.api.filtering import item_key
from graphrec.api.handle import Duration, Handle, Time, chosen_kind, moment
from graphrec.errors import NotFoundError, OptionError, StoreError
from graphrec.graph.admission import Tally
from graphrec.recommenders.base import DEFAULT_PRESET
from graphrec.recommenders.similar import Similar
from graphrec.records import handle_key
from graphrec.stores.copying import copy_store
from graphrec.text.entities import hashtag_key
from graphrec.times import LATEST, format_time
from graphrec.walks.plans import Query


class Copying(Handle):
    def copy_to(self, target: str | os.PathLike[str]) -> Tally:
        """Adds all records, deletes included, and all models to another store, which is made if need be.

        >>> demo.copy_to(scratch).known, demo.copy_to(scratch).new
        (0, 0)
        """
        source = self.store
        with closing(Handle(target)) as other:
            if other._address == self._address:
                raise OptionError("that is the store to copy from. Give another.")
            return copy_store(source, other._open(create=True))

    def export_for_neo4j(self, folder: str | os.PathLike[str]) -> str:
        """Writes files for Neo4j's offline importer into a new folder, and returns the command that imports them.

        >>> demo.export_for_neo4j(scratch).split()[:4]
        ['neo4j-admin', 'database', 'import', 'full']
        """
        from graphrec.stores.neo4j.importing import export

        with self.store.local() as local:
            try:
                return export(local, Path(folder).expanduser())
            except OSError as error:
                raise StoreError(
                    f"cannot write to {folder}: {error.strerror}. Make room, or choose another."
                ) from error

    def cypher(
        self,
        name: str,
        user: str | None = None,
        time: Time | None = None,
        *,
        item: str | None = None,
        hashtag: str | None = None,
        kind: str | None = None,
        top: int = 10,
        preset: str = DEFAULT_PRESET,
        horizon: Duration = "1s",
        params: Mapping[str, object] | None = None,
    ) -> str:
        """A statement of cypher/ with its parameters written in, as `recommend` would choose them, models included.

        >>> "'1001' AS name" in demo.cypher("stg", "ana", params={"beta": 0.2})
        True
        """
        from graphrec.api import statements
        from graphrec.stores.neo4j.calls import call
        from graphrec.stores.neo4j.files import filled, shipped

        statements.check_arguments(name, user=user, item=item, hashtag=hashtag, top=top)
        if name == "schema":
            return shipped(name)
        store = self.store
        summary = store.summary()
        at = moment(time, summary)

        def accounts(typed: str) -> list[str]:
            if found := store.user(typed, at):
                return [found.key]
            raise self._unknown_user(typed)

        id_ = None if user is None else accounts(user)[0]
        if name in statements.GENERAL:
            given = {"user": id_, "handle": handle_key(user or ""), "hashtag": hashtag_key(hashtag or "")}
            return filled(shipped(name), given | {"time": format_time(at), "top": top})
        if name in statements.TOPIC_STG:
            choice = Choice(
                summary.models, name, chosen_kind(kind or "posts", summary, at), preset, horizon, params or {}
            )
            return filled(*statements.topic_call_of(choice.stored(store, at), Query(id_, at, top), accounts))
        chosen = chosen_kind(kind, summary, at)
        if item is not None:
            kinds = [chosen] if kind else summary.kinds
            found = [each for each in kinds if store.sharing(each, [item_key(each, item)], LATEST)[0]]
            found += ["posts"] if store.versions([item]) else []  # a quoted post can be known and never shared
            if not found:
                raise NotFoundError(f"nobody in this store has shared {item!r}. Give a link, a post's id or an item's.")
            chosen, item = found[0], item_key(found[0], item)
        if name == "similar":
            return filled(*call(Similar(chosen).plan, Query(item, at, top), False, accounts))
        method, preset = statements.method_and_preset(name, preset)
        plan = statements.plan_of(
            Choice(summary.models, method, chosen, preset, horizon, params or {}).stored(store, at)
        )
        statement, parameters = call(plan, Query(id_, at, top), False, accounts)
        if name == "why":
            return filled(shipped(f"{chosen}/why"), parameters | {"item": item})
        return filled(statement, parameters)
