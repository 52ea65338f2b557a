"""Reads a tab as text with numbered controls, or raises the reason why it did not load."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from urllib.parse import urlsplit

from playwright.async_api import ElementHandle, Error, Frame, Response
from playwright.async_api import Page as Tab

from gaia_agent.errors import ToolError
from gaia_agent.web import markup, refusals
from gaia_agent.web.browser.traffic import Traffic
from gaia_agent.web.fetch.proxy import REFUSAL_HEADER
from gaia_agent.web.page import FetchError, Page

# The page of a form that was filled in wrongly says what to mend.
_WORTH_SHOWING = (400, 422)
_STILL_LOADING = re.compile(r"\W*(loading|please wait)\W*", re.I)
_PIECES = re.compile(r"\n|(?=\[\d+\] )")
_CONTROL = """n => {
  const control = window[Symbol.for("gaia-agent")]?.controls.get(n);
  return control?.isConnected ? control : null;
}"""


@dataclass(frozen=True)
class View:
    """`sources` are the frames' HTML, the main one first; `addresses` all that they loaded.

    `change` is the control that was just set, if the rest of the text is as last seen.
    """

    url: str = ""
    title: str = ""
    text: str = ""
    sources: list[Page] = field(default_factory=list)
    addresses: list[str] = field(default_factory=list)
    downloads: list[Page] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    picture: bytes = b""
    change: str = ""

    def since(self, earlier: "View", control: int | None) -> "View":
        now, before = (_PIECES.split(view.text) for view in (self, earlier))
        own = [piece for piece in now if piece.startswith(f"[{control}] ")]
        if len(own) != 1 or (self.url, len(now)) != (earlier.url, len(before)):
            return self
        same = all(new in (old, own[0]) for new, old in zip(now, before, strict=True))
        return replace(self, change=own[0].strip()) if same else self

    def as_page(self) -> Page:
        """The frames' HTML as one page, or the text where the HTML lacks it (a shadow tree)."""
        if not self.text.strip() or _STILL_LOADING.fullmatch(self.text):
            raise FetchError("missing", "The page stays empty in the browser.")
        source = markup.join_frames([(frame.url, frame.text) for frame in self.sources])
        if len(markup.plain(source)) * 4 < len(self.text):
            return Page(self.url, self.text.encode(), "text/plain", "utf-8", "page.txt")
        return Page(self.url, source.encode(errors="replace"), "text/html", "utf-8")


@cache
def _script() -> str:
    return files(__package__).joinpath("view.js").read_text(encoding="utf-8")


class TabReader:
    def __init__(self, traffic: Traffic, options: int) -> None:
        self._traffic = traffic
        self._options = options
        self._frames: dict[int, Frame] = {}
        self._next = 1

    async def look(self, tab: Tab) -> View:
        if error := self.failure(tab.main_frame):
            raise error
        source = await _source(tab.main_frame)
        if tab.url != "about:blank":
            await asyncio.to_thread(refusals.expect_content, source)
        self._frames = {}
        texts, sources = [await self._read(tab.main_frame)], [source]
        for frame in tab.frames[1:]:
            with suppress(Error):  # frames come and go
                seen = frame.url and await (await frame.frame_element()).is_visible()
                if seen and not self.failure(frame) and (text := await self._read(frame)):
                    sources.append(await _source(frame))
                    texts.append(f"Frame {frame.url[:200]}\n{text}")
        reply = self._traffic.replies.get(tab.main_frame)
        odd = reply and reply.status in _WORTH_SHOWING
        notes = [f"The site answered HTTP {reply.status}."] if reply and odd else []
        return View(tab.url, await tab.title(), "\n\n".join(texts), sources, notes=notes)

    def failure(self, frame: Frame) -> FetchError | None:
        traffic = self._traffic
        reply = traffic.replies.get(frame)
        if reply and reply.status >= 400 and reply.status not in _WORTH_SHOWING:
            stays = urlsplit(reply.url).netloc == urlsplit(frame.url).netloc
            if stays or frame.url.startswith("chrome-error:"):
                return self._refusal(reply)
        if not frame.url.startswith("chrome-error:"):
            return None
        request = traffic.failures.get(frame)
        return self.load_error(request.url, request.failure or "") if request else self.load_error()

    def load_error(self, url: str = "", cause: str = "") -> FetchError:
        known = self._traffic.refusals
        if error := known.get(urlsplit(url).hostname or "") or (
            not url and next(iter(known.values()), None)
        ):
            return error
        code = re.search(r"ERR_\w+", cause)
        return FetchError("unreachable", f"The page did not load{f' ({code[0]})' if code else ''}.")

    def _refusal(self, reply: Response) -> FetchError:
        if REFUSAL_HEADER in reply.headers:
            return self.load_error(reply.url)
        return refusals.from_status(urlsplit(reply.url).netloc, reply.status, reply.headers, b"")

    async def control(self, number: int | None) -> ElementHandle:
        if number is None:
            raise ToolError("This action needs control: the number in brackets in the page view.")
        if frame := self._frames.get(number):
            with suppress(Error):
                if element := (await frame.evaluate_handle(_CONTROL, number)).as_element():
                    return element
        raise ToolError(f"The page has no control {number} now; scroll to see it afresh.")

    async def _read(self, frame: Frame) -> str:
        restart = frame.parent_frame is None and len(self._traffic.tabs) == 1
        given = {"next": self._next, "options": self._options, "restart": restart}
        seen = await frame.evaluate(_script(), given)
        self._next = max(seen["next"], max(seen["shown"], default=0) + 1)
        self._frames |= dict.fromkeys(seen["shown"], frame)
        return str(seen["text"]).encode(errors="replace").decode()


async def _source(frame: Frame) -> Page:
    return Page(frame.url, (await frame.content()).encode(errors="replace"), "text/html", "utf-8")
