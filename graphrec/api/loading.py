"""Putting records in."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Unpack

from graphrec import progress
from graphrec.api.handle import Handle
from graphrec.api.subsetting import Selector, SubsetOptions, selector
from graphrec.errors import InputError, StoreError
from graphrec.graph.admission import Tally
from graphrec.graph.versions import carrier
from graphrec.stores.base import Writer

if TYPE_CHECKING:
    from graphrec.readers import Report
    from graphrec.readers.parallel import Reading


@dataclass
class LoadSummary:
    tally: Tally = field(default_factory=Tally)
    filtered: int = 0
    """Records outside the subset that was asked for."""
    reports: "list[tuple[str, Report]]" = field(default_factory=list)
    """For each input that was not refused: its name, and what was skipped in it."""
    refusals: list[str] = field(default_factory=list)


class RefusedError(InputError):
    """Some inputs were refused, or none held a record. The others have been loaded, as `summary` tells."""

    def __init__(self, summary: LoadSummary) -> None:
        super().__init__("\n".join(summary.refusals))
        self.summary = summary


class Loading(Handle):
    def load(
        self,
        *sources: Any,
        columns: Mapping[str, str] | None = None,
        id_prefix: str = "",
        day_first: bool | None = None,
        include_private: bool = False,
        cluster: str | None = None,
        **subset: Unpack[SubsetOptions],
    ) -> LoadSummary:
        """Adds files, folders, archives, `-` for standard input, or pandas or polars frames. Twice is as once.

        An input that is refused adds nothing. The others still load, and an InputError then names it.
        """
        from graphrec.readers import ReadOptions, inputs
        from graphrec.readers.parallel import read_all

        options, found = ReadOptions(columns or {}, id_prefix, day_first, include_private), inputs(sources)
        summary, select = LoadSummary(), selector(subset, found, options)
        if found:
            sizes = [each.size for each in found]
            total = None if None in sizes else sum(filter(None, sizes))
            with (
                read_all(found, options, cluster) as readings,
                _no_garbage_collection(),
                self._open(create=True).writing() as writer,
                progress.task("Reading", total) as advance,
            ):
                for reading in readings:
                    _load_one(reading, select, writer, summary, advance)
        if not summary.refusals and not summary.tally.read:
            why = f"the filters leave none of the {summary.filtered:,} records. Loosen them."
            summary.refusals.append(
                why if summary.filtered else "found no posts or interactions to load. Check the path."
            )
        if summary.refusals:
            raise RefusedError(summary)
        return summary

    def add(self, records: Iterable[Mapping[str, Any]], *, notes: Mapping[str, str] | None = None) -> Tally:
        """Adds plain records, or objects of any JSON format that `load` reads: all of them or, on an error, none.

        They count in the very next answer. `notes`, such as a stream's cursor, are saved with them.

        >>> demo.add([{"id": "1", "user": "eve", "time": "2024-03-22T09:30:00Z", "text": "https://example.org/owls"}]).new
        1
        """
        from graphrec.readers import read_objects

        parsed = read_objects(records)
        with self._open(create=True).writing() as writer:
            tally = writer.add(parsed)
            for name, value in (notes or {}).items():
                writer.set_note(name, value)
            return tally

    def load_demo(self, posts: int, seed: int = 0) -> None:
        """Fills an empty store with synthetic posts. One that holds anything else is refused."""
        from graphrec.synthetic import generate

        store = self._open(create=True)
        first = next(generate(posts, seed=seed))[0]
        if store.summary().last is not None and first not in store.versions([first.id]):
            raise StoreError("this store holds other posts, and the demo's are synthetic. Give it an empty one.")
        with _no_garbage_collection(), store.writing() as writer:
            for batch in generate(posts, seed=seed):
                writer.add(batch)


def _load_one(
    reading: "Reading", select: Selector, writer: Writer, summary: LoadSummary, advance: progress.Advance
) -> None:
    (source, report, batches), tally, filtered, shown = reading, Tally(), 0, 0
    try:
        with writer.part():
            for batch in batches:
                selected = select(batch)
                if selected is not batch:
                    filtered += sum(not carrier(each) for each in batch) - sum(not carrier(each) for each in selected)
                tally += writer.add(selected)
                advance(report.bytes_done - shown)
                shown = report.bytes_done
    except InputError as error:
        summary.refusals.append(str(error) if str(error).startswith(source.name) else f"{source.name}: {error}")
    else:
        summary.tally += tally
        summary.filtered += filtered
        summary.reports.append((source.name, report))
    advance((source.size or shown) - shown)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A load makes millions of objects and no cycles; looking for them would take a fifth of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
