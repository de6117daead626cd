"""A load generator that is light enough to share two cores with the server that it measures."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from time import perf_counter

_LENGTH = re.compile(rb"content-length: (\d+)")
_MOST_CONNECTIONS = 128


def get(path: str) -> bytes:
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def post(path: str, body: bytes) -> bytes:
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


@dataclass
class Results:
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def milliseconds(self, quantile: float) -> float:
        return 1000 * sorted(self.latencies)[int(quantile * (len(self.latencies) - 1))]

    def __str__(self) -> str:
        return (
            f"{self.rate:6,.0f}/s, p50 {self.milliseconds(0.5):.1f} ms, p99 {self.milliseconds(0.99):.1f} ms, "
            f"max {self.milliseconds(1):.0f} ms, {len(self.errors)} errors {' '.join(self.errors[:1])}"
        )


class _Connection(asyncio.Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport, self._received = transport, b""
        self._answer: asyncio.Future[bytes] | None = None

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, found, body = self._received.partition(b"\r\n\r\n")
        if found and len(body) >= int(_LENGTH.search(head)[1]):
            self._received = b""
            self._answer.set_result(b"" if head.startswith(b"HTTP/1.1 200") else head[9:13] + body)

    def connection_lost(self, error: Exception | None) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_result(b"the connection was closed")

    async def ask(self, request: bytes, since: float, results: Results) -> None:
        self._answer = asyncio.get_running_loop().create_future()
        self.transport.write(request)
        if error := await self._answer:
            results.errors.append(error.decode())
        results.latencies.append(perf_counter() - since)


async def _connect(port: int) -> _Connection:
    return (await asyncio.get_running_loop().create_connection(_Connection, "127.0.0.1", port))[1]


async def flat_out(port: int, requests: Iterator[bytes], seconds: float, connections: int) -> Results:
    """Each connection asks again as soon as it has its answer."""
    results, started = Results(), perf_counter()

    async def keep_asking() -> None:
        connection = await _connect(port)
        while (now := perf_counter()) < started + seconds:
            await connection.ask(next(requests), now, results)
        connection.transport.close()

    await asyncio.gather(*(keep_asking() for _ in range(connections)))
    results.seconds = perf_counter() - started
    return results


async def steadily(port: int, requests: Iterator[bytes], seconds: float, rate: float) -> Results:
    """On a timetable, whatever the server does. Latency counts from when a request was due, so no stall is hidden."""
    results, due = Results(), asyncio.Queue[float]()

    async def keep_asking(connection: _Connection) -> None:
        try:
            while True:
                since = await due.get()
                await connection.ask(next(requests), since, results)
                due.task_done()
        finally:
            connection.transport.close()

    connections = [await _connect(port) for _ in range(min(_MOST_CONNECTIONS, max(1, int(rate))))]
    askers, started = [asyncio.create_task(keep_asking(each)) for each in connections], perf_counter()
    for number in range(int(seconds * rate)):
        while (early := started + number / rate - perf_counter()) > 0:
            await asyncio.sleep(max(early, 0.001))
        due.put_nowait(started + number / rate)
    await due.join()
    results.seconds = perf_counter() - started
    for each in askers:
        each.cancel()
    return results
