"""The small files that questions come in: a batch of users and times, or a list of items."""

import contextlib
import csv
import io
import sys
from pathlib import Path

from graphrec.errors import InputError
from graphrec.readers.context import Header, Row
from graphrec.readers.dates import Dates
from graphrec.readers.options import ReadOptions
from graphrec.readers.report import RefusalError, SkipError
from graphrec.times import format_time

_DELIMITERS = ",\t;|"
_TITLE_ROWS = 30
_ITEM_HEADERS = ("item", "item_id", "id", "url", "link", "post", "candidate")


def _text(path: str) -> str:
    try:
        return (sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()).decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8 (in Excel: 'CSV UTF-8').") from None


def _rows(path: str, text: str, delimiter: str) -> list[tuple[int, Row]]:
    """With their line numbers, less the empty ones."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, cells) for row in reader if any(cells := [cell.strip() for cell in row])]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Check its quotation marks.") from None


def read_items(path: str) -> list[str]:
    """One a line; or a table's `item` column, so that one answer's CSV can be the next one's exclude list."""
    text = _text(path)
    first_line = text.lstrip().partition("\n")[0]
    for delimiter in _DELIMITERS:
        names = [name.strip(' "\r').casefold() for name in first_line.split(delimiter)]
        if len(names) > 1 and (found := [names.index(name) for name in _ITEM_HEADERS if name in names]):
            return [row[found[0]] for _, row in _rows(path, text, delimiter)[1:] if len(row) > found[0]]
    lines = [line for each in text.splitlines() if (line := each.strip().strip('"'))]
    return lines[1:] if lines and lines[0].casefold() in _ITEM_HEADERS else lines


def read_requests(path: str) -> list[tuple[str, str | None]]:
    """Users and ISO times, from a table with a user column. A time is None where the table has none."""
    text, found = _text(path), []
    for delimiter in _DELIMITERS:
        rows = _rows(path, text[:65536], delimiter)[:_TITLE_ROWS]
        headers = ((Header(row, ReadOptions()), place) for place, (_, row) in enumerate(rows))
        found += [(len(header.roles), -place, delimiter, header) for header, place in headers if _user_column(header)]
    if not found:
        raise InputError(f"{path} has no user column. Start it with the line: user,time")
    _, place, delimiter, header = max(found, key=lambda each: each[:2])
    if "time" not in header.roles and any(name for name in header.names if name != _user_column(header)):
        raise InputError(f"{path} has no time column. Start it with the line: user,time")
    cells, width = header.cells(_user_column(header), header.roles.get("time", "")), len(header.names)
    rows = [(line, row) for line, row in _rows(path, text, delimiter)[1 - place :] if row != header.names]
    for line, row in rows:
        if any(row[width:]):
            raise InputError(f"{path}, line {line}: it has more cells than the header. Put quotes around the time.")
    requests = [(line, *cells(row + [""] * (width + 1))) for line, row in rows]
    return _with_times(path, requests)  # type: ignore[arg-type]


def _user_column(header: Header) -> str:
    return header.roles.get("user") or header.roles.get("handle") or ""


def _with_times(path: str, requests: list[tuple[int, str, str]]) -> list[tuple[str, str | None]]:
    dates, timed = Dates(day_first=None), []
    for _, _, time in requests:  # any row may be the one that tells day from month
        if dates.day_first is None and time[4:5] != "-":
            with contextlib.suppress(SkipError, RefusalError):
                dates.read(time)
    for line, user, time in requests:
        try:
            if not user:
                raise SkipError("it has no user")
            timed.append((user, format_time(dates.read(time)) if time else None))
        except (SkipError, RefusalError) as error:
            problem = str(error).replace("Pass --day-first or --month-first, or write", "Write")
            raise InputError(f"{path}, line {line}: {problem.rstrip('.')}.") from None
    dates.finish()
    return timed
