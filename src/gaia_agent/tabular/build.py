"""Builds tables from the rows of a sheet or of delimited text."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from . import delimited
from .amounts import make_amounts_bare
from .areas import Area
from .delimited import NumberedRow
from .notes import column_notes, header_notes, list_rows, row_notes
from .numbers import GAP, Column, decide_forms, is_number, is_value
from .structure.cells import heads_values
from .structure.doubts import Body
from .structure.header import SAMPLE_ROWS, find_header, given_header, unique_names
from .structure.split import SEARCHED_ROWS, find_tables
from .table import Hints, Table

_BATCH_ROWS, _FOOTNOTE_ROWS = 10_000, 50
_PHRASE = re.compile(r" |[^\W\d][:：，。、]")  # Chinese and Japanese have no spaces
_NO_END = 10**9 - 1  # the last row of a file that has not been read to its end


def tables_in_text(text: str, hints: Hints | None = None) -> list[Table]:
    reader = delimited.open_text(text)
    found = tables_in_rows(reader, replace(hints or Hints(), separator=reader.separator))
    for table in found:
        if rows := table.overlong_rows():
            table.notes.append(
                f"There are more cells than names in {list_rows(rows)}; if a separator there is "
                "part of a value, the cells after it are shifted."
            )
        if len(table.columns) == 1 and _is_aligned(table.columns[0]):
            table.notes.append("Columns aligned with spaces are not split; use pd.read_fwf.")
        if rows := reader.stray_quotes:
            table.notes.append(
                f"A quotation mark that encloses no cell is kept as text in {list_rows(rows)}."
            )
        if rows := reader.maybe_joined:
            table.notes.append(
                f"A quoted cell in {list_rows(rows)} holds what look like further rows; "
                "a quotation mark may be missing."
            )
    return found


def _is_aligned(column: Column) -> bool:
    cells = list(itertools.islice(column.cells(), 30))
    return sum("  " in cell for cell in cells) * 2 > len(cells)


def tables_in_rows(rows: Iterable[NumberedRow], hints: Hints) -> list[Table]:
    """Every table of a sheet or file. A given area or header makes it one table."""
    if hints.area:
        return [_in_area(rows, hints.area, hints)]
    if hints.header_rows is not None:
        return [from_rows(rows, hints)]
    rest = iter(rows)
    first = list(itertools.islice(rest, SEARCHED_ROWS))
    areas, main = find_tables(first, _NO_END)
    if not areas:
        return [from_rows(itertools.chain(first, rest), hints)]
    # The later rows are held in memory only if tables side by side share them.
    is_shared = sum(area.bottom == _NO_END for area in areas) > 1
    later = list(rest) if is_shared else rest
    found = []
    for index, area in enumerate(areas):
        own = itertools.chain(first, later) if area.bottom == _NO_END else first
        table = _in_area(own, area, hints)
        table.area, table.is_main = area._replace(bottom=table.last_row), index == main
        found.append(table)
    return found


def _in_area(rows: Iterable[NumberedRow], area: Area, hints: Hints) -> Table:
    shift = area.left - 1
    with_points = {position - shift for position in hints.with_points}
    sums = [(row, column) for row, column in hints.sums if area.left <= column <= area.right]
    own = replace(hints, with_points=with_points, merges=area.crop_merges(hints.merges), sums=sums)
    looks = {
        row: {column - shift: look for column, look in cells.items()}
        for row, cells in hints.looks.items()
        if area.top <= row <= area.bottom
    }
    filters = area.crop_merges(hints.filters)
    table = from_rows(area.crop(rows), replace(own, area=area, looks=looks, filters=filters))
    table.positions = [position + shift for position in table.positions]
    table.named += shift
    return table


def from_rows(rows: Iterable[NumberedRow], hints: Hints) -> Table:
    """The rows as one table."""
    rest, given = iter(rows), hints.header_rows
    start = list(itertools.islice(rest, SAMPLE_ROWS + (given.stop if given else 0)))
    if not start:
        return Table()
    if given is None:
        top, end, names = find_header(start, hints.merges, hints.filters)
        if top == end and (number := _marked_header(start[top:], hints)):
            top, end, names = given_header(start, range(number, number + 1), hints.merges)
    else:
        top, end, names = given_header(start, given, hints.merges)
    table = Table(header_rows=[number for number, _ in start[top:end]], above=start[:top])
    table.named = max((len(cells) for _, cells in start[top:end]), default=0)
    # R writes no name for its column of row labels.
    if hints.separator and end - top == 1 and _lacks_first_name(start[top][1], start[end:]):
        names = ["", *names]
        table.notes.append("The header is one name short; the first column is taken as row labels.")
        table.named += 1
    body: Iterable[NumberedRow] = itertools.chain(start[end:], rest)
    below = [cells for _, cells in start[end:]]
    if end - top == 1 and sum(map(bool, names)) > 1 and heads_values(names, below):
        body = _without_repeats(body, start[top][1], table.repeated_headers)
    _add_body(table, body, start[end - 1] if end > top else (0, []), hints)
    _name_columns(table, names)
    for position, column, name in zip(table.positions, table.columns, table.names, strict=True):
        column.name, column.has_points = name, position in hints.with_points
    decide_forms(table.columns, hints.separator or ",", hints.decimal)
    if make_amounts_bare(table.columns):
        decide_forms(table.columns, hints.separator or ",", hints.decimal)
    if given is None:
        table.notes += header_notes(table, names, start[top:], hints)
    table.notes = [*dict.fromkeys(table.notes), *column_notes(table)]
    return table


def _marked_header(rows: list[NumberedRow], hints: Hints) -> int | None:
    """A header that the cells alone do not show: frozen words over values, or the only bold row."""
    for index, (number, cells) in enumerate(rows):
        if number == hints.frozen_rows and not any(map(is_value, cells)):
            below = [row for _, row in rows[index + 1 :]]
            if sum(map(bool, cells)) > 1 and heads_values(cells, below):
                return number
    return rows[0][0] if Body(rows[1:], hints.looks).is_headed_by(rows[0]) else None


def _add_body(table: Table, rows: Iterable[NumberedRow], header: NumberedRow, hints: Hints) -> None:
    """Adds the rows below the header, with notes on any that are unlike the rest."""
    tall = [merge for merge in hints.merges if header[0] < merge.top < merge.bottom]
    if last_rows := _fill(table, _repeat_merged(rows, tall) if tall else rows):
        table.notes += row_notes(table, last_rows, header, hints)
    footnotes = {number for number, _ in table.below}
    if tops := sorted({merge.top for merge in tall} - footnotes):
        table.notes.append(
            f"Merged cells reach down from {list_rows(tops)}: "
            "a label is repeated in each row, and an amount is loaded once."
        )
    if repeats := table.repeated_headers:
        table.notes.append(
            f"The header comes again in {list_rows(repeats)}, and is left out there."
        )


def _without_repeats(
    rows: Iterable[NumberedRow], header: list[str], found: list[int]
) -> Iterator[NumberedRow]:
    """Leaves out the header where it comes again, as in joined files, and adds to `found`."""
    for row in rows:
        if row[1] == header:
            found.append(row[0])
        else:
            yield row


def _repeat_merged(rows: Iterable[NumberedRow], merges: list[Area]) -> Iterator[NumberedRow]:
    """Repeats a label in the rows that it spans. A repeated amount would spoil sums."""
    starts = defaultdict(list)
    for merge in merges:
        starts[merge.top].append(merge)
    labels: dict[int, tuple[str, int]] = {}  # by position: the text, and its last row
    for number, cells in rows:
        for merge in starts.get(number, ()):
            position = merge.left - 1
            if position >= len(cells):  # empty, and beyond the sheet's last value
                continue
            if not is_number(cells[position]) or not any(cells[:position]):
                labels[position] = (cells[position], merge.bottom)
        row = list(cells)
        for position, (text, bottom) in labels.items():
            if number <= bottom:
                row[position] = text
        yield number, row


def _name_columns(table: Table, names: list[str]) -> None:
    """A column with neither a name nor a value is dropped, as after a row's last separator."""
    blank = [GAP * (len(batch) - 1) for batch in table.row_numbers]
    columns = [*table.columns, *(Column(blank) for _ in names[len(table.columns) :])]
    names = [*names, *[""] * (len(columns) - len(names))]
    table.positions = [n for n, column in enumerate(columns) if names[n] or not column.is_empty]
    table.columns = [columns[n] for n in table.positions]
    unique = unique_names(names)
    table.names = [unique[n] for n in table.positions]


def _lacks_first_name(names: list[str], body: list[NumberedRow]) -> bool:
    labels = {cells[0] for _, cells in body}
    full = all(len(cells) == len(names) + 1 and cells[-1] for _, cells in body)
    return full and len(names) > 1 and len(labels) == len(body) > 1


def _fill(table: Table, rows: Iterable[NumberedRow]) -> list[NumberedRow]:
    """Adds the rows and the footnotes below them. Returns the last batch of rows."""
    rest = iter(rows)
    batch = list(itertools.islice(rest, _BATCH_ROWS))
    while more := list(itertools.islice(rest, _BATCH_ROWS)):
        table.add(batch[:-_FOOTNOTE_ROWS])  # the last rows are held back, to look for footnotes
        batch = batch[-_FOOTNOTE_ROWS:] + more
    end = _end_of_data(batch)
    table.below = batch[end:]
    if end:
        table.add(batch[:end])
    return batch[:end]


def _end_of_data(rows: list[NumberedRow]) -> int:
    """Footnotes are lines of text alone, after an empty row or a comment sign."""
    first = len(rows)
    while first and not any(rows[first - 1][1][1:]) and not is_number(rows[first - 1][1][0]):
        first -= 1
    if sum(any(cells[1:]) for _, cells in rows[:first]) <= 0.9 * first:
        return len(rows)  # such rows are usual in this table
    for index in range(first, len(rows)):
        number, cells = rows[index]
        if _PHRASE.search(cells[0]) and (number > rows[index - 1][0] + 1 or cells[0][0] in "#*"):
            return index
    return len(rows)
