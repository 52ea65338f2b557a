"""A loopback HTTP server to build stand-ins on."""

import json
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """`body` is bytes, HTML text, or data to send as JSON."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)

    def encoded(self):
        if isinstance(self.body, bytes):
            return self.body, "application/octet-stream"
        if isinstance(self.body, str):
            return self.body.encode(), "text/html; charset=utf-8"
        return json.dumps(self.body).encode(), "application/json"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        size = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(size)) < size:  # the client was killed mid-request
            return
        reply = self.server.stand_in.answer(
            Request(self.command, address.path, query, self.headers, body)
        )
        data, kind = reply.encoded()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            headers = {"Content-Type": kind, "Content-Length": len(data)} | reply.headers
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(data)

    do_GET = do_POST = do_HEAD = do_PUT = do_PATCH = serve  # noqa: N815

    def log_message(self, *_):
        pass


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """Clients that are cancelled or killed hang up mid-request."""


class Server:
    """`with Server(handle) as server`, or subclass it. A fault in `handle` fails the test."""

    def __init__(self, handle=None):
        if handle:
            self.handle = handle
        self.requests = []
        self._faults = []

    def answer(self, request):
        self.requests.append(request)
        try:
            reply = self.handle(request)
        except Exception:
            self._faults.append(traceback.format_exc())
            return Reply("the stand-in failed", 500)
        return reply if isinstance(reply, Reply) else Reply(reply)

    def __enter__(self):
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.stand_in = self
        self.port = self._http.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        assert not self._faults, self._faults[0]
