"""Gets the text of files and of their members for a search, from the cache where it can."""

import asyncio
import math
import os
from dataclasses import dataclass, field, replace

from gaia_agent.common.document import Document
from gaia_agent.common.globs import is_private_path
from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace, digest_of
from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import MB, counted
from gaia_agent.readers.open_file import OpenFile, ParseState, ReadBudget
from gaia_agent.readers.opener import Readers
from gaia_agent.readers.search.search_text import SearchText
from gaia_agent.readers.view.pages import clip, format_pages


@dataclass
class Collected:
    """A file's text and then its members'. `problems` say why others are missing."""

    texts: list[SearchText] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unpacked: list[str] = field(default_factory=list)  # files that this added to the workspace
    late: list[str] = field(default_factory=list)  # names that were not reached in time


class TextCollector:
    """Serves one call. Without a meter, scans, pictures and sound stay unread."""

    def __init__(
        self,
        readers: Readers,
        workspace: Workspace,
        meter: Meter | None,
        password: str | None = None,
        seconds: float = math.inf,
    ) -> None:
        self._readers = readers
        self._workspace = workspace
        self._password = password
        self._budget = ReadBudget.start(readers.settings, meter)
        self._until = asyncio.get_running_loop().time() + seconds
        self._chars = 0
        self._turn = asyncio.Semaphore(min(readers.settings.workers, os.cpu_count() or 1))

    async def collect(self, name: str, url: str = "", depth: int = 0) -> Collected:
        """Raises if the file itself cannot be read."""
        async with self._turn:
            state = await self._readers.state(self._workspace, name)
            text = await self._recall(state, name, url)
            members: list[str] = []
            if not text or text.pending:
                if asyncio.get_running_loop().time() > self._until:
                    return Collected(late=[name])
                self._check_size(name)
                file = await self.open(name, url)
                text = await self._read(file, state, text, url)
                members = file.members
                self._budget.size -= state.unpacked
            self._chars += sum(len(part.text) for part in text.document.parts)
        collected = Collected([text], unpacked=sorted(state.files))
        for inner in await asyncio.gather(*(self._member(each, depth + 1) for each in members)):
            collected.texts += inner.texts
            collected.problems += inner.problems
            collected.unpacked += inner.unpacked
            collected.late += inner.late
        return collected

    async def plain_pages(self, file: OpenFile, url: str) -> Document:
        """A PDF's plain text, printed numbers and outline, with no page laid out."""
        state = await self._readers.state(self._workspace, file.name)
        text = await self._recall(state, file.name, url) or await self._read_plain(file, state)
        await asyncio.to_thread(self._readers.cache.trim)
        return text.document

    async def _member(self, name: str, depth: int) -> Collected:
        try:
            self._budget.count_member(depth, self._readers.settings)
        except ToolError as error:
            return Collected(problems=[f"{name}: {error}"])
        try:
            return await self.collect(name, depth=depth)
        except ToolError as error:
            return Collected(problems=[str(error)])

    def _check_size(self, name: str) -> None:
        if self._chars > (limit := self._readers.settings.text_mb) * MB:
            raise ToolError(f"{name} comes after {limit:g} MB of other text (readers.text_mb).")

    async def open(self, name: str, url: str) -> OpenFile:
        return await self._readers.open(
            self._workspace, name, password=self._password, url=url, pages=()
        )

    async def _recall(self, state: ParseState, name: str, url: str) -> SearchText | None:
        def load() -> SearchText | None:
            state.digest = state.digest or digest_of(state.path)
            for key in (self._key(state, name, url), (state.digest,)):
                if content := self._readers.cache.get(*key):
                    return SearchText.from_bytes(content, name)
            return None

        state.search_text = state.search_text or await asyncio.to_thread(load)
        return state.search_text

    def _key(self, state: ParseState, name: str, url: str) -> tuple[object, ...]:
        """Laid-out text names its file. A PDF's plain text goes by its content alone."""
        return state.digest, name, url, self._readers.settings.model_dump_json()

    async def _read(
        self, file: OpenFile, state: ParseState, known: SearchText | None, url: str
    ) -> SearchText:
        if file.kind == "pdf":
            text = known or await self._read_plain(file, state)
            if not text.pending:
                return text
            text = await self._read_pending(file, text)
        else:
            document = await file.own(self._budget)
            is_heard = not file.is_media or bool(self._budget.media)
            if not is_heard and not document.notes:
                note = "Not searched in full: no time was left for it. Repeat this call to go on."
                document = replace(document, notes=[note])
            names_files = bool(file.files) and not file.members
            text = SearchText(document, names_files=names_files, is_complete=is_heard)
        # Members exist only once their file is opened, and `Media` has a cache of its own.
        if file.members or file.is_media or file.parsed.uncomputed or not text.is_complete:
            return text
        return await self._keep(text, file, state, self._key(state, file.name, url))

    async def _read_plain(self, file: OpenFile, state: ParseState) -> SearchText:
        return await self._keep(await file.plain_text(), file, state, (state.digest,))

    async def _read_pending(self, file: OpenFile, text: SearchText) -> SearchText:
        parts = list(text.document.parts)
        pages = await file.pages(text.pending, self._budget)
        for number, page in zip(text.pending, pages, strict=True):
            if page.observed or number not in file.unread_scans:
                parts[number - 1] = replace(page, printed=parts[number - 1].printed)
        unread = file.unread_notes(self._budget)
        scans = [p.page for p in parts if p.page and p.observed and p.page not in file.unread_scans]
        notes = [_describe_scans(scans), *unread] if scans else unread
        return SearchText(replace(text.document, parts=parts, notes=notes), is_complete=not unread)

    async def _keep(
        self, text: SearchText, file: OpenFile, state: ParseState, key: tuple[object, ...]
    ) -> SearchText:
        # A page that failed may only have met a busy machine.
        if not (file.password or state.failures or is_private_path(file.name)):
            kept = replace(text, may_be_cached=True)
            await asyncio.to_thread(lambda: self._readers.cache.put(kept.to_bytes(), *key))
            text = kept
        state.search_text = text
        return text


def _describe_scans(numbers: list[int]) -> str:
    listed = clip(format_pages(numbers), 60, "…")
    scans = counted(len(numbers), "scanned page")
    return f"Searched by OCR, which can misread a word: {scans} ({listed})."
