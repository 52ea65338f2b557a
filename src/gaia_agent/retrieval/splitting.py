"""Cuts a document into pieces that can be ranked and understood alone."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from gaia_agent.common.document import Part
from gaia_agent.settings.sections.retrieval import RetrievalSettings

_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_RULE = re.compile(r"\|[ :|-]+\|")
_NUMBER_CELL = re.compile(r"\| *[-+$€£]?\d[\d ,.%/:-]*\|")
_MORE_HEADER_ROWS = 3


def split(parts: Iterable[Part], settings: RetrievalSettings) -> list[Part]:
    size, overlap = settings.piece_chars, min(settings.overlap_chars, settings.piece_chars // 3)
    if settings.splitting == "size":
        return [
            Part(part.place, text) for part in parts for text in _by_size(part.text, size, overlap)
        ]
    pieces = []
    for part in parts:
        for headings, lines in _sections(part.text):
            place = " > ".join(filter(None, [part.place, *headings]))
            texts = _by_structure(lines, part.header, size, overlap)
            pieces += [Part(place, text) for text in texts]
    return pieces


def header_above(lines: list[str], number: int) -> range:
    """The line numbers of the header of the table that holds this line; empty outside a table."""
    start = number
    while start and lines[start].startswith("|") and lines[start - 1].startswith("|"):
        start -= 1
    return (
        range(start, min(start + _header_lines(lines[start:]), number))
        if start < number
        else range(0)
    )


def _sections(text: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each heading's lines, with the headings above it."""
    above: dict[int, str] = {}
    lines: list[str] = []
    fenced = False
    for line in text.splitlines():
        fenced ^= line.startswith("```")
        if not fenced and (heading := _HEADING.fullmatch(line)):
            yield list(above.values()), lines
            level, lines = len(heading[1]), []
            above = {n: title for n, title in above.items() if n < level}
            above[level] = heading[2][:80]
        lines.append(line)
    yield list(above.values()), lines


def _by_structure(lines: list[str], header: str, size: int, overlap: int) -> Iterator[str]:
    if header:
        yield from _rows([line for line in lines if line not in header.splitlines()], header, size)
    elif len(whole := "\n".join(lines)) <= size:
        yield from _by_size(whole, size, overlap)
    else:
        for is_table, group in groupby(lines, lambda line: line.startswith("|")):
            block = list(group)
            if is_table and len(block) > 2:
                top = _header_lines(block)
                yield from _rows(block[top:], "\n".join(block[:top]), size)
            else:
                yield from _by_size("\n".join(block), size, overlap)


def _header_lines(table: list[str]) -> int:
    """A header may have several rows: a title, groups, then the columns' own names."""
    top = 2 if _RULE.fullmatch(table[1]) else 1
    ahead = table[top : top + _MORE_HEADER_ROWS + 1]
    return top + next((n for n, row in enumerate(ahead) if _NUMBER_CELL.search(row)), 0)


def _rows(rows: list[str], header: str, size: int) -> Iterator[str]:
    """Whole rows, each batch under the table's header."""
    batch, length = [header], 0
    for row in rows:
        # Only a row far longer than a piece is cut: it could not be shown otherwise.
        for text in _by_size(row, 4 * size, 0):
            if length and length + len(text) > size:
                yield "\n".join(batch)
                batch, length = [header], 0
            batch.append(text)
            length += len(text) + 1
    yield "\n".join(batch)


def _by_size(text: str, size: int, overlap: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            breaks = (text.rfind(mark, start + size // 2, end) for mark in ("\n", ". ", " "))
            end = next((found + 1 for found in breaks if found > 0), end)
        if piece := text[start:end].strip():
            yield piece
        if end >= len(text):
            return
        start = text.find(" ", end - overlap, end) + 1 or end - overlap
