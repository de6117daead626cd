"""`demo`."""

import tempfile
from typing import Annotated

from typer import Option

import graphrec
from graphrec.cli import options
from graphrec.cli.notices import tell
from graphrec.cli.picks import print_picks

POSTS = 5000


def demo(
    output: options.Format = None,
    # Not from the environment: synthetic posts must never land in a real store unasked.
    store: Annotated[
        str | None, Option(metavar="FOLDER", help="An empty store to fill. Default: a new scratch folder.")
    ] = None,
) -> None:
    """Load synthetic posts into a scratch store, and recommend with reasons."""
    store = store or tempfile.mkdtemp(prefix="graphrec-demo-")
    with graphrec.open(store) as graph:
        graph.load_demo(POSTS)
        tell(f"Loaded {POSTS:,} synthetic posts. Links for ana, and why:")
        picks = graph.recommend("ana", top=3, explain=True)
        print_picks(graph, picks, output, explain=True)
    tell("Next:")
    for words in (
        ("recommend", "--user", "ben", "--kind", "posts", "--time", "2024-03-14T12:00"),
        ("recommend", "--user", "ana", "--method", "stg", "--set", "beta=0.2", "--explain"),
        ("similar", picks[0].item),
        ("train",),
    ):
        tell(f"  {options.command_line(store, *words)}")
    tell("  graphrec load YOUR_POSTS")


COMMANDS = (demo,)
