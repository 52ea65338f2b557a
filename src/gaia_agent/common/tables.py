"""Finds the Markdown tables in a part's text, and the header that belongs to a row."""

import re
from bisect import bisect, bisect_left
from functools import cached_property

from gaia_agent.common.document import Part

Span = tuple[int, int]  # where a stretch of text starts and ends

_RULE = re.compile(r"\n\|[ :]{0,3}---")
_TABLE_END = re.compile(r"\n(?!\|)|\Z")
_AMOUNT = re.compile(r"[-−+($€£ ]{0,4}\d[\d ,.%/:)-]*")
_YEAR = re.compile(r"(19|20)\d\d")
_MORE_HEADER_ROWS = 3


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip())[1:-1]]


def line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return end if end >= 0 else len(text)


def line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


class Tables:
    def __init__(self, part: Part) -> None:
        self._text = part.text
        self._sheet_header = part.header
        self._headers: dict[Span, list[Span]] = {}

    @cached_property
    def _spans(self) -> list[Span]:
        text = self._text
        spans: list[Span] = []
        for rule in _RULE.finditer(text):
            if not spans or rule.start() > spans[-1][1]:
                end = _TABLE_END.search(text, rule.end())
                spans.append((line_start(text, rule.start()), end.start() if end else len(text)))
        return spans

    def table_at(self, offset: int) -> Span | None:
        count = bisect(self._spans, offset, key=lambda span: span[0])
        return self._spans[count - 1] if count and offset < self._spans[count - 1][1] else None

    def count_between(self, start: int, end: int) -> int:
        """How many tables begin in this stretch."""
        return bisect_left(self._spans, (end, 0)) - bisect_left(self._spans, (start, 0))

    def header(self, offset: int) -> list[Span]:
        """The lines that name the columns of the table at this offset, its rule among them."""
        if not (table := self.table_at(offset)):
            return []
        if table not in self._headers:
            self._headers[table] = self._header_lines(*table)
        return self._headers[table]

    def _header_lines(self, start: int, end: int) -> list[Span]:
        text = self._text
        lines: list[Span] = []
        while start < end and len(lines) < _MORE_HEADER_ROWS + 3:
            lines.append((start, line_end(text, start)))
            start = lines[-1][1] + 1
        top = lines[0][0]
        names = self._sheet_header.split("\n")
        if text[top : lines[0][1]] == names[0]:  # a sheet knows which of its rows has the names
            found = ((text.find(f"\n{name}", top, end) + 1, len(name)) for name in names[1:])
            return sorted({*lines[:2], *((at, at + length) for at, length in found if at)})
        rows = [cells(text[first:last]) for first, last in (lines[0], *lines[2:])]
        return lines[: 2 + _count_lower_header_rows(rows)]


def _count_lower_header_rows(rows: list[list[str]]) -> int:
    """A heading that spans columns has their own names in the rows below it."""
    top = rows[0]
    if len(set(top)) == len(top) and all(top[1:]):
        return 0
    for count, row in enumerate(rows[1:]):
        has_amount = any(_AMOUNT.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in row)
        if has_amount or not any(row[1:]):
            return count
    return 1 if len(rows) > 2 else 0
