"""An attachment's preview. Its last line says whether anything is left to read."""

from contextlib import suppress
from dataclasses import replace

from gaia_agent.common.document import Document, Part
from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError
from gaia_agent.readers.open_file import OpenFile
from gaia_agent.readers.view.pages import clipped

_WHOLE = "\n[This is the whole file.]"
_START = "\n[Only the start; use read for the rest.]"
_FIRST_ROWS = "\n[Only the first rows; compute with `python`. Use read with find for a row.]"
_MEMBERS = "\n[Use read for the members not shown.]"
_PICTURES = "\n[This is all the text; its pictures and embedded files are not shown.]"
_MAIN = "\n[This is the main text. Use read for a list of the rest.]"
_SPEECH = "\n[This is all the speech, as a machine heard it.]"
_ROWS_SHOWN, _MEMBERS_TRIED = 6, 20


async def preview_text(file: OpenFile, chars: int, meter: Meter | None = None) -> str:
    """With a meter, scanned pages and speech are read too."""
    document = await file.view(1, chars + 1, meter)
    text = _text(document, chars)
    ending = _START if file.has_unread_pages else _PICTURES if file.files else _WHOLE
    if file.is_media:
        ending = _SPEECH
    if file.is_archive:
        text, ending = await _with_members(file, text, chars - len(_MEMBERS))
    if ending in (_WHOLE, _PICTURES) and any(part.aside for part in document.parts):
        ending = _MAIN
    if len(text) + len(ending) <= chars:
        return text + ending
    ending = _START
    if not file.is_archive and any(part.header for part in document.parts):
        parts = [_first_rows(part, chars) for part in document.parts]
        text, ending = _text(replace(document, parts=parts), chars), _FIRST_ROWS
    elif document.overview:
        text = "\n".join([*document.notes, document.overview])
    return (clipped(text, max(chars - len(ending), 1), "") + ending)[:chars]


def _text(document: Document, chars: int) -> str:
    """Cut, where it is long, to just over `chars` a part."""
    main = (part for part in document.parts if not part.aside)
    start = [replace(part, text=part.text[: chars + 1]) for part in main if part.text]
    return "\n".join([*document.notes, replace(document, parts=start).text])


def _first_rows(part: Part, chars: int) -> Part:
    head, rule, rows = part.text[: chars + 1].partition("---|\n")
    return replace(part, text=head + rule + "\n".join(rows.split("\n")[:_ROWS_SHOWN]))


async def _with_members(archive: OpenFile, listing: str, room: int) -> tuple[str, str]:
    """The listing with the small members that fit, and the ending that is then true."""
    text, shown = listing, 0
    for name in archive.parsed.members[:_MEMBERS_TRIED]:
        with suppress(ToolError):
            if len(text) < room and (member := await archive.small_member(name, room)):
                inline = f"\n\n[{name}]\n{_text(await member.view(1, room, None), room)}"
                if len(text) + len(inline) <= room:
                    text, shown = text + inline, shown + 1
    whole = shown == len(archive.parsed.members) and len(archive.files) == shown
    return text, _WHOLE if whole and "\nSkipped " not in listing else _MEMBERS
