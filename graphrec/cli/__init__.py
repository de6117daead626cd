"""The command line. A command parses, calls the facade and prints; what it needs it imports when it runs."""

import os
import sys
from typing import Annotated

import typer

from graphrec.cli import bluesky, demo, evaluate, export, forget, load, neo4j, recommend, serve, stats, topics, train
from graphrec.cli.notices import show_notices, tell
from graphrec.errors import GraphrecError

app = typer.Typer(
    help="Recommends links and posts as of any moment, by walking a graph of social posts. Try `graphrec demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _module in (demo, load, recommend, train, topics, evaluate, stats, export, forget, neo4j, serve, bluesky):
    for _command in _module.COMMANDS:
        app.command()(_command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("graphrec"))
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    show_notices()


def main() -> None:
    # One thread is all that graphrec's small matrices need, and a pool of them is slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="graphrec")
    except GraphrecError as error:
        for line in str(error).split("\n"):
            tell(f"Error: {line}")
        sys.exit(1)
