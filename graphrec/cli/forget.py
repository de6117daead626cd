"""`forget`."""

from typing import Annotated

from typer import Option

import graphrec
from graphrec.cli import options
from graphrec.cli.notices import counted, tell
from graphrec.stores import DEFAULT_STORE


def forget(
    users: Annotated[
        list[str] | None,
        Option("--user", metavar="ID|HANDLE", help="Erase this user and all that they did. Repeatable."),
    ] = None,
    posts: Annotated[list[str] | None, Option("--post", metavar="ID", help="Erase this post. Repeatable.")] = None,
    store: options.Store = DEFAULT_STORE,
) -> None:
    """Erase users or posts for good. Loading the old files again does not bring them back."""
    with graphrec.open(store) as graph:
        tell(f"Forgot {counted(graph.forget(users or (), posts or ()), 'record')}.")


COMMANDS = (forget,)
