"""A static web host on loopback, for the browser benchmark and tests. It sets no special header."""

import gzip
import hashlib
import mimetypes
import threading
from collections.abc import Mapping
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

_TEXT_SUFFIXES = (".html", ".css", ".js", ".mjs", ".json", ".txt")
_compress_cached = cache(gzip.compress)


class StaticServer(ThreadingHTTPServer):
    """Serves `files`, by path, under a sub-path. Text is sent compressed, as most hosts do."""

    def __init__(self, files: Mapping[str, bytes], base_path: str = "/some class/2027/") -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.base_path = files, base_path
        self.url = f"http://127.0.0.1:{self.server_port}{base_path.replace(' ', '%20')}"
        self.is_up = True  # when it is not, each connection is dropped
        self.blocked_suffixes: dict[str, threading.Event] = {}  # requests wait for the event
        self.responses: list[tuple[str, int]] = []  # each requested path, and the body's size
        for path, content in files.items():
            if path.endswith(_TEXT_SUFFIXES):
                _compress_cached(content)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, *_: object) -> None:
        """Ignore the error, since a browser may close a connection at any time."""

    def __exit__(self, *_: object) -> None:
        for event in self.blocked_suffixes.values():
            event.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: StaticServer

    def do_GET(self) -> None:
        host = self.server
        path = unquote(urlsplit(self.path).path).removeprefix(host.base_path) or "index.html"
        for suffix, event in list(host.blocked_suffixes.items()):
            if path.endswith(suffix):
                event.wait()
        if not host.is_up:
            return
        if path not in host.files:
            self.send_error(404)
            return
        body = (
            _compress_cached(host.files[path])
            if path.endswith(_TEXT_SUFFIXES)
            else host.files[path]
        )
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        is_unmodified = self.headers["If-None-Match"] == etag
        self.send_response(304 if is_unmodified else 200)
        self.send_header("ETag", etag)
        if not is_unmodified:
            self.send_header("Content-Type", mimetypes.guess_type(path)[0] or "text/plain")
            self.send_header("Content-Length", str(len(body)))
            if path.endswith(_TEXT_SUFFIXES):
                self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        host.responses.append((path, 0 if is_unmodified else len(body)))
        if not is_unmodified:
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Log nothing: `StaticServer.responses` records each request."""
