"""`export`."""

from typing import Annotated

from typer import Argument, Option

import graphrec
from graphrec.cli import options
from graphrec.cli.notices import counted, tell
from graphrec.stores import DEFAULT_STORE


def export(
    file: Annotated[
        str, Argument(metavar="FILE", help="The records: .jsonl or .parquet. The graph: .graphml or .gexf.")
    ],
    time: Annotated[
        str | None, Option(metavar="TIME", help="Only what came before this ISO date or time, or epoch seconds.")
    ] = None,
    user: Annotated[
        str | None, Option(metavar="ID|HANDLE", help="Only this user's records, or the graph around them.")
    ] = None,
    hops: Annotated[int | None, Option(help="How many edges the graph reaches from --user. Default: 2.")] = None,
    store: options.Store = DEFAULT_STORE,
) -> None:
    """Write out the records, which load back to an equal store, or the graph."""
    with graphrec.open(store) as graph:
        count = graph.export(file, time=time, user=user, hops=hops)
    tell(f"Wrote {counted(count, 'record' if file.lower().endswith(('.jsonl', '.parquet')) else 'node')} to {file}.")


COMMANDS = (export,)
