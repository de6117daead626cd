"""What goes to stdout: tables for people, JSON and CSV for programs."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Sequence

from graphrec.cli.notices import inert

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_NOT_ESCAPED_BY_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def as_json(value: object, indent: int | None = 2) -> str:
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return _NOT_ESCAPED_BY_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def as_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front.

    >>> as_cell("=1+1"), as_cell("-7"), as_cell("owls")
    ("'=1+1", '-7', 'owls')
    """
    if not isinstance(value, str):
        return value
    text = value if value.isprintable() else inert(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(as_cell, row) for row in rows)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers to the right, text to the left. Nothing is cut or folded, so that a link can be copied."""
    from rich.cells import cell_len

    rows = list(rows)
    lines = [
        list(header),
        *([f"{cell:.4g}" if isinstance(cell, float) else inert(str(cell)) for cell in row] for row in rows),
    ]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    numeric = [isinstance(cell, int | float) for cell in (rows[0] if rows else header)]
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        print(
            "  ".join(
                gap + cell if right else cell + gap for cell, gap, right in zip(line, gaps, numeric, strict=True)
            ).rstrip()
        )


def print_rows(output: str | None, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In the format asked for; a table by default."""
    if output == "json":
        print(as_json([dict(zip(header, row, strict=True)) for row in rows]))
    else:
        (print_csv if output == "csv" else print_table)(header, rows)
