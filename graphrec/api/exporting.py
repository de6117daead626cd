"""Giving the records and the graph back."""

import os
from pathlib import Path

from graphrec.api.handle import Time
from graphrec.api.inspecting import Inspecting
from graphrec.errors import NotFoundError, OptionError
from graphrec.graph.versions import carrier, shown_version
from graphrec.records import Delete, Record
from graphrec.times import LATEST, format_time, parse_time

_RECORD_SUFFIXES = (".jsonl", ".parquet")
_GRAPH_SUFFIXES = (".graphml", ".gexf")
_USUAL_HOPS = 2


class Exporting(Inspecting):
    def export(
        self,
        file: str | os.PathLike[str],
        *,
        time: Time | None = None,
        user: str | None = None,
        hops: int | None = None,
    ) -> int:
        """Writes the records (.jsonl, .parquet) or the graph (.graphml, .gexf). Returns how many rows or nodes.

        With `time`, only what came before it. With `user`, that user's records, or the graph within `hops` edges
        of them. The file appears only once it is whole.

        >>> demo.export(scratch.with_suffix(".jsonl")) >= 2000
        True
        """
        path, until = Path(file), LATEST if time is None else parse_time(time)
        suffix = path.suffix.lower()
        if suffix not in _RECORD_SUFFIXES + _GRAPH_SUFFIXES:
            raise OptionError(
                f"cannot tell what to write to {path.name!r}. End its name in .jsonl or .parquet for the records, "
                "or in .graphml or .gexf for the graph."
            )
        if hops is not None and (hops < 0 or user is None or suffix in _RECORD_SUFFIXES):
            raise OptionError("hops is a number from 0 up, and goes with a user and a .graphml or .gexf file.")
        if user is not None:
            if not (found := self.store.user(str(user), until)):
                raise self._unknown_user(str(user))
            user = found.key
        if suffix in _RECORD_SUFFIXES:
            return self._export_records(path, until, user)
        return self._export_graph(path, until, user, _USUAL_HOPS if hops is None else hops)

    def _export_records(self, path: Path, until: int, user: str | None) -> int:
        from graphrec.writers.records import write_records

        store = self.store
        theirs = {
            record.id
            for batch in (store.records() if user else ())
            for record in batch
            if not isinstance(record, Delete) and record.user == user and not carrier(record)
        }

        def is_wanted(record: Record) -> bool:
            if isinstance(record, Delete):
                return user is None
            return record.time < until and (user is None or (carrier(record) or record.id) in theirs)

        records = (record for batch in store.records() for record in batch if is_wanted(record))
        return write_records(records, lambda ids: shown_version(store.versions(ids), until), path)

    def _export_graph(self, path: Path, until: int, user: str | None, hops: int) -> int:
        from graphrec.writers.graphs import around, write_graph

        graph = self.to_networkx(format_time(until))
        if user is not None:
            if (node := f"User:{user}") not in graph:
                raise NotFoundError(f"the user {user!r} is not in the graph by then. Give a later time.")
            graph = around(graph, node, hops)
        write_graph(graph, path)
        return len(graph)
