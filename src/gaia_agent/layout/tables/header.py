"""Finds how many of the first lines of a table that has few rules are its header."""

from collections.abc import Callable
from itertools import islice
from statistics import fmean, mode

from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Box, Line, Span, gap_between, rows_of
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.tables.rows import CLOSER, interlocks, row_spacing
from gaia_agent.layout.tables.ruled_cells import are_entries
from gaia_agent.layout.text import (
    could_be_names,
    count_words,
    holds_data,
    is_amount,
    is_placeholder,
    is_wordy,
)

_MOST_LINES = 8
_MOST_WORDS = 12  # in the name of a column of words


def count_header_lines(lines: list[Line], rules: Rules, table: Span) -> int:
    """0 if the table begins with data."""
    first, second = ([box.text for box in line] for line in lines[:2])
    if len(first) > 1 and are_entries(first, second):
        return 0
    is_long = any(count_words(box.text) > _MOST_WORDS for box in lines[0])
    if is_long and not any(is_amount(box.text) for line in lines for box in line[1:]):
        return 0
    top = _TableTop(lines, rules, table)
    for count in (top.count_by_rule, top.count_if_data_comes_first, top.count_above_numbers):
        if (depth := count()) is not None:
            return depth
    return top.count_above_words()


def begins_with_entry(table: Block, words: list[Box], font_of: Callable[[Box], str]) -> bool:
    """Whether its first row is no header, but a label and a value in the fonts of the others."""
    if len(table.columns) != 2 or table.header_rows != 1 or not all(table.rows[0]):
        return False
    if all(is_amount(value) for _, value in table.rows[1:] if value):
        return False
    inside, edge = list(filter(table.area.holds, words)), table.columns[1][0]
    sides = rows_of(w for w in inside if w.x < edge), rows_of(w for w in inside if w.x >= edge)
    labels, values = ([font_of(line[0]) for line in side] for side in sides)
    is_usual = all(len(own) > 1 and own[0] == mode(own[1:]) for own in (labels, values))
    return is_usual and labels[0] != values[0]


class _TableTop:
    """The first lines of a table. Each `count_` method gives None where it does not apply."""

    def __init__(self, lines: list[Line], rules: Rules, table: Span) -> None:
        self._lines = lines
        shortest_label = min(line[0].right for line in lines if len(line) > 1)
        self._labels_end = max(shortest_label, table[0] + 3 * lines[0][0].height)
        # The first line with cells, the first with data, and those that have a rule above them.
        self._first = first = next(n for n, line in enumerate(lines) if len(line) > 1)
        self._data = self._find_data()
        if self._is_numbered(first) and self._is_numbered(first + 1):
            self._data = min(self._data, first)
        below = range(first + 1, min(len(lines), _MOST_LINES + 2))
        self._ruled = [n for n in below if rules.divide(lines[n - 1], lines[n], table)]
        amounts = [is_amount(text) for text in self._cells(self._data)]
        self._is_numeric = self._data <= _MOST_LINES and sum(amounts) * 3 > len(amounts) * 2

    def _find_data(self) -> int:
        """A lone number among names, where the rows are all numbers, is a name too."""
        with_data = (n for n in range(len(self._lines)) if holds_data(self._cells(n)))
        shares = {
            n: fmean(not is_wordy(text) for text in self._cells(n))
            for n in islice(with_data, _MOST_LINES)
        }
        least = max(shares.values(), default=0) / 4
        return next((n for n, share in shares.items() if share > least), len(self._lines))

    def count_by_rule(self) -> int | None:
        lines, ruled = self._lines, self._ruled
        if not ruled or ruled[0] > min(self._data, _MOST_LINES):
            return None
        whole = [lines[n] for n in range(ruled[0]) if self._has_label(n) and len(lines[n]) > 1]
        if sum(not line[0].text.lstrip("(")[:1].islower() for line in whole) > 2:
            return None  # they are rows of words
        # Rules may also part headings from the names below them, which have no label.
        depth = ruled[0]
        for below in ruled[1:]:
            has_more = len(lines[depth]) > len(lines[depth - 1]) + 1
            is_stacked = below == ruled[1] == self._data and (
                has_more or not self._has_label(depth)
            )
            is_labelled = any(map(self._has_label, range(depth, below)))
            are_names = self._is_numeric and len(lines[below - 1]) > 1 and not is_labelled
            if below > self._data or not (is_stacked or are_names):
                break
            depth = below
        while depth - 1 > self._first and self._is_section_label(depth - 1):
            depth -= 1
        return depth

    def count_if_data_comes_first(self) -> int | None:
        """Treats a row of numbers, such as ages, as the header if it is unlabelled or ruled off."""
        data, count = self._data, len(self._lines)
        is_ruled = self._ruled[:1] == [data + 1]
        if data > self._first and not (is_ruled and not self._cells(data - 1)):
            return None
        has_own_rule = is_ruled and data + 2 not in self._ruled and count > data + 3
        others_labelled = all(map(self._has_label, range(data + 1, min(data + 3, count))))
        lacks_label = not self._has_label(data) and others_labelled and len(self._lines[data]) > 1
        if has_own_rule or lacks_label:
            return data + 1
        if data > self._first:
            return None
        return data if data and self._cells(data - 1) else 0

    def count_above_numbers(self) -> int | None:
        if not self._is_numeric or len(self._cells(self._data)) < 2:
            return None
        end = next(filter(self._is_numbered, range(self._first + 1, self._data)), self._data)
        named = [n for n in range(end) if self._cells(n)]
        if not named or any(all(map(is_placeholder, self._cells(n))) for n in named[1:]):
            return None
        return named[-1] + 1

    def count_above_words(self) -> int:
        """The first line with cells, and the lines that only finish it."""
        lines = self._lines
        may_be_entry = (
            not self._is_numeric and self._data > 1 and not self._first and self._has_label(0)
        )
        if may_be_entry and not could_be_names([box.text for box in lines[0]]):
            return 0
        depth, spacing = self._first + 1, row_spacing(lines)
        while depth < min(self._data, len(lines) - 1, _MOST_LINES):
            above, line = lines[depth - 1 : depth + 1]
            is_near = gap_between(above, line) < spacing - CLOSER or interlocks(above, line)
            may_be_remark = self._is_numeric or gap_between(above, line) < 1
            starts_row = self._has_label(depth) and not (may_be_remark and line[0].text[0] == "(")
            under_headings = (
                self._is_numeric and len(line) > 1 and not any(map(self._has_label, range(depth)))
            )
            if starts_row and not (is_near or under_headings):
                break
            depth += 1
        return depth

    def _cells(self, index: int) -> list[str]:
        """A line's texts without its label; none past the table's end."""
        line = self._lines[index] if index < len(self._lines) else []
        return [box.text for box in line if box.left >= self._labels_end]

    def _has_label(self, index: int) -> bool:
        return index < len(self._lines) and self._lines[index][0].left < self._labels_end

    def _is_numbered(self, index: int) -> bool:
        return self._has_label(index) and is_amount(self._lines[index][0].text)

    def _is_section_label(self, index: int) -> bool:
        return not self._cells(index) and gap_between(*self._lines[index - 1 : index + 1]) > 0.3
