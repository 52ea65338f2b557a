"""Tracks a browser context's tabs, requests, downloads and dialogs between actions."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import Any

import httpx
from playwright.async_api import (
    BrowserContext,
    CDPSession,
    Dialog,
    Download,
    Error,
    Frame,
    Page,
    Request,
    Response,
)

from gaia_agent.web.page import FetchError

_QUIET_SECONDS = 0.4
_POLL_SECONDS = 0.1
_CARRY_TEXT = ("document", "xhr", "fetch")
_AWAITED = (*_CARRY_TEXT, "script", "stylesheet")
# The size of the page, and whether it says that more is to come.
_LOAD_STATE = """() => [
  document.documentElement?.outerHTML.length,
  document.readyState === "loading" ||
    /^\\W*(loading|searching|please wait|one moment)( \\w+){0,2}(\\.\\.\\.|…) *$|^loading$/im
      .test(document.body?.innerText ?? ""),
]"""


class Traffic:
    def __init__(self) -> None:
        self.tabs: list[Page] = []
        self.addresses: dict[str, None] = {}  # requests that may have carried text
        self.downloads: list[Download] = []
        self.refusals: dict[str, FetchError] = {}  # from the proxy, by host
        self.dialogs: list[str] = []
        self.replies: dict[Frame, Response] = {}  # the last of each frame's documents
        self.failures: dict[Frame, Request] = {}
        self._pending: set[Request] = set()
        self._attached: set[Page] = set()
        self._tabs_due = 0
        self._last_activity = 0.0

    def watch(self, context: BrowserContext) -> None:
        context.on("page", self._on_tab)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_request_end)
        context.on("requestfailed", self._on_request_failure)
        context.on("dialog", self._accept)

    def record_refusal(self, address: httpx.URL, error: FetchError) -> None:
        self.refusals[address.host] = error

    def begin(self) -> None:
        """Forgets pending requests before an action, so that a stuck one is not awaited again."""
        self._pending.clear()
        self._tabs_due = 0
        self.refusals.clear()

    @property
    def tab(self) -> Page | None:
        """The newest one still open."""
        self.tabs = [tab for tab in self.tabs if not tab.is_closed()]
        return self.tabs[-1] if self.tabs else None

    async def settle(self, seconds: float) -> bool:
        """Waits until nothing loads and the page stops changing. False on timeout."""
        self._last_activity = time.monotonic()
        before = None
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while time.monotonic() - self._last_activity < _QUIET_SECONDS:
                    await asyncio.sleep(_POLL_SECONDS)
                    size, loading = await self._load_state()
                    if self._pending or self._tabs_due > 0 or loading or size != before:
                        self._last_activity = time.monotonic()
                    before = size
                return True
        return False

    async def await_download(self, seconds: float) -> bool:
        """Waits for a download that a script starts after a delay."""
        for _ in range(round(seconds / _POLL_SECONDS)):
            if self.downloads:
                break
            await asyncio.sleep(_POLL_SECONDS)
        return bool(self.downloads)

    async def _load_state(self) -> tuple[object, bool]:
        try:
            size, loading = await tab.evaluate(_LOAD_STATE) if (tab := self.tab) else (0, False)
        except Error:  # it is between two documents
            return None, True
        return size, loading

    async def attach(self, tab: Page) -> None:
        """Uses the DevTools protocol for events that Playwright does not offer."""
        if tab in self._attached:
            return
        self._attached.add(tab)
        devtools = await tab.context.new_cdp_session(tab)
        # Playwright reports a new tab only once it has a document, which may take long.
        devtools.on("Page.windowOpen", self._on_tab_opening)
        devtools.on("Fetch.requestPaused", partial(_download_if_pdf, devtools))
        pattern = {"resourceType": "Document", "requestStage": "Response"}
        await devtools.send("Fetch.enable", {"patterns": [pattern]})
        await devtools.send("Page.enable")

    def _on_tab_opening(self, event: object) -> None:
        self._tabs_due += 1

    def _on_tab(self, tab: Page) -> None:
        self._tabs_due -= 1
        self.tabs.append(tab)
        tab.on("download", self._on_download)
        self._last_activity = time.monotonic()

    def _on_download(self, download: Download) -> None:
        self._tabs_due = 0
        self.downloads.append(download)

    def _on_request(self, request: Request) -> None:
        if request.resource_type in _AWAITED:
            self._pending.add(request)
        if request.resource_type in _CARRY_TEXT:
            self.addresses[request.url] = None

    def _on_response(self, response: Response) -> None:
        with suppress(Error):  # a new tab's first request has no frame yet
            if response.request.is_navigation_request():
                self.replies[response.frame] = response
                self.failures.pop(response.frame, None)

    def _on_request_end(self, request: Request) -> None:
        if request in self._pending:
            self._pending.discard(request)
            self._last_activity = time.monotonic()

    def _on_request_failure(self, request: Request) -> None:
        self._on_request_end(request)
        with suppress(Error):
            if request.is_navigation_request():
                self.failures[request.frame] = request

    async def _accept(self, dialog: Dialog) -> None:
        self.dialogs.append(dialog.message)
        with suppress(Error):
            await dialog.accept(dialog.default_value)


async def _download_if_pdf(devtools: CDPSession, reply: dict[str, Any]) -> None:
    """A PDF that answers a form cannot be fetched again, so it must not go to the viewer."""
    headers = {row["name"].lower(): row["value"] for row in reply.get("responseHeaders", [])}
    paused = {"requestId": reply["requestId"]}
    with suppress(Error):
        if not headers.get("content-type", "").lower().startswith("application/pdf"):
            await devtools.send("Fetch.continueRequest", paused)
            return
        _, _, filename = headers.get("content-disposition", "").partition(";")
        kept = [r for r in reply["responseHeaders"] if r["name"].lower() != "content-disposition"]
        marked = [*kept, {"name": "Content-Disposition", "value": f"attachment;{filename}"}]
        changed = {"responseCode": reply["responseStatusCode"], "responseHeaders": marked}
        await devtools.send("Fetch.continueResponse", paused | changed)
