"""Opens workspace files, parses each once in a worker process, and caches the result."""

import asyncio
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO
from weakref import WeakKeyDictionary

from gaia_agent.common.meter import Meter
from gaia_agent.common.text_cache import TextCache
from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import ToolError
from gaia_agent.readers import libreoffice
from gaia_agent.readers.detect import HEAD_BYTES, media_kind
from gaia_agent.readers.document_table import table_of_scan, wanted_page
from gaia_agent.readers.input_file import MB, PAGE_SECONDS, InputFile, Parsed, Unreadable
from gaia_agent.readers.open_file import OpenFile, ParseState
from gaia_agent.readers.unpacked import save_files
from gaia_agent.readers.workers.pool import WorkerPool
from gaia_agent.settings import Settings
from gaia_agent.settings.sections.readers import ReadersSettings

if TYPE_CHECKING:
    from gaia_agent.media import Media
_RESULTS = "gaia_agent.readers.sheets.xlsx:computed_results"
_TABLE = "gaia_agent.readers.document_table:find_table"


class Readers:
    def __init__(self, settings: Settings, media: Callable[[], "Media"]) -> None:
        self.settings = settings.readers
        self.media = media
        self.cache = TextCache(
            settings.home, settings.history.disk_mb, writes=settings.history.save
        )
        self._seconds = settings.limits.tool_seconds
        # Several pages may fail in one call, and leave time for the rest.
        self._page_seconds = min(PAGE_SECONDS, max(self._seconds / 15, 2))
        self._pool = WorkerPool(self.settings.workers, self._seconds)
        # What was parsed lives as long as its question's workspace.
        self._known: WeakKeyDictionary[Workspace, dict[Path, ParseState]] = WeakKeyDictionary()

    async def open(
        self,
        workspace: Workspace,
        name: str,
        *,
        password: str | None = None,
        url: str = "",
        pages: Sequence[int] = (1,),
    ) -> OpenFile:
        """Parses what a first view needs: of a PDF, `pages`. `url` is where it came from."""
        state = await self.state(workspace, name)
        source = InputFile(state.path, name, self.settings, workspace.private, password, url, pages)
        open_other = partial(self.open, workspace)
        opened = OpenFile(workspace, source, state, self.run, open_other, self.media)
        await opened.start()
        return opened

    async def state(self, workspace: Workspace, name: str) -> ParseState:
        """What is known of the file as it is now. This parses nothing."""
        with workspace.open_original(name) as file:
            kind = check_file(file, name, self.settings)
        path = await asyncio.to_thread(workspace.snapshot, name)
        return self._known.setdefault(workspace, {}).setdefault(path, ParseState(path, kind))

    async def run(self, target: str, source: InputFile, workspace: Workspace) -> Any:
        """Calls a function in a worker, and moves the files that it made to the workspace."""
        with tempfile.TemporaryDirectory(dir=workspace.private, ignore_cleanup_errors=True) as made:
            request = replace(source, scratch=Path(made), page_seconds=self._page_seconds)
            try:
                reply = await self._pool.run(target, request)
                if isinstance(reply, Parsed) and (kind := reply.kind) in libreoffice.MODERN:
                    request.path = await libreoffice.to_modern_format(request, kind, self._seconds)
                    reply = await self._pool.run(target, request)
                    reply = replace(reply, kind=kind) if isinstance(reply, Parsed) else reply
                if isinstance(reply, Parsed) and (reply.uncomputed or reply.conditional):
                    reply = await self._recalculate(target, request, reply)
            except Unreadable as cause:
                line = " ".join(f"{source.name} {cause}".split())
                raise ToolError(f"{line[:500]}.") from None
            if isinstance(reply, Parsed) and reply.files:
                return await asyncio.to_thread(save_files, reply, workspace, source.name)
            return reply

    async def _recalculate(self, target: str, request: InputFile, flagged: Parsed) -> Parsed:
        """Reads a workbook again, with the results and colours that LibreOffice computes for it."""
        # Part of the time, so that a slow calculation still leaves the view with its warning.
        convert = partial(libreoffice.recalculate, request, flagged.kind)
        if flagged.uncomputed and (copy := await convert("xlsx", self._seconds / 2)):
            computed = await self._pool.run(_RESULTS, replace(request, path=copy))
            request = replace(request, computed=computed)
        if flagged.conditional:
            request = replace(request, rendering=await convert("html", self._seconds / 4))
        if not (request.computed or request.rendering):
            return flagged
        parsed: Parsed = await self._pool.run(target, request)
        return parsed

    async def table(
        self, workspace: Workspace, name: str, sheet: str | int | None, meter: Meter
    ) -> Any:
        """A document's table for `load_table`, as a `DocumentTable`."""
        opened = await self.open(workspace, name)
        scanned = await opened.ocr_tables(wanted_page(sheet), meter)
        if scanned or opened.is_media:
            try:
                return table_of_scan(scanned, sheet)
            except Unreadable as cause:
                raise ToolError(f"{name} {cause}.") from None
        path = await asyncio.to_thread(workspace.snapshot, name)
        source = InputFile(path, name, self.settings, workspace.private, opened.password)
        return await self.run(_TABLE, replace(source, wanted_table=sheet), workspace)

    async def aclose(self) -> None:
        self._pool.close()


def check_file(file: BinaryIO, name: str, settings: ReadersSettings) -> str | None:
    """Refuses what is empty or too big before any work. Gives the kind of a media file."""
    size = os.fstat(file.fileno()).st_size
    if not size:
        raise ToolError(f"{name} is empty (0 bytes).")
    kind = media_kind(file.read(HEAD_BYTES), name)
    if not kind and size > settings.file_mb * MB:
        raise ToolError(
            f"{name} is {size / MB:,.1f} MB, over the limit of {settings.file_mb:g} MB; "
            "load it with `python`; the user can raise readers.file_mb."
        )
    return kind
