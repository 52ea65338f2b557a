"""What the first message shows of attachments: enough to answer from, or to aim the first call.

Every request sends it again, so it is short. It is made by local and quick means alone.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from gaia_agent.common.document import Document, Heading, View
from gaia_agent.common.excerpt import Excerpt
from gaia_agent.errors import ToolError
from gaia_agent.readers.folder_preview import Columns, by_folder_and_type, describe_files
from gaia_agent.readers.input_file import MB, counted
from gaia_agent.readers.open_file import OpenFile
from gaia_agent.readers.preview import (
    MEMBERS,
    describe_length,
    describe_outline,
    describe_scan,
    is_scan,
    show_members,
    show_start,
    show_tables,
    show_whole,
)
from gaia_agent.readers.search.page_numbers import describe_numbering
from gaia_agent.readers.view.pages import clip
from gaia_agent.retrieval.passages.splitting import find_sections
from gaia_agent.tools.advice import without_advice
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.documents import tell_what_is_left_out
from gaia_agent.tools.sources.files import origin
from gaia_agent.tools.sources.links import with_short_links
from gaia_agent.tools.sources.passages import nearest_passages
from gaia_agent.tools.sources.searched import open_for_search

# As multiples of `context.preview_chars`. A whole file or a folder's columns save a request.
_WHOLE_FILES, _MANY_FILES = 3, 2
_SHORT_SCAN = 3  # pages
_SHORT_RECORDING = 60  # seconds
_LONGEST_SEARCHED = 5_000_000  # characters; indexing more would hold up every question
_LEAST_FOR_PASSAGES = 1000  # characters
_PASSAGES = 3  # more would leave each too short to answer; the next best pages are named
_TABLE_SUFFIXES = (".csv", ".tsv", ".psv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".parquet")
_MOST_OPENED, _MOST_OPENED_BYTES = 60, 20 * MB  # of one type in one folder
_NEAREST = "[Only the passages nearest the question; use read for the rest.]"


@dataclass(frozen=True)
class Preview:
    """`excerpts` are the stretches of documents that `text` shows."""

    kind: str
    text: str = ""
    excerpts: Sequence[Excerpt] = ()


async def preview(context: ToolContext, name: str, question: str = "", share: float = 1) -> Preview:
    """`share` is this file's part of the room. It never raises."""
    whole_chars = int(context.settings.context.preview_chars * _WHOLE_FILES * share)
    chars = min(context.settings.context.preview_chars, whole_chars)
    context = replace(context, page_chars=chars)  # so that links are shortened
    kind, view = "file", View("")
    try:
        async with asyncio.timeout(context.settings.readers.preview_seconds):
            file = await context.services.readers.open(context.workspace, name)
            kind = file.kind
            tell_what_is_left_out(context, file)
            # Each view is better and slower than the last. If time runs out, the latest is kept.
            async for better in _views(context, file, question, chars, whole_chars):
                view = better
    except TimeoutError:
        view = view if view.text else View("(Too long for a preview; use read.)")
    except Exception as error:  # the question goes on; `read` will tell the model more
        view = view if view.text else View(f"({str(error)[:chars]})")
    start, newline, ending = view.text.rpartition("\n")
    url = origin(context, name)
    excerpts = [part.excerpt(name, url) for part in view.shown]
    return Preview(kind, start + newline + without_advice(ending, context.absent), excerpts)


async def preview_many(context: ToolContext, names: Sequence[str]) -> str:
    """The files in groups, each with its columns. It never raises."""
    columns: dict[str, Columns] = {}
    with suppress(TimeoutError):
        async with asyncio.timeout(context.settings.readers.preview_seconds):
            await _read_columns(context, names, columns)
    return describe_files(names, columns, context.settings.context.preview_chars * _MANY_FILES)


async def _views(
    context: ToolContext, file: OpenFile, question: str, chars: int, whole_chars: int
) -> AsyncIterator[View]:
    if file.kind == "picture":
        return
    if file.is_media:
        async for view in _views_of_recording(context, file, whole_chars):
            yield view
        return
    document = with_short_links(context, await file.view(1, whole_chars + 1, None))
    if file.is_archive:
        room = min(chars * _MANY_FILES, whole_chars)
        async for view in _views_of_archive(context, file, document, room):
            yield view
    elif any(part.header for part in document.parts):
        # More rows would only tempt the model to count by eye.
        yield show_whole(file, document, whole_chars // 4) or show_tables(document, chars)
    elif whole := show_whole(file, document, whole_chars):
        yield whole
        is_short = file.parsed.page_count <= _SHORT_SCAN
        if file.unread_scans and is_short and context.services.media.can_ocr:
            document = await file.view(1, whole_chars + 1, context.meter)
            yield show_whole(file, document, whole_chars) or show_start(file, document, chars)
    else:
        async for view in _views_of_long(context, file, document, question, chars):
            yield view


async def _views_of_recording(
    context: ToolContext, file: OpenFile, chars: int
) -> AsyncIterator[View]:
    path = await asyncio.to_thread(context.workspace.snapshot, file.name)
    recording = await context.services.media.probe(path)
    yield View(str(recording))
    is_short = recording.has_sound and 0 < recording.seconds <= _SHORT_RECORDING
    if is_short and not context.services.models.has("transcriber"):  # which would cost money
        document = await file.view(1, chars + 1, context.meter)
        document = replace(document, parts=[replace(p, observed=True) for p in document.parts])
        yield show_whole(file, document, chars) or show_start(file, document, chars)


async def _views_of_archive(
    context: ToolContext, file: OpenFile, document: Document, chars: int
) -> AsyncIterator[View]:
    if view := await show_members(file, document, chars):
        yield view
        return
    yield show_start(file, document, chars // 2)
    names, columns = file.parsed.members, dict[str, Columns]()
    await _read_columns(context, names, columns)
    title = "\n".join([*document.notes, f"{counted(len(names), 'file')} in the workspace:"])
    groups = describe_files(names, columns, max(chars - len(title) - len(MEMBERS) - 2, 1))
    yield View(f"{title}\n{groups}\n{MEMBERS}")


async def _views_of_long(
    context: ToolContext, file: OpenFile, start: Document, question: str, chars: int
) -> AsyncIterator[View]:
    """Its length, page numbers and outline, its first lines, and the passages for the question."""
    length = describe_length(start)
    first = show_start(file, start, max(chars * 2 // 3 - len(length), 1))
    yield first._replace(text=f"{length}\n{first.text}")
    if sum(len(part.text) for part in start.parts) > _LONGEST_SEARCHED:
        return
    searched = await open_for_search(context, file.name, media=False)
    if is_scan(file):
        yield describe_scan(file)
        return
    if chars < _LEAST_FOR_PASSAGES:
        return
    document = searched.files[0].document
    lines = [
        f"{length} {describe_numbering(document.parts)}".strip(),
        clip("\n".join(dict.fromkeys([*start.notes, *searched.notes])), chars // 8, " …"),
        describe_outline(document.outline or _headings(start), chars // 6),
    ]
    head = "\n".join(filter(None, [*lines, _first_words(document, chars)]))
    room = chars - len(head) - len(_NEAREST) - 3
    passages = await nearest_passages(
        context, searched, question, room, _PASSAGES, by_words_only=True
    )
    if passages.text:
        if passages.shown and document.parts[0].text.startswith(passages.shown[0].text):
            head = "\n".join(filter(None, lines))  # the passages have its start
        yield View(f"{head}\n\n{passages.text}\n{_NEAREST}", passages.shown)
    else:
        first = show_start(file, replace(start, notes=()), room // 2)
        yield first._replace(text="\n".join(filter(None, [*lines, first.text])))


def _headings(document: Document) -> list[Heading]:
    """Each slide's first line, or the headings of a document that has no pages."""
    main = [part for part in document.parts if part.text and not part.aside]
    if document.unit == "slide":
        firsts = (part.text.partition("\n")[0].lstrip("# ") for part in main)
        return [Heading(0, title, part.page or 0) for title, part in zip(firsts, main, strict=True)]
    if document.unit or (document.kind == "text" and not document.name.endswith(".md")):
        return []  # in code or a log, a `#` starts a comment
    paths = (path for part in main for path, _ in find_sections(part.text))
    return [Heading(len(path), path[-1], 0) for path in paths if path]


def _first_words(document: Document, chars: int) -> str:
    """The start of a PDF, a log or a data file. Other kinds are previewed by their headings."""
    text = next((part.text for part in document.parts if part.text.strip()), "")[:chars]
    if document.kind == "pdf":
        words = " ".join(line for line in text.splitlines() if line[:1].isalnum())
        return f"It starts: {clip(words, chars // 24, ' …')}" if words else ""
    if document.kind in ("html", "docx", "pptx"):
        return ""
    return f"It starts:\n{clip(document.overview or text, chars // 5)}"


async def _read_columns(
    context: ToolContext, names: Sequence[str], columns: dict[str, Columns]
) -> None:
    """Fills `columns` as it goes, so that a caller who stops it keeps what was read."""
    sizes = await asyncio.to_thread(context.workspace.versions)

    async def read(name: str) -> None:
        columns[name] = ()
        with suppress(ToolError):
            file = await context.services.readers.open(context.workspace, name)
            columns[name] = tuple(tuple(part.columns) for part in file.parsed.parts if part.columns)

    for alike in by_folder_and_type(names):
        if PurePosixPath(alike[0]).suffix.lower() in _TABLE_SUFFIXES:
            typical = sum(sizes[name][0] for name in alike if name in sizes) / len(alike)
            count = max(min(len(alike), _MOST_OPENED, int(_MOST_OPENED_BYTES / (typical + 1))), 1)
            for step in range(count):
                await read(alike[step * len(alike) // count])
