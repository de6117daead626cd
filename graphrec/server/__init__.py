"""The HTTP API and the explorer page. The web framework loads only when a server starts."""

from graphrec.server.running import run
from graphrec.server.settings import ServerSettings

__all__ = ["ServerSettings", "run"]
