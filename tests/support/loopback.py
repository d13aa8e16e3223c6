"""A small HTTP server on a free loopback port, for mocks to build on."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from json import loads


@dataclass
class Request:
    method: str
    path: str
    headers: dict  # Names are in lower case.
    body: dict | None


class LoopbackServer:
    """Subclasses define `answer(request)`, which returns (status, headers, bytes)."""

    def __init__(self):
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, loads(sent) if sent else None)
        self.server.owner.requests.append(request)
        status, headers, content = self.server.owner.answer(request)
        with suppress(ConnectionError):  # The client may have given up.
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(content)

    def do_GET(self):
        self.serve()

    do_HEAD = do_POST = do_GET  # noqa: N815

    def log_message(self, *arguments):
        pass
