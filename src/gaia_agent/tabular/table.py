"""A parsed table, from which both the view and the data frame are made."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from .areas import Area, Position
from .delimited import NumberedRow
from .numbers import GAP, Column
from .structure import doubts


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
    filters: Sequence[Area] = ()  # of filters and Excel tables, which start with their header
    frozen_rows: int = 0
    sums: Collection[Position] = ()  # of the formulas that sum their column
    looks: doubts.Looks = field(default_factory=dict)
    prefix: str = ""  # the sheet's name, as it stands before a range
