"""Words the notes on a table's header, rows and columns, for the view and `load_table`."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from .amounts import amounts_note
from .areas import Area, letters
from .delimited import NumberedRow
from .numbers import is_number, is_value
from .structure import doubts
from .structure.cells import is_word, may_be_data, may_continue
from .table import Hints, Table


def row_notes(
    table: Table, rows: list[NumberedRow], header: NumberedRow, hints: Hints
) -> Iterator[str]:
    """Points out the rows that may not be data, each once. `rows` are the table's last, or all."""
    summing = {row for row, _ in hints.sums}
    by_formula = (
        [n for batch in table.row_numbers for n in batch if n in summing] if summing else []
    )
    totals = doubts.find_totals(rows, by_formula)
    if len(rows) == len(table) and doubts.ends_with_sums(rows):
        totals.add(rows[-1][0])
    apart = [] if table.repeated_headers else doubts.rows_set_apart(rows, totals)
    if totals.intersection(apart):
        totals.update(apart)
    elif apart:
        span = f"rows {apart[0]}-{apart[-1]}" if apart[1:] else list_rows(apart)
        yield f"Set apart from the rest: {span}. Leave out any totals or remarks there."
    if len(totals) == 1:
        yield f"Row {min(totals)} looks like a total; leave it out of sums."
    elif totals:
        listed = join_first(list(map(str, sorted(totals))), 40)
        yield f"Rows {listed} look like totals; leave them out of sums."
    noted = {*totals, *apart}
    headings = doubts.Body(rows, hints.looks).headings(header, hints.merges)
    odd = [row for row in headings if row[0] not in noted]
    first = list(filter(None, rows[0][1]))
    if table.header_rows and odd == rows[:1] and len(first) > 1 and not any(map(is_value, first)):
        yield _second_header_note(table)
    elif odd:
        yield (
            f"Unlike the other rows: {list_rows([number for number, _ in odd], 20)} "
            f"({doubts.first_cell(odd[0])}). Leave out any heading, header or subtotal there."
        )
    yield from _merged_values_notes(table, rows, hints.merges, noted)
    block = doubts.other_table(rows)
    if not noted.issuperset(number for number, _ in block):
        left = hints.area.left if hints.area else 1
        area = Area(block[0][0], left, block[-1][0], left + max(len(row) for _, row in block) - 1)
        yield (
            f"Rows {area.top}-{area.bottom} are unlike those above, and may be another table; "
            f"sheet={hints.prefix + str(area)!r} loads them alone."
        )
    if len(rows) == len(table):
        yield from _short_columns_notes(table, rows, hints)


def _merged_values_notes(
    table: Table, rows: list[NumberedRow], merges: Sequence[Area], noted: set[int]
) -> Iterator[str]:
    cells = {number: row for number, row in rows if number not in noted} if merges else {}
    used = [not column.is_empty for column in table.columns] if merges else []
    across = {
        top
        for top, left, _, right in merges
        if any(used[left:right]) and any(map(is_value, cells.get(top, [])[left - 1 : left]))
    }
    if across:
        listed = list_rows(sorted(across))
        yield f"A value that is merged across columns is loaded in the first of them: {listed}."


def _short_columns_notes(table: Table, rows: list[NumberedRow], hints: Hints) -> Iterator[str]:
    left = hints.area.left if hints.area else 1
    filled = {number: {n for n, cell in enumerate(cells, left) if cell} for number, cells in rows}
    if short := doubts.short_columns(list(filled.values())):
        bottom = max(number for number, columns in filled.items() if not columns.isdisjoint(short))
        area = Area(min([*table.header_rows, rows[0][0]]), short[0], bottom, short[-1])
        yield (
            f"Columns {letters(area.left)}-{letters(area.right)} end at row {bottom}, and may be "
            f"another table; sheet={hints.prefix + str(area)!r} loads them alone."
        )


def header_notes(
    table: Table, names: list[str], start: list[NumberedRow], hints: Hints
) -> list[str]:
    """Says where the header is, unless that is plain. `start` are it and the first rows below."""
    rows = table.header_rows
    if not rows:
        first = table.row_numbers[0][0]
        for number, cells in table.above[-1:]:
            if number + 1 == first and sum(map(is_word, cells)) > 1:
                first = number
        return [f"There seems to be no header. If row {first} is one, pass header_row={first}."]
    header = start[len(rows) - 1]
    repeats = set(table.repeated_headers)
    body = doubts.Body([row for row in start[len(rows) :] if row[0] not in repeats], hints.looks)
    below = [cells for _, cells in body.rows]
    stands_out = body.stands_out(header, header)
    if len(rows) > 1:
        return [f"The header is rows {rows[0]}-{rows[-1]}, joined; header_row={rows[0]} takes one."]
    is_stated = rows[0] in (hints.frozen_rows, *(area.top for area in hints.filters))
    if sum(map(is_number, table.names)) >= max(len(table.names) - 1, 1) and not is_stated:
        return ["The header holds numbers. If it is data, pass header_row=0."]
    if may_continue(header[1] if hints.merges else names, below):
        return [_second_header_note(table)]
    is_doubtful = may_be_data(names, below, stands_out=stands_out) or (table.above and not below)
    if is_doubtful and not is_stated:
        return [f"Row {rows[0]} is taken as the header. If it is data, pass header_row=0."]
    unnamed = len(table.names) - sum(map(bool, names))
    lacks_names = unnamed > 1 and unnamed * 2 >= len(table.names)
    if below and not any(map(is_value, below[0])):
        fills_gaps = lacks_names and sum(map(bool, below[0])) >= unnamed
        if fills_gaps or (len(table) == 1 and not stands_out):
            return [_second_header_note(table)]
    if lacks_names:
        return [f"Row {rows[0]} leaves {unnamed} columns unnamed; header_row= takes another row."]
    return []


def _second_header_note(table: Table) -> str:
    both = [table.header_rows[0], table.row_numbers[0][0]]
    return f"Row {both[1]} is loaded as data. If it has names, pass header_row={both}."


def column_notes(table: Table) -> list[str]:
    shared = defaultdict(list)
    for name, column in zip(table.names, table.columns, strict=True):
        if column.decimal == ",":
            shared["Decimal commas are read as points in: {}."].append(name)
        if column.written and column.numeric:
            shared[amounts_note(column)].append(name)
        if column.note:
            shared[column.note].append(name)
    notes = []
    for note, names in shared.items():
        notes.append(join_first(names).join(note.rsplit("{}", 1)))
        column = table.columns[table.names.index(names[0])]
        if column.first_word and note == column.note:
            cells = zip(itertools.chain(*table.row_numbers), column.cells(), strict=True)
            notes[-1] += f" See row {next(n for n, cell in cells if cell == column.first_word)}."
    return notes if len(notes) <= 6 else [*notes[:5], "More columns have such notes; see dtypes."]


def list_rows(numbers: list[int], most: int = 8) -> str:
    return f"{'rows' if len(numbers) > 1 else 'row'} {join_first(list(map(str, numbers)), most)}"


def join_first(items: list[str], most: int = 8) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
