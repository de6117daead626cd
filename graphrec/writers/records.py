"""Exported rows as JSON Lines or Parquet, written a batch at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from graphrec.errors import OptionError

Rows = Sequence[Mapping[str, Any]]

_COLUMNS = (
    *("id", "user", "time", "text", "links", "hashtags", "mentions", "handle", "repost_of", "quote_of", "reply_to"),
    *("via", "created", "lang", "statuses", "followers", "post", "followee", "item", "type", "graphrec"),
)


def write_records(batches: Iterable[Rows], path: str | Path) -> None:
    """The file appears only once it is whole."""
    path = Path(path)
    write = {".jsonl": _write_lines, ".parquet": _write_parquet}.get(path.suffix.lower())
    if write is None:
        raise OptionError(f"Records cannot be written to {path.name}. End its name in .jsonl or .parquet.")
    with TemporaryDirectory(dir=path.parent, prefix=".graphrec-") as scratch:
        draft = Path(scratch) / path.name
        write(iter(batches), draft)
        draft.replace(path)


def _write_lines(batches: Iterator[Rows], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(map(msgspec.json.Encoder().encode_lines, batches))


def _write_parquet(batches: Iterator[Rows], path: Path) -> None:
    """By way of JSON Lines, so that the batches are drawn in the caller's thread and none is held."""
    import polars as pl

    schema: dict[str, Any] = dict.fromkeys(_COLUMNS, pl.String)
    schema |= dict.fromkeys(("links", "hashtags", "mentions"), pl.List(pl.String))
    schema |= dict.fromkeys(("statuses", "followers", "graphrec"), pl.Int64)
    lines = path.with_suffix(".jsonl")
    _write_lines(batches, lines)
    with lines.open("rb") as file:
        rows = pl.scan_ndjson(file, schema=schema) if lines.stat().st_size else pl.LazyFrame(schema=schema)
        rows.sink_parquet(path)
