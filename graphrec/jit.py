"""The one way in which functions are compiled: by Numba, once per install, with a notice."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy
from numba.core import event

from graphrec.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
# Numba notices a change to a function's own file only, but kernels have each other and these constants compiled in.
_SOURCES = sorted((*_PACKAGE.glob("kernel/*.py"), _PACKAGE / "walks/relations.py", _PACKAGE / "walks/signals.py"))
_STAMP = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCES))


class _Notice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, compiling: Any) -> None:
        if not self.given and compiling.data["dispatcher"].py_func.__module__.startswith("graphrec."):
            self.given = True
            log.info("Compiling for this machine. That happens once per install and takes up to a minute.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Notice())


variable = cast("Callable[[int], int]", numpy.int64)
"""Wraps a constant argument, for which Numba would otherwise compile the function once more."""

unsigned = cast("Callable[[Any], int]", numpy.uint64)
"""Wraps an index in a hot loop, to spare the check for a negative one."""


def compiled(function: Function) -> Function:
    """Compiles at the first call and keeps the result on disk. The function runs without the GIL."""
    chosen = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(chosen or _PACKAGE / "__pycache__", f"compiled-{_STAMP:08x}"))
    try:
        return cast("Function", numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    finally:
        numba.config.CACHE_DIR = chosen


def inlined(function: Function) -> Function:
    """For small helpers that only compiled code calls, and that allocate nothing: no reference counting."""
    return cast("Function", numba.njit(error_model="numpy", forceinline=True, _nrt=False)(function))
