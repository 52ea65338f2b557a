"""The parts of an attachment's preview: its whole text, its start, its tables or its outline.

A preview's last line says whether anything is left to read.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from gaia_agent.common.document import Document, Heading, Part, View
from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import counted
from gaia_agent.readers.open_file import OpenFile
from gaia_agent.readers.view.pages import clip
from gaia_agent.util.listing import listing

WHOLE = "[This is the whole file.]"
MEMBERS = "[Use read for the members not shown.]"
_START = "[Only the start; use read for the rest.]"
_FIRST_ROWS = "[Only the first rows; compute with `python`. Use read with find for a row.]"
_PICTURES = "[This is all the text; its pictures and embedded files are not shown.]"
_MAIN = "[This is the main text. Use read for a list of the rest.]"
_SCANS = "[This is all the text but that of the scans; read gives it by OCR.]"
_SPEECH = "[This is all the speech, as a machine heard it.]"
_ROWS_SHOWN, _MEMBERS_TRIED = 6, 20
_LONGEST_HEADING = 50
_MOSTLY = 0.8  # with more than this share of its pages scanned, a document is a scan


def show_whole(file: OpenFile, document: Document, chars: int) -> View | None:
    """All of the main text, or None if it is not all parsed or does not fit."""
    if file.parsed.partial or (document.unit and not all(part.label for part in document.parts)):
        return None
    if is_scan(file):
        return describe_scan(file)
    notes, main = _without_scans(file, document)
    if sum(len(part.text) for part in main) > chars:
        return None
    if file.is_media:
        ending = _SPEECH
    elif file.unread_scans:
        ending = _SCANS
    elif any(part.aside for part in document.parts):
        ending = _MAIN
    else:
        ending = _PICTURES if file.files else WHOLE
    view = _join(notes, main, ending)
    return view if len(view.text) <= chars else None


def show_start(file: OpenFile, document: Document, chars: int) -> View:
    """As much as fits of its summary if it has one, or else of its first parts."""
    if document.overview:
        return View(_fit(document.notes, [Part("", document.overview)], _START, chars).text)
    return _fit(*_without_scans(file, document), _START, chars)


def is_scan(file: OpenFile) -> bool:
    return len(file.unread_scans) > _MOSTLY * file.parsed.page_count


def describe_scan(file: OpenFile) -> View:
    count, scans = file.parsed.page_count, len(file.unread_scans)
    which = "scanned" if scans == count else f"{scans} of them scanned"
    ways = "read gives the text by OCR, with find and about too; `look` shows a page or a range."
    return View(f"{counted(count, 'page')}, {which}; {ways}")


def show_tables(document: Document, chars: int) -> View:
    """Each table's size and header rows, and as many of its first rows as leave room for all."""
    main = [part for part in document.parts if not part.aside]
    for rows in range(_ROWS_SHOWN, 0, -1):
        parts = [_keep_first_rows(part, rows, chars) for part in main]
        if len(_join(document.notes, parts, _FIRST_ROWS).text) <= chars:
            break
    return _fit(document.notes, parts, _FIRST_ROWS, chars)


async def show_members(archive: OpenFile, document: Document, chars: int) -> View | None:
    """The archive's listing, and the small members that fit. None if the listing is too long."""
    room = chars - len(MEMBERS) - 1
    text = contents = "\n".join([*document.notes, document.text])
    if len(contents) > room // 2:
        return None
    shown, count = list(document.parts), 0
    for name in archive.parsed.members[:_MEMBERS_TRIED]:
        with suppress(ToolError):
            if member := await archive.small_member(name, room - len(text)):
                inner = await member.view(1, room, None)
                parts = [replace(part, file=name) for part in inner.parts if not part.aside]
                inline = "\n\n" + _join(inner.notes, parts, "").text
                if len(text) + len(inline) <= room:
                    text, shown, count = text + inline, shown + parts, count + 1
    is_whole = count == len(archive.parsed.members) == len(archive.files)
    return View(f"{text}\n{WHOLE if is_whole and 'Skipped ' not in contents else MEMBERS}", shown)


def describe_length(document: Document) -> str:
    main = [part for part in document.parts if not part.aside]
    if document.unit:
        return f"{counted(len(main), document.unit)}."
    return f"{counted(sum(len(part.text) for part in main), 'character')}."


def describe_outline(outline: Sequence[Heading], chars: int) -> str:
    """As many levels as fit, each heading before its page. Failing that, the longest sections."""
    levels = sorted({heading.level for heading in outline})
    best = ""
    for level in levels:
        headings = [heading for heading in outline if heading.level <= level]
        if len(text := _list_headings("Outline", headings)) <= chars:
            best = text
        elif len(best) < chars // 2:  # the levels above say little, such as `Part I`
            return _list_longest(headings, chars)
        else:
            break
    return best


def _list_longest(headings: Sequence[Heading], chars: int) -> str:
    ends = [*(heading.page for heading in headings[1:]), headings[-1].page + 1]
    longest_first = sorted(range(len(headings)), key=lambda n: headings[n].page - ends[n])
    best = ""
    for count in range(2, len(headings)):
        chosen = [headings[index] for index in sorted(longest_first[:count])]
        if len(text := _list_headings("Some sections", chosen)) > chars:
            break
        best = text
    return best


def _list_headings(title: str, headings: Sequence[Heading]) -> str:
    entries = []
    for heading in headings:
        words = clip(heading.title, _LONGEST_HEADING, "…")
        entries.append(f"{words} p{heading.page}" if heading.page else words)
    return f"{title}: {'; '.join(entries)}"


def _without_scans(file: OpenFile, document: Document) -> tuple[list[str], list[Part]]:
    """The notes and the main parts, with one note in place of all the unread scans."""
    main = [part for part in document.parts if not part.aside]
    scans = [str(part.page) for part in main if part.page in file.unread_scans]
    notes = [f"Scanned pages, not shown: {listing(scans)}."] if scans else []
    return [*document.notes, *notes], [part for part in main if part.page not in file.unread_scans]


def _keep_first_rows(part: Part, rows: int, chars: int) -> Part:
    """A sheet's header rows may lie below a title, among its rows."""
    head, rule, body = part.text[: 4 * chars].partition("---|\n")
    lines, names = body.split("\n"), part.header.split("\n")[1:]
    header_rows = lines.index(names[-1]) + 1 if names and names[-1] in lines else 0
    return replace(part, text=head + rule + "\n".join(lines[: header_rows + rows]))


def _fit(notes: Sequence[str], parts: Sequence[Part], ending: str, chars: int) -> View:
    room = max(chars - len(ending) - 1, 1)
    notes = [clip("\n".join(notes), max(room // 2, 1), " …")] if notes else []
    room -= sum(len(note) + 1 for note in notes)
    shown = []
    for part in (part for part in parts if part.text):
        if (left := room - len(replace(part, text="").labelled)) <= 0:
            break
        shown.append(replace(part, text=clip(part.text, left, "")))
        room = left - len(part.text) - 2
    return _join(notes, shown, ending)


def _join(notes: Sequence[str], parts: Sequence[Part], ending: str) -> View:
    parts = [part for part in parts if part.text]
    body = "\n\n".join(part.labelled for part in parts)
    return View("\n".join(filter(None, [*notes, body, ending])), parts)
