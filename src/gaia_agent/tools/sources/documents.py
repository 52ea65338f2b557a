"""Opens a workspace file, a URL or the handle of an earlier result as a document."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gaia_agent.common.document import Document, Part
from gaia_agent.readers.open_file import OpenFile
from gaia_agent.readers.text_collector import TextCollector
from gaia_agent.tools.advice import without_advice
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.downloads import PageWithheld, is_address
from gaia_agent.tools.sources.files import locate_with_origin, note_origin
from gaia_agent.tools.sources.links import resolve_link

ARCHIVES = ("zip", "tar", "7z")


@dataclass(frozen=True)
class OpenSource:
    """A source that is ready to be read. `url` is where it came from, if from the web."""

    context: ToolContext
    content: OpenFile | Document
    name: str = ""  # in the workspace
    url: str = ""
    notes: Sequence[str] = ()

    @property
    def has_more_than_view(self) -> bool:
        """Whether its pages go on past the first view, as an archive's and a big table's do."""
        file = self.content
        return not isinstance(file, Document) and (file.is_archive or file.parsed.partial)

    @property
    def is_media(self) -> bool:
        content = self.content
        return content.kind == "video" if isinstance(content, Document) else content.is_media

    async def view(self, first: int, chars: int) -> Document:
        """At least `chars` characters from page `first` on."""
        if isinstance(self.content, Document):
            return await self._screen(self.content)
        if self.url and self.content.is_archive:  # code can open its members from now on
            await self._screen(await self.content.whole(None))
        return await self._screen(await self.content.view(first, chars, self.context.meter))

    async def view_pages(self, numbers: Sequence[int], chars: float) -> Document:
        """As many of a PDF's pages as fill `chars`. The others are empty."""
        if isinstance(self.content, Document):
            return await self._screen(self.content)
        viewed = await self.content.view_pages(numbers, chars, self.context.meter)
        return await self._screen(viewed)

    async def read_numbered_pages(self) -> Document | None:
        """Its own pages with their printed numbers, a PDF's as plain text. None if it has none."""
        file, context = self.content, self.context
        if isinstance(file, Document):
            return None
        if file.kind == "picture":  # a TIFF's pages are known once it has been read
            document = await self.view(1, 1)
            return document if document.unit else None
        if not file.parsed.unit:
            return None
        if file.kind != "pdf":
            return await file.view(1, 1, None)
        collector = TextCollector(context.services.readers, context.workspace, None)
        return await collector.plain_pages(file, self.url)

    async def continues_table(self, number: int, of_page: int) -> bool:
        """Whether this page starts with more rows of a table that `of_page` has."""
        assert not isinstance(self.content, Document)
        began = (await self.content.view_pages([number], 1, None)).parts[number - 1].table_from
        return began is not None and began <= of_page

    async def whole(self) -> Document:
        if isinstance(self.content, Document):
            return await self._screen(self.content)
        return await self._screen(await self.content.whole(self.context.meter))

    async def _screen(self, document: Document) -> Document:
        if self.url and not isinstance(self.content, Document):
            if await asyncio.to_thread(lambda: self.context.withholds(self.url, document.text)):
                for name in (self.name, *self.content.files):
                    self.context.workspace.remove(name)
                raise PageWithheld
            for name in self.content.files:
                note_origin(self.context, name, self.url)
        notes = (without_advice(n, self.context.absent) for n in (*self.notes, *document.notes))
        return replace(document, notes=[note for note in notes if note])


async def open_source(
    context: ToolContext,
    source: str,
    *,
    as_of: str | None = None,
    password: str | None = None,
    pages: Sequence[int] = (1,),
) -> OpenSource:
    """For a PDF, `pages` are laid out at once."""
    source = resolve_link(context, source)
    if opened := await open_without_file(context, source, as_of):
        return opened
    name, url, notes = await locate_with_origin(context, source, as_of)
    file = await context.services.readers.open(
        context.workspace, name, password=password, url=url, pages=pages
    )
    tell_what_is_left_out(context, file)
    return OpenSource(context, file, name, url, notes)


async def open_without_file(
    context: ToolContext, source: str, as_of: str | None
) -> OpenSource | None:
    """An earlier result by its handle, or a video by its address."""
    if (text := context.handles.get(source.strip())) is not None:
        return OpenSource(context, Document(source, "result", [Part("", text)]))
    if is_address(source):
        from gaia_agent.tools.sources.recordings import is_video_address, read_video

        if is_video_address(source) and not as_of:
            return OpenSource(context, await read_video(context, source), url=source)
    return None


def tell_what_is_left_out(context: ToolContext, file: OpenFile) -> None:
    """An archive's notes name its hidden files and files of secrets."""
    for note in file.parsed.notes if file.kind in ARCHIVES else ():
        context.meter.notice(note, warning=True)
