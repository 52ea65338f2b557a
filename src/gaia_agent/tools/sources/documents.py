"""Opens a workspace file, a URL or the handle of an earlier result as a document."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gaia_agent.common.document import Document, Part
from gaia_agent.readers.open_file import OpenFile
from gaia_agent.readers.preview import preview_text
from gaia_agent.tools.advice import without_advice
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.downloads import PageWithheld, is_address
from gaia_agent.tools.sources.files import locate_with_origin, note_origin
from gaia_agent.tools.sources.links import resolve_link

_SHORT_SCAN = 3  # pages
_SHORT_RECORDING = 60  # seconds


class Preview(NamedTuple):
    kind: str
    text: str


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
            return await self._screened(self.content)
        if self.url and self.content.is_archive:  # code can open its members from now on
            await self._screened(await self.content.whole(None))
        return await self._screened(await self.content.view(first, chars, self.context.meter))

    async def whole(self) -> Document:
        if isinstance(self.content, Document):
            return await self._screened(self.content)
        return await self._screened(await self.content.whole(self.context.meter))

    async def _screened(self, document: Document) -> Document:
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
    context: ToolContext, source: str, *, as_of: str | None = None, password: str | None = None
) -> OpenSource:
    source = resolve_link(context, source)
    if (text := context.handles.get(source.strip())) is not None:
        return OpenSource(context, Document(source, "result", [Part("", text)]))
    if is_address(source):
        from gaia_agent.tools.sources.recordings import is_video_address, read_video

        if is_video_address(source) and not as_of:
            return OpenSource(context, await read_video(context, source), url=source)
    name, url, notes = await locate_with_origin(context, source, as_of)
    file = await context.services.readers.open(context.workspace, name, password=password, url=url)
    _tell_what_is_left_out(context, file)
    return OpenSource(context, file, name, url, notes)


def _tell_what_is_left_out(context: ToolContext, file: OpenFile) -> None:
    """An archive's notes name its hidden files and files of secrets."""
    for note in file.parsed.notes if file.kind in ("zip", "tar", "7z") else ():
        context.meter.notice(note, warning=True)


async def preview(context: ToolContext, name: str) -> Preview:
    """The start of an attachment, by local and quick means alone. It never raises."""
    chars = context.settings.context.preview_chars
    kind, text = "file", None
    try:
        async with asyncio.timeout(context.settings.readers.preview_seconds):
            file = await context.services.readers.open(context.workspace, name)
            kind = file.kind
            _tell_what_is_left_out(context, file)
            # Each is better and slower than the one before, which stands if time runs out.
            async for better in _previews(context, file, name, chars):
                start, newline, ending = better.rpartition("\n")
                text = start + newline + without_advice(ending, context.absent)
    except TimeoutError:
        text = text or "(Too long for a preview; use read.)"[:chars]
    except Exception as error:  # the question goes on; `read` will tell the model more
        text = text or f"({without_advice(str(error), context.absent)})"[:chars]
    return Preview(kind, text or "")


async def _previews(
    context: ToolContext, file: OpenFile, name: str, chars: int
) -> AsyncIterator[str]:
    services = context.services
    if file.kind in ("audio", "video"):
        path = await asyncio.to_thread(context.workspace.snapshot, name)
        recording = await services.media.probe(path)
        yield str(recording)
        is_short = recording.has_sound and 0 < recording.seconds <= _SHORT_RECORDING
        if is_short and not services.models.has("transcriber"):  # which would cost money
            yield await preview_text(file, chars, context.meter)
    elif file.kind != "picture":
        yield await preview_text(file, chars)
        is_short = file.parsed.page_count <= _SHORT_SCAN
        if is_short and file.has_unread_pages and services.media.can_ocr:
            yield await preview_text(file, chars, context.meter)
