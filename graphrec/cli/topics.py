"""`topics` and `trending`."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
