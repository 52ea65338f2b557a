"""Delimited text, with any separator, a title above its header, or decimal commas."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from gaia_agent.document import Part
from gaia_agent.readers import tables
from gaia_agent.readers.formats.text import text_of
from gaia_agent.readers.sheets.grid import first_and_last, header_index
from gaia_agent.readers.source import Parsed, Source, counted

_SEPARATORS = "\t;|,"  # the rarer in ordinary text wins a tie
_SAMPLE_ROWS = 200
_COMMA_NUMBER = re.compile(r"([^\w,.]{0,3})(\d{1,3}(?:[.\s]\d{3})+|\d+)(?:,(\d+))?([^\w,.]{0,3})")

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
    return len(rows) > 2 and dialect.fit(head)[0] > 0.9 and all(rows[0][1]) and short and not prose


def read(source: Source) -> Parsed:
    decoded = text_of(source)
    text, skipped = decoded.text, 0
    if stated := re.match(r'(?i)"?sep=(.)"?\n', text):
        text, skipped = text[stated.end() :], 1
    dialect = _Dialect(stated[1]) if stated else _dialect(text)
    if _has_open_quote(text, dialect):
        dialect = _Dialect(dialect.separator, quoting=False)
    if not (sample := dialect.sample(text)):
        return Parsed([Part("", "(Every cell is empty.)")])
    top = header_index([cells for _, cells in sample])
    header_row, names = sample[top]
    commas = _decimal_comma_columns([cells for _, cells in sample[top + 1 :]], dialect)
    rows = _rows(itertools.islice(dialect.rows(text), top + 1, None), commas)
    width = max([len(names), *(cells for _, cells, _ in rows)])
    big = len(rows) > source.settings.big_rows
    numbered = big or (rows[-1][0] if rows else header_row) != len(rows) + 1
    header = tables.line(
        [*["row"] * numbered, *map(tables.escaped, names), *[""] * (width - len(names))]
    )
    lines = [
        f"| {f'{number} | ' if numbered else ''}{line}{' | ' * (width - cells)} |"
        for number, cells, line in rows
    ]
    del rows
    head = [f"{counted(len(lines), 'row')} below the header, {counted(width, 'column')}"]
    head += [f"Row {n}, above the header: {', '.join(filter(None, c))}" for n, c in sample[:top]]
    if big:
        options = {
            "sep": dialect.separator != "," and dialect.separator,
            "encoding": decoded.encoding != "utf-8" and decoded.encoding,
            "skiprows": header_row - 1 + skipped,
            "decimal": bool(commas) and ",",
            "thousands": bool(commas and re.search(r"\d\.\d{3},\d", text)) and ".",
            "quoting": not dialect.quoting and csv.QUOTE_NONE,
        }
        given = "".join(f", {key}={value!r}" for key, value in options.items() if value)
        head.append(f"Load it with: {_load(source.name, given)}")
    head += [header, tables.rule(width + numbered)]
    notes = decoded.notes + ["Decimal commas are shown as points."] * bool(commas)
    overview = "\n".join(head + first_and_last(lines, source.settings.edge_rows)) if big else ""
    return Parsed([Part("", "\n".join(head + lines), header)], notes, overview)


def _load(name: str, options: str) -> str:
    # Left to itself, pandas takes the text NA for a blank.
    blanks = "keep_default_na=False, na_values=['']"
    return f"import pandas as pd; df = pd.read_csv({name!r}{options}, {blanks})"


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
    return numeric if sure else []


def _rows(rows: Iterator[Row], commas: list[int]) -> list[tuple[int, int, str]]:
    """Each row's number, count of cells and text; one string a row keeps a big file small."""
    kept = []
    for number, cells in rows:
        for index in commas:
            if index < len(cells) and (found := _COMMA_NUMBER.fullmatch(cells[index])):
                whole, fraction = re.sub(r"\D", "", found[2]), found[3]
                cells[index] = f"{found[1]}{whole}{f'.{fraction}' if fraction else ''}{found[4]}"
        line = " | ".join(cells)
        if "\n" in line or line.count("|") >= len(cells):
            line = " | ".join(map(tables.escaped, cells))
        kept.append((number, len(cells), line))
    return kept
