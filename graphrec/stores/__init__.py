"""Where the records and the graph are kept."""

from os import PathLike, fspath
from pathlib import Path

from graphrec.stores.base import Store


def open_store(address: str | PathLike[str], *, create: bool) -> Store:
    """`address` is a folder. Without `create`, a store that is not there is an error and nothing is made."""
    from graphrec.stores.embedded.store import EmbeddedStore

    return EmbeddedStore(Path(fspath(address)).expanduser(), create=create)
