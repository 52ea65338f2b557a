"""Tells a table from text that lines up by chance, and a clear table from an unclear one."""

import re
from itertools import chain, pairwise

from gaia_agent.layout.code import is_typed
from gaia_agent.layout.geometry import Box, Line, Span
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.tables.columns import cell_text, count_crossed, place_in_columns
from gaia_agent.layout.text import LIST_MARKER, could_be_names, is_amount, is_wordy

# Operators, arrows, the pieces of large brackets, and the letters of formulas.
_SYMBOL = re.compile(
    r"[{}\u2190-\u2211\u2213-\u22ff\u239b-\u23b3\uf8e5-\uf8fe\U0001d400-\U0001d7ff]|=(?!\d)|;$"
)
_LINE_NUMBER = re.compile(r"\d{1,3}:?|>>>|\.\.\.")
_DECIMAL = re.compile(r"\d+\.\d+")
_COMMENT = re.compile(r"(?:#+|//|%+|;+|>>>)(?!\S)")
_THOUSANDS = re.compile(r"\d{3}(?!\d)")
_BRANCH = re.compile(r"[│| ]*(?:[├└]─|[|`+]-- )")
_LEADER = re.compile(r"(?:\. ?){5}")


class Fit:
    """How well the lines of a table that has few rules keep to its columns."""

    def __init__(self, header: list[Line], body: list[Line], columns: list[Span]) -> None:
        self._header, self._body, self._columns = header, body, columns
        self._placed = [place_in_columns(line, columns) for line in header + body]
        self._rows = [row for row in self._placed[len(header) :] if sum(map(bool, row)) > 1]
        # Any line may begin at the margin, so only the later phrases show columns.
        self._values = [box for row in self._rows for box in list(chain(*row))[1:]]
        self._is_numeric = _is_most([not is_wordy(box.text) for box in self._values])
        self._lined_up = self._count_lined_up() / max(len(self._values), 1)

    def is_table(self, rules: Rules) -> bool:
        if not self._body or self._is_contents() or self._is_tree():
            return False
        span = self._columns[0][0], self._columns[-1][1]
        ruled = [rules.divide(a, b, span) for a, b in pairwise(self._header[-1:] + self._body)]
        is_headed = self._has_names() and (any(ruled[:1]) or len(self._columns) > 2)
        top, bottom = self._body[0][0].top, self._body[-1][0].bottom
        is_ruled = min(sum(ruled), len(rules.between(top, bottom))) > max(2, 0.7 * len(ruled))
        if self._is_typed() and not (any(ruled[:1]) or self._has_typed_data()):
            return False
        if len(self._rows) > 2 and (is_headed or is_ruled):
            return self._lined_up > 0.4
        if self._is_list() or self._is_flush_right() or self._is_formula():
            return False
        if not self._header and len(self._rows) * 3 < len(self._body):
            return False
        if self._is_numeric and len(self._rows) > 2:
            return self._lined_up > 0.4
        crossing = [any(count_crossed(b, self._columns) > 1 for b in line) for line in self._body]
        return self._lined_up > 0.6 and sum(crossing) * 2 < len(crossing)

    def is_unclear(self, names: list[list[str]]) -> bool:
        crowded = sum(map(_is_crowded, chain(*self._rows)))
        is_loose = self._lined_up < 0.75 and len(self._columns) > 2
        if is_loose or crowded > len(self._rows) / 10 or _is_tangled(names):
            return True
        # Lines that are out of step, and that the drawing's order did not put into rows.
        astride = sum(_are_astride(a, b) for a, b in pairwise(self._body))
        return (
            astride > max(1, len(self._rows) / 4)
            or self._has_fused_names()
            or self._has_loose_lines()
        )

    def _has_loose_lines(self) -> bool:
        """Whether many lines are no whole rows, and neither labels nor the order show whose."""
        partial = [row for row in self._placed[len(self._header) :] if sum(map(bool, row)) == 1]
        if sum(not row[0] for row in partial) > max(2, 0.4 * len(self._body)):
            return True
        short = (pair for pair in pairwise(self._body) if len(pair[1]) < len(self._columns))
        if any(_runs_into(above, line) for above, line in short):
            return True
        jumps = sum(line[0].order < above[0].order for above, line in pairwise(self._body))
        return jumps > 0 and len(partial) > max(1, len(self._body) / 4)

    def _has_fused_names(self) -> bool:
        """Whether one phrase stands where several columns should each have their name."""
        names = chain(*self._placed[len(self._header) - 1]) if self._header else ()
        across = (box.text for box in names if count_crossed(box, self._columns) > 1)
        return any(text.count(" ") > 2 and text[0] != "(" for text in across)

    def _count_lined_up(self) -> int:
        """The values that share an edge or their middle with another phrase of their column."""
        values, count = set(self._values), 0
        for column in zip(*self._placed, strict=True):
            boxes = list(chain(*column))
            has_name = any(column[: len(self._header)])
            for box in filter(values.__contains__, boxes):
                if has_name and len(boxes) <= len(self._header) + 1:  # its column's only value
                    count += count_crossed(box, self._columns) == 1 and self._has_names()
                else:
                    count += any(other is not box and _line_up(box, other) for other in boxes)
        return count

    def _has_names(self) -> bool:
        names = [box.text for box in chain(*self._header)]
        is_plain = not any(map(_SYMBOL.search, names)) and all(len(name) > 1 for name in names)
        return len(names) > 1 and is_plain and (self._is_numeric or could_be_names(names))

    def _is_formula(self) -> bool:
        """Or code. A table may hold such things too, but then has a header or no holes."""
        lines = self._header + self._body
        symbolic = [any(_SYMBOL.search(box.text) for box in line) for line in lines]
        if sum(symbolic) * 2 < len(lines):
            return False
        full = sum(len(line) == len(self._columns) for line in lines)
        is_full = full > max(2, 0.85 * len(lines))
        return self._lined_up < 0.7 or not (is_full or self._has_names())

    def _is_contents(self) -> bool:
        """Whether dots lead to the end of many lines, and not to several values."""
        led = sum(any(_LEADER.search(box.text) for box in line[-2:]) for line in self._body)
        return led * 4 > len(self._body)

    def _is_tree(self) -> bool:
        """Whether they are a tree of files, whose indents a table would lose."""
        texts = (" ".join(box.text for box in line) for line in self._header + self._body)
        return len(self._columns) < 4 and _is_most([bool(_BRANCH.match(text)) for text in texts])

    def _is_typed(self) -> bool:
        return _is_most([is_typed(line) for line in self._header + self._body if len(line) > 1])

    def _has_typed_data(self) -> bool:
        """Typed lines keep their spaces, so they need be a table only for a column of numbers."""
        if _is_most([bool(_COMMENT.match(line[0].text)) for line in self._body]):
            return False
        columns = list(zip(*self._rows, strict=True))[1:]
        return any(_is_most([is_amount(cell_text(cell)) for cell in own]) for own in columns)

    def _is_list(self) -> bool:
        """Whether they only have a list's marker or a line's number before their text."""
        lines = [line for line in self._header + self._body if len(line) > 1]
        if self._is_numeric or self._has_names():
            return False
        if all(_is_marker(box.text) for line in lines for box in line[:-1]):
            return True
        if not all(_LINE_NUMBER.fullmatch(line[0].text) for line in lines):
            return False
        if _is_most([len(line) != len(self._columns) for line in lines]):
            return True
        is_indented = any(abs(a[1].left - b[1].left) > a[1].height for a, b in pairwise(lines))
        is_short = _is_most([len(line) == 2 for line in lines])
        return is_short and (is_indented or not lines[0][0].text.isdecimal())

    def _is_flush_right(self) -> bool:
        """Whether lines only have a place or a date at their right end, as in a CV."""
        if len(self._columns) > 2 or self._is_numeric or len(self._values) < 2:
            return False
        ends = [row[1][-1] for row in self._placed if row[1]]
        lefts, rights = [box.left for box in ends], [box.right for box in ends]
        return max(rights) - min(rights) < 4 < max(lefts) - min(lefts)


def _is_most(answers: list[bool]) -> bool:
    return sum(answers) * 2 > len(answers)


def _is_marker(text: str) -> bool:
    return bool(LIST_MARKER.fullmatch(text)) and not _DECIMAL.fullmatch(text)


def _line_up(box: Box, other: Box) -> bool:
    if is_amount(box.text) and is_amount(other.text):  # perhaps at their decimal points
        return box.overlap(other.left, other.right) > 0
    shifts = (box.left - other.left, box.right - other.right, box.x - other.x)
    is_measured = box.order < 0  # by OCR, whose edges are not exact
    return min(map(abs, shifts)) < (0.6 if is_measured else 0.25) * box.height


def _is_crowded(cell: Line) -> bool:
    """Whether it rather holds several cells. `12 345` and `12 (3)` count as one number."""
    if any(b.left - a.right > 2 * a.height and len(a.text) > 1 for a, b in pairwise(cell)):
        return True
    words = [word for box in cell for word in box.text.split()]
    if len(words) < 2 or not all(is_amount(word) and word[0] not in "([" for word in words):
        return False
    return not all(map(_THOUSANDS.match, words[1:]))


def _are_astride(above: Line, line: Line) -> bool:
    """Whether a phrase of one reaches far into the level of the other."""
    return any(
        a.bottom - b.top > 0.35 * min(a.height, b.height) and a.overlap(b.left, b.right) < 0
        for a in above
        for b in line
    )


def _runs_into(above: Line, line: Line) -> bool:
    """Whether a text goes on in the next line, though its row was not drawn cell by cell."""
    return any(
        0 < b.order - a.order < len(a.text) + 4
        and a.overlap(b.left, b.right) > 0
        and is_wordy(a.text)
        for a in above[:-1]
        for b in line
    )


def _is_tangled(names: list[list[str]]) -> bool:
    """Whether a heading reaches round the corner of another, as no merged cell can."""
    return any(
        square.count(square[corner]) == 3 and square[corner]
        for above, row in pairwise(names)
        for left, right in pairwise(zip(above, row, strict=True))
        if (square := left + right)
        for corner in (0, 1)
    )
