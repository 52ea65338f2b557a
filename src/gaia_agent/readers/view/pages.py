"""Shows a document one page at a time, always saying which part that is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gaia_agent.common.document import Document, Part
from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import counted

_FOOTER_ROOM = 160
_LEAST_ROOM = 200


class _Slice(NamedTuple):
    part: Part
    start: int
    end: int

    @property
    def text(self) -> str:
        again = _continuation_label(self.part, self.start)
        return (again if self.start else _label(self.part)) + self.part.text[self.start : self.end]


def show(document: Document, chars: int | None, page: int | None = None) -> str:
    """At most `chars` characters; None for everything."""
    if chars is None:
        return _joined(*document.notes, document.text)
    if document.unit:
        return _numbered_pages(document, chars, page or 1)
    notes = _notes(document, chars)
    room = _room(document, chars)
    pages = list(_paginate(document.parts, room))
    contents = clipped(_contents(pages), _contents_room(chars), " …]") if page is None else ""
    main = next((n for n, page in enumerate(pages) if page and page[0].part.aside), len(pages))
    if main > 1 and document.overview and page is None:
        rest = f"[A summary. The whole is {len(pages):,} pages: use find, or page=1 and on.]"
        return _joined(notes, clipped(document.overview, room), contents, rest)
    number = page or 1
    check_page(document.name, number, len(pages), "page")
    text = "\n\n".join(piece.text.strip("\n") for piece in pages[number - 1])
    if number == main < len(pages):
        return _joined(notes, text, _index(document, pages, chars))
    return _joined(notes, text, contents, _footer(document, number, len(pages)))


def _room(document: Document, chars: int) -> int:
    around = len(_notes(document, chars)) + _FOOTER_ROOM + len(document.name)
    around += _contents_room(chars)
    return max(chars - around, _LEAST_ROOM)


def page_starts(document: Document, chars: int) -> list[list[tuple[int, int]]]:
    """For each part: where in its text each page starts, and that page's number."""
    starts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    pages = list(_paginate(document.parts, _room(document, chars)))
    for number, pieces in enumerate(pages if len(pages) > 1 else [], 1):
        for piece in pieces:
            starts[id(piece.part)].append((piece.start, number))
    return [starts[id(part)] for part in document.parts]


def one_page(document: Document, number: int) -> Document:
    """One of a document's own pages, as a document that can itself be paged."""
    check_page(document.name, number, len(document.parts), document.unit)
    return replace(
        document, parts=[replace(document.parts[number - 1], aside=False)], unit="", overview=""
    )


def check_page(name: str, number: int, count: int, unit: str) -> None:
    if not 1 <= number <= count:
        raise ToolError(f"There is no {unit} {number}: {name} has {counted(count, unit)}.")


def clipped(text: str, chars: int, ending: str = "\n[…]") -> str:
    if len(text) <= chars:
        return text
    return (text[: _break_point(text, 0, max(chars - len(ending), 1))].rstrip() + ending)[:chars]


def _numbered_pages(document: Document, chars: int, first: int) -> str:
    unit, count = document.unit, sum(not part.aside for part in document.parts)
    if not 1 <= first <= len(document.parts):
        check_page(document.name, first, count, unit)
    notes, room = _notes(document, chars), _room(document, chars)
    shown: list[str] = []
    left = room
    for part in document.parts[first - 1 : count if first <= count else None]:
        if (left := left - len(part.labelled) - 2) < -2 or not part.text:  # no text: not yet read
            break
        shown.append(part.labelled)
    last = first + max(len(shown), 1) - 1
    onward = f" Next: page={last + 1}." if last < len(document.parts) else ""
    if count <= last < len(document.parts):
        onward = f" Not shown: {document.parts[last].place}, on page={last + 1}."
    if not shown:
        start = next(_paginate([document.parts[first - 1]], room))
        rest = f'Its rest: source="{document.name}#page={first}", page=2.'
        return _joined(
            notes, start[0].text, f"[The start of {unit} {first} of {count}. {rest}{onward}]"
        )
    span = f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"
    span = f"{span} of {count}" if first <= count else f"what follows the {unit}s"
    footer = "" if len(shown) == len(document.parts) else f"[Shown: {span}.{onward}]"
    return _joined(notes, *shown, footer)


def _paginate(parts: Sequence[Part], room: int) -> Iterator[list[_Slice]]:
    page: list[_Slice] = []
    left = room
    for part in parts:
        start = 0
        while start < len(part.text) or not start:
            lead = len(_continuation_label(part, start) if start else _label(part))
            if page and (part.aside or left - lead < min(len(part.text) - start, room // 4)):
                yield page
                page, left = [], room
            end = _break_point(part.text, start, max(left - lead, room // 4))
            page.append(_Slice(part, start, end))
            left = 0 if end < len(part.text) else left - lead - (end - start) - 2
            start = end or 1
    yield page


def _break_point(text: str, start: int, room: int) -> int:
    """Where to end a stretch of text: after a line if possible, else after a word."""
    if start + room >= len(text):
        return len(text)
    for mark in ("\n", " "):
        if (found := text.rfind(mark, start + room // 2, start + room)) >= 0:
            return found + 1
    return start + room


def _label(part: Part) -> str:
    return f"[{part.place}]\n" if part.place else ""


def _continuation_label(part: Part, start: int) -> str:
    place = f"[{part.place}, continued]\n" if part.place else ""
    among_rows = part.header and part.text.startswith("| ", start)
    return place + (f"{clipped(part.header, 600, ' …')}\n" if among_rows else "")


def _contents(pages: list[list[_Slice]]) -> str:
    later = [
        f"{piece.part.place} on page={number}"
        for number, pieces in enumerate(pages[1:], 2)
        for piece in pieces
        if piece.part.place and not piece.start
    ]
    return f"[Further on: {', '.join(later)}]" if later else ""


def _index(document: Document, pages: list[list[_Slice]], chars: int) -> str:
    """Ends the main text with a list of the asides, each of which starts a page."""
    asides = [
        f"{page[0].part.place} ({len(page[0].part.text):,} characters) page={number}"
        for number, page in enumerate(pages, 1)
        if page[0].part.aside and not page[0].start
    ]
    index = f"[End of the main text. Not shown: {'; '.join(asides)}. Find searches them all.]"
    return clipped(index, _contents_room(chars) + _FOOTER_ROOM + len(document.name) - 4, " …]")


def _contents_room(chars: int) -> int:
    return min(chars // 16, 1000)


def _notes(document: Document, chars: int) -> str:
    return clipped("\n".join(document.notes), max(chars // 3, _LEAST_ROOM))


def _footer(document: Document, number: int, count: int) -> str:
    if count == 1:
        return ""
    # Whoever gets another tool's long result has not yet seen its handle.
    how = f'read source="{document.name}", ' if document.kind == "result" else ""
    onward = f"Next: {how}page={number + 1}, or use find." if number < count else "This is the end."
    return f"[Shown: page {number} of {count}. {onward}]"


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
