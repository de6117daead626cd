"""`stats`."""

import graphrec
from graphrec.cli import options
from graphrec.cli.output import as_json, print_rows
from graphrec.stores import DEFAULT_STORE


def stats(output: options.Format = None, store: options.Store = DEFAULT_STORE) -> None:
    """Count the posts, authors, nodes and edges. Prints JSON by default."""
    with graphrec.open(store) as graph:
        counts = graph.stats()
    if output in (None, "json"):
        print(as_json(counts))
        return
    rows: list[tuple[str, object]] = []
    for name, value in counts.items():
        rows += (
            [(f"{name}.{part}", count) for part, count in value.items()]
            if isinstance(value, dict)
            else [(name, "" if value is None else value)]
        )
    print_rows(output, ("name", "value"), rows)


COMMANDS = (stats,)
