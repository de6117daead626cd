"""Threads for whatever may take long. Each sort of work has its own, so a slow one holds up only its like."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from graphrec.api import Graph
from graphrec.api.exploring import Stillness
from graphrec.server.limits import MOST_WAITING
from graphrec.server.replies import busy

T = TypeVar("T")

_TOO_LONG_SECONDS = 0.05


class Shortcut:
    """For work that takes less than handing it to a thread would: it is done on the spot if it cannot have to wait."""

    def __init__(self, graph: Graph) -> None:
        self._stillness, self._closed_until = Stillness(graph), 0.0

    def run(self, work: Callable[[], T]) -> T | None:
        """None if the work has not been done."""
        with self._stillness as is_still:
            if not is_still or (started := time.monotonic()) < self._closed_until:
                return None
            outcome = work()
        if (seconds := time.monotonic() - started) > _TOO_LONG_SECONDS:  # such as when the graph is read from disk
            self._closed_until = started + 10 * seconds
        return outcome


class Lane:
    """Unlike an executor's, its threads do not keep the process from ending, and a job costs half as much."""

    def __init__(self, name: str, threads: int) -> None:
        self._name, self._most_threads, self._threads = name, threads, 0
        self._jobs: SimpleQueue[tuple[Callable[[], Any], asyncio.Future[Any]]] = SimpleQueue()
        self.waiting = 0

    async def run(self, work: Callable[[], T]) -> T:
        if self.waiting >= MOST_WAITING:
            raise busy(f"{self._name} requests")
        self.waiting += 1
        if self._threads < min(self.waiting, self._most_threads):
            self._threads += 1
            threading.Thread(target=self._work, name=self._name, daemon=True).start()
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((work, done))
        try:
            return await done
        finally:
            self.waiting -= 1

    def _work(self) -> None:
        while True:
            _do(*self._jobs.get())


def _do(work: Callable[[], T], done: asyncio.Future[T]) -> None:
    outcome: T | Exception
    try:
        outcome = work()
    except Exception as error:
        outcome = error
    with suppress(RuntimeError):  # the loop has closed
        done.get_loop().call_soon_threadsafe(settle, done, outcome)


def settle(done: asyncio.Future[T], outcome: T | Exception) -> None:
    if done.cancelled():
        return
    if isinstance(outcome, Exception):
        done.set_exception(outcome)
    else:
        done.set_result(outcome)


class Lanes(dict[str, Lane]):
    """By name, each made at its first use."""

    def __init__(self, threads: int) -> None:
        self._threads = threads

    def __missing__(self, name: str) -> Lane:
        return self.setdefault(name, Lane(name, self._threads))
