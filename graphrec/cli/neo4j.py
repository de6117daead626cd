"""Commands for Neo4j."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
