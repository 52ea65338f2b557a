"""Finds the separate tables on one sheet or in one CSV file, stacked or side by side."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..areas import Area
from ..delimited import NumberedRow
from ..numbers import MISSING, is_number, is_value
from .cells import YEAR
from .doubts import TOTAL, short_columns

SEARCHED_ROWS = 3000  # a table that reaches the last of these runs to the end
_COMPARED_ROWS, _MOST_HEADER_ROWS = 20, 4


class _Row(NamedTuple):
    number: int
    cells: dict[int, str]  # the filled ones, by column


class Layout(NamedTuple):
    """The areas of the tables, each with its titles. `main` is the one to load by default."""

    areas: list[Area]
    main: int = 0


def find_tables(first_rows: Sequence[NumberedRow], last_row: int) -> Layout:
    """`first_rows` are up to `SEARCHED_ROWS` that hold something. One table gives no areas."""
    if not first_rows:
        return Layout([])
    rows = [
        _Row(number, {column: cell for column, cell in enumerate(cells, 1) if cell})
        for number, cells in first_rows
    ]
    tables = sorted(_split(rows), key=lambda table: (table[0].number, min(table[0].cells)))
    if len(tables) < 2:
        return Layout([])
    areas = []
    for table in tables:
        columns = _columns(table)
        bottom = last_row if table[-1].number == rows[-1].number else table[-1].number
        areas.append(Area(table[0].number, min(columns), bottom, max(columns)))
    return Layout(areas, _main_table(tables))


def _main_table(tables: list[list[_Row]]) -> int:
    """The first, unless it is a list of details or a small summary above the data."""
    sizes = [sum(len(row.cells) for row in table) for table in tables]
    largest = max(sizes)
    for index, table in enumerate(tables):
        rows = _wide(table)
        is_details = len(_columns(rows)) <= 2 and not (rows and _names_values(rows[0], rows[1:]))
        if sizes[index] * 10 >= largest and not is_details:
            return index
    return sizes.index(largest)


def _split(rows: list[_Row], depth: int = 4) -> list[list[_Row]]:
    """Cuts between rows, or else between columns, and then cuts each piece again."""
    if depth:
        for cut in (_split_stacked, _side_by_side, _split_touching):
            pieces = list(cut(rows))
            if len(pieces) > 1:
                return [table for piece in pieces for table in _split(piece, depth - 1)]
    return [rows]


def _side_by_side(rows: list[_Row]) -> Iterator[list[_Row]]:
    used = enumerate(sorted(_columns(rows)))
    groups = [[c for _, c in run] for _, run in itertools.groupby(used, lambda p: p[1] - p[0])]
    if len(groups) == 1:
        yield rows
        return
    current, compared = groups[0], _only(rows, groups[0])
    for group in groups[1:]:
        beside = _only(rows, group)
        so_far = _only(rows, current)
        if not _needs_labels(beside, so_far) and _are_separate(_wide(compared), _wide(beside)):
            yield so_far
            current, compared = [], beside
        elif len(_wide(compared)) < 2:
            compared = beside
        current = [*current, *group]
    yield _only(rows, current)


def _split_touching(rows: list[_Row]) -> list[list[_Row]]:
    """Cuts a short table from a long one with no empty column between them.

    Each must have its own labels and numbers. Since columns of one table may just be unfinished,
    the short one must also repeat the other's first name, or start beside its data.
    """
    columns = short_columns([row.cells for row in rows])
    if not columns:
        return [rows]
    pieces = [_only(rows, columns), _only(rows, sorted(_columns(rows).difference(columns)))]
    short, long = map(_wide, pieces)
    for side in (short, long):
        numbers = _number_columns(side[1:])
        if not numbers or min(_columns(side)) in numbers:
            return [rows]
    name, other_name = (next(iter(side[0].cells.values())) for side in (short, long))
    beside = [row for row in long[1:] if row.number == short[0].number]
    return pieces if name == other_name or _number_columns(beside) else [rows]


def _needs_labels(right: list[_Row], left: list[_Row]) -> bool:
    """Whether it has only values below its names, all beside labels and beside most of them."""
    has_words = [not all(map(is_value, row.cells.values())) for row in right]
    start = max((n + 1 for n, found in enumerate(has_words) if found), default=0)
    if not 0 < start <= _MOST_HEADER_ROWS:
        return False
    names, body = right[start - 1], {row.number for row in right[start:]}
    beside = {row.number: row.cells.values() for row in left if row.number >= names.number}
    labelled = {number for number, cells in beside.items() if not all(map(is_value, cells))}
    if not body | {names.number} <= labelled or len(body) * 2 <= len(beside):
        return False
    return next(iter(names.cells.values())) not in beside[names.number]


def _are_separate(left: list[_Row], right: list[_Row]) -> bool:
    """An empty column may only be a spacer, and then both sides share their rows and labels."""
    if len(left) < 2 or len(right) < 2:
        return False
    first, numbers = min(_columns(right)), _number_columns(right[1:])
    if right[0].cells.get(first) == left[0].cells.get(min(_columns(left)), ""):
        return True
    left_rows, right_rows = ({row.number for row in rows} for rows in (left, right))
    if first in numbers and left[0].number == right[0].number and right_rows <= left_rows:
        has_labels = not _columns(right[1:]) <= numbers
        ends_early = right[-1].number <= left[len(right) - 1].number and len(right) * 2 < len(left)
        places = [row.cells.get(first) for row in right[1:]]
        is_numbered = 2 < len(places) < len(left) - 1 and places == [
            str(n) for n in range(1, len(right))
        ]
        return has_labels and (ends_early or is_numbered)  # or else it needs the labels on its left
    if len(left_rows & right_rows) < 0.7 * max(len(left), len(right)):
        return True
    if left[0].number != right[0].number and left[-1].number != right[-1].number:
        return True
    return bool(numbers and _number_columns(left[1:])) and first not in numbers


def _split_stacked(rows: list[_Row]) -> Iterator[list[_Row]]:
    start = 0  # of the current table, with its titles
    current: list[_Row] = []  # its rows of several cells
    last = right = 0  # the index of the last row in `current`, and the table's last column
    for index, row in enumerate(rows):
        if len(row.cells) < 2:
            continue
        if len(current) > 1:
            is_apart = row.number > current[-1].number + 1
            is_wider = max(row.cells) > right and len(row.cells) > len(current[-1].cells)
            if is_apart:
                after_empty = row.number - current[-1].number > index - last
                starts = _starts_without_header(rows, index, current) or any(
                    _starts_table(rows[n], _block_below(rows, n), current, after_empty=after_empty)
                    for n in _possible_headers(rows, index)
                )
            else:
                is_candidate = is_wider or _shares_names(row, current[0])
                starts = is_candidate and _follows_table(row, _block_below(rows, index), current)
            if starts:
                cut = _first_title(rows, last, index)
                yield rows[start:cut]
                start, current, right = cut, [], 0
        current.append(row)
        last, right = index, max(right, *row.cells)
    yield rows[start:]


def _possible_headers(rows: list[_Row], index: int) -> Iterator[int]:
    """The row's index, and the next if this one is only a sparse line of titles above it."""
    yield index
    for row, below in itertools.pairwise(rows[index : index + 2]):
        if below.number == row.number + 1 and len(below.cells) > 2 * len(row.cells):
            yield index + 1


def _block_below(rows: list[_Row], index: int) -> list[_Row]:
    """The rows below one, up to an empty row. One directly below a header does not count."""
    below = rows[index + 1 : index + 1 + _COMPARED_ROWS]
    return [row for step, row in enumerate(below) if row.number == below[0].number + step]


def _starts_table(row: _Row, below: list[_Row], current: list[_Row], *, after_empty: bool) -> bool:
    """Whether a row after a gap or a title is the header of another table."""
    if not _wide(below):
        return False
    if _repeats(row, current[0]):
        return True
    if len(current[1].cells) > 2 * len(current[0].cells) and _repeats(row, current[1]):
        return True  # the header, below a line of titles
    body = current[max(1, len(current) - _COMPARED_ROWS) :]
    if _names_values(row, below, body):
        return True
    if not _columns(below) <= row.cells.keys():
        return False
    are_distinct = len(set(row.cells.values())) == len(row.cells)
    if are_distinct and _names_values(row, body, below):  # words follow a table of numbers
        return True
    if any(map(is_value, row.cells.values())):
        return False
    # Between text tables, only a change of width marks a new one. A row may just have empty cells.
    before = _columns([current[0], *body])
    if not row.cells.keys() <= before:
        return True
    if not after_empty and (len(body) == 1 or len(below[0].cells) == 1):
        return False  # what seems its title is rather a row with only a label
    always_full = all(len(other.cells) == len(before) for other in body)
    return always_full and len(row.cells) < len(before)


def _starts_without_header(rows: list[_Row], index: int, current: list[_Row]) -> bool:
    """Whether the rows after a gap are another table, such as labels and values below a total.

    They lack a column that the table always fills. Since later rows may just be incomplete, they
    must also follow its total, or have numbers where it has its labels.
    """
    body = current[max(1, len(current) - _COMPARED_ROWS) :]
    has_ended = bool(TOTAL.fullmatch(next(iter(body[-1].cells.values()))))
    if has_ended:
        body = body[:-1]
    later = _wide(rows[index : index + _COMPARED_ROWS])
    block = list(itertools.takewhile(lambda row: any(map(is_value, row.cells.values())), later))
    if len(body) < 2 or len(block) < 2:
        return False
    always = {column for column in body[0].cells if all(column in row.cells for row in body)}
    if always <= _columns(block):
        return False
    first = min(always)
    has_labels = not any(is_value(row.cells[first]) for row in body)
    return has_ended or (has_labels and first in _number_columns(block))


def _repeats(row: _Row, header: _Row) -> bool:
    """Whether a row is the header again, perhaps with fewer or more columns."""
    shared = row.cells.keys() & header.cells.keys()
    is_same = all(row.cells[column] == header.cells[column] for column in shared)
    return row.cells == header.cells or (is_same and len(shared) > 3)


def _shares_names(row: _Row, header: _Row) -> bool:
    """Whether a row has the header's first name or most of its names, but also others."""
    same = [row.cells.get(column) == name for column, name in header.cells.items()]
    if row.cells == header.cells or not (same[0] or sum(same) * 2 > len(same)):
        return False
    return not any(is_value(cell) and not YEAR.fullmatch(cell) for cell in header.cells.values())


def _follows_table(row: _Row, below: list[_Row], current: list[_Row]) -> bool:
    """Whether a row is a header, although it directly follows rows of numbers."""
    return any(map(is_number, current[-1].cells.values())) and _names_values(row, below)


def _names_values(row: _Row, rows: list[_Row], others: Sequence[_Row] = ()) -> bool:
    """Whether a row has no values, but names or years in the columns where `rows` have values."""
    own = list(filter(is_value, row.cells.values()))
    if len(own) == 1 or not all(map(YEAR.fullmatch, own)):  # one 1900 is more likely an amount
        return False
    names = False
    for column, cell in row.cells.items():
        cells = [other.cells[column] for other in rows if column in other.cells]
        values = [value for value in cells if is_value(value)]
        if len(values) * 2 <= len(cells):
            continue
        if YEAR.fullmatch(cell) and any(map(YEAR.fullmatch, values)):
            return False
        is_placeholder = cell in MISSING or not re.search(r"[^-–—?.*]", cell)
        recurs = cell in cells or any(other.cells.get(column) == cell for other in others)
        names |= not is_placeholder and not recurs
    return names


def _first_title(rows: list[_Row], last: int, header: int) -> int:
    """Where the second table's titles start: after the first empty row between the two tables."""
    after_gap = (n for n in range(last + 1, header + 1) if rows[n].number > rows[n - 1].number + 1)
    return next(after_gap, max(last + 1, header - 1))


def _number_columns(rows: list[_Row]) -> set[int]:
    lead: dict[int, int] = {}  # by column: numbers minus other cells
    for row in rows[:_COMPARED_ROWS]:
        for column, cell in row.cells.items():
            lead[column] = lead.get(column, 0) + (1 if is_number(cell) else -1)
    return {column for column, count in lead.items() if count > 0}


def _columns(rows: list[_Row]) -> set[int]:
    return set().union(*(row.cells for row in rows))


def _wide(rows: list[_Row]) -> list[_Row]:
    """The rows with several cells, which leaves out titles and footnotes."""
    return [row for row in rows if len(row.cells) > 1]


def _only(rows: list[_Row], columns: list[int]) -> list[_Row]:
    kept = (_Row(n, {c: cells[c] for c in columns if c in cells}) for n, cells in rows)
    return [row for row in kept if row.cells]
