"""Writes Markdown tables, and keeps a document's tables for `load_table`."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

LOAD_LINE_START = "Load it with: df = load_table("
_LONGEST_LOAD_LINE = 400


class Cell(NamedTuple):
    text: str
    across: int = 1
    down: int = 1


class FoundTable(NamedTuple):
    name: str  # what `load_table` takes as `sheet`
    place: str
    rows: list[list[str]]
    header_rows: int | None
    continues: bool


class DocumentTables:
    """Names the tables of one parse of a document, and writes each under its load line.

    With `plain`, the parse is for `load_table`: readers leave links and formatting out of cells.
    """

    def __init__(self, file_name: str = "", *, plain: bool = False) -> None:
        self.plain = plain
        self.place = ""  # the slide being read
        self.found: list[FoundTable] = []
        self._file_name = file_name
        self._counts: Counter[str] = Counter()

    def add(
        self,
        rows: Iterable[Sequence[str]],
        place: str = "",
        *,
        header_rows: int | None = None,
        continues: bool = False,
    ) -> str:
        """The table as Markdown.

        `header_rows` is their number, if known. `continues` marks the rest of the last table on
        the page before.
        """
        kept = [cells for row in rows if any(cells := [cell.strip() for cell in row])]
        place = place or self.place
        self._counts[place] += 1
        name = table_name(place, self._counts[place])
        if not kept:
            return ""
        self.found.append(FoundTable(name, place, kept, header_rows, continues))
        text = table(kept, has_header=header_rows != 0)
        is_worth_loading = continues or (len(kept) > 2 and max(map(len, kept)) > 1)
        if self._file_name and is_worth_loading and not self.plain:
            return f"{load_line(self._file_name, name)}\n{text}"
        return text


def table_name(place: str, number: int) -> str:
    if not place:
        return f"table {number}"
    return place if number == 1 else f"{place}, table {number}"


def load_line(name: str, sheet: str | None = None) -> str:
    """Code that works as it stands in the sandbox."""
    arguments = [json.dumps(text, ensure_ascii=False) for text in (name, sheet) if text is not None]
    return f"{LOAD_LINE_START}{', sheet='.join(arguments)})"


def is_in_load_line(text: str, at: int) -> bool:
    start = text.rfind(LOAD_LINE_START, max(0, at - _LONGEST_LOAD_LINE), at + len(LOAD_LINE_START))
    return start >= 0 and "\n" not in text[start:at]


def blank_load_lines(text: str) -> str:
    """The text with an empty line for each load line, so that the others keep their numbers."""
    if LOAD_LINE_START not in text:
        return text
    return "\n".join("" if line.startswith(LOAD_LINE_START) else line for line in text.split("\n"))


def escape_cell(text: str) -> str:
    """A cell's text on one line."""
    if "\n" in text or "\r" in text:
        text = " <br> ".join(line.strip() for line in text.splitlines() if line.strip())
    return text.replace("|", "\\|")


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def rule(width: int) -> str:
    return "|---" * width + "|"


def table(rows: Iterable[Sequence[str]], *, has_header: bool = True) -> str:
    kept = [[escape_cell(cell.strip()) for cell in row] for row in rows]
    kept = [row for row in kept if any(row)]
    if not kept:
        return ""
    # A span of 100 often just means "all the way across".
    width = max(index for row in kept for index, cell in enumerate(row, 1) if cell)
    if not has_header:
        kept.insert(0, [])
    lines = [line([*row[:width], *[""] * (width - len(row))]) for row in kept]
    return "\n".join([lines[0], rule(width), *lines[1:]])


def spread(rows: Iterable[Sequence[Cell]]) -> list[list[str]]:
    """Repeats a merged cell in each place that it covers, so that a row can be read alone."""
    grid: list[list[str]] = []
    hanging: dict[int, tuple[str, int]] = {}
    for cells in rows:
        row = {column: text for column, (text, _) in hanging.items()}
        hanging = {column: (text, left - 1) for column, (text, left) in hanging.items() if left > 1}
        column = 0
        for cell in cells:
            while column in row:
                column += 1
            # A banner or a long remark across the table is said once.
            once = len(cell.text) > 80 or (len(cells) == 1 and not row)
            for step in range(cell.across):
                row[column] = "" if step and once else cell.text
                if cell.down > 1:
                    hanging[column] = (row[column], cell.down - 1)
                column += 1
        grid.append([row.get(column, "") for column in range(max(row, default=-1) + 1)])
    return grid
