"""Uvicorn's HTTP protocol, with the limit that it lacks: it would gather an address or headers of any length."""

from msgspec import json
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from graphrec.server.limits import MOST_HEAD_BYTES
from graphrec.server.replies import Refusal

_BODY = json.encode(Refusal(f"the address and headers can have {MOST_HEAD_BYTES >> 10} KiB. Use POST /recommend."))
_TOO_LONG = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\ncontent-type: application/json\r\nconnection: close\r\n"
    b"content-length: %d\r\n\r\n%s" % (len(_BODY), _BODY)
)
_LINGER_SECONDS = 10


class LimitedProtocol(HttpToolsProtocol):
    _head_bytes = 0
    _in_body = _refused = False

    def data_received(self, data: bytes) -> None:
        while data and not self._refused:
            if self._in_body:
                return super().data_received(data)
            room = MOST_HEAD_BYTES - self._head_bytes
            if not room:
                return self._refuse()
            part, data = data[:room], data[room:]
            self._head_bytes += len(part)
            super().data_received(part)
            if self.transport.is_closing():
                break
        return None

    def on_headers_complete(self) -> None:
        self._in_body, self._head_bytes = True, 0
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._in_body = False
        super().on_message_complete()

    def _refuse(self) -> None:
        """The rest is read and dropped for a while: closing at once would keep the caller from seeing why."""
        self._refused = True
        self.transport.write(_TOO_LONG)
        self.loop.call_later(_LINGER_SECONDS, self.transport.close)
