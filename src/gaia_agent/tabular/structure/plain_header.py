"""Finds a header from its cells' texts alone, as a CSV needs."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..delimited import NumberedRow
from ..numbers import MISSING, PLACEHOLDERS, is_number, is_value
from .cells import (
    YEAR,
    are_values,
    filled_positions,
    gaps_filled,
    has_form_of,
    heads_values,
    is_word,
    may_be_data,
    with_columns,
)

MAX_HEADER_ROWS = 4
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£¥‰]|°.?|[kcmµn]?(g|m|s|l|L|Pa|W|Wh|Hz)[23²³]?(/\w+)?|h|hPa|min|EUR|USD|GBP"
)
# What Excel, Power Query and pandas call the columns of a table whose header they have not found.
_DEFAULT_NAME = re.compile(
    r"(?i)(column|columna|colonn[ae]|coluna|kolom|spalte|столбец|列|열|field|unnamed:) ?\d+"
)
# Excel writes it on the last row of a pivot table's header.
_PIVOT_CORNER = re.compile(
    "Row Labels|Zeilenbeschriftungen|Étiquettes de lignes|Etiquetas de fila|Rótulos de Linha"
    "|Etichette di riga|Названия строк|行标签|行ラベル|행 레이블"
)


class Header(NamedTuple):
    """It is `rows[start:end]`. The two are equal if the table has none."""

    start: int
    end: int
    names: list[str]  # one for each column; some may be empty or repeated


def header_by_content(rows: Sequence[NumberedRow]) -> Header:
    left = min(filled_positions(cells)[0] for _, cells in rows)
    width = max(len(cells) for _, cells in rows)
    grid = [[*cells, *[""] * (width - len(cells))][left:] for _, cells in rows]
    start = _first_table_row(grid)
    if _has_names_below(grid[start], grid[start + 1 :]):
        start += 1
    numeric = _numeric_columns(grid[start + 1 :])
    if _is_data(grid[start], grid[start + 1 :], numeric):
        is_adjacent = start > 0 and rows[start - 1][0] + 1 == rows[start][0]
        if not (is_adjacent and _is_short_header(grid[start - 1], grid[start], numeric)):
            return Header(start, start, [])
        start -= 1
    end = start + 1
    while end - start < MAX_HEADER_ROWS and end + 1 < len(grid):
        if not _continues_header(grid[end - 1], grid[end], grid[end + 1 :]):
            break
        end += 1
    while start and rows[start - 1][0] + 1 == rows[start][0] and end - start < MAX_HEADER_ROWS:
        if not _names_groups(grid[start - 1], grid[start], first=start == 1):
            break
        start -= 1
    return Header(start, end, [""] * left + join_names(_spread_groups(grid[start:end])))


def _is_short_header(row: list[str], first: list[str], numeric: list[int]) -> bool:
    """Whether it names the first columns, and all with numbers, of rows that run on further."""
    names = list(itertools.takewhile(is_word, row))
    numbers = [position for position in numeric if first[position]]
    is_label = any(name.endswith((":", "：")) for name in names)
    return len(names) > 2 and not is_label and bool(numbers) and numbers[-1] < len(names)


def _has_names_below(row: list[str], below: list[list[str]]) -> bool:
    """Whether the row is `Column1, Column2` and so on, and the next is surely the real header."""
    if len(below) < 2 or not all(map(_DEFAULT_NAME.fullmatch, filter(None, row))):
        return False
    return not may_be_data(below[0], below[1:])


def _first_table_row(grid: list[list[str]]) -> int:
    """Titles, comments and export details fill fewer cells than the table's rows."""
    filled = [filled_positions(row) for row in grid]
    later = filled[len(grid) // 3 :]
    usual = max(Counter(map(len, later)).items(), key=lambda pair: pair[::-1])[0]
    last = max(Counter(row[-1] for row in later).items(), key=lambda pair: pair[::-1])[0]
    wide = (
        index
        for index, row in enumerate(filled)
        if (len(row) * 2 > usual or (row[-1] >= last and (len(row) > 1 or usual < 3)))
        and not (re.match(r"#+ .", grid[index][0]) and row[-1] != last)
    )
    start = next(wide, 0)
    # Notes can be wide too. Before the first row of data, a fuller row of words is the header.
    for index in range(start + 1, min(start + 30, len(grid) - 1)):
        if any(map(is_number, grid[index])):
            if filled[index][-1] >= last and len(filled[index]) * 2 > usual:
                break
        elif len(filled[index]) > len(filled[start]):
            numeric = set(_numeric_columns(grid[index + 1 :]))
            names_more = numeric & set(filled[index]) - set(filled[start])
            if names_more or len(filled[index]) > 2 * len(filled[start]):
                start = index
    return start


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    filled = (filter(None, column) for column in zip(*rows, strict=True))
    columns = ([c for c in itertools.islice(cells, 30) if c not in MISSING] for cells in filled)
    return [n for n, cells in enumerate(columns) if sum(map(is_number, cells)) * 2 > len(cells)]


def _is_data(row: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Whether the row is data. `town,2020` (years) and `size,1,2,3` (rising) are headers."""
    if not below:
        return sum(map(is_number, row)) * 2 > len(filled_positions(row)) and not _are_years(row)
    numeric = [n for n in numeric if row[n] and row[n] not in MISSING | PLACEHOLDERS]
    cells = [row[index] for index in numeric]
    if not cells:
        return _has_values_of_columns(row, below)
    if not all(map(is_number, cells)) or heads_values(row, below):
        return False
    if all(YEAR.fullmatch(row[n]) for n in numeric):
        return all(YEAR.fullmatch(below[0][n]) for n in numeric)
    if _counts_in_cycles(cells) and (cells[0] == "0" or len(cells) > 2):
        return False
    labelled = bool(row[0]) and not re.search(r"\d", row[0]) and len(cells) > 2
    plain = [float(cell) for cell in cells if re.fullmatch(r"\d+(\.\d+)?", cell)]
    rising = len(plain) == len(cells) and all(a < b for a, b in itertools.pairwise(plain))
    return bool(row[0] or not any(other[0] for other in below)) and not (labelled and rising)


def _has_values_of_columns(row: list[str], below: list[list[str]]) -> bool:
    """Whether it has cells over dates or amounts, and each has the form of those."""
    pairs = [pair for pair in with_columns(row, below) if pair[0] not in MISSING | PLACEHOLDERS]
    fits = [has_form_of(cell, cells) for cell, cells in pairs if are_values(cells)]
    return bool(fits and row[0]) and all(fits)


def _are_years(row: list[str]) -> bool:
    return all(YEAR.fullmatch(cell) for cell in row if is_number(cell))


def _counts_up(cells: list[str]) -> bool:
    """Whether there are several, and they are like `1, 2, 3`."""
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    return {int(b) - int(a) for a, b in itertools.pairwise(cells)} == {1}


def _counts_in_cycles(cells: list[str]) -> bool:
    """Whether they count up, and perhaps start again at 1, as days and quarters do."""
    starts = [0, *(n for n, cell in enumerate(cells) if n and cell == "1"), len(cells)]
    cycles = [cells[start:end] for start, end in itertools.pairwise(starts)]
    is_mostly_counted = len(cycles) == 1 or len(cells) >= 3 * len(cycles)
    counted = [cycle for cycle in cycles if len(cycle) > 1]
    return is_mostly_counted and bool(counted) and all(map(_counts_up, counted))


def _continues_header(above: list[str], row: list[str], below: list[list[str]]) -> bool:
    """Whether a row holds further names or units, and no data."""
    if _PIVOT_CORNER.fullmatch(row[0]):
        return True
    cells = [row[index] for index in _numeric_columns(below)]
    named = [above[index] for index in filled_positions(above)]
    grouped = len(set(named)) < len(named) or any(
        row[n] and not above[n] for n in range(filled_positions(above)[0], len(row))
    )
    words = [cell for cell in cells if cell not in MISSING and re.search(r"[^-–—?.*x]", cell)]
    # As under a heading that was merged down. A last row of totals may lack its label too.
    lacks_label = not row[0] and all(other[0] for other in below[:-1] or below)
    if numbers := list(filter(is_number, row)):
        if _counts_in_cycles(numbers) and (lacks_label or len(numbers) > 4):  # days under months
            return grouped and not _counts_in_cycles(list(filter(is_number, below[0])))
        return grouped and _are_years(row) and not any(map(YEAR.fullmatch, below[0]))
    if not any(cells):  # nothing in a numeric column tells it from data
        return grouped and lacks_label and (not cells or bool(gaps_filled(above, row, below)))
    if not words or any(word in other for word in words for other in below):
        return False
    if gaps_filled(above, row, below) and not any(map(is_value, row)):
        return True
    if not row[0]:
        return lacks_label
    # A data row mistaken for a header is lost, so words in numeric columns are not proof enough.
    if _has_amounts(row):
        return False
    units = all(map(_UNIT.fullmatch, words)) and len("".join(words)) > 1
    dated = not re.search(r"\d", row[0]) and all(other[0][:1].isdigit() for other in below)
    return units or (len(set(words)) > 1 and (grouped or (dated and len(words) == len(cells))))


def _has_amounts(row: list[str]) -> bool:
    """Such as `$5` or `(12)`, but not the unit `($000)` or the column numbers `(1)`, `(2)`."""
    values = [cell.strip("()") for cell in row[1:] if is_value(cell) and re.search("[1-9]", cell)]
    return bool(values) and not _counts_up(values)


def _names_groups(row: list[str], names: list[str], *, first: bool) -> bool:
    """Whether a sparse row just above the header names groups of its columns, or is a title."""
    filled, named = filled_positions(row), [name for name in names if name]
    if filled[-1] > filled_positions(names)[-1] or any(
        ":" in cell or cell[:1] == "#" for cell in row
    ):
        return False
    if len(filled) == 1:
        return not names[filled[0]] if filled == [0] else len(set(named)) < len(named)
    if filled == [0, 1] and names[0]:  # it may be a label and its value
        return first and not re.search(r"\d", row[1])
    return filled[-1] < filled_positions(names)[-1] or len(set(named)) < len(named)


def _spread_groups(rows: list[list[str]]) -> list[list[str]]:
    """A group's name reaches right, over the columns that have a name below it."""
    spread = [list(row) for row in rows]
    for level, row in enumerate(spread[:-1]):
        for n in range(1, len(row)):
            new_group = any(upper[n] for upper in rows[:level])
            if not row[n] and not new_group and rows[level + 1][n] and rows[level + 1][n - 1]:
                row[n] = row[n - 1]
    return spread


def join_names(rows: list[list[str]]) -> list[str]:
    return [" ".join(dict.fromkeys(filter(None, cells))) for cells in zip(*rows, strict=True)]
