"""Delimited text, with any separator, a title above its header, or decimal commas."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gaia_agent.document import Part
from gaia_agent.readers import tables
from gaia_agent.readers.formats.text import text_of
from gaia_agent.readers.sheets.grid import KEEP_NA, header_index
from gaia_agent.readers.source import Parsed, Source, counted

_SEPARATORS = "\t;|,"  # the rarer in ordinary text wins a tie
_SAMPLE_ROWS = 200
_NUMBER = re.compile(r"-?\d[\d.,]*")
_COMMA_NUMBER = re.compile(r"([^\w,.]{0,3})(\d{1,3}(?:[.\s]\d{3})+|\d+)(?:,(\d+))?([^\w,.]{0,3})")
_GROUPED = re.compile(r"-?(\d+|[1-9]\d{0,2}(\.\d{3}){1,2})")

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoting: bool = True

    def rows(self, text: str) -> Iterator[Row]:
        """The rows that hold something, numbered as a spreadsheet would."""
        csv.field_size_limit(2**31 - 1)
        lines = (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
            skipinitialspace=self.separator != "\t",
        )
        for number, row in enumerate(reader, 1):
            if any(cells := list(map(str.strip, row))):
                yield number, cells

    def sample(self, text: str) -> list[Row]:
        return list(itertools.islice(self.rows(text), _SAMPLE_ROWS))

    def fit(self, text: str) -> tuple[float, int]:
        """The share of rows that have the usual number of cells, and that number."""
        rows = self.sample(text[:100_000])
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))
        return count / max(len(rows), 1), width


def looks_delimited(head: str) -> bool:
    """Whether text under another name is surely a table."""
    dialect = _dialect(head)
    rows = dialect.sample(head)
    cells = [cell for _, row in rows for cell in row]
    prose = dialect.separator in ",;" and f"{dialect.separator} " in head.partition("\n")[0]
    short = sum(map(len, cells)) < 30 * len(cells)
    named = len(rows) > 2 and all(cell and not _NUMBER.fullmatch(cell) for cell in rows[0][1])
    return named and dialect.fit(head)[0] > 0.9 and short and not prose


def read(source: Source) -> Parsed:
    decoded = text_of(source)
    text, dialect, skipped = _unwrapped(decoded.text)
    limits = source.settings
    start = list(itertools.islice(dialect.rows(text), limits.big_rows + _SAMPLE_ROWS))
    if not start:
        return Parsed([Part("", "(Every cell is empty.)")])
    top = header_index([cells for _, cells in start[:_SAMPLE_ROWS]])
    header_row, names = start[top]
    sample = [cells for _, cells in start[top + 1 :]]
    commas = _decimal_comma_columns(sample, dialect)
    big = len(start) - top - 1 > limits.big_rows
    # Rows need their numbers unless counting from the header gives them.
    numbered = big or start[-1][0] != len(start) - top
    body = _Body(max(len(_trimmed(cells)) for _, cells in start[top:]), commas, numbered)
    body.add(itertools.islice(dialect.rows(text), top + 1, None), limits.edge_rows)

    names = [*map(tables.escaped, names), *[""] * (body.width - len(names))]
    header = tables.line(["row", *names] if numbered else names)
    head = [f"{counted(body.count, 'row')} below the header, {counted(body.width, 'column')}"]
    if any(map(_NUMBER.fullmatch, names)):
        head.append(f"The header holds numbers. If it is data, there are {body.count + 1:,} rows.")
    head += [f"Row {n}, above the header: {', '.join(filter(None, c))}" for n, c in start[:top]]
    if big:
        dotted = {
            n for row in sample for n, cell in enumerate(row) if re.fullmatch(r"[^.]+\.\d.*", cell)
        }
        grouped = bool(dotted & {*commas}) or bool(commas and re.search(r"\d\.\d{3},\d", text))
        options = {
            "sep": dialect.separator != "," and dialect.separator,
            "encoding": decoded.encoding != "utf-8" and decoded.encoding,
            "skiprows": header_row - 1 + skipped,
            "decimal": bool(commas) and ",",
            "thousands": grouped and ".",
            # Else pandas takes the points out of 31.01.2024 too.
            "dtype": grouped and dict.fromkeys(sorted(dotted - {*commas}), "str"),
            "quoting": not dialect.quoting and csv.QUOTE_NONE,
        }
        head.append(_load(source.name, options))
    head += [header, tables.rule(body.width + numbered)]
    notes = decoded.notes + ["Decimal commas are shown as points."] * bool(commas)
    overview = "\n".join(head + body.summary()) if big else ""
    return Parsed([Part("", "\n".join(head + body.chunks), header)], notes, overview)


def _unwrapped(text: str) -> tuple[str, _Dialect, int]:
    """The table itself, its dialect, and how many lines stood before it."""
    skipped = 0
    if text.startswith("```") and text.rstrip().endswith("```"):  # pasted from a chat
        text, skipped = text.partition("\n")[2].rstrip().removesuffix("```"), 1
    if stated := re.match(r'(?i)"?sep=(.)"?\n', text):
        text, skipped = text[stated.end() :], skipped + 1
    dialect = _Dialect(stated[1]) if stated else _dialect(text)
    return text, _Dialect(dialect.separator, not _has_open_quote(text, dialect)), skipped


def _load(name: str, options: Mapping[str, object]) -> str:
    given = "".join(f", {key}={value!r}" for key, value in options.items() if value)
    return f"Load it with: import pandas as pd; df = pd.read_csv({name!r}{given}, {KEEP_NA})"


def _dialect(text: str) -> _Dialect:
    fits = {separator: _Dialect(separator).fit(text) for separator in _SEPARATORS}
    best = max(share for share, _ in fits.values())
    near = [separator for separator, (share, _) in fits.items() if share >= best * 0.8]
    only_in_numbers = not re.search(r"(?<!\d),|,(?!\d)", text[:100_000])
    if len(near) > 1 and only_in_numbers:
        near = [separator for separator in near if separator != ","]
    elif only_in_numbers and re.fullmatch(r"[^\n\d,]+\n(\s*-?\d+(,\d+)?\s*$)+", text[:2000], re.M):
        return _Dialect(";")  # one column of numbers with decimal commas
    return _Dialect(max(near, key=lambda separator: fits[separator]) if best else ",")


def _has_open_quote(text: str, dialect: _Dialect) -> bool:
    """Whether a quote that is never closed would swallow the rows after it."""
    if text.count('"') % 2 == 0:
        return False
    after = text[text.rindex('"') :]
    opens = text[: -len(after)][-1:] in ("", "\n", dialect.separator)
    return opens and "\n" in after.rstrip()


def _decimal_comma_columns(rows: list[list[str]], dialect: _Dialect) -> list[int]:
    """Columns of numbers whose comma cannot be a thousands mark. `1,234` alone stays as it is."""
    numeric, sure = [], False
    for index, column in enumerate(itertools.zip_longest(*rows, fillvalue="")):
        filled = [cell for cell in column if re.search(r"\d", cell)]
        numbers = [number for cell in filled if (number := _COMMA_NUMBER.fullmatch(cell))]
        if len(numbers) == len(filled) and any(number[3] for number in numbers):
            own = any(n[3] and (len(n[3]) != 3 or len(n[2]) > 3 or n[2] == "0") for n in numbers)
            # Between commas, a quoted "1,2" may as well be a list; prices have two decimals.
            prices = all(len(n[3] or "00") == 2 for n in numbers)
            if dialect.separator != "," or prices:
                numeric.append(index)
                sure |= own
        elif dialect.separator != "," and _are_grouped(filled):
            numeric.append(index)
    return numeric if sure else []


def _are_grouped(cells: list[str]) -> bool:
    """Beside decimal commas, `1.234` is a whole number."""
    return "." in "".join(cells) and all(map(_GROUPED.fullmatch, cells))


class _Body:
    """The rows as text, in chunks: a string for each row would double a big file's memory."""

    def __init__(self, width: int, commas: list[int], numbered: bool) -> None:
        self.width = width
        self.count = 0
        self.chunks: list[str] = []
        self._commas = commas
        self._numbered = numbered
        self._first: list[str] = []
        self._last: list[str] = []

    def add(self, rows: Iterator[Row], edge: int) -> None:
        while lines := [self._line(*row) for row in itertools.islice(rows, 5000)]:
            self.count += len(lines)
            self.chunks.append("\n".join(lines))
            self._first = self._first or lines[:edge]
            self._last = (self._last + lines)[-edge:]

    def summary(self) -> list[str]:
        hidden = self.count - len(self._first) - len(self._last)
        if hidden <= 0:
            return self.chunks
        return [*self._first, f"… {counted(hidden, 'row')} not shown …", *self._last]

    def _line(self, number: int, cells: list[str]) -> str:
        for index in self._commas:
            if index < len(cells) and (found := _COMMA_NUMBER.fullmatch(cells[index])):
                whole, fraction = re.sub(r"\D", "", found[2]), found[3]
                cells[index] = f"{found[1]}{whole}{f'.{fraction}' if fraction else ''}{found[4]}"
        line = " | ".join(_trimmed(cells))
        if "\n" in line or line.count("|") >= len(cells):
            line = " | ".join(map(tables.escaped, cells))
        self.width = max(self.width, len(cells))
        lead = f"{number} | " if self._numbered else ""
        return f"| {lead}{line}{' | ' * (self.width - len(cells))} |"


def _trimmed(cells: list[str]) -> list[str]:
    """A separator at the end of each line makes no column."""
    while not cells[-1]:
        cells.pop()
    return cells
