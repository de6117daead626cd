"""How a server is set up, and the set-ups that it refuses."""

import re
from dataclasses import dataclass, field
from ipaddress import ip_address

from graphrec.errors import OptionError
from graphrec.times import parse_duration

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
SHORTEST_TOKEN = 16

_TOKEN = re.compile(rf"[!-~]{{{SHORTEST_TOKEN},}}")
_HOST_NAME = re.compile(r"[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?")
_HOW_TO_MAKE_ONE = "Set GRAPHREC_TOKEN, for instance to the output of `openssl rand -hex 24`."


@dataclass(frozen=True)
class ServerSettings:
    """
    >>> ServerSettings(host="0.0.0.0")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    graphrec.errors.OptionError: a server on 0.0.0.0 can be reached by others, so it needs a token. ...
    """

    host: str = DEFAULT_HOST
    port: int = DEFAULT_PORT
    """0 takes any that is free."""
    token: str | None = field(default=None, repr=False)
    public_hosts: tuple[str, ...] = ()
    """The names by which it is reached, other than localhost and IP addresses."""
    retrain_every: str | None = None
    """A duration, such as `6h`, as is `expire_after`."""
    expire_after: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "public_hosts", tuple(name.lower() for name in self.public_hosts))
        if not 0 <= self.port < 2**16:
            raise OptionError(f"there is no port {self.port}. Give one from 1 to 65535, or 0 for any that is free.")
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise OptionError(
                f"a token needs {SHORTEST_TOKEN} or more ASCII characters, and no spaces. {_HOW_TO_MAKE_ONE}"
            )
        for name in self.public_hosts:
            if not _HOST_NAME.fullmatch(name):
                raise OptionError(f"{name!r} is not a host name. Write it like feed.example.org: no scheme or port.")
        for duration in (self.retrain_every, self.expire_after):
            if duration is not None and not parse_duration(duration):
                raise OptionError("--retrain-every and --expire-after must be longer than 0. Leave out one not wanted.")
        if not _is_loopback(self.host):
            self.require_token(f"a server on {self.host or 'every address'}")
        if self.public_hosts:
            self.require_token(f"a server at {self.public_hosts[0]}")

    def require_token(self, what: str) -> None:
        if self.token is None:
            raise OptionError(f"{what} can be reached by others, so it needs a token. {_HOW_TO_MAKE_ONE}")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
