"""`load`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import graphrec
from graphrec.cli import options
from graphrec.cli.notices import counted, tell
from graphrec.cli.output import as_json, print_rows
from graphrec.stores import DEFAULT_STORE

if TYPE_CHECKING:
    from graphrec.api import Graph, LoadSummary

_MOST_NOTICES = 20


def load(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files, folders, archives, or - for standard input.")],
    columns: Annotated[
        list[str] | None,
        Option(
            "--column", metavar="NAME=HEADER", help="A table's own name for a column, such as item=movieId. Repeatable."
        ),
    ] = None,
    id_prefix: Annotated[
        str, Option(metavar="TEXT", help="Put before every post's id, for tables that number their own rows.")
    ] = "",
    day_first: Annotated[
        bool | None,
        Option("--day-first/--month-first", help="How to read a date like 03/04/2021, where the file does not tell."),
    ] = None,
    include_private: Annotated[bool, Option("--include-private", help="Also load posts that are not public.")] = False,
    output: options.Format = None,
    store: options.Store = DEFAULT_STORE,
) -> None:
    """Add posts or interactions to the store. Loading twice changes nothing."""
    from graphrec.api.loading import RefusedError

    with graphrec.open(store) as graph:
        try:
            summary = graph.load(
                *paths,
                columns=options.pairs("--column", columns),
                id_prefix=id_prefix,
                day_first=day_first,
                include_private=include_private,
            )
        except RefusedError as error:
            if error.summary.reports:
                _report(error.summary, output)
            raise
        _report(summary, output)
        suggest(graph, store)


def _report(summary: "LoadSummary", output: str | None) -> None:
    notices, skipped = [], 0
    for name, report in summary.reports:
        notices += report.notices
        for reason, each in report.skipped.items():
            skipped += each.count
            why = f"{reason}: {each.cause}" if each.cause else reason
            lines = ", ".join(map(str, each.lines)) + ", ..." * (each.count > len(each.lines))
            notices.append(f"{name}: skipped {each.count:,} ({why}) at line{'s' * (each.count > 1)} {lines}")
    for notice in notices[:_MOST_NOTICES]:
        tell(notice)
    if len(notices) > _MOST_NOTICES:
        tell(f"... and {counted(len(notices) - _MOST_NOTICES, 'more notice')}.")
    tally = summary.tally
    deleted = f", {tally.deleted:,} deleted or forgotten" if tally.deleted else ""
    tell(
        f"Read {counted(tally.read, 'record')} from {counted(len(summary.reports), 'file')}: "
        f"{tally.new:,} new, {tally.known:,} already known{deleted}. Skipped {skipped:,}."
    )
    counts = {"read": tally.read, "new": tally.new, "known": tally.known, "deleted": tally.deleted, "skipped": skipped}
    if output == "json":
        print(as_json(counts))
    elif output:
        print_rows(output, list(counts), [list(counts.values())])


def suggest(graph: "Graph", store: str) -> None:
    """The next commands to try, for a user who has just been active."""
    if user := graph.sample_user():
        tell("Next:")
        for words in (("recommend", "--user", user, "--explain"), ("train",), ("stats",)):
            tell(f"  {options.command_line(store, *words)}")


COMMANDS = (load,)
