"""`feed`."""

from dataclasses import replace
from typing import Annotated

from typer import Option

import graphrec
from graphrec.cli import options, serve
from graphrec.server import ServerSettings, run
from graphrec.server.bluesky import FeedSettings, feed_extension
from graphrec.server.bluesky.expiry import DEFAULT_EXPIRY, NEVER, settle_expiry
from graphrec.server.settings import DEFAULT_HOST, DEFAULT_PORT
from graphrec.stores import DEFAULT_STORE
from graphrec.times import SECOND, parse_duration


def feed(
    hostname: Annotated[str, Option(metavar="NAME", help="Where Bluesky reaches it, such as feed.example.org.")],
    publisher: Annotated[str, Option(metavar="DID", help="The account that publishes the feed.")],
    name: Annotated[str, Option(metavar="KEY", help="The end of the feed's address.")] = FeedSettings.name,
    languages: Annotated[
        list[str] | None, Option("--language", metavar="TAG", help="Only posts in this language. Repeatable.")
    ] = None,
    replies: Annotated[bool, Option(help="Whether the feed may list replies.")] = FeedSettings.replies,
    jetstream: Annotated[str, Option(metavar="URL", help="The stream to follow, v1 or v2.")] = FeedSettings.jetstream,
    directory: Annotated[str, Option(metavar="URL", help="Where did:plc is resolved.")] = FeedSettings.directory,
    expire_after: Annotated[
        str | None,
        Option(
            metavar="DURATION|never",
            help=f"Remove events from the store for good at this age. Default: as last time, or {DEFAULT_EXPIRY}.",
        ),
    ] = None,
    retrain_every: Annotated[str, Option(metavar="DURATION|never", help="Fit the models anew this often.")] = "1h",
    erase_every: Annotated[
        str, Option(metavar="DURATION", help="How often to erase inactive accounts. They are hidden at once.")
    ] = "1h",
    host: serve.Host = DEFAULT_HOST,
    port: serve.Port = DEFAULT_PORT,
    token: serve.Token = None,
    store: options.Store = DEFAULT_STORE,
) -> None:
    """Follow Bluesky into a store, and serve a personal feed beside all that `serve` does. It needs a token."""
    seconds = parse_duration(erase_every) / SECOND
    settings = FeedSettings(hostname, publisher, name, jetstream, directory, tuple(languages or ()), replies, seconds)
    server = ServerSettings(host, port, token, (settings.hostname,), None if retrain_every == NEVER else retrain_every)
    with graphrec.open(store) as graph:
        server = replace(server, expire_after=settle_expiry(graph, expire_after))
        run(graph, server, [lambda graph, pager: feed_extension(graph, settings, pager)])


COMMANDS = (feed,)
