"""A temporary embedded copy of another store's records, for the methods that score in the client."""

import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from graphrec.stores.base import Reader
from graphrec.stores.embedded.store import EmbeddedStore


class Mirror:
    """Its folder, which only this user can read, goes when the object does."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="graphrec-")
        self._copy = EmbeddedStore(Path(self._folder.name), create=True)
        self._revision: object = None
        self._updating = threading.Lock()

    def current(self, source: Reader) -> EmbeddedStore:
        with self._updating:
            revision = source.revision()
            if revision is None or revision != self._revision:
                wanted, held = ({each for batch in store.records() for each in batch} for store in (source, self._copy))
                if wanted != held:
                    with self._copy.writing() as writer:
                        writer.remove(list(held - wanted))
                        writer.add(list(wanted - held))
                self._revision = revision
        return self._copy
