"""Cuts a document's parts into pieces: sections to rank, and lines and sentences to show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gaia_agent.common.document import Part
from gaia_agent.common.tables import Span

_HEADING_OR_FENCE = re.compile(r"^(?:(#{1,6}) +(\S.*)|```)", re.M)
_SENTENCE_CHARS = 300
_LONGEST_ROW = 3000


@dataclass(frozen=True)
class Piece:
    """A stretch of a part, under these headings. `order` is the part's position among all."""

    part: Part
    order: int
    start: int
    end: int
    headings: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.part.text[self.start : self.end]

    @property
    def mark(self) -> str:
        """Such as `sheet Plan` or `Fleet > Boats`."""
        return " > ".join(filter(None, [self.part.label, *self.headings]))

    @property
    def is_row(self) -> bool:
        return self.part.text.startswith("|", self.start)


def split(
    part: Part, order: int, size: int, overlap: int = 0, *, by_headings: bool = True
) -> Iterator[Piece]:
    """Pieces of at most `size` characters, except that a table's row is kept whole."""
    overlap = min(overlap, size // 3)
    sections = find_sections(part.text) if by_headings else [((), (0, len(part.text)))]
    for headings, span in sections:
        for start, end in _by_size(part.text, span, size, overlap):
            yield Piece(part, order, start, end, headings)


def split_into_lines(piece: Piece) -> Iterator[Piece]:
    """Each row or line that is not blank; a long line a few sentences at a time."""
    text, start = piece.part.text, piece.start
    while start < piece.end:
        newline = text.find("\n", start, piece.end)
        end = newline if newline >= 0 else piece.end
        for first, last in _by_size(text, (start, end), _SENTENCE_CHARS, 0):
            yield replace(piece, start=first, end=last)
        start = end + 1


def find_sections(text: str) -> Iterator[tuple[tuple[str, ...], Span]]:
    """The stretch from each heading to the next, with the headings above it."""
    above: dict[int, str] = {}
    start, is_fenced = 0, False
    for found in _HEADING_OR_FENCE.finditer(text):
        if not found[1]:
            is_fenced = not is_fenced
        elif not is_fenced:
            yield tuple(above.values()), (start, found.start())
            level, start = len(found[1]), found.start()
            above = {n: title for n, title in above.items() if n < level}
            above[level] = found[2][:80]
    yield tuple(above.values()), (start, len(text))


def _by_size(text: str, span: Span, size: int, overlap: int) -> Iterator[Span]:
    start, stop = span
    while start < stop:
        end = _break_point(text, start, size, stop)
        if text[start:end].strip():
            yield start, start + len(text[start:end].rstrip())
        if end >= stop:
            return
        is_among_rows = text.startswith("\n|", end - 1) or text.startswith("|\n", end - 2)
        space = text.find(" ", max(end - overlap, start + 1), end)
        start = end if is_among_rows or space < 0 else space + 1


def _break_point(text: str, start: int, size: int, stop: int) -> int:
    """After a line if possible, else after a sentence, else after a word."""
    if start + size >= stop:
        return stop
    newline = text.rfind("\n", start, start + size)
    last_line = newline + 1 if newline >= 0 else start
    if text.startswith("|", last_line):
        if last_line > start:
            return last_line
        row_end = text.find("\n", start, start + _LONGEST_ROW)
        return min(row_end + 1 if row_end >= 0 else start + _LONGEST_ROW, stop)
    for mark in ("\n", ". ", " "):
        if (found := text.rfind(mark, start + size // 3, start + size)) >= 0:
            return found + len(mark)
    return start + size
