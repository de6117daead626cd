"""Stand-ins on loopback for Jetstream, the DID directory and the hosts of did:web accounts."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.server.bluesky.network import as_v2

V2_PATH = "/xrpc/network.bsky.jetstream.subscribeEvents"


class Site(ThreadingHTTPServer):
    """`pages` maps a path to a JSON value, or to a function that writes the whole answer."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Page)
        self.pages, self.requests, self.connections, self.tls = {}, [], 0, tls
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def get_request(self):
        connection, address = super().get_request()
        self.connections += 1
        return self.tls.wrap_socket(connection, server_side=True) if self.tls else connection, address

    def list(self, *accounts):
        self.pages |= {f"/{account.did}": account.document() for account in accounts}

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.headers["Host"], self.path))
        page = self.server.pages.get(self.path)
        with suppress(OSError):
            if callable(page):
                page(self)
            else:
                self.answer(404 if page is None else 200, json.dumps(page).encode())

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *message):
        pass


class Jetstream:
    """Both versions, with their rules for filters and cursors. Without a cursor it replays all, so tests need not wait.

    It is given v1 events, which it dates and numbers, or frames as text or bytes, which it sends as they are.
    """

    def __init__(self):
        self.log, self.queries, self.oldest_seq, self.down = [], [], 0, False
        self._clock = 0
        self._server = serve(self._stream, "127.0.0.1", 0, process_request=self._check, compression=None)
        self._open = set()
        root = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"
        self.urls = {"v1": f"{root}/subscribe", "v2": root + V2_PATH}
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.hang_up()
        self._server.shutdown()

    def send(self, *events):
        for event in events:
            self._clock = max(self._clock + 1, time.time_ns() // 1000)
            self.log.append((self._clock, event))

    def hang_up(self):
        for connection in list(self._open):
            connection.close()

    @property
    def last_time(self):
        return self._clock

    def _check(self, connection, request):
        address = urlsplit(request.path)
        self.queries.append(query := parse_qs(address.query))
        if self.down:
            return connection.respond(503, "")
        if address.path == V2_PATH:
            if {"wantedCollections", "wantedDids"} & query.keys():
                return connection.respond(400, '{"error": "InvalidRequest"}')
            if "cursor" in query and int(query["cursor"][0]) < self.oldest_seq:
                return connection.respond(400, '{"error": "CursorTooOld"}')
        return None

    def _stream(self, connection):
        address = urlsplit(connection.request.path)
        query, is_v2 = parse_qs(address.query), address.path == V2_PATH
        cursor, wanted = int(query.get("cursor", [0])[0]), query.get("collections" if is_v2 else "wantedCollections")
        seq = 0
        self._open.add(connection)
        with suppress(ConnectionClosed):
            while True:
                for at, event in self.log[seq:]:
                    seq += 1
                    if (at if cursor >= 10**15 else seq) < cursor or seq < self.oldest_seq:
                        continue
                    if not isinstance(event, dict):
                        connection.send(event, text=True)
                    elif not wanted or "commit" not in event or event["commit"]["collection"] in wanted:
                        dated = {"time_us": at, **event}
                        connection.send(json.dumps(as_v2(dated, seq) if is_v2 else dated))
                with suppress(TimeoutError):
                    connection.recv(timeout=0.01)
                    break  # v2 closes on any data from the client
        self._open.discard(connection)
