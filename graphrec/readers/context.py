"""What a format is, and what its reader knows about the file that it is reading."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

import msgspec

from graphrec.readers.columns import find_roles, plain_name
from graphrec.readers.dates import Dates, UndecidedDateError
from graphrec.readers.limits import MAX_UNDECIDED_ROWS
from graphrec.readers.options import ReadOptions
from graphrec.readers.report import BAD_LINE, NOT_PUBLIC, RefusalError, Report, SkipError, UnparsedError
from graphrec.records import Record

BATCH_SIZE = 4096
Batches = Iterable[list[Record]]


class Context:
    """The reading of one file, or of one member of an archive."""

    def __init__(self, options: ReadOptions, report: Report, member: str = "") -> None:
        self.options = options
        self.report = report
        self.member = member
        self.dates = Dates(options.day_first)
        self.line = 0
        self.memory: dict[str, Any] = {}
        """What a format keeps from one record for another."""
        self._first_fault: RefusalError | None = None

    def require_public(self, public: bool) -> None:
        if not public and not self.options.include_private:
            raise SkipError(reason=NOT_PUBLIC)

    def skip(self, error: SkipError) -> None:
        cause = f"{self.member}: {error.cause}" if self.member and error.cause else error.cause
        self.report.skip(error.reason, self.line, cause)
        if error.reason == BAD_LINE and not self._first_fault and not isinstance(error, UnparsedError):
            self._first_fault = RefusalError(f"{error.cause}, and no other record can be read either.", self.line)

    def batches(self, values: Iterable[tuple[int, Any]], records: Callable[[Any], Sequence[Record]]) -> Batches:
        """Turns numbered values into records. A post and its copies stay in one batch."""
        batch: list[Record] = []
        waiting: list[tuple[int, Any]] = []
        undecided = None
        found = False
        for self.line, value in values:
            try:
                batch += records(value)
            except SkipError as error:
                self.skip(error)
            except UndecidedDateError as error:
                undecided = undecided or RefusalError(str(error), self.line)
                waiting.append((self.line, value))
                if len(waiting) > MAX_UNDECIDED_ROWS:
                    raise undecided from None
            except RefusalError as error:
                error.line = error.line or self.line
                raise
            if len(batch) >= BATCH_SIZE:
                yield batch
                batch, found = [], True
        if batch:
            yield batch
        if undecided:
            if self.dates.day_first is None:
                raise undecided
            self._first_fault = None
            yield from self.batches(waiting, records)
        elif self._first_fault and not (found or batch or NOT_PUBLIC in self.report.skipped):
            raise self._first_fault
        self.dates.finish()


@dataclass(frozen=True)
class JsonFormat:
    name: str
    marks: tuple[set[str], ...]
    """An object that has all the keys of one of these sets is of this format."""
    schema: Any
    """Decoding must fail for objects of other formats, since a file may mix them."""
    records: Callable[[Any, Context], Sequence[Record]]

    @cached_property
    def decode(self) -> Callable[[Any], Any]:
        return msgspec.json.Decoder(self.schema).decode


Row = list[str]
RowReader = Callable[[Row], Sequence[Record]]


class Header:
    """A table's column names. Each row has one cell more, always empty, that stands for any column it lacks."""

    def __init__(self, names: Sequence[str], options: ReadOptions) -> None:
        self.names = list(names)
        self.roles = find_roles(names, options.columns)
        self._positions = {plain_name(name): n for n, name in reversed(list(enumerate(names))) if name}

    def has(self, *names: str) -> bool:
        return all(plain_name(name) in self._positions for name in names)

    def cells(self, *names: str) -> Callable[[Row], tuple[str, ...]]:
        """Picks two or more cells from a row."""
        return itemgetter(*(self._positions.get(plain_name(name), -1) for name in names))

    def role_cells(self, *roles: str) -> Callable[[Row], tuple[str, ...]]:
        return self.cells(*(self.roles.get(role, "") for role in roles))


@dataclass(frozen=True)
class TableFormat:
    name: str
    matches: Callable[[Header], bool]
    reader: Callable[[Header, Context], RowReader]
