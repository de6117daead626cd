"""Runs a function over partitions of some work, on local cores or on a Dask cluster, and gives the results in order."""

import os
import signal
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from graphrec.errors import OptionError
from graphrec.progress import log

Partition = TypeVar("Partition")
Result = TypeVar("Result")

_CONNECT_SECONDS, _HANDSHAKE_SECONDS = 4, 30


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    executor: Executor, work: Callable[[Partition], Result], partitions: Iterable[Partition], ahead: int
) -> Iterator[Result]:
    """As `Executor.map`, but at most `ahead` partitions are begun and not yet taken, which bounds the memory."""
    waiting = iter(partitions)
    pending: deque[Future[Result]] = deque(executor.submit(work, each) for each in islice(waiting, ahead))

    def results() -> Iterator[Result]:
        try:
            while pending:
                result = pending.popleft().result()
                pending.extend(executor.submit(work, each) for each in islice(waiting, 1))
                yield result
        finally:
            for future in pending:
                future.cancel()

    return results()


def in_threads(work: Callable[[Partition], Result], partitions: Iterable[Partition]) -> Iterator[Result]:
    """For work that is mostly in the kernel, which runs without the GIL."""
    with ThreadPoolExecutor(cores()) as executor:
        yield from in_order(executor, work, partitions, ahead=2 * cores())


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    """Loky's, which neither fork a process with threads nor run the caller's script again."""
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(count, initializer=_end_with, initargs=(os.getpid(),))
    try:
        yield executor
    finally:
        executor.shutdown(kill_workers=True)


def _end_with(parent: int) -> None:
    """A parent that is killed cannot tell its workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """The cluster's executor and its number of threads. It runs a partition again if its worker dies."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise OptionError("--cluster needs Dask. Install graphrec with the extra [cluster].") from None
    try:
        # Asked first, since a Client that fails takes ten more seconds to close and then prints a traceback.
        socket.create_connection(get_address_host_port(address), _CONNECT_SECONDS).close()
        client = Client(address, timeout=_HANDSHAKE_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise OptionError(f"no Dask scheduler answers at {address!r}. Give one like tcp://HOST:8786.") from None
    with client:
        if not client.nthreads():
            log.info("Waiting for a worker to join the cluster.")
            client.wait_for_workers(1)
        yield client.get_executor(pure=False), sum(client.nthreads().values())


@contextmanager
def threads_or(cluster: str | None) -> Iterator[Executor]:
    if cluster:
        with dask_cluster(cluster) as (executor, _):
            yield executor
    else:
        with ThreadPoolExecutor(cores()) as executor:
            yield executor
