"""Access checks, as middleware so that they cover every handler and all of Gradio's routes."""

import base64
import json
import re
import secrets
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gaia_agent.settings.sections.ui import UiSettings
from gaia_agent.ui.access.throttle import PasswordThrottle
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.address import is_loopback
from gaia_agent.ui.rendering import render

_COOKIE = "gaia_browser"
_SIGN_IN = ("/login/huggingface", "/login/callback", "/logout")
_CALL = "/gradio_api/run/"
_VISITORS_OWN = ("/ask/", "/pictures/")
# Gradio has many more routes, some of which serve files and fetch addresses.
_ROUTES = re.compile(
    r"/(|config|theme\.css|favicon\.ico|(assets|static|svelte|pictures|ask)/.+"
    r"|gradio_api/(app_id|info|run/\w+))/?"
)
_CALL_BYTES = 2_000_000
# Gradio's own scripts need `unsafe-inline` and `unsafe-eval`.
_POLICY = (
    "default-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; object-src 'none'; "
    "script-src 'self' 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'"
)


class AccessMiddleware:
    """Sets the `Visitor` as `request.state.visitor`."""

    def __init__(self, app: ASGIApp, settings: UiSettings, space: str | None) -> None:
        self._app = app
        self._settings = settings
        self._space = space
        self._throttle = PasswordThrottle()
        self._policy = _POLICY + (" https://huggingface.co" if space else "")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or (self._space and scope["path"] in _SIGN_IN):
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        known = request.cookies.get(_COOKIE, "")
        browser = known if re.fullmatch("[0-9a-f]{32}", known) else secrets.token_hex(16)
        visitor = request.state.visitor = self._visitor(request, browser)
        refusal = await self._refusal(request, visitor)
        if not refusal and scope["path"].startswith(_CALL):
            refusal = await _refuse_call(request)
            receive = receive if refusal else _replay_body(await request.body(), receive)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                self._add_headers(headers, None if browser == known else browser)
                if scope["path"].startswith(_VISITORS_OWN):
                    headers["Cache-Control"] = "private, no-cache"
            await send(message)

        return await (refusal or self._app)(scope, receive, send_with_headers)

    def _visitor(self, request: Request, browser: str) -> Visitor:
        if self._space:
            return Visitor.on_space(self._space, self._settings, request.session, browser)
        return Visitor(browser)

    async def _refusal(self, request: Request, visitor: Visitor) -> Response | None:
        path = request.scope["path"]
        if not visitor.is_allowed(self._settings):
            if path == "/":
                return HTMLResponse(
                    render("sign_in", visitor=visitor, open_to=self._settings.open_to)
                )
            return _refuse(403, "Only this Space's owner may use it. Sign in on its first page.")
        if not self._space and (refusal := await self._check_password_and_host(request, visitor)):
            return refusal
        if path.startswith(("/gradio_api/", "/ask/")) and _from_another_site(request):
            return _refuse(403, "Another site may not use this web UI.")
        return None if _ROUTES.fullmatch(path) else _refuse(404, "The web UI has no such address.")

    async def _check_password_and_host(self, request: Request, visitor: Visitor) -> Response | None:
        if password := self._settings.password:
            given = _password(request)
            is_right = secrets.compare_digest(given, password.get_secret_value().encode())
            # A browser's first request has no password, so it does not count as a wrong guess.
            if given and not await self._throttle.wait(visitor.key, is_right=is_right):
                return _refuse(
                    429, "Too many wrong passwords. Try again soon.", {"Retry-After": "15"}
                )
            if is_right:
                return None
            challenge = {"WWW-Authenticate": 'Basic realm="gaia-agent", charset="UTF-8"'}
            return _refuse(401, "Give the web UI's password, with any user name.", challenge)
        # A site can point its own name at loopback, and a tunnel can bring anyone here.
        if is_loopback(re.sub(r":\d+$", "", request.headers.get("host", "")).strip("[]")):
            return None
        return _refuse(403, "Open the web UI as localhost. Any other name needs GAIA_UI__PASSWORD.")

    def _add_headers(self, headers: MutableHeaders, new_browser: str | None) -> None:
        headers["Content-Security-Policy"] = self._policy
        headers["X-Content-Type-Options"] = "nosniff"
        if new_browser:
            same_site = "SameSite=None; Secure; Partitioned" if self._space else "SameSite=Lax"
            attributes = f"Max-Age={365 * 24 * 3600}; Path=/; HttpOnly; {same_site}"
            headers.append("Set-Cookie", f"{_COOKIE}={new_browser}; {attributes}")


def _refuse(status: int, why: str, headers: dict[str, str] | None = None) -> Response:
    return PlainTextResponse(why, status, headers)


def _password(request: Request) -> bytes:
    try:
        given = base64.b64decode(request.headers.get("authorization", "").partition(" ")[2])
    except ValueError:
        return b""
    return given.partition(b":")[2]


def _from_another_site(request: Request) -> bool:
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")


async def _refuse_call(request: Request) -> Response | None:
    if refusal := refuse_length(request, _CALL_BYTES, "Send a shorter text."):
        return refusal
    try:
        names_a_file = _names_a_file(json.loads(await request.body()))
    except (ValueError, RecursionError):
        return _refuse(400, "A call must be JSON.")
    # Gradio would copy or download it before any handler could object.
    return _refuse(400, "A call cannot name a path or an address.") if names_a_file else None


def refuse_length(request: Request, limit: float, advice: str) -> Response | None:
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        return _refuse(411, "A request must state its length.")
    return (
        _refuse(413, f"That is over {limit / 1e6:g} MB. {advice}") if int(length) > limit else None
    )


def _names_a_file(value: Any) -> bool:
    if isinstance(value, dict):
        return "path" in value or _names_a_file(list(value.values()))
    return isinstance(value, list) and any(map(_names_a_file, value))


def _replay_body(body: bytes, receive: Receive) -> Receive:
    """Passes on the body that the middleware has already read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again
