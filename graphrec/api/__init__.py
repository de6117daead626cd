"""The one facade: the command line and the server call nothing else."""

from os import PathLike

from graphrec.api.asking import Asking
from graphrec.api.copying import Copying
from graphrec.api.erasing import Erasing
from graphrec.api.evaluating import Evaluating
from graphrec.api.exporting import Exporting
from graphrec.api.inspecting import Inspecting
from graphrec.api.loading import Loading, LoadSummary
from graphrec.api.picks import Picks
from graphrec.api.topics import Topics
from graphrec.api.training import Training
from graphrec.recommenders.base import Pick
from graphrec.recommenders.reasons import Reason

__all__ = ["Graph", "LoadSummary", "Pick", "Picks", "Reason", "open"]


class Graph(Loading, Exporting, Erasing, Training, Inspecting, Asking, Copying, Topics, Evaluating):
    """A store, and all that can be done with it. Threads can share one."""


def open(store: str | PathLike[str] | None = None) -> Graph:
    """Opens a store: by default `$GRAPHREC_STORE`, or else `./graphrec-store`. The first write makes a new one.

    >>> with open(scratch) as graph:
    ...     _ = graph.add([
    ...         {"id": "1", "user": "ana", "time": "2024-03-01T09:00", "text": "https://example.org/owls #birds"},
    ...         {"id": "2", "user": "ben", "time": "2024-03-01T10:00", "text": "https://example.org/wrens #birds"},
    ...     ])
    ...     [pick.item for pick in graph.recommend("ana", time="2024-03-02")]
    ['https://example.org/wrens']
    """
    return Graph(store)
