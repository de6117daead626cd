"""Fetching DID documents. The caller picks the DID, so a `did:web` is a host of a stranger's choice."""

import asyncio
import re
import socket
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import httpx

from graphrec.errors import GraphrecError
from graphrec.server.bluesky.addresses import is_public
from graphrec.server.bluesky.syntax import HOST_NAME, PLC_DID

MOST_BYTES = 64 * 1024
_WEB_DID = re.compile(rf"did:web:({HOST_NAME})")
_LOCAL_SUFFIXES = (".arpa", ".internal", ".local", ".localhost", ".onion")

# A look-up cannot be cancelled. With threads of their own, slow ones hold up neither answers nor the stream.
_lookups = ThreadPoolExecutor(8, "graphrec-dns")


class UnresolvedError(GraphrecError):
    """A DID leads to no usable document."""


def _look_up(host: str) -> list[str]:
    # The final dot keeps the local search domains from being tried.
    return [str(found[4][0]) for found in socket.getaddrinfo(f"{host}.", None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Documents:
    directory: str
    """Of `did:plc` documents. The operator chose it, so it may be at any address."""
    seconds: float = 3.0
    """For one document, all told. Bluesky waits 10 s for a page."""
    look_up: Callable[[str], list[str]] = _look_up
    may_contact: Callable[[str], bool] = is_public
    web_port: int = 443
    tls: ssl.SSLContext = field(default_factory=httpx.create_ssl_context)

    async def fetch(self, did: str) -> bytes:
        try:
            async with asyncio.timeout(self.seconds):
                if re.fullmatch(PLC_DID, did):
                    return await self._get(httpx.URL(f"{self.directory.rstrip('/')}/{did}"))
                if (web := _WEB_DID.fullmatch(did)) and not web[1].endswith(_LOCAL_SUFFIXES):
                    return await self._from_web(web[1])
        except (httpx.HTTPError, OSError, UnicodeError) as error:  # a time-out is an OSError
            raise UnresolvedError(f"{type(error).__name__} {error}".strip()) from None
        raise UnresolvedError("it is neither a did:plc nor the did:web of a public host name")

    async def _from_web(self, host: str) -> bytes:
        """Connects to the very address that was checked, so that a second look-up cannot give another."""
        addresses = await asyncio.get_running_loop().run_in_executor(_lookups, self.look_up, host)
        for address in filter(self.may_contact, addresses[:8]):
            url = httpx.URL(scheme="https", host=address, port=self.web_port, path="/.well-known/did.json")
            try:
                return await self._get(url, host)
            except httpx.ConnectError:
                continue
        raise UnresolvedError("its host cannot be reached at a public address")

    async def _get(self, url: httpx.URL, host: str | None = None) -> bytes:
        """Follows no redirect and unpacks nothing. Each call has its own connection, checked for its own host."""
        headers = {"Accept-Encoding": "identity", **({"Host": host} if host else {})}
        async with (
            httpx.AsyncClient(verify=self.tls, trust_env=host is None, follow_redirects=False) as client,
            client.stream("GET", url, headers=headers, extensions={"sni_hostname": host}) as response,
        ):
            if response.status_code != httpx.codes.OK:
                raise UnresolvedError(f"the answer has status {response.status_code}")
            body = bytearray()
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > MOST_BYTES:
                    raise UnresolvedError(f"its document is larger than {MOST_BYTES} bytes")
            return bytes(body)
