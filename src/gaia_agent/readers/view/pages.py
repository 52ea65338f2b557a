"""Shows a document one page at a time, always saying which part that is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from typing import NamedTuple

from gaia_agent.common.document import Document, Part, View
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

    @property
    def shown(self) -> list[Part]:
        """The text that is shown of the part, preceded by any repeated header."""
        texts = [_repeated_header(self.part, self.start), self.part.text[self.start : self.end]]
        return [replace(self.part, text=text) for text in texts if text]


def show(document: Document, chars: int | None, page: int | None = None) -> View:
    """At most `chars` characters; None for everything. `page` is where a view starts."""
    if chars is None:
        return View(join_blocks(*document.notes, document.text), document.parts)
    if document.unit:
        first, count = page or 1, count_pages(document)
        return show_pages(document, range(first, max(first, count) + 1), chars)
    notes = clip_notes(document, chars)
    room = _room(document, chars)
    pages = list(_paginate(document.parts, room))
    contents = clip(_contents(pages), _contents_room(chars), " …]") if page is None else ""
    main = next((n for n, page in enumerate(pages) if page and page[0].part.aside), len(pages))
    if main > 1 and document.overview and page is None:
        rest = f"[A summary. The whole is {len(pages):,} pages: use find, or page=1 and on.]"
        overview = clip(document.overview, room)
        return View(
            join_blocks(notes, overview, contents, rest), _parts_in_overview(document, overview)
        )
    number = page or 1
    check_page(document.name, number, len(pages), "page")
    text = "\n\n".join(piece.text.strip("\n") for piece in pages[number - 1])
    shown = [part for piece in pages[number - 1] for part in piece.shown]
    if number == main < len(pages):
        return View(join_blocks(notes, text, _index(document, pages, chars)), shown)
    return View(join_blocks(notes, text, contents, _footer(document, number, len(pages))), shown)


def show_pages(
    document: Document, numbers: Sequence[int], chars: int | None, remark: str = ""
) -> View:
    """As many of a document's own pages as fit. `remark` goes into the closing line."""
    unit, count = document.unit, count_pages(document)
    if not 1 <= numbers[0] <= len(document.parts):
        check_page(document.name, numbers[0], count, unit)
    wanted = [document.parts[number - 1] for number in numbers]
    if chars is None:
        return show(replace(document, parts=wanted), None)
    notes, room = clip_notes(document, chars), _room(document, chars) - len(remark)
    shown: list[Part] = []
    left = room + 2
    for part in wanted:
        left -= len(part.labelled) + 2
        if left < 0 or not part.text:  # no text: not yet read
            break
        shown.append(part)
    onward = _onward(document, numbers, max(len(shown), 1)) + remark
    if not shown:
        (start,) = next(_paginate(wanted[:1], room))
        rest = f'Its rest: source="{document.name}#page={numbers[0]}", page=2.'
        footer = f"[The start of {unit} {numbers[0]} of {count}. {rest}{onward}]"
        return View(join_blocks(notes, start.text, footer), start.shown)
    units = unit if len(shown) == 1 else f"{unit}s"
    span = f"{units} {format_pages(numbers[: len(shown)])} of {count}"
    if numbers[0] > count:
        span = f"what follows the {unit}s"
    footer = "" if len(shown) == len(document.parts) else f"[Shown: {span}.{onward}]"
    return View(join_blocks(notes, *(part.labelled for part in shown), footer), shown)


def count_pages(document: Document) -> int:
    return sum(not part.aside for part in document.parts)


def format_pages(numbers: Sequence[int]) -> str:
    """Such as `3-5,9`, as `page` takes it."""
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ",".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)


def _onward(document: Document, numbers: Sequence[int], done: int) -> str:
    if done < len(numbers):
        return f" Next: page={format_pages(numbers[done:])}."
    last = numbers[-1]
    if last < count_pages(document):
        return f" Next: page={last + 1}."
    if last < len(document.parts):
        return f" Not shown: {document.parts[last].label}, on page={last + 1}."
    return ""


def _parts_in_overview(document: Document, overview: str) -> list[Part]:
    """What an overview shows of each part: its summary, or else its first lines."""
    if not any(part.summary for part in document.parts):
        return [Part("", overview)]
    lines = set(overview.split("\n"))
    shown = []
    for part in document.parts:
        brief = (part.summary or part.text[: len(overview)]).split("\n")
        if text := "\n".join(takewhile(lines.__contains__, brief)):
            shown.append(replace(part, text=text))
    return shown


def _room(document: Document, chars: int) -> int:
    around = len(clip_notes(document, chars)) + _FOOTER_ROOM + len(document.name)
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


def clip(text: str, chars: int, ending: str = "\n[…]") -> str:
    if len(text) <= chars:
        return text
    return (text[: _break_point(text, 0, max(chars - len(ending), 1))].rstrip() + ending)[:chars]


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
    return f"[{part.label}]\n" if part.label else ""


def _continuation_label(part: Part, start: int) -> str:
    label = f"[{part.label}, continued]\n" if part.label else ""
    header = _repeated_header(part, start)
    return f"{label}{header}\n" if header else label


def _repeated_header(part: Part, start: int) -> str:
    is_among_rows = start and part.text.startswith("| ", start)
    return clip(part.header, 600, " …") if is_among_rows else ""


def _contents(pages: list[list[_Slice]]) -> str:
    later = [
        f"{piece.part.label} on page={number}"
        for number, pieces in enumerate(pages[1:], 2)
        for piece in pieces
        if piece.part.label and not piece.start
    ]
    return f"[Further on: {', '.join(later)}]" if later else ""


def _index(document: Document, pages: list[list[_Slice]], chars: int) -> str:
    """Ends the main text with a list of the asides, each of which starts a page."""
    asides = [
        f"{page[0].part.label} ({len(page[0].part.text):,} characters) page={number}"
        for number, page in enumerate(pages, 1)
        if page[0].part.aside and not page[0].start
    ]
    index = f"[End of the main text. Not shown: {'; '.join(asides)}. Find searches them all.]"
    return clip(index, _contents_room(chars) + _FOOTER_ROOM + len(document.name) - 4, " …]")


def _contents_room(chars: int) -> int:
    return min(chars // 16, 1000)


def clip_notes(document: Document, chars: int) -> str:
    return clip("\n".join(document.notes), max(chars // 3, _LEAST_ROOM))


def _footer(document: Document, number: int, count: int) -> str:
    if count == 1:
        return ""
    # Name the handle, since the model has not seen it if another tool gave this result.
    how = f'read source="{document.name}", ' if document.kind == "result" else ""
    onward = f"Next: {how}page={number + 1}, or use find." if number < count else "This is the end."
    return f"[Shown: page {number} of {count}. {onward}]"


def join_blocks(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
