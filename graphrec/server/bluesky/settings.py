"""What the operator of a feed chooses."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from graphrec.errors import OptionError
from graphrec.server.bluesky.syntax import DID, HOST_NAME, RECORD_KEY

JETSTREAM = "wss://jetstream.us-east.bsky.network/xrpc/network.bsky.jetstream.subscribeEvents"
DIRECTORY = "https://plc.directory"


@dataclass(frozen=True)
class FeedSettings:
    """
    >>> FeedSettings("feed.example.org", "did:web:ana.example.org").uri
    'at://did:web:ana.example.org/app.bsky.feed.generator/for-you'
    """

    hostname: str
    """Where Bluesky reaches the feed, by HTTPS on port 443."""
    publisher: str
    """The DID of the account that publishes the feed."""
    name: str = "for-you"
    """The key of the feed's record, and the end of its address."""
    jetstream: str = JETSTREAM
    directory: str = DIRECTORY
    languages: tuple[str, ...] = ()
    """Language tags. `pt` also matches `pt-BR`. None: any language."""
    replies: bool = True
    erase_every: float = 3600.0
    """Seconds between erasures of inactive accounts. Their posts are hidden at once."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "hostname", self.hostname.lower())
        object.__setattr__(self, "languages", tuple(language.strip().lower() for language in self.languages))
        _expect(HOST_NAME, self.hostname, "a public host name. Give one like feed.example.org, with no scheme or port")
        _expect(DID, self.publisher, "a DID. Give the publishing account's, like did:plc:..., not its handle")
        _expect(RECORD_KEY, self.name, "a feed's name. Use letters, digits and hyphens")
        for language in self.languages:
            _expect(r"[a-z]{2,3}(-[a-z0-9]{1,8})*", language, "a language tag. Give one like en or pt-BR")
        _expect_address(self.jetstream, "wss", "ws")
        _expect_address(self.directory, "https", "http")
        if not self.erase_every > 0:
            raise OptionError("the time between erasures must be more than 0.")

    @property
    def did(self) -> str:
        """The service's own."""
        return f"did:web:{self.hostname}"

    @property
    def uri(self) -> str:
        return f"at://{self.publisher}/app.bsky.feed.generator/{self.name}"


def _expect(pattern: str, value: str, what: str) -> None:
    if not re.fullmatch(pattern, value):
        raise OptionError(f"{value!r} is not {what}.")


def _expect_address(address: str, *schemes: str) -> None:
    try:
        parts = urlsplit(address)
        if parts.scheme in schemes and parts.hostname and parts.port != 0 and not re.search(r"[^!-~]|#", address):
            return
    except ValueError:
        pass
    raise OptionError(f"{address!r} is not an address that starts with {schemes[0]}:// or {schemes[1]}://.")
