"""Renders a sheet: a table of its cells, then its merges, styles and comments."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from gaia_agent.common.document import Part
from gaia_agent.readers import tables
from gaia_agent.readers.input_file import InputFile, counted
from gaia_agent.readers.office.colours import described
from gaia_agent.readers.sheets import addresses
from gaia_agent.readers.sheets.addresses import letters
from gaia_agent.readers.sheets.formulas import Formulas
from gaia_agent.readers.sheets.records import first_and_last, load_line
from gaia_agent.readers.view.pages import clipped
from gaia_agent.tabular.header import SAMPLE_ROWS, find_header, unique_names

_DISPLAYED = re.compile(r"^(-?\d[\d.e+-]*) \(.*\)$")
_BLANK_COLUMNS_KEPT = 8


@dataclass(frozen=True, eq=False)
class Style:
    """Colours are six hex digits. `marks` are words such as `Bold`."""

    fill: str = ""
    colour: str = ""
    number_format: str = ""
    marks: tuple[str, ...] = ()

    @cached_property
    def labels(self) -> list[str]:
        """The style's labels for a cell with a value. An empty cell gets only `background`."""
        code = self.number_format
        return [
            *self.background,
            *[f"Font colour {described(self.colour)}"] * (self.colour not in ("", "000000")),
            *self.marks,
            *[f"Format {code}"] * (code.lower() not in ("", "general", "@")),
        ]

    @cached_property
    def background(self) -> list[str]:
        return [f"Fill {described(self.fill)}"] if self.fill else []


class Sheet:
    """Collects one sheet's rows, added from top to bottom, and renders them."""

    def __init__(self, source: InputFile, name: str, *, hidden: bool = False) -> None:
        self.name = name
        self.place = f"sheet {name}{' (hidden)' if hidden else ''}"
        self.hidden = hidden
        self.formulas = Formulas(source.computed.results.get(name, {}) if source.computed else {})
        self.remarks: list[str] = []
        self.merges: list[str] = []
        self.hidden_rows: list[int] = []
        self.hidden_columns: list[int] = []
        self._source = source
        self._rows: list[tuple[int, int, str]] = []  # one string a row keeps a big sheet small
        self._columns: set[int] = set()
        self._size = 0
        self._labels: dict[str, addresses.Cells] = defaultdict(addresses.Cells)
        self._comments: list[tuple[str, str]] = []  # the address, and the line that gives it

    def add_row(self, number: int, cells: dict[int, str]) -> None:
        if cells:
            self._columns.update(cells)
            width = max(cells)
            line = " | ".join([cells.get(column, "") for column in range(1, width + 1)])
            if "\n" in line or "\r" in line or line.count("|") >= width:
                line = " | ".join(tables.escaped(cells.get(c, "")) for c in range(1, width + 1))
            self._rows.append((number, width, line))
            self._size += len(line)
            self._source.check_text_size(self._size)

    def mark(self, labels: Iterable[str], row: int, column: int, last_row: int = 0) -> None:
        for label in labels:
            self._labels[label].add(row, column, last_row)

    def fill_columns(self, style: Style, first: int, last: int) -> None:
        span = f"{letters(first)}:{letters(last)}"
        self.remarks += (f"{fill}: whole columns {span}" for fill in style.background)

    def fill_row(self, style: Style, number: int) -> None:
        self.remarks += (f"{fill}: whole row {number}" for fill in style.background)

    def comment(self, address: str, author: str, text: str) -> None:
        by = f" by {author}" if author else ""
        self._comments.append(
            (address, f"Comment on {address}{by}: {tables.escaped(text.strip())}")
        )

    @property
    def contents(self) -> str:
        """Its line in the workbook's index."""
        counts = {
            "row": len(self._rows),
            "column": len(self._columns),
            "comment": len(self._comments),
            "formula": self.formulas.count,
            "hidden row": len(self.hidden_rows),
            "drawing": sum(remark.startswith(("At ", "[")) for remark in self.remarks),
        }
        return ", ".join(counted(n, noun) for noun, n in counts.items() if n) or "no values"

    def render(self) -> Part:
        """The whole sheet, with a summary if it is big."""
        below = self._annotations()
        if not self._rows:
            return Part(self.place, "\n".join(["No values.", *self._fill_map(), *below]))
        left, right = min(self._columns), max(self._columns)
        columns: Sequence[int] = range(1, right + 1)
        if right - len(self._columns) > _BLANK_COLUMNS_KEPT:
            columns = sorted(self._columns)
        extent = addresses.span(self._rows[0][0], left, self._rows[-1][0], right)
        rows, width = counted(len(self._rows), "row"), counted(len(self._columns), "column")
        names, about_header = self._header()
        suffixes = self._suffixes()
        lines = [self._line(row, columns, suffixes.get(row[0])) for row in self._rows]
        header = tables.line(["row", *map(letters, columns)])
        head = [f"{rows} with values, {width} ({extent})", load_line(self._source.name, self.name)]
        head += [*about_header, header, tables.rule(len(columns) + 1)]
        text = "\n".join([*head, *lines, *self._fill_map(), *below])
        repeated = [
            line for line, row in zip(lines[:-1], self._rows, strict=False) if row[0] in names
        ]
        edge = self._source.settings.edge_rows
        brief = [clipped(line, 300, " …") for line in first_and_last(below, edge, "remark")]
        big = len(lines) > self._source.settings.big_rows
        summary = "\n".join([*head, *first_and_last(lines, edge), *brief]) if big else ""
        return Part(self.place, text, "\n".join([header, *repeated]), summary=summary)

    def _header(self) -> tuple[list[int], list[str]]:
        """The rows that `load_table` takes as the header, and a line on them unless it is plain."""
        sample = [
            (number, [_DISPLAYED.sub(r"\1", cell) for cell in line.split(" | ")])
            for number, _, line in self._rows[:SAMPLE_ROWS]
            if line.strip(" |")
        ]
        start, end, names = find_header(sample) if sample else (0, 0, [])
        numbers = [number for number, _ in sample[start:end]]
        if len(numbers) > 1:
            joined = ", ".join(itertools.compress(unique_names(names), names))
            said = f"Rows {numbers[0]}-{numbers[-1]} give its column names: {joined}"
            return numbers, [clipped(said, 400, " …")]
        return numbers, [f"Row {n} gives its column names." for n in numbers if start]

    def _suffixes(self) -> dict[int, dict[int, str]]:
        """What follows a cell's value, by row and column: its formula and its comment's mark."""
        found: dict[int, dict[int, str]] = defaultdict(lambda: defaultdict(str))
        for (row, column), formula in self.formulas.originals.items():
            found[row][column] = f" {{={tables.escaped(formula)}}}"
        for address in dict(self._comments):
            if cell := re.match(r"([A-Z]+)(\d+)", address):
                found[int(cell[2])][addresses.column_number(cell[1])] += " [comment]"
        return found

    def _line(
        self, row: tuple[int, int, str], columns: Sequence[int], suffixes: dict[int, str] | None
    ) -> str:
        number, width, line = row
        if len(columns) == columns[-1] and not suffixes:
            return f"| {number} | {line}{' | ' * (len(columns) - width)} |"
        cells = dict(enumerate(line.split(" | "), 1))
        texts = ((cells.get(c, "") + (suffixes or {}).get(c, "")).lstrip() for c in columns)
        return tables.line([str(number), *texts])

    def _label_line(self, label: str) -> str:
        # Questions count and compare coloured cells.
        coloured = label.startswith(("Fill", "Font colour"))
        return f"{label}: {addresses.listed(self._labels[label].blocks(), one_by_one=coloured)}"

    def _annotations(self) -> list[str]:
        rows = [f"{a}-{b}" if a < b else str(a) for a, b in addresses.runs(self.hidden_rows)]
        columns = [
            f"{letters(a)}-{letters(b)}" if a < b else letters(a)
            for a, b in addresses.runs(self.hidden_columns)
        ]
        lists = {"Merged": self.merges, "Hidden rows": rows, "Hidden columns": columns}
        return [
            *(line for _, line in self._comments),
            *self.formulas.copies(),
            *(f"{label}: {', '.join(items)}" for label, items in lists.items() if items),
            *map(self._label_line, sorted(self._labels)),
            *self.remarks,
        ]

    def _fill_map(self) -> list[str]:
        """Draws the fills as a grid when they are the content, as in a plan or a maze."""
        fills = sorted(label for label in self._labels if label.startswith("Fill #"))
        blocks = [(n, b) for n, fill in enumerate(fills, 1) for b in self._labels[fill].blocks()]
        bottom, right = (max((block[side] for _, block in blocks), default=0) for side in (2, 3))
        if not 1 < len(fills) < 20 or bottom > self._source.settings.big_rows or right > 100:
            return []
        keys = {(y, x): str(n) for n, (top, x, end, _) in blocks for y in range(top, end + 1)}
        values = sum(bool(cell) for _, _, line in self._rows for cell in line.split(" | "))
        if len(keys) < max(2 * values, 9):
            return []
        legend = ", ".join(f"{n} = {fill.removeprefix('Fill ')}" for n, fill in enumerate(fills, 1))
        columns = range(1, right + 1)
        return [
            f"Map of fills ({legend}, . = none):",
            " ".join(["row:", *map(letters, columns)]),
            *(
                " ".join([f"{row:3}:", *(keys.get((row, x), ".") for x in columns)])
                for row in range(1, bottom + 1)
            ),
        ]
