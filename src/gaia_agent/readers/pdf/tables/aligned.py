"""Finds tables without rules, from the alignment of their text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median_high

from gaia_agent.readers.pdf.blocks import NUMBER, Block, Row, Span
from gaia_agent.readers.pdf.geometry import Box, around
from gaia_agent.readers.pdf.prose import join_words, paragraphs

_MARKER = re.compile(r"\W|o|\(?(\d{1,3}|[a-z]|[ivx]+)[.)]|\[\w+]|\d+(\.\d+)+")
_CLOSER = 0.2  # of a line's height: a line that much nearer than the rows are continues its row


def blocks_of(rows: list[Row]) -> Iterator[Block]:
    """The rows of one column of a page, as paragraphs and tables."""
    prose: list[Row] = []
    start = 0
    while start < len(rows):
        end = _table_end(rows, start)
        if table := _table(rows[start:end]):
            yield from paragraphs(prose)
            yield table
            prose = []
        else:
            prose += rows[start:end]
        start = end
    yield from paragraphs(prose)


def columns_of(rows: Sequence[Row]) -> list[Span]:
    """From the fullest rows, since a heading may span columns."""
    usual = median_high(map(len, rows))
    spans: list[Span] = []
    full = (box for row in rows if len(row) >= usual for box in row)
    for box in sorted(full, key=lambda box: box.left):
        if spans and box.left <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], box.right))
        else:
            spans.append((box.left, box.right))
    if len(spans) < usual:  # one wide cell bridges a gap
        typical = [sorted(row, key=lambda box: box.left) for row in rows if len(row) == usual]
        middle = [
            (median_high(b.left for b in column), median_high(b.right for b in column))
            for column in zip(*typical, strict=True)
        ]
        fitting = sum(all(_crossed(box, middle) == 1 for box in row) for row in typical)
        return middle if fitting > 3 and fitting > 0.7 * len(typical) else spans
    return spans


def split_at_columns(row: Row, columns: Sequence[Span]) -> Row:
    """Divides a phrase that is really several cells, set closer than cells usually are."""
    return [piece for box in row for piece in _pieces(box, columns)]


def _pieces(phrase: Box, columns: Sequence[Span]) -> list[Box]:
    def place(box: Box) -> int:
        return -1 if box.right < columns[0][0] else _nearest(box, columns)  # as for a row's label

    pieces = _cut(phrase, {b for a, b in _wide_gaps(phrase) if place(a) < place(b)})
    return pieces if all(_crossed(piece, columns) < 2 for piece in pieces) else [phrase]


def _split_at_gutters(rows: list[Row]) -> list[Row]:
    """Divides phrases at wide gaps that run down the whole table."""
    boxes = [box for row in rows for box in row]
    gaps = [(a, b) for box in boxes for a, b in _wide_gaps(box) if not _is_typed_space(a, b)]
    words = [word for box in boxes for word in box.words or [box]] if gaps else []
    starts = set()
    for a, b in gaps:
        x = (a.right + b.left) / 2
        repeated = sum(c.right < x < d.left for c, d in gaps) > 1
        over_columns = all(
            sum(w.left < o.right and o.left < w.right for w in words) > 2 for o in (a, b)
        )
        crossing = sum(word.left < x < word.right for word in words)  # a heading may
        if (repeated or over_columns) and crossing < 2:
            starts.add(b)
    return [[piece for box in row for piece in _cut(box, starts)] for row in rows]


def _wide_gaps(phrase: Box) -> Iterator[tuple[Box, Box]]:
    """The neighbouring words that more than a space may divide."""
    gaps = [b.left - a.right for a, b in pairwise(phrase.words)]
    for (a, b), gap in zip(pairwise(phrase.words), gaps, strict=True):
        # Dots lead to a page number. Where all gaps are alike, only a number marks a new cell.
        if gap > 0.41 * b.height and "." not in (a.text, b.text):
            number = NUMBER.fullmatch(a.text) or NUMBER.fullmatch(b.text)
            if number or len(gaps) == 1 or gap > 1.3 * min(gaps):
                yield a, b


def _is_typed_space(a: Box, b: Box) -> bool:
    """In a typewriter's font, a space is as wide as a letter."""
    gap = b.left - a.right
    return all(abs(word.width / len(word.text) - gap) < 0.04 * gap for word in (a, b))


def _cut(phrase: Box, starts: set[Box]) -> list[Box]:
    """In pieces, of which each but the first begins with one of these words."""
    if starts.isdisjoint(phrase.words):
        return [phrase]
    edges = [0, *(n for n, word in enumerate(phrase.words) if word in starts), len(phrase.words)]
    groups = [phrase.words[start:end] for start, end in pairwise(edges)]
    return [replace(around(g, join_words(word.text for word in g)), words=g) for g in groups]


def _nearest(box: Box, columns: Sequence[Span]) -> int:
    overlaps = [min(box.right, right) - max(box.left, left) for left, right in columns]
    return overlaps.index(max(overlaps))


def _under_header(rows: list[Row], columns: list[Span]) -> list[Span]:
    """The header's columns, where sparse, ragged or differently aligned rows have hidden them."""
    header = max(rows[:2], key=len)
    named = [(box.left, box.right) for box in header]
    if len(named) < 3 or (len(named) == len(columns)) or len(header) < max(map(len, rows)):
        return columns
    places = [[_nearest(box, named) for box in row] for row in rows]
    if sum(len(set(own)) == len(own) for own in places) < 0.8 * len(rows):
        return columns
    if len(named) < len(columns) and not any(len(row) == len(named) for row in rows[2:]):
        return columns  # the header leaves a column unnamed
    return named


def fill(row: Row, columns: Sequence[Span]) -> list[str]:
    cells: list[list[str]] = [[] for _ in columns]
    for box in row:
        overlaps = [min(box.right, right) - max(box.left, left) for left, right in columns]
        # A heading that spans columns goes to the first of them.
        free = (n for n, overlap in enumerate(overlaps) if overlap > 0 and not cells[n])
        cells[next(free, overlaps.index(max(overlaps)))].append(box.text)
    return [join_words(cell) for cell in cells]


def _crossed(box: Box, columns: Sequence[Span]) -> int:
    return sum(box.left < right and left < box.right for left, right in columns)


def _has_cells(row: Row) -> bool:
    return len(row) > 2 or (len(row) == 2 and not _MARKER.fullmatch(row[0].text))


def _gap(above: Row, row: Row) -> float:
    """In heights of a line."""
    return (row[0].top - above[0].bottom) / max(row[0].height, 1)


def _interlocks(above: Row, row: Row) -> bool:
    """Whether two lines are half a line apart, as where a row's cells are centred in its height."""
    spans = [(box.left, box.right) for box in above]
    return _gap(above, row) < -0.2 and not any(_crossed(box, spans) for box in row)


def _spacing(rows: list[Row]) -> float:
    """The least gap between two rows, judged by the lines that fill every column."""
    most = max(map(len, rows))
    full = [index for index, row in enumerate(rows) if len(row) == most]
    # Between two such lines may lie wrapped ones. The widest gap there parts the rows.
    gaps = (max(map(_gap, rows[a:b], rows[a + 1 : b + 1])) for a, b in pairwise(full))
    return min(gaps) if len(full) > 2 else -1


def _table_end(rows: list[Row], start: int) -> int:
    end = start + 1
    if not _has_cells(rows[start]):
        return end
    fullest = rows[start]
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[index - 1]
        gap = _gap(above, row)
        if len(row) <= len(fullest) > 2 and gap <= 2.2:
            row = rows[index] = split_at_columns(row, [(box.left, box.right) for box in fullest])
        fullest = max(fullest, row, key=len)
        last = next(row for row in reversed(rows[start:end]) if len(row) > 1)
        cells = [(box.left, box.right) for box in last]
        if gap > 2.2 or index - end > 4 or (len(row) == 1 and _crossed(row[0], cells) > 1):
            break
        wraps = index == end and gap < 0.4
        wraps = wraps and (row[0].left > cells[0][1] or gap < _spacing(rows[start:end]) - _CLOSER)
        if _has_cells(row) or wraps or _interlocks(above, row):
            end = index + 1
    return end


def _table(rows: list[Row]) -> Block | None:
    rows = _split_at_gutters(rows) if len(rows) > 2 else rows
    celled = [row for row in rows if len(row) > 1]
    if len(celled) < 2:
        return None
    columns = _under_header(celled, columns_of(celled))
    if len(columns) < 2 or len(celled) + len(columns) < 5:
        return None
    if _is_justified_prose(celled, columns):
        return None
    grid: list[list[str]] = []
    spacing = _spacing(rows)
    for above, row in zip([rows[0], *rows], rows, strict=False):
        cells, gap = fill(row, columns), _gap(above, row)
        near = gap < spacing - _CLOSER or _interlocks(above, row)
        if grid and gap < 0.4 and (_continues(cells) or (near and _fits(grid[-1], cells))):
            grid[-1] = [join_words(pair) for pair in zip(grid[-1], cells, strict=True)]
        else:
            grid.append(cells)
    return Block(around([box for row in rows for box in row]), "", rows, grid, columns)


def _is_justified_prose(rows: list[Row], columns: list[Span]) -> bool:
    """Stretched spaces are narrower than a table's gaps, and line up only by chance."""
    gaps = ((b.left - a.right) / max(a.height, 1) for row in rows for a, b in pairwise(row))
    regular = sum(len(row) == len(columns) for row in rows)
    return max(gaps) < 2 and (regular < 3 or regular * 2 < len(rows))


def _fits(above: list[str], cells: list[str]) -> bool:
    """Whether two lines can be one row: no number would join another."""
    pairs = zip(above, cells, strict=True)
    return not any(a and b and not re.search(r"[^\W\d]", a + b) for a, b in pairs)


def _continues(cells: list[str]) -> bool:
    """Whether a line is the rest of the wrapped cells above it."""
    words = all(re.search(r"[^\W\d]", cell) for cell in cells if cell)
    lower = any(cell[:1].islower() for cell in cells)
    sparse = sum(map(bool, cells)) * 2 <= len(cells)
    return words and not all(cells) and (lower or (not cells[0] and sparse))
