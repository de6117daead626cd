"""How far an input has grown in the reading, so that a small file cannot take all memory or hours."""

from collections.abc import Iterator
from functools import partial
from typing import IO

from graphrec.readers.limits import FREE_EXPANSION_BYTES, MAX_EXPANSION
from graphrec.readers.report import RefusalError, Report

Chunks = Iterator[bytes]

_WAY_OUT = "If you trust it, unpack it or save it as CSV first."
_CHUNK_BYTES = 1 << 17  # small enough to stay in the processor's cache from the read to the decoding


def chunks_of(file: IO[bytes]) -> Chunks:
    return iter(partial(file.read, _CHUNK_BYTES), b"")


def damaged(error: Exception) -> RefusalError:
    return RefusalError(f"it is damaged, cut short or locked ({error!s:.120}). Copy or download it again.")


class Expansion:
    """A stream is held to what has been read of it so far, and a file that is read by seeking to its `size`."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.size = 0
        self.total = 0

    def foresee(self, size: int) -> None:
        if self.total + size > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * max(self.size, self._report.bytes_done)):
            raise RefusalError(f"it expands to over {MAX_EXPANSION} times its size. {_WAY_OUT}")

    def add(self, size: int) -> None:
        self.foresee(size)
        self.total += size

    def of(self, file: IO[bytes]) -> Chunks:
        """The chunks of a file that is being decompressed."""
        try:
            for chunk in chunks_of(file):
                self.add(len(chunk))
                yield chunk
        except RefusalError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            raise damaged(error) from None
