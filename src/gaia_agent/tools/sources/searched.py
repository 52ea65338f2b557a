"""Opens a file, a folder, a glob or an archive for `find` and `about`."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from gaia_agent.common.document import Document, Part
from gaia_agent.common.excerpt import Excerpt
from gaia_agent.common.globs import Selection, describe_left_out
from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import counted
from gaia_agent.readers.open_file import ReadBudget
from gaia_agent.readers.search.search_text import SearchText
from gaia_agent.readers.search.searched_file import SearchedFile
from gaia_agent.readers.text_collector import Collected, TextCollector
from gaia_agent.tools.advice import without_advice
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.documents import ARCHIVES, open_without_file
from gaia_agent.tools.sources.downloads import PageWithheld
from gaia_agent.tools.sources.files import SourceFile, locate_with_origin, note_origin, origin
from gaia_agent.tools.sources.folders import select_files
from gaia_agent.tools.sources.links import resolve_link, with_short_links
from gaia_agent.util.listing import listing

_TIME_SHARE = 0.6  # of a tool's time limit, after which no further file is started
_MOST_NOTES = 5


@dataclass
class Searched:
    """`name` is the workspace file, folder or glob; it is empty for a handle or a video."""

    files: list[SearchedFile]
    name: str = ""
    url: str = ""
    notes: list[str] = field(default_factory=list)
    is_complete: bool = True
    is_folder: bool = False

    @property
    def is_from_the_web(self) -> bool:
        return any(file.url for file in self.files)

    def excerpts(self, shown: Sequence[Part]) -> list[Excerpt]:
        urls = {file.document.name: file.url for file in self.files}
        return [part.excerpt(self.name, urls.get(part.file, self.url)) for part in shown]


async def open_for_search(
    context: ToolContext,
    source: str,
    *,
    as_of: str | None = None,
    password: str | None = None,
    media: bool = True,
) -> Searched:
    """Without `media`, scans, pictures and sound stay unread."""
    source = resolve_link(context, source)
    if opened := await open_without_file(context, source, as_of):
        return of_document(context, await opened.whole(), url=opened.url)
    # Only a call by the model has a time limit.
    seconds = context.settings.limits.tool_seconds * _TIME_SHARE if context.key else math.inf
    readers, meter = context.services.readers, context.meter if media else None
    opener = _Opener(context, TextCollector(readers, context.workspace, meter, password, seconds))
    try:
        if selection := select_files(context, source):
            return await opener.open_folder(source, selection)
        return await opener.open_file(await locate_with_origin(context, source, as_of))
    finally:
        await asyncio.to_thread(readers.cache.trim)


def of_document(
    context: ToolContext, document: Document, name: str = "", url: str = ""
) -> Searched:
    """For a document that has been read already."""

    async def improve(pages: Sequence[int]) -> Document:
        return with_short_links(context, document)

    return Searched([SearchedFile(document, url, improve=improve)], name, url, [*document.notes])


class _Opener:
    def __init__(self, context: ToolContext, collector: TextCollector) -> None:
        self._context = context
        self._collector = collector

    async def open_file(self, file: SourceFile) -> Searched:
        collected = await self._collect(file.name, file.url)
        searched = Searched([], file.name, file.url, [*file.notes])
        has_members = len(collected.texts) > 1 or bool(collected.problems or collected.late)
        return self._fill(searched, [(file.url, collected)], names_files=has_members)

    async def open_folder(self, source: str, selection: Selection) -> Searched:
        async def collect(name: str) -> tuple[str, Collected]:
            url = origin(self._context, name)
            try:
                return url, await self._collect(name, url)
            except PageWithheld:
                return url, Collected(problems=[f"{name} is withheld."])
            except ToolError as error:
                return url, Collected(problems=[str(error)])

        each = await asyncio.gather(*map(collect, selection.names))
        searched = Searched([], source, notes=describe_left_out(selection), is_folder=True)
        return self._fill(searched, each, names_files=True)

    async def _collect(self, name: str, url: str) -> Collected:
        """What came from the web is screened for a leaked answer, its members included."""
        context = self._context
        collected = await self._collector.collect(name, url)
        documents = [text.document for text in collected.texts]
        for document in documents:
            for note in document.notes if document.kind in ARCHIVES else ():
                context.meter.notice(note, warning=True)
        if not url:
            return collected
        if await asyncio.to_thread(lambda: any(context.withholds(url, d.text) for d in documents)):
            for each in (name, *collected.unpacked):
                context.workspace.remove(each)
            raise PageWithheld
        for each in collected.unpacked:
            note_origin(context, each, url)
        return collected

    def _fill(
        self, searched: Searched, each: Sequence[tuple[str, Collected]], *, names_files: bool
    ) -> Searched:
        problems = [problem for _, collected in each for problem in collected.problems]
        late = [name for _, collected in each for name in collected.late]
        texts = {text.document.name: (text, url) for url, found in each for text in found.texts}
        if not texts:
            raise ToolError(f"No file of {searched.name} can be read. {' '.join(problems[:3])}")
        notes = []
        if late:
            missed = f"{counted(len(late), 'file')} ({listing(late, 3)})"
            notes.append(f"Time ran out before {missed}. Repeat this call to go on from there.")
        if problems:
            first = " ".join(problem[:200] for problem in problems[:_MOST_NOTES])
            notes.append(f"Not searched: {counted(len(problems), 'file')}. {first}")
        notes += _notes_of([text for text, _ in texts.values()], names_files)
        for text, url in texts.values():
            document = _with_file_names(text.document) if names_files else text.document
            improve = partial(self._improve, document, text, url, names_files)
            searched.files.append(SearchedFile(document, url, text.may_be_cached, improve))
        trimmed = (without_advice(note, self._context.absent) for note in searched.notes + notes)
        searched.notes = [note for note in trimmed if note]
        is_read = all(text.is_complete for text, _ in texts.values())
        searched.is_complete = is_read and not problems and not late
        return searched

    async def _improve(
        self,
        document: Document,
        text: SearchText,
        url: str,
        names_files: bool,
        pages: Sequence[int],
    ) -> Document:
        """Opens the file only if a page must be laid out, or its pictures be saved."""
        parts = list(document.parts)
        is_pdf = document.kind == "pdf"
        plain = [number for number in pages if is_pdf and not parts[number - 1].observed]
        if plain or text.names_files:
            file = await self._collector.open(document.name, url)
            budget = ReadBudget.start(self._context.settings.readers, None)
            if plain:
                for number, page in zip(plain, await file.pages(plain, budget), strict=True):
                    if number not in file.unread_scans:
                        parts[number - 1] = replace(page, printed=parts[number - 1].printed)
            else:
                parts = list((await file.own(budget)).parts)
            for name in file.files if url else ():
                note_origin(self._context, name, url)
            document = replace(document, parts=parts)
            document = _with_file_names(document) if names_files else document
        return with_short_links(self._context, document)


def _notes_of(texts: Sequence[SearchText], names_files: bool) -> list[str]:
    """The files' notes. If there are many, only those about what was not searched."""
    if not names_files:
        return [note for text in texts for note in text.document.notes]
    gaps = [text for text in texts if not text.is_complete or text.document.kind in ARCHIVES]
    is_few = sum(len(text.document.notes) for text in texts) <= _MOST_NOTES
    notes = [
        f"{text.document.name}: {note}"
        for text in (texts if is_few else gaps)
        for note in text.document.notes
    ]
    if len(notes) <= _MOST_NOTES:
        return notes
    more = counted(len(notes) - _MOST_NOTES, "more such note")
    return [*notes[:_MOST_NOTES], f"There are {more}; search a file alone for its own."]


def _with_file_names(document: Document) -> Document:
    parts = [replace(part, file=document.name) for part in document.parts]
    sources = [replace(part, file=document.name) for part in document.sources]
    return replace(document, parts=parts, sources=sources)
