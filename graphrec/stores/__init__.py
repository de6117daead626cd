"""Where the records and the graph are kept."""

from pathlib import Path
from typing import TYPE_CHECKING

from graphrec.errors import StoreError

if TYPE_CHECKING:
    from graphrec.stores.base import Store

DEFAULT_STORE = "graphrec-store"


def open_store(address: str, *, create: bool) -> "Store":
    """Without `create`, a store that is not there is an error and nothing is made."""
    if "://" in address:
        raise StoreError(f"{address.partition('://')[0]}:// names no kind of store. Give a folder.")
    from graphrec.stores.embedded.store import EmbeddedStore

    return EmbeddedStore(Path(address), create=create)
