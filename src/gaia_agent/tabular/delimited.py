"""Splits delimited text into rows, whatever its separator and however it is quoted."""

import csv
import io
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterator

NumberedRow = tuple[int, list[str]]  # its number, as in a spreadsheet, and its cells

SEPARATORS = "\t;|,"  # a tie goes to the earlier, which is rarer in prose
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rmd", ".txt", "")
_SAMPLE_ROWS, _SAMPLE_CHARS = 200, 100_000
_MARKDOWN_RULE = re.compile(r"^[ >]*+\|? *+:?-++:? *+\|[-:| ]*+$", re.M)


class Reader:
    """Iterates over the rows that hold something.

    A row that is not valid CSV is split again with its stray quotation marks as text, so that one
    such mark cannot swallow the rows after it. `width` is the usual number of cells, if known.
    """

    def __init__(self, text: str, separator: str, width: int = 0, skip: int = 0) -> None:
        self.separator = separator
        self.line = 0  # where the latest row starts
        self.stray_quotes: list[int] = []  # row numbers
        self.maybe_joined: list[int] = []  # rows whose lines would each make a whole row
        self._text, self._width, self._skip = text, width, skip

    def __iter__(self) -> Iterator[NumberedRow]:
        csv.field_size_limit(2**31 - 1)
        lines = itertools.islice(_lines(self._text), self._skip, None)
        returned: deque[str] = deque()
        taken: list[str] = []

        def feed() -> Iterator[str]:
            while line := returned.popleft() if returned else next(lines, ""):
                taken.append(line)
                yield line

        reader = self._strict(feed())
        self.line = self._skip + 1
        for number in itertools.count(1):
            try:
                cells = next(reader)
                if len(taken) > 1:
                    self._check_line_breaks(taken, number)
            except StopIteration:
                return
            except csv.Error:
                cells, used = self._lenient(taken, number)
                returned.extendleft(reversed(taken[used:]))
                del taken[used:]
                reader = self._strict(feed())
            is_rule = self.separator == "|" and number == 2 and has_markdown_table(taken[0])
            if any(cells := list(map(str.strip, cells))) and not is_rule:
                yield number, cells
            self.line += len(taken)
            taken.clear()

    def _strict(self, lines: Iterator[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)

    def _check_line_breaks(self, lines: list[str], number: int) -> None:
        if self._width > 1 and all(line.count(self.separator) == self._width - 1 for line in lines):
            if self.separator == "\t":  # cells seldom hold tabs, and many TSV files never quote
                raise csv.Error
            self.maybe_joined.append(number)

    def _lenient(self, lines: list[str], number: int) -> tuple[list[str], int]:
        """Splits a malformed row, preferring the usual width. Returns its cells and lines used."""
        readings = [(self._split(lines[0]), 1), (lines[0].split(self.separator), 1)]
        if 1 < len(lines) <= _SAMPLE_ROWS:
            readings.append((self._split("".join(lines)), len(lines)))
        cells, used = next((r for r in readings if len(r[0]) == self._width), readings[0])
        if any('"' in cell for cell in cells):
            self.stray_quotes.append(number)
        return cells, used

    def _split(self, text: str) -> list[str]:
        """Quotation marks count only where they stand at both ends of a cell."""
        mark = re.escape(self.separator)
        field = rf' *"((?:""|\\"|[^"]|"(?! *{mark}))*+)" *{mark}|(?! *")([^{mark}]*){mark}'
        line = text.rstrip("\n") + self.separator
        cells = []
        for quoted, bare, rest in re.findall(rf"{field}|(.+)", line, re.S):
            if rest:  # this mark is never closed, so no later one is
                cells += ["" if c.strip() == '""' else c for c in rest.split(self.separator)[:-1]]
            else:
                cells.append(bare or re.sub(r'["\\]"', '"', quoted))
        return cells


def open_text(text: str) -> Reader:
    """A reader with the separator that the text states or uses. Lines must end in `\\n`."""
    skip = 0
    if text.startswith("```") and text.rstrip().endswith("```"):  # pasted from a chat
        text, skip = text.rstrip().removesuffix("```"), 1
    head = text[:_SAMPLE_CHARS].split("\n", skip)[-1]
    if stated := re.match(r'(?i)"?sep=([^"\n])"?\n', head):
        head, skip = head[stated.end() :], skip + 1
    separator = stated[1] if stated else _separator(head)
    return Reader(text, separator, _fit(head, separator)[1], skip)


def has_markdown_table(text: str) -> bool:
    """Whether it has the line of dashes that follows such a table's header."""
    return "|" in text and bool(_MARKDOWN_RULE.search(text))


def looks_delimited(head: str) -> bool:
    """Whether text with another extension is surely a table."""
    if has_markdown_table(head):
        return False
    separator = _separator(head)
    rows = [cells for _, cells in itertools.islice(Reader(head, separator), _SAMPLE_ROWS)]
    cells = [cell for row in rows for cell in row]
    prose = separator in ",;" and f"{separator} " in head.partition("\n")[0]
    short = sum(map(len, cells)) < 30 * len(cells)
    named = len(rows) > 2 and not any(re.fullmatch(r"(-?\d[\d.,]*)?", cell) for cell in rows[0])
    return named and _fit(head, separator)[0] > 0.9 and short and not prose


def _lines(text: str) -> Iterator[str]:
    """A million characters at a time, because `StringIO` takes four bytes for each."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 1_000_000) + 1 or len(text)
        yield from io.StringIO(text[start:end])
        start = end


def _fit(head: str, separator: str) -> tuple[float, int]:
    """The share of rows that have the usual number of cells, and that number."""
    rows = [cells for _, cells in itertools.islice(Reader(head, separator), _SAMPLE_ROWS)]
    rows = [cells for cells in rows if not cells[0].startswith("# ")] or rows
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))
    return count / max(len(rows), 1), width


def _separator(head: str) -> str:
    fits = {separator: _fit(head, separator) for separator in SEPARATORS}
    best = max(share for share, _ in fits.values())
    near = [separator for separator, (share, _) in fits.items() if share >= best * 0.8]
    only_in_numbers = not re.search(r"(?<!\d),|,(?!\d)", head)
    if len(near) > 1 and only_in_numbers:
        near = [separator for separator in near if separator != ","]
    elif only_in_numbers and re.match(r"[^\n\d,]+\n(\s*-?\d+(,\d+)?[ ]*\n)++.*\Z", head[:2000]):
        return ";"  # one column of numbers with commas
    return max(near, key=lambda separator: fits[separator]) if best else ","
