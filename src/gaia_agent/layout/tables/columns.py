"""Finds a table's columns from the white space between its cells."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gaia_agent.layout.geometry import Box, Line, Span, cut
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.text import NUMBER, YEAR, is_amount, join_words

_WIDE_SPACE = 0.41  # of a line's height
_THOUSANDS = re.compile(r"\W{0,3}\d{1,3} \d{3}([.,]\d+)?\W{0,3}")


def find_columns(header: list[Line], body: list[Line], rules: Rules) -> list[Span]:
    celled = [line for line in body if len(line) > 1] or [max(header + body, key=len)]
    pieces = [piece for line in celled for box in line for piece in _cut_finely(box)]
    named = [[piece for box in line for piece in _cut_at_wide_gaps(box)] for line in header]
    columns = _spans(pieces)
    rows = [[piece for box in line for piece in _cut_at_wide_gaps(box)] for line in celled]
    index = 0
    while index + 1 < len(columns):
        if _are_apart(columns, index, named, rows, rules):
            index += 1
        else:
            columns[index : index + 2] = [(columns[index][0], columns[index + 1][1])]
    if rules.walls(columns[0][0], columns[-1][1], celled[0][0].y):
        return columns
    return _with_empty_columns(columns, max(reversed(header), key=len, default=[]))


def _spans(pieces: list[Box]) -> list[Span]:
    """Narrow pieces come first, so that a cell which spans columns does not join them."""
    spans: list[Span] = []
    for piece in sorted(pieces, key=lambda box: box.width):
        end = bisect(spans, (piece.right,))
        crossed = [n for n in range(max(end - 2, 0), end) if spans[n][1] > piece.left]
        if not crossed:
            spans.insert(end, (piece.left, piece.right))
        elif len(crossed) == 1:
            left, right = spans[crossed[0]]
            spans[crossed[0]] = min(left, piece.left), max(right, piece.right)
    return spans


def _are_apart(
    columns: list[Span], index: int, header: list[Line], rows: list[Line], rules: Rules
) -> bool:
    """Whether a column and the next are two, and not ragged parts of one."""
    first, second = columns[index : index + 2]
    apart = across = wide = 0
    for row in rows:
        near = [box for box in row if box.right > first[0] and box.left < second[1]]
        if any(box.left < first[1] and box.right > second[0] for box in near):
            across += 1
        elif near and near[0].left < first[1] and near[-1].right > second[0]:
            apart += 1
            wide += any(b.left - a.right > 0.6 * a.height for a, b in pairwise(near))
    places = [{nearest_column(box, columns) for box in line} for line in header]
    if any({index, index + 1} <= own for own in places):
        return across <= apart or _has_only_numbers(rows, first, second)
    if rules.walls(first[1] - 1, second[0] + 1, rows[len(rows) // 2][0].y):
        return True
    # Under a header that names only one of them, a few rows with a gap make no column.
    return apart > across and (wide > 1 or len(rows) < 4 or apart * 2 >= len(rows))


def _has_only_numbers(rows: list[Line], first: Span, second: Span) -> bool:
    """Numbers in neighbouring columns may be a mere space apart."""
    words = (word for row in rows for box in row for word in box.words)
    return all(NUMBER.fullmatch(w.text) for w in words if w.overlap(first[0], second[1]) > 0)


def _with_empty_columns(columns: list[Span], names: Line) -> list[Span]:
    """Adds the columns that have a name but no cells."""
    places = [nearest_column(box, columns) for box in names]
    added = []
    for box, place in zip(names, places, strict=True):
        rivals = (other for other, own in zip(names, places, strict=True) if own == place)
        owner = max(rivals, key=lambda other: other.overlap(*columns[place]))
        # With a name for each column, one is spare only before a name flush with the first column.
        is_sure = len(names) != len(columns) or box.right < owner.left < columns[0][0] + 1
        if owner is not box and is_sure and not count_crossed(box, columns):
            added.append((box.left, box.right))
    return sorted(columns + added)


def _wide_gaps(phrase: Box) -> Iterator[tuple[Box, Box]]:
    """The neighbouring words that more than a space may divide."""
    gaps = [b.left - a.right for a, b in pairwise(phrase.words)]
    narrowest = min(gaps)
    for (a, b), gap in zip(pairwise(phrase.words), gaps, strict=True):
        # Dots lead to a page number. Where all gaps are alike, only a number marks a new cell.
        is_wide = gap > _WIDE_SPACE * b.height or gap > max(0.3 * b.height, 1.5 * narrowest)
        if is_wide and "." not in (a.text, b.text):
            number = NUMBER.fullmatch(a.text) or NUMBER.fullmatch(b.text)
            if (number or len(gaps) == 1 or gap > 1.3 * narrowest) and not is_typed_space(a, b):
                yield a, b


def _number_gaps(phrase: Box) -> Iterator[tuple[Box, Box]]:
    for a, b in pairwise(phrase.words):
        are_numbers = NUMBER.fullmatch(b.text) and NUMBER.fullmatch(a.text)
        is_date = a.text.endswith(",") and YEAR.fullmatch(b.text)
        if are_numbers and not (is_date or _THOUSANDS.fullmatch(f"{a.text} {b.text}")):
            yield a, b


def is_typed_space(a: Box, b: Box, slack: float = 0.04) -> bool:
    """In a typewriter's font, a space is as wide as a letter."""
    gap = b.left - a.right
    return all(abs(word.width / len(word.text) - gap) < slack * gap for word in (a, b))


def _cut_at_wide_gaps(phrase: Box) -> list[Box]:
    if len(phrase.words) < 2:
        return [phrase]
    return cut(phrase, {b for _, b in _wide_gaps(phrase)})


def _cut_finely(phrase: Box) -> list[Box]:
    """At every place where a cell could end."""
    if len(phrase.words) < 2:
        return [phrase]
    return cut(phrase, {b for _, b in (*_wide_gaps(phrase), *_number_gaps(phrase))})


def split_at_columns(line: Line, columns: Sequence[Span]) -> Line:
    """Divides a phrase that is really several cells, set closer than cells usually are."""
    return [piece for box in line for piece in _cells_of(box, columns)]


def _cells_of(phrase: Box, columns: Sequence[Span]) -> list[Box]:
    if len(phrase.words) < 2:
        return [phrase]

    def place(box: Box) -> int:  # a row's label may lie before the first column
        return -1 if box.right < columns[0][0] else nearest_column(box, columns)

    gaps = [*_wide_gaps(phrase), *_number_gaps(phrase)]
    label, last = phrase.words[-2:]
    in_place = (
        abs(last.left - left) + abs(last.right - right) < last.height / 2 for left, right in columns
    )
    if is_amount(last.text) and any(in_place):  # a long label may reach up to its amount
        gaps.append((label, last))
    pieces = cut(phrase, {b for a, b in gaps if place(a) < place(b)})
    return pieces if all(count_crossed(piece, columns) < 2 for piece in pieces) else [phrase]


def nearest_column(box: Box, columns: Sequence[Span]) -> int:
    after = bisect(columns, (box.right,))
    first = max(bisect(columns, (box.left,)) - 1, 0)
    return max(range(first, min(after + 1, len(columns))), key=lambda n: box.overlap(*columns[n]))


def count_crossed(box: Box, columns: Sequence[Span]) -> int:
    return sum(box.left < right and left < box.right for left, right in columns)


def place_in_columns(line: Line, columns: Sequence[Span]) -> list[Line]:
    """Each column's phrases. One that spans columns goes to the first of them."""
    cells: list[Line] = [[] for _ in columns]
    for box in split_at_columns(line, columns):
        place = nearest_column(box, columns)
        while place and not cells[place - 1] and box.left < sum(columns[place - 1]) / 2:
            place -= 1
        cells[place].append(box)
    return cells


def cell_text(cell: Line) -> str:
    return join_words(box.text for box in cell)
