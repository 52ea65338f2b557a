"""Lays out a reader's text in pages of paragraphs and tables, with the quote or cell marked."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice, pairwise, takewhile
from typing import NamedTuple

from gaia_agent.answer import Evidence
from gaia_agent.common.document import Part
from gaia_agent.common.quotes import Span, quote_places, search_quote, without_markup, words
from gaia_agent.tabular.areas import column_number

_PAGE_CHARS = 20_000
_MOST_PLACES = 5000  # of one quote
_CONTEXT_CHARS = 200
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_CELLS = re.compile(r"([A-Z]{1,3})(\d{1,9})(?::([A-Z]{1,3})(\d{1,9}))?")
_FOR_THE_MODEL = "Load it with: df = load_table("
_FOOTNOTE_LINK = re.compile(r"\[(\[[^\[\]\n]{1,30}\])\]\((?:[^()\s]|\([^()\s]*\))*+\)")


class MarkedText(NamedTuple):
    before: str
    marked: str
    after: str


@dataclass
class Row:
    cells: list[MarkedText]
    is_header: bool = False


@dataclass(frozen=True)
class Block:
    """Either lines of text or a table."""

    lines: list[MarkedText] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class TextPage:
    number: int
    page_count: int
    place: str
    blocks: list[Block]
    places: int  # how often the quote stands in the cited sheet or page, or else in the document


class _Cited(NamedTuple):
    part: int
    marks: list[Span]
    places: int


def lay_out_page(
    parts: Sequence[Part], evidence: Evidence | None, number: int | None, read: str = ""
) -> TextPage:
    """Without a `number`, the page that holds the quote. `read` is what the model read it in."""
    if any(part.place.startswith("sheet ") for part in parts):
        parts = [part for part in parts if part.place]  # without the workbook's index
    parts = [replace(part, text=_strip_links(part.text)) for part in parts] or [Part("", "")]
    cited, marks, places = _find_marks(parts, evidence, read) if evidence else _Cited(0, [], 0)
    pages = [(index, span) for index, part in enumerate(parts) for span in _split(part.text)]
    if number is None:
        first = marks[0][0] if marks else 0
        number = sum((index, span[0]) <= (cited, first) for index, span in pages)
    number = min(max(number, 1), len(pages))
    index, (start, end) = pages[number - 1]
    part, own_marks = parts[index], marks if index == cited else []
    # A later page of a table repeats its header.
    header = "".join(f"{row}\n|---|\n" for row in part.header.splitlines()) if start else ""
    shift = len(header) - start
    shifted = [(left + shift, right + shift) for left, right in own_marks if right > start]
    blocks = _blocks(header + part.text[start:end], shifted)
    return TextPage(number, len(pages), part.place, blocks, places)


def _strip_links(text: str) -> str:
    return without_markup(_FOOTNOTE_LINK.sub(r"\1", text))


def _find_marks(parts: Sequence[Part], evidence: Evidence, read: str) -> _Cited:
    indexes: Sequence[int] = range(len(parts))
    if evidence.sheet is not None:
        names = (f"sheet {evidence.sheet}", f"sheet {evidence.sheet} (hidden)")
        indexes = [index for index in indexes if parts[index].place in names]
    elif evidence.page and evidence.page <= len(parts):
        indexes = [evidence.page - 1]
    for index in indexes:
        if cells := _find_cells(parts[index], evidence.cells or ""):
            return _Cited(index, cells, 1)
    quote, read = _strip_links(evidence.quote), _strip_links(read)
    found = ((index, span) for index in indexes for span in quote_places(quote, parts[index].text))
    places = list(islice(found, _MOST_PLACES))
    if not places:
        return _Cited(indexes[0] if indexes else 0, [], 0)
    as_read = search_quote(quote, read)
    wanted = _words_around(read, as_read) if as_read else ([], [])

    def likeness(place: tuple[int, Span]) -> tuple[bool, int]:
        part, span = parts[place[0]], place[1]
        sides = zip(_words_around(part.text, span), wanted, strict=True)
        return part.place == evidence.place, sum(_count_shared_start(*side) for side in sides)

    index, span = max(places, key=likeness)
    return _Cited(index, [span], len(places))


def _count_shared_start(first: list[str], second: list[str]) -> int:
    return sum(takewhile(bool, map(operator.eq, first, second)))


def _words_around(text: str, span: Span) -> tuple[list[str], list[str]]:
    """Those before and those after, each with the nearest first."""
    start, end = span
    before = words(text[max(start - _CONTEXT_CHARS, 0) : start])
    return before[::-1], words(text[end : end + _CONTEXT_CHARS])


def _find_cells(sheet: Part, cells: str) -> list[Span]:
    """A sheet's table has the columns' letters as its header, and a number before each row."""
    if not (address := _CELLS.fullmatch(cells)):
        return []
    rows = range(int(address[2]), int(address[4] or address[2]) + 1)
    columns = range(column_number(address[1]), column_number(address[3] or address[1]) + 1)
    letters = sheet.header.partition("\n")[0].strip("| ").split(" | ")[1:]
    spans = []
    for line in re.finditer(r"^\| (\d{1,9}) \|.*", sheet.text, re.MULTILINE):
        if int(line[1]) in rows:
            named = zip(letters, _cell_spans(sheet.text, *line.span())[1:], strict=False)
            spans += [span for letter, span in named if column_number(letter) in columns]
    return spans


def _split(text: str) -> Iterator[Span]:
    """At the ends of lines, where it has any."""
    start = 0
    while len(text) - start > _PAGE_CHARS:
        end = text.rfind("\n", start, start + _PAGE_CHARS) + 1 or start + _PAGE_CHARS
        yield start, end
        start = end
    yield start, len(text)


def _blocks(text: str, marks: Sequence[Span]) -> list[Block]:
    lines = re.finditer(r"^.*", text, re.MULTILINE)
    shown = (line for line in lines if _FOR_THE_MODEL not in line[0])
    blocks = []
    for is_table, group in groupby(shown, key=lambda line: _is_row(line[0])):
        if not is_table:
            blocks.append(Block(lines=[_mark(text, line.span(), marks) for line in group]))
            continue
        rows: list[Row] = []
        for line in group:
            if not line[0].startswith("|---"):
                cells = (_mark(text, span, marks) for span in _cell_spans(text, *line.span()))
                rows.append(Row([MarkedText(*map(_unescape, cell)) for cell in cells]))
            elif rows:
                rows[-1].is_header = True
        blocks.append(Block(rows=rows))
    return blocks


def _is_row(line: str) -> bool:
    return line.startswith(("| ", "|---")) and line.endswith("|")


def _cell_spans(text: str, start: int, end: int) -> list[Span]:
    """Without the space on either side."""
    edges = [edge.start() for edge in _CELL_EDGE.finditer(text, start, end)]
    spans = []
    for left, right in pairwise(edges):
        cell = text[left + 1 : right]
        first = right - len(cell.lstrip())
        spans.append((first, first + len(cell.strip())))
    return spans


def _mark(text: str, span: Span, marks: Sequence[Span]) -> MarkedText:
    start, end = span
    for left, right in marks:
        if left < end and right > start:
            left, right = max(left, start), min(right, end)
            return MarkedText(text[start:left], text[left:right], text[right:end])
    return MarkedText(text[start:end], "", "")


def _unescape(cell: str) -> str:
    return cell.replace("\\|", "|").replace(" <br> ", "\n")
