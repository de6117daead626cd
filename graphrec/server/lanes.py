"""Threads for whatever may take long. Each sort of work has its own, so a slow one holds up only its like."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from graphrec.server.limits import MOST_WAITING
from graphrec.server.replies import busy

T = TypeVar("T")
Job = tuple[Callable[[], Any], asyncio.Future[Any]]


class Lane:
    """Unlike an executor's, its threads do not keep the process from ending, and a job costs half as much."""

    def __init__(self, name: str, threads: int) -> None:
        self._name, self._most_threads, self._threads = name, threads, 0
        self._jobs: SimpleQueue[Job] = SimpleQueue()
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
    outcome = outcome_of(work)
    with suppress(RuntimeError):  # the loop has closed
        done.get_loop().call_soon_threadsafe(settle, done, outcome)


def outcome_of(work: Callable[[], T]) -> T | Exception:
    try:
        return work()
    except Exception as error:
        return error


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
