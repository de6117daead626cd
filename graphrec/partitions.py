"""Runs a function over partitions of some work, on several cores, and gives the results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Partition = TypeVar("Partition")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    executor: Executor, work: Callable[[Partition], Result], partitions: Iterable[Partition], ahead: int
) -> Iterator[Result]:
    """As `Executor.map`, but at most `ahead` partitions are begun and not yet taken, which bounds the memory."""
    pending: deque[Future[Result]] = deque()
    try:
        for partition in partitions:
            pending.append(executor.submit(work, partition))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def in_threads(work: Callable[[Partition], Result], partitions: Iterable[Partition]) -> Iterator[Result]:
    """For work that is mostly in the kernel, which runs without the GIL."""
    with ThreadPoolExecutor(cores()) as executor:
        yield from in_order(executor, work, partitions, ahead=2 * cores())
