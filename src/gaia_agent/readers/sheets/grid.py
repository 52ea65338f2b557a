"""Renders a sheet: a table of its cells, then its merges, styles and comments."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence

from gaia_agent.common.document import Part
from gaia_agent.readers import tables
from gaia_agent.readers.html.tree import Element
from gaia_agent.readers.input_file import InputFile, counted
from gaia_agent.readers.sheets import addresses
from gaia_agent.readers.sheets.conditional import SheetShape, drawn_colours
from gaia_agent.readers.sheets.formulas import Formulas
from gaia_agent.readers.sheets.records import first_and_last
from gaia_agent.readers.sheets.styles import Style, StyledCells
from gaia_agent.readers.tables import load_line
from gaia_agent.readers.view.pages import clip
from gaia_agent.tabular.areas import Area, column_number, letters, parse_area
from gaia_agent.tabular.delimited import NumberedRow
from gaia_agent.tabular.notes import join_first
from gaia_agent.tabular.numbers import MISSING
from gaia_agent.tabular.structure.header import SAMPLE_ROWS, find_header, unique_names
from gaia_agent.tabular.structure.plain_header import Header
from gaia_agent.tabular.structure.split import SEARCHED_ROWS, find_tables

_DISPLAYED = re.compile(r"^(-?\d[\d.e+-]*(?: \d\d:[\d:.]+)?) \(.*\)$")
_BLANK_COLUMNS_KEPT = 8
_TABLES_LISTED = 12
_MOST_CELLS_DRAWN = 100_000


class Sheet:
    """Collects one sheet's rows, added from top to bottom, and renders them."""

    def __init__(self, source: InputFile, name: str, *, hidden: bool = False) -> None:
        self.name = name
        self.place = f"sheet {name}{' (hidden)' if hidden else ''}"
        self.hidden = hidden
        self.formulas = Formulas(source.computed.results.get(name, {}) if source.computed else {})
        self.remarks: list[str] = []
        self.merges: list[str] = []
        self.filters: list[Area] = []  # and Excel tables, which start with their header too
        self.hidden_rows: list[int] = []
        self.hidden_columns: list[int] = []
        self.styles = StyledCells()
        self.conditional: list[Area] = []  # where a rule may set a colour
        self.scaled: list[Area] = []  # where a colour scale does, which is not computed
        self._source = source
        self._rows: list[tuple[int, int, str]] = []  # one string a row keeps a big sheet small
        self._columns: set[int] = set()
        self._size = 0
        self._count = 0  # of cells
        self._sample: list[NumberedRow] = []  # the first rows, as `load_table` sees them
        self._drawn: Area | None = None  # where the conditional colours are known
        self._comments: list[tuple[str, str]] = []  # the address, and the line that gives it

    def add_row(self, number: int, cells: dict[int, str]) -> None:
        if cells:
            self._columns.update(cells)
            width = max(cells)
            texts = [cells.get(column, "") for column in range(1, width + 1)]
            line = " | ".join(texts)
            self._count += len(cells)
            if len(self._sample) < SEARCHED_ROWS:
                values = list(map(_value, texts)) if "(" in line or "#" in line else texts
                if any(values):
                    self._sample.append((number, values))
            if "\n" in line or "\r" in line or line.count("|") >= width:
                line = " | ".join(map(tables.escape_cell, texts))
            self._rows.append((number, width, line))
            self._size += len(line)
            self._source.check_text_size(self._size)

    def fill_columns(self, style: Style, first: int, last: int) -> None:
        span = f"{letters(first)}:{letters(last)}"
        self.remarks += (f"{fill}: whole columns {span}" for fill in style.background)

    def fill_row(self, style: Style, number: int) -> None:
        self.remarks += (f"{fill}: whole row {number}" for fill in style.background)

    def comment(self, address: str, author: str, text: str) -> None:
        by = f" by {author}" if author else ""
        self._comments.append(
            (address, f"Comment on {address}{by}: {tables.escape_cell(text.strip())}")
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

    @property
    def is_worth_drawing(self) -> bool:
        """Whether LibreOffice should be asked for its conditional colours."""
        return bool(self.conditional) and not self.hidden and 0 < self._count <= _MOST_CELLS_DRAWN

    def apply_drawing(self, table: Element) -> None:
        """Takes the colours of the cells under a conditional format from LibreOffice's table."""
        values = {
            (number, column)
            for number, _, line in self._rows
            for column, cell in enumerate(line.split(" | "), 1)
            if cell
        }
        shape = SheetShape(values, set(self.hidden_rows), set(self.hidden_columns), self._merges())
        drawn = drawn_colours(table, shape)
        if not drawn:
            return
        rows, columns = zip(*drawn, strict=True)
        self._drawn = edge = Area(min(rows), min(columns), max(rows), max(columns))
        inside = {
            (y, x): drawn[y, x]
            for top, left, bottom, right in set(self.conditional)
            for y in range(top, min(bottom, edge.bottom) + 1)
            for x in range(left, min(right, edge.right) + 1)
            if (y, x) in drawn
        }
        self.styles.recolour(inside, values)

    def render(self, *, with_formats: bool) -> Part:
        """The whole sheet, with a summary if it is big."""
        below = self._annotations(with_formats)
        fill_map = self.styles.fill_map(self._count, self._source.settings.big_rows)
        if not self._rows:
            return Part(self.place, "\n".join(["No values.", *fill_map, *below]))
        left, right = min(self._columns), max(self._columns)
        columns: Sequence[int] = range(1, right + 1)
        if right - len(self._columns) > _BLANK_COLUMNS_KEPT:
            columns = sorted(self._columns)
        extent = addresses.span(self._rows[0][0], left, self._rows[-1][0], right)
        rows, width = counted(len(self._rows), "row"), counted(len(self._columns), "column")
        names, how_to_load = self._describe_tables()
        suffixes = self._suffixes()
        lines = [self._line(row, columns, suffixes.get(row[0])) for row in self._rows]
        header = tables.line(["row", *map(letters, columns)])
        head = [f"{rows} with values, {width} ({extent})", *how_to_load]
        head += [header, tables.rule(len(columns) + 1)]
        text = "\n".join([*head, *lines, *fill_map, *below])
        repeated = [
            line for line, row in zip(lines[:-1], self._rows, strict=False) if row[0] in names
        ]
        edge = self._source.settings.edge_rows
        brief = [clip(line, 300, " …") for line in first_and_last(below, edge, "remark")]
        big = len(lines) > self._source.settings.big_rows
        summary = "\n".join([*head, *first_and_last(lines, edge), *brief]) if big else ""
        header = "\n".join([header, *repeated])
        return Part(self.place, text, header, summary=summary, columns=self._column_names())

    def _column_names(self) -> list[str]:
        return list(filter(None, self._find_header().names))

    def _find_header(self) -> Header:
        sample = self._sample[:SAMPLE_ROWS]
        return find_header(sample, self._merges(), self.filters) if sample else Header(0, 0, [])

    def _merges(self) -> list[Area]:
        return list(filter(None, map(parse_area, self.merges)))

    def _describe_tables(self) -> tuple[list[int], list[str]]:
        """The numbers of the header's rows, and the lines that say how to load each table."""
        file, sample = self._source.name, self._sample
        areas = find_tables(sample, self._rows[-1][0]).areas
        if not areas:
            numbers, about_header = self._header()
            return numbers, [load_line(file, self.name), *about_header]
        lines = [f"It seems to hold {len(areas)} tables; any other range loads too."]
        for area in areas[:_TABLES_LISTED]:
            _, cells = next(area.crop(sample))
            start = clip(" ".join(", ".join(filter(None, cells)).split()), 50, " …")
            lines.append(f"{area} ({start}). {load_line(file, f'{self.name}!{area}')}")
        if later := areas[_TABLES_LISTED:]:
            lines.append(f"Likewise: {join_first(list(map(str, later)), 100)}")
        # A header that is repeated above later rows must hold for all of them.
        is_one_band = max(area.top for area in areas) <= sample[0][0] + 1
        return self._header()[0] if is_one_band else [], lines

    def _header(self) -> tuple[list[int], list[str]]:
        """The rows that `load_table` takes as the header, and a line on them unless it is plain."""
        start, end, names = self._find_header()
        numbers = [number for number, _ in self._sample[start:end]]
        if len(numbers) > 1:
            joined = ", ".join(itertools.compress(unique_names(names), names))
            said = f"Rows {numbers[0]}-{numbers[-1]} give its column names: {joined}"
            return numbers, [clip(said, 400, " …")]
        return numbers, [f"Row {n} gives its column names." for n in numbers if start]

    def _suffixes(self) -> dict[int, dict[int, str]]:
        """What follows a cell's value, by row and column: its formula and its comment's mark."""
        found: dict[int, dict[int, str]] = defaultdict(lambda: defaultdict(str))
        for (row, column), formula in self.formulas.originals.items():
            found[row][column] = f" {{={tables.escape_cell(formula)}}}"
        for address in dict(self._comments):
            if cell := re.match(r"([A-Z]+)(\d+)", address):
                found[int(cell[2])][column_number(cell[1])] += " [comment]"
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

    def _annotations(self, with_formats: bool) -> list[str]:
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
            *self.styles.lines(meaningful=True),
            *(self.styles.lines(meaningful=False) if with_formats else []),
            *self._conditional_lines(),
            *self.remarks,
        ]

    def _conditional_lines(self) -> list[str]:
        """Notes on where conditional formats may add colours that are not listed."""
        lines, unknown = [], [*self.scaled, *self.conditional]
        if drawn := self._drawn:
            lines.append(f"In {drawn}, the colours above include those of conditional formats.")
            unknown = list(self.scaled)
            if not all(map(drawn.contains, self.conditional)):
                lines[0] += " Empty cells outside it may be coloured too."
        if unknown:
            areas = join_first([addresses.span(*area) for area in dict.fromkeys(unknown)], 30)
            lines.append(
                f"Possibly coloured, by a conditional format that is not applied here: {areas}"
            )
        return lines


def _value(text: str) -> str:
    """The cell's value without its displayed form. Empty for an error such as #N/A."""
    if text.endswith(")"):
        return _DISPLAYED.sub(r"\1", text)
    return "" if text.startswith("#") and text in MISSING else text
