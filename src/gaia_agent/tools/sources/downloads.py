"""Saves a fetched page in the workspace, unless it is withheld."""

import asyncio
import hashlib
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import ToolError
from gaia_agent.tools.context import ToolContext, withhold_nothing
from gaia_agent.tools.sources.permission import is_api
from gaia_agent.web import Page
from gaia_agent.web.files import as_file, file_name


class PageWithheld(ToolError):
    """The message leaves out the address, since that may hold the task's id."""

    def __init__(self) -> None:
        super().__init__(
            "This page is withheld: it may hold the task's answer. Use another source."
        )


def is_address(source: str) -> bool:
    return bool(re.match(r"\s*[a-z][a-z\d+.-]+://", source, re.I))


async def save_download(context: ToolContext, page: Page, url: str | None = None) -> str:
    """Screens a page and gives its workspace name. The same bytes are saved once."""
    await screen_page(context, page, url)
    name, content = await asyncio.to_thread(as_file, page)
    name = await context.resource(_Downloads).save(url or page.url, name, content)
    rule = context.addresses
    if rule and not any(is_api(address, context.settings.web) for address in page.addresses):
        await asyncio.to_thread(rule.note_file, context.workspace, name, content, url or page.url)
    return name


def refuse_withheld(context: ToolContext, url: str, text: str = "") -> None:
    if context.withholds(url, text):
        raise PageWithheld


async def screen_page(context: ToolContext, page: Page, url: str | None = None) -> None:
    """Checks every redirect's address, and each form of the text, for a leaked answer."""
    if context.withholds is withhold_nothing:
        return
    from gaia_agent.web import markup

    url = url or page.url
    for address in dict.fromkeys([url, *page.addresses]):
        refuse_withheld(context, address)

    def as_text() -> str:
        source = page.text
        return f"{page.filename}\n{source}\n{markup.plain(source) if page.is_html else ''}"

    parsed = await _parsed_privately(context, page) if page.is_binary else None
    text = await asyncio.to_thread(as_text) if parsed is None else f"{page.filename}\n{parsed}"
    await asyncio.to_thread(refuse_withheld, context, url, text)


async def _parsed_privately(context: ToolContext, page: Page) -> str | None:
    """The readers' text of a file, made where code cannot see it. None if they cannot read it.

    Scans and speech are too slow to read whole, so they are screened when they are read.
    """
    with tempfile.TemporaryDirectory(dir=context.workspace.private) as folder:
        private = Workspace(Path(folder))
        name = await asyncio.to_thread(private.save, file_name(page), page.body)
        try:
            file = await context.services.readers.open(private, name)
            ocr = file.kind == "picture" and context.services.media.can_ocr
            return (await file.whole(context.meter if ocr else None)).text
        except ToolError:
            return None


class _Downloads:
    """Remembers saved downloads, so that page 2 of a URL is not saved and parsed again."""

    def __init__(self, context: ToolContext) -> None:
        self._workspace = context.workspace
        self._names: dict[tuple[str, bytes], str] = {}
        self._lock = asyncio.Lock()

    async def save(self, url: str, name: str, content: bytes) -> str:
        async with self._lock:
            return await asyncio.to_thread(self._save, url, name, content)

    def _save(self, url: str, name: str, content: bytes) -> str:
        key = (url, hashlib.sha256(content).digest())
        # Code may have changed or removed the file since.
        with suppress(KeyError, ToolError), self._workspace.open(self._names[key]) as file:
            if file.read(len(content) + 1) == content:
                return self._names[key]
        self._names[key] = self._workspace.save(name, content)
        return self._names[key]

    async def aclose(self) -> None:
        pass
