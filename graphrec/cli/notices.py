"""What goes to stderr: notices and progress bars."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from graphrec import progress

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """On one line, with nothing that a terminal would act on.

    >>> inert("two\\nlines\\x1b[2J")
    'two lines�[2J'
    """
    return _CONTROLS.sub(lambda found: " " if found[0] in "\t\n\r\u2028\u2029" else "�", text)


def tell(notice: str) -> None:
    print(inert(notice), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[progress.Advance]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bars:
        task = bars.add_task(description, total=total)
        yield lambda amount: bars.advance(task, amount)


def show_notices() -> None:
    progress.log.handlers, progress.log.propagate = [_Teller()], False
    progress.log.setLevel(logging.INFO)
    if sys.stderr.isatty():
        progress.display.set(_bar)
