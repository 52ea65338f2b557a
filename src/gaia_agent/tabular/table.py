"""A parsed table, from which both the view and the data frame are made."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from . import delimited
from .amounts import amounts_note, make_amounts_bare
from .areas import Area, Position
from .delimited import NumberedRow
from .numbers import GAP, Column, decide_forms, is_number, is_value
from .structure import doubts
from .structure.header import (
    SAMPLE_ROWS,
    find_header,
    given_header,
    heads_values,
    may_be_data,
    may_continue,
    unique_names,
)
from .structure.split import SEARCHED_ROWS, find_tables

_BATCH_ROWS, _FOOTNOTE_ROWS = 10_000, 50
_PHRASE = re.compile(r" |[^\W\d][:：，。、]")  # Chinese and Japanese have no spaces
_NO_END = 10**9 - 1  # the last row of a file that has not been read to its end


@dataclass
class Table:
    names: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)  # of the columns in the file, from 0
    row_numbers: list[Sequence[int]] = field(default_factory=list)  # for each batch
    header_rows: list[int] = field(default_factory=list)
    named: int = 0  # the number of cells in the header
    repeated_headers: list[int] = field(default_factory=list)  # rows left out as such
    above: list[NumberedRow] = field(default_factory=list)  # titles
    below: list[NumberedRow] = field(default_factory=list)  # footnotes
    notes: list[str] = field(default_factory=list)
    area: Area | None = None  # where it lies, if it is one of several
    is_main: bool = True  # whether it is the one of them to load by default

    def __len__(self) -> int:
        return sum(map(len, self.row_numbers))

    @property
    def last_row(self) -> int:
        """The number of the last row, footnotes included."""
        ends = [*(batch[-1] for batch in self.row_numbers), *self.repeated_headers]
        return max([*self.header_rows, *ends, *(number for number, _ in self.below)], default=0)

    def overlong_rows(self) -> list[int]:
        """The rows with a value to the right of the header's last cell."""
        extra = (c for c, n in zip(self.columns, self.positions, strict=True) if n >= self.named)
        numbers = (n for batch in self.row_numbers for n in batch)
        rows = zip(numbers, *(column.cells() for column in extra), strict=True)
        wider = self.header_rows and self.positions[-1] >= self.named
        return [number for number, *cells in rows if any(cells)] if wider else []

    def add(self, rows: Sequence[NumberedRow]) -> None:
        numbers = [number for number, _ in rows]
        columns = itertools.zip_longest(*(cells for _, cells in rows), fillvalue="")
        chunks = list(map(GAP.join, columns))
        while len(self.columns) < len(chunks):
            self.columns.append(Column([GAP * (len(batch) - 1) for batch in self.row_numbers]))
        chunks += [GAP * (len(rows) - 1)] * (len(self.columns) - len(chunks))
        for column, chunk in zip(self.columns, chunks, strict=True):
            column.chunks.append(chunk)
        unbroken = numbers[-1] - numbers[0] == len(numbers) - 1
        self.row_numbers.append(range(numbers[0], numbers[-1] + 1) if unbroken else numbers)


@dataclass(frozen=True)
class Hints:
    """What the caller or the file's format says about a table. The rest is detected."""

    header_rows: range | None = None  # their numbers; empty for no header
    decimal: str | None = None
    area: Area | None = None  # the cells to take, as one table
    separator: str = ""  # of delimited text
    with_points: Collection[int] = ()  # the positions of the columns with stored fractions
    merges: Sequence[Area] = ()
    sums: Collection[Position] = ()  # of the formulas that sum their column
    looks: doubts.Looks = field(default_factory=dict)
    prefix: str = ""  # the sheet's name, as it stands before a range


def tables_in_text(text: str, hints: Hints | None = None) -> list[Table]:
    reader = delimited.open_text(text)
    found = tables_in_rows(reader, replace(hints or Hints(), separator=reader.separator))
    for table in found:
        if rows := table.overlong_rows():
            table.notes.append(
                f"There are more cells than names in {_rows(rows)}; if a separator there is part "
                "of a value, the cells after it are shifted."
            )
        if len(table.columns) == 1 and _is_aligned(table.columns[0]):
            table.notes.append("Columns aligned with spaces are not split; use pd.read_fwf.")
        if rows := reader.stray_quotes:
            table.notes.append(
                f"A quotation mark that encloses no cell is kept as text in {_rows(rows)}."
            )
        if rows := reader.maybe_joined:
            table.notes.append(
                f"A quoted cell in {_rows(rows)} holds what look like further rows; "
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
    table = from_rows(area.crop(rows), replace(own, area=area, looks=looks))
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
        top, end, names = find_header(start, hints.merges)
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
        table.notes += _header_notes(table, names, start[top:], hints)
    table.notes = [*dict.fromkeys(table.notes), *_column_notes(table)]
    return table


def _add_body(table: Table, rows: Iterable[NumberedRow], header: NumberedRow, hints: Hints) -> None:
    """Adds the rows below the header, with notes on any that are unlike the rest."""
    tall = [merge for merge in hints.merges if header[0] < merge.top < merge.bottom]
    if last_rows := _fill(table, _repeat_merged(rows, tall) if tall else rows):
        table.notes += _row_notes(table, last_rows, header, hints)
    footnotes = {number for number, _ in table.below}
    if tops := sorted({merge.top for merge in tall} - footnotes):
        table.notes.append(
            f"Merged cells reach down from {_rows(tops)}: "
            "a label is repeated in each row, and an amount is loaded once."
        )
    if repeats := table.repeated_headers:
        table.notes.append(f"The header comes again in {_rows(repeats)}, and is left out there.")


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


def _row_notes(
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
        span = f"rows {apart[0]}-{apart[-1]}" if apart[1:] else _rows(apart)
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
            f"Unlike the other rows: {_rows([number for number, _ in odd], 20)} "
            f"({doubts.first_cell(odd[0])}). Leave out any heading, header or subtotal there."
        )
    block = doubts.other_table(rows)
    if not noted.issuperset(number for number, _ in block):
        left = hints.area.left if hints.area else 1
        area = Area(block[0][0], left, block[-1][0], left + max(len(row) for _, row in block) - 1)
        yield (
            f"Rows {area.top}-{area.bottom} are unlike those above, and may be another table; "
            f"sheet={hints.prefix + str(area)!r} loads them alone."
        )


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


def _header_notes(
    table: Table, names: list[str], start: list[NumberedRow], hints: Hints
) -> list[str]:
    """Says where the header is, unless that is plain. `start` are it and the first rows below."""
    rows = table.header_rows
    if not rows:
        first = table.row_numbers[0][0]
        return [f"There seems to be no header. If row {first} is one, pass header_row={first}."]
    header = start[len(rows) - 1]
    body = doubts.Body([row for row in start[len(rows) :] if row[1] != header[1]], hints.looks)
    below = [cells for _, cells in body.rows]
    stands_out = body.stands_out(header, header)
    if len(rows) > 1:
        return [f"The header is rows {rows[0]}-{rows[-1]}, joined; header_row={rows[0]} takes one."]
    if sum(map(is_number, table.names)) >= max(len(table.names) - 1, 1):
        return ["The header holds numbers. If it is data, pass header_row=0."]
    if may_continue(names, below):
        return [_second_header_note(table)]
    if may_be_data(names, below, stands_out=stands_out):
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


def _column_notes(table: Table) -> list[str]:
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


def _rows(numbers: list[int], most: int = 8) -> str:
    return f"{'rows' if len(numbers) > 1 else 'row'} {join_first(list(map(str, numbers)), most)}"


def join_first(items: list[str], most: int = 8) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
