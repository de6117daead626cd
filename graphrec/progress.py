"""Progress and notices. The library only reports them; whoever runs it decides how they are shown."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]

log = logging.getLogger("graphrec")


@contextmanager
def _hidden(description: str, total: float | None) -> Iterator[Advance]:
    yield lambda amount: None


display: ContextVar[Display] = ContextVar("display", default=_hidden)


def task(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Long work: call what it yields with each amount done."""
    return display.get()(description, total)
