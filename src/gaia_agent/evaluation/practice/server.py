"""Serves the invented web on loopback, for as long as a run lasts."""

import json
import mimetypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from gaia_agent.evaluation.practice import register, services, wiki
from gaia_agent.evaluation.practice.services import SearchEngine
from gaia_agent.evaluation.practice.world import World

_LONGEST_FORM = 10_000


def answer(
    world: World, engine: SearchEngine, site: str, target: str, form: dict[str, str] | None
) -> object:
    """HTML or XML as text, a file as bytes, JSON as data, or None where there is nothing."""
    address = urlsplit(target)
    path, query = unquote(address.path), dict(parse_qsl(address.query))
    match path.split("/")[1:]:
        case ["search"]:
            return engine.search(site, query)
        case ["w", "api.php"]:
            return wiki.api(world, query)
        case ["wiki", title]:
            return wiki.live_page(world, title)
        case ["cdx", "search", "cdx"]:
            return services.captures(world, site, query)
        case ["web", timestamp, *original]:
            return services.replay(world, timestamp, "/".join(original))
        case ["arxiv", "api"]:
            return services.preprints(world, site, query)
        case ["crossref", "works", *doi]:
            return services.works(world, site, query, "/".join(doi))
        case ["register"]:
            return register.search_page(world, form)
    return world.files.get(path) or world.pages.get(path.rstrip("/"))


@contextmanager
def serving(world: World, engine: SearchEngine, port: int) -> Iterator[str]:
    """Yields the site's address. It uses `port` if free, so that a resumed task's links work."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._send(None)

        def do_POST(self) -> None:
            size = min(int(self.headers.get("Content-Length", 0)), _LONGEST_FORM)
            self._send(dict(parse_qsl(self.rfile.read(size).decode(errors="replace"))))

        def _send(self, form: dict[str, str] | None) -> None:
            try:
                found = answer(world, engine, site, self.path, form)
            except ValueError:
                return self.send_error(400)
            if found is None:
                return self.send_error(404)
            kind, body = _encode(found, self.path)
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)
            return None

        def log_message(self, *_: object) -> None:
            """Requests are in the run's traces already."""

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError:
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    site = f"http://127.0.0.1:{server.server_address[1]}"
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    with server:
        try:
            yield site
        finally:
            server.shutdown()


def _encode(found: object, path: str) -> tuple[str, bytes]:
    if isinstance(found, bytes):
        return mimetypes.guess_type(path)[0] or "application/octet-stream", found
    if isinstance(found, str):
        kind = "application/atom+xml" if found.startswith("<feed") else "text/html"
        return f"{kind}; charset=utf-8", found.encode()
    return "application/json", json.dumps(found).encode()
