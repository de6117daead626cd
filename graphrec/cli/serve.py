"""`serve`, and the options of every command that starts a server."""

from typing import Annotated

from typer import Option

import graphrec
from graphrec.cli import options
from graphrec.server import ServerSettings, run
from graphrec.server.settings import DEFAULT_HOST, DEFAULT_PORT
from graphrec.stores import DEFAULT_STORE

Host = Annotated[str, Option(metavar="ADDRESS", help="Where to listen. Any but a loopback address needs a token.")]
Port = Annotated[int, Option(help="0 takes any that is free.")]
Token = Annotated[
    str | None,
    Option(
        envvar="GRAPHREC_TOKEN",
        show_envvar=True,
        metavar="SECRET",
        help="What requests must carry. Prefer the variable: others on this machine can read a command line.",
    ),
]
PublicHosts = Annotated[
    list[str] | None,
    Option("--public-host", metavar="NAME", help="A name by which it is reached, as through a proxy. Repeatable."),
]
RetrainEvery = Annotated[str | None, Option(metavar="DURATION", help="Fit the models anew this often, such as 6h.")]
ExpireAfter = Annotated[
    str | None, Option(metavar="DURATION", help="Remove events from the store for good at this age, such as 30d.")
]


def serve(
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    token: Token = None,
    public_hosts: PublicHosts = None,
    retrain_every: RetrainEvery = None,
    expire_after: ExpireAfter = None,
    store: options.Store = DEFAULT_STORE,
) -> None:
    """Serve the HTTP API and the explorer page. A post that arrives counts in the very next answer."""
    settings = ServerSettings(host, port, token, tuple(public_hosts or ()), retrain_every, expire_after)
    with graphrec.open(store) as graph:
        run(graph, settings)


COMMANDS = (serve,)
