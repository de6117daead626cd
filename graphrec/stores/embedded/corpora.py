"""What the embedded store offers the methods that score items themselves. It loads when one is first used."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from graphrec.stores.embedded.cache import Cache
from graphrec.stores.embedded.corpus import Corpus
from graphrec.stores.embedded.database import Database
from graphrec.stores.embedded.journal import Snapshot, position
from graphrec.stores.embedded.lock import READY
from graphrec.stores.embedded.ties import Versions
from graphrec.stores.embedded.vectors import PostVectors
from graphrec.text.folding import Folding

_MOST_MODELS = 4
_FEW_ROWS = 10_000


class Corpora:
    """The posts' rows for the few models that were used last."""

    def __init__(self, cache: Cache, database: Database, versions: Versions) -> None:
        self._cache, self._database, self._versions = cache, database, versions
        self._vectors: dict[tuple[str, int], PostVectors] = {}
        self._making, self._changing = threading.Lock(), threading.Lock()

    @contextmanager
    def at(self, folding: Folding, time: int, window: int | None) -> Iterator[Corpus]:
        """Holds off writers, like the cache."""
        while True:
            build, vectors = self._made(folding)
            with self._cache as arrays:
                if build != self._position()[0]:
                    continue
                with self._changing:
                    try:
                        vectors.catch_up(arrays, self._database.connection, self._position()[1])
                    except BaseException:
                        self._vectors = {}  # half changed
                        raise
                yield Corpus(arrays, self._versions, vectors, time, window)
                return

    def _position(self) -> tuple[int, int]:
        """Which numbering of nodes the arrays have, and their last change. Arrays built in memory note neither."""
        state = self._cache.state
        if state.status == READY:
            return state.build, state.applied
        clock = position(self._database.connection).clock
        return -clock, clock

    def _made(self, folding: Folding) -> tuple[int, PostVectors]:
        with self._making:
            with self._cache:
                build, clock = self._position()
            vectors = self._vectors.pop((folding.digest, build), None)
            # Made anew, they are compact, and no writer waits for them.
            if vectors is None or vectors.disused + clock - vectors.clock > _FEW_ROWS + len(vectors.spans) // 2:
                vectors = PostVectors(folding, Snapshot(self._database.connection, clock))
            self._vectors = dict([*self._vectors.items(), ((folding.digest, build), vectors)][-_MOST_MODELS:])
            return build, vectors
