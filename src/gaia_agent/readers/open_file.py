"""One open file. Its slow parts (later pages, scans, members, speech) are read when asked for."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from gaia_agent.common.document import Document, PageFigure, Part
from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import ToolError, install_hint
from gaia_agent.readers.input_file import MB, InputFile, PageFailed, Parsed, counted
from gaia_agent.readers.search.search_text import SearchText
from gaia_agent.readers.tables import DocumentTables, FoundTable
from gaia_agent.readers.view.pages import check_page
from gaia_agent.settings.sections.readers import ReadersSettings
from gaia_agent.tabular.encoding import is_text

if TYPE_CHECKING:
    from gaia_agent.media import Media
    from gaia_agent.media.image.reading_order import OcrTable

MEDIA_KINDS = ("picture", "audio", "video")
_PARSE = "gaia_agent.readers.dispatch:parse"
_SPARSE_SCAN = 100  # characters; a page with fewer is rather a photo or a drawing
_DRAW = "gaia_agent.readers.page_pictures:draw_for_ocr"
_PLAIN_TEXT = "gaia_agent.readers.search.pdf_text:read"
_PAGES_FOR_A_VIEW, _PAGES_AT_MOST = 4, 100


@dataclass
class ParseState:
    """The cached results of parsing one file. `path` is its private copy."""

    path: Path
    media_kind: str | None = None
    digest: str = ""
    search_text: SearchText | None = None
    parsed: Parsed = field(default_factory=lambda: Parsed([]))
    password: str | None = None
    pages: dict[int, Part] = field(default_factory=dict)
    scans: set[int] = field(default_factory=set)
    poor_layers: dict[int, str] = field(default_factory=dict)
    scan_figures: dict[int, list[PageFigure]] = field(default_factory=dict)
    ocr_tables: list[FoundTable] = field(default_factory=list)
    files: set[str] = field(default_factory=set)
    carried: dict[int, bytes] = field(default_factory=dict)
    failures: Counter[tuple[str, int]] = field(default_factory=Counter)
    members: list[str] = field(default_factory=list)
    unpacked: int = 0  # bytes
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass
class ReadBudget:
    """The time, members and bytes left to one call. OCR and speech need a meter."""

    meter: Meter | None
    until: float
    members: int
    size: float

    @classmethod
    def start(cls, limits: ReadersSettings, meter: Meter | None) -> Self:
        seconds = math.inf if limits.media_seconds is None else limits.media_seconds
        until = meter.worked + seconds if meter and seconds else 0
        return cls(meter, until, limits.members, limits.unpacked_mb * MB)

    def count_member(self, depth: int, limits: ReadersSettings) -> None:
        """Raises if one more member, at this depth, is past a limit."""
        if depth > limits.nesting:
            raise ToolError(f"it lies over {limits.nesting} archives deep (readers.nesting).")
        self.members -= 1
        if self.members < 0 or self.size < 0:
            raise ToolError("the archive is past readers.members or readers.unpacked_mb.")

    @property
    def media(self) -> Meter | None:
        return self.meter if self.meter and self.meter.worked < self.until else None


@dataclass
class OpenFile:
    _workspace: Workspace
    _source: InputFile
    _state: ParseState
    _run: Callable[[str, InputFile, Workspace], Awaitable[Any]]  # calls a function in a worker
    _open: Callable[..., Awaitable["OpenFile"]]  # opens another file of the workspace
    _get_media: Callable[[], "Media"]

    @property
    def parsed(self) -> Parsed:
        return self._state.parsed

    @property
    def name(self) -> str:
        return self._source.name

    @property
    def kind(self) -> str:
        return self.parsed.kind

    @property
    def is_media(self) -> bool:
        return self.kind in MEDIA_KINDS

    @property
    def is_archive(self) -> bool:
        return bool(self.parsed.members) and not self.parsed.unit

    @property
    def password(self) -> str | None:
        """The one that opened it."""
        return self._state.password

    @property
    def files(self) -> set[str]:
        """What has been unpacked from it into the workspace."""
        return self._state.files

    @property
    def members(self) -> list[str]:
        """Those of its files that are read as part of it."""
        return self._state.members

    @property
    def unread_scans(self) -> set[int]:
        return self._state.scans

    async def start(self) -> None:
        async with self._state.lock:
            if self._state.media_kind and not self.kind:
                self._state.parsed = Parsed([], kind=self._state.media_kind)
            elif not self.kind:
                self._state.password = self._source.password
                self._state.parsed = await self._parse(self._source.pages)

    async def view(self, first: int, chars: int, meter: Meter | None) -> Document:
        """Enough to fill `chars` from page `first` on. Pages that were not needed are empty."""
        if count := self.parsed.page_count:
            check_page(self.name, first, count, self.parsed.unit)
        return await self.view_pages(range(first, count + 1), chars, meter)

    async def view_pages(
        self, numbers: Sequence[int], chars: float, meter: Meter | None
    ) -> Document:
        """As many of these pages as fill `chars`. A file that is read at once comes whole."""
        if not (parsed := self.parsed).page_count:
            return await self._read_unpaged(meter)
        budget = self._budget(meter)
        parts = [Part("", "")] * parsed.page_count
        for index, number in enumerate(numbers):
            ahead = numbers[index : index + _PAGES_FOR_A_VIEW]
            parts[number - 1] = await self._page(ahead, budget)
            chars -= len(parts[number - 1].labelled)
            if chars <= 0 or (meter and budget.until and not budget.media):
                break
        return self._document(parts)

    async def whole(self, meter: Meter | None) -> Document:
        """Every page, and every member of an archive."""
        budget = self._budget(meter)
        own = await self._own(budget, meter)
        sources = list(own.sources)
        members = await self._members(budget, sources, depth=1)
        # They must not count among a PDF's pages or a deck's slides.
        members = [replace(part, aside=bool(own.unit)) for part in members]
        return replace(own, parts=[*own.parts, *members], sources=sources)

    async def own(self, budget: ReadBudget) -> Document:
        """Every page, without the members."""
        return await self._own(budget, budget.media)

    async def pages(self, numbers: Sequence[int], budget: ReadBudget) -> list[Part]:
        """These pages of a PDF, laid out."""
        return [
            await self._page(numbers[index : index + _PAGES_AT_MOST], budget)
            for index in range(len(numbers))
        ]

    async def ocr_tables(self, page: int, meter: Meter) -> list[FoundTable]:
        """The tables that OCR finds in a picture, or on one scanned page of a PDF."""
        if self.kind == "picture":
            await self._read_unpaged(meter)
            return self._state.ocr_tables
        if 1 <= page <= self.parsed.page_count:
            await self._page([page], self._budget(meter))
        return [table for table in self._state.ocr_tables if table.place == f"page {page}"]

    async def plain_text(self) -> SearchText:
        """Of a PDF."""
        state = self._state
        source = replace(self._source, password=state.password, failures=state.failures)
        text: SearchText = await self._run_past_failed_pages(_PLAIN_TEXT, source)
        return text

    async def small_member(self, name: str, size: int) -> "OpenFile | None":
        """A member that is plain text of at most `size` bytes."""
        with self._workspace.open(name) as file:
            content = file.read(size + 1)
        if len(content) > size or not is_text(content):
            return None
        member = await self._open(name)
        plain = member.kind not in (*MEDIA_KINDS, "pdf") and not member.files
        return member if plain else None

    async def _own(self, budget: ReadBudget, meter: Meter | None) -> Document:
        if self.parsed.partial:
            source = replace(self._source, complete=True)
            self._state.parsed = await self._run(_PARSE, source, self._workspace)
        if not self.parsed.page_count:
            return await self._read_unpaged(meter)
        numbers = range(1, self.parsed.page_count + 1)
        return self._document(await self.pages(numbers, budget), self.unread_notes(budget))

    def _budget(self, meter: Meter | None) -> ReadBudget:
        budget = ReadBudget.start(self._source.settings, meter)
        budget.size -= self._state.unpacked
        return budget

    def _document(self, parts: Sequence[Part], notes: Sequence[str] = ()) -> Document:
        parsed = self.parsed
        name, remarks = self._source.name, [*parsed.notes, *notes]
        if self.is_media:
            parts = [replace(part, observed=True) for part in parts]
        elif parsed.unit:
            parts = [p if p.aside else replace(p, page=n) for n, p in enumerate(parts, 1)]
        return Document(
            name, self.kind, parts, remarks, parsed.overview, parsed.unit, parsed.sources
        )

    async def _parse(self, pages: Sequence[int]) -> Parsed:
        state = self._state
        source = replace(
            self._source,
            pages=pages,
            password=state.password,
            saved_before=len(state.files),
            failures=state.failures,
            carried={
                n: state.carried[n] for n in {page - 1 for page in pages} & state.carried.keys()
            },
        )
        parsed: Parsed = await self._run_past_failed_pages(_PARSE, source)
        state.files.update(parsed.files)
        state.unpacked += parsed.unpacked
        state.carried |= parsed.carried
        state.members = list(dict.fromkeys([*state.members, *parsed.members]))
        if parsed.page_count:
            for number, part in zip(pages, parsed.parts, strict=False):
                state.pages[number] = replace(part, page=number)
            state.scans.update(parsed.scans)
            state.poor_layers |= parsed.poor_layers
            state.scan_figures |= parsed.scan_figures
        return parsed

    async def _run_past_failed_pages(self, target: str, source: InputFile) -> Any:
        while True:
            try:
                return await self._run(target, source, self._workspace)
            except PageFailed as failed:  # the reader does less with that page each time
                self._state.failures[failed.step.name, failed.step.number] += 1

    async def _page(self, wanted: Sequence[int], budget: ReadBudget) -> Part:
        """The first of these pages. The others are laid out in the same call to the worker."""
        state, number = self._state, wanted[0]
        async with state.lock:
            if number not in state.pages:
                await self._parse([n for n in wanted if n not in state.pages])
            if number in state.scans:
                return await self._scan(number, budget.media)
            return state.pages[number]

    async def _scan(self, number: int, meter: Meter | None) -> Part:
        """A scanned page by OCR, or with the reason why it is unread."""
        state = self._state
        page = state.pages[number]

        def unread(why: str) -> Part:
            if layer := state.poor_layers.get(number):
                said = f"(This page is a scan. Its own OCR is poor, so trust no number. {why})"
                return replace(page, text=f"{said}\n{layer}\n{page.text}".strip(), observed=True)
            said = f"(This page is a scan with no text layer, and is unread. {why})"
            return replace(page, text=f"{said}\n{page.text}".strip())

        if not meter:
            return unread(f"Read page={number} for its OCR.")
        media = self._get_media()
        if not media.can_ocr:
            return unread(f"OCR needs the media extra; {install_hint('media')}")
        source = replace(self._source, pages=[number], password=state.password)
        tables = DocumentTables(self.name)
        try:
            image = await self._run(_DRAW, source, self._workspace)
            write_table = partial(_add_ocr_table, tables, f"page {number}")
            found = await media.ocr_page(image, state.scan_figures.get(number, []), write_table)
        except ToolError as error:
            return unread(f"OCR failed: {error}")
        is_sparse = len(found) < _SPARSE_SCAN
        mark = f"[picture of the whole page; look at page {number}]" if is_sparse else ""
        texts = (found.strip() or "(OCR found no text.)", mark, page.text)
        state.pages[number] = replace(page, text="\n".join(filter(None, texts)), observed=True)
        state.scans.discard(number)
        state.ocr_tables += tables.found
        return state.pages[number]

    def unread_notes(self, budget: ReadBudget) -> list[str]:
        if not (scans := sorted(self._state.scans)):
            return []
        listed = ", ".join(map(str, scans[:10])) + (", …" if len(scans) > 10 else "")
        note = f"Unread, and so not searched: {counted(len(scans), 'scanned page')} ({listed})."
        if not self._state.poor_layers.keys().isdisjoint(scans):
            note += " Where a scan has OCR text of its own, that was searched, but it is poor."
        if budget.until and not budget.media and self._get_media().can_ocr:
            note += " The time for OCR ran out. Repeat this call to go on from there."
        return [note]

    async def _read_unpaged(self, meter: Meter | None) -> Document:
        state, path = self._state, self._source.path
        if not self.is_media:
            return self._document(state.parsed.parts)
        if not meter:
            unread = Part("", f"(Unread {self.kind}; read it by its name.)")
            return self._document(state.parsed.parts or [unread])
        media = self._get_media()
        if self.kind != "picture":  # Media keeps what it has heard, and goes on from there
            found = await media.transcript(path, meter, self._source.settings.media_seconds)
            return self._document(found.parts, found.notes)
        async with state.lock:
            if not state.parsed.parts:
                tables = DocumentTables(self.name)
                found = await media.read_picture(path, meter, partial(_add_ocr_table, tables))
                state.ocr_tables = tables.found
                state.parsed = Parsed(found.parts, found.notes, unit=found.unit, kind=self.kind)
        return self._document(state.parsed.parts)

    async def _members(self, budget: ReadBudget, sources: list[Part], depth: int) -> list[Part]:
        """The members' parts. Their markup is added to `sources`."""
        parts = []
        for name in self._state.members:
            try:
                member = await self._open_member(name, budget, depth)
                own = await member.own(budget)
            except ToolError as error:
                parts.append(Part("", f"(Not read: {error})", file=name))
                continue
            parts += [Part("", "\n".join(own.notes), file=name)] if own.notes else []
            parts += (replace(part, file=name) for part in own.parts)
            sources += (replace(part, file=name) for part in own.sources)
            parts += await member._members(budget, sources, depth + 1)
            self._state.files.update(member.files)
        return parts

    async def _open_member(self, name: str, budget: ReadBudget, depth: int) -> "OpenFile":
        budget.count_member(depth, self._source.settings)
        member = await self._open(name, password=self.password)
        budget.size -= member._state.unpacked
        return member


def _add_ocr_table(tables: DocumentTables, place: str, table: "OcrTable") -> str:
    # OCR sees no bold type or rules, so a table may have a header that the layout missed.
    return tables.add(table["rows"], place, header_rows=table["header_rows"] or None)
