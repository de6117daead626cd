"""CSV, TSV and their kin, cut into numbered rows."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import chain, islice

from graphrec.readers.context import Batches, Context, Header, Row
from graphrec.readers.json_values import too_large
from graphrec.readers.limits import MAX_RECORD_BYTES
from graphrec.readers.report import RefusalError, UnparsedError
from graphrec.readers.tables import HEADER_SEARCH_ROWS, no_header, read_rows, table_format

NOT_UTF8 = "it is not UTF-8. Save it as UTF-8 (in Excel: 'CSV UTF-8')."

_DELIMITERS = ",\t;|"
_SEARCHED_BYTES = 65536


def read_delimited(head: bytes, rest: Iterator[bytes], context: Context) -> Batches:
    if rows := rows_from_header(head, rest, context, table_format):
        return read_rows(rows, context)
    if not (lines := [line for _, line in _first_lines(head)]):
        return ()
    delimiter = max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in lines))
    raise no_header([_cells(line, delimiter) for line in lines], context)


def rows_from_header(
    head: bytes, rest: Iterator[bytes], context: Context, is_wanted: Callable[[Header], object]
) -> Iterator[tuple[int, Row]] | None:
    """From the first line that some delimiter makes a wanted header, if any does."""
    for skipped, line in _first_lines(head):
        for delimiter in [each for each in _DELIMITERS if each in line] or ",":
            if is_wanted(Header(_cells(line, delimiter), context.options)):
                return iter(_Rows(chain([head], rest), delimiter, skipped, context))
    return None


def _first_lines(head: bytes) -> Iterator[tuple[int, str]]:
    start = io.StringIO(head[:_SEARCHED_BYTES].decode(errors="replace"), newline="")
    return islice(((n, line) for n, line in enumerate(start) if line.strip(" \r\n,\t;")), HEADER_SEARCH_ROWS)


def _cells(line: str, delimiter: str) -> Row:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


class _Rows:
    def __init__(self, chunks: Iterator[bytes], delimiter: str, title_lines: int, context: Context) -> None:
        self._chunks = chunks
        self._delimiter = delimiter
        self._title_lines = title_lines
        self._context = context
        self._block: list[str] = []
        self._lines_before = 0

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
        lines = islice(chain.from_iterable(self._blocks()), self._title_lines, None)
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)
        line = first = self._title_lines + 1
        while True:
            try:
                for row in reader:
                    yield line, row
                    line = first + reader.line_num
                return
            except csv.Error as error:
                if "field limit" in str(error):
                    raise too_large(line) from None
                if first + reader.line_num > line + 1:
                    raise RefusalError(
                        "a quotation mark opens a cell and none closes it properly, so rows run together. "
                        'Close it, and write a mark inside a quoted cell as "".',
                        line,
                    ) from None
                yield from self._with_stray_quotes(line)
                line += 1

    def _with_stray_quotes(self, line: int) -> Iterator[tuple[int, Row]]:
        """A line like `1,ana,"Owls" she said`, whose writer knew nothing of quoting."""
        text = self._block[line - 1 - self._lines_before].rstrip("\r\n") if line > self._lines_before else '"'
        row = text.split(self._delimiter)
        if all(cell.count('"') % 2 == 0 for cell in row):
            yield line, [_unquoted(cell.strip()) for cell in row]
        elif text.count('"') % 2 == 0:
            yield line, _cells(text, self._delimiter)
        else:
            self._context.line = line
            self._context.skip(UnparsedError("a quotation mark is not closed"))

    def _blocks(self) -> Iterator[list[str]]:
        tail = b""
        for chunk in self._chunks:
            data = tail + chunk
            end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
            tail = data[end:]
            if end:
                yield self._decoded(data[:end])
            if len(tail) > MAX_RECORD_BYTES:
                raise too_large(self._lines_before + len(self._block) + 1)
        if tail:
            yield self._decoded(tail)

    def _decoded(self, data: bytes) -> list[str]:
        self._lines_before += len(self._block)
        data = data.replace(b"\0", "\ufffd".encode())
        lines = data.splitlines(keepends=True) if b"\r" in data else io.BytesIO(data).readlines()  # which is quicker
        try:
            self._block = list(map(bytes.decode, lines))
        except UnicodeDecodeError as error:
            line = self._lines_before + lines.index(error.object) + 1
            raise RefusalError(NOT_UTF8, line) from None
        return self._block


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
