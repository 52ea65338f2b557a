"""The colours that conditional formats give, read from a sheet that LibreOffice drew in HTML."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gaia_agent.readers.html.tree import Element, parse_html, text_of
from gaia_agent.tabular.areas import Area

Position = tuple[int, int]  # row, column

_WIDEST = 1000  # columns of a merged cell that are looked at


class Colours(NamedTuple):
    """Six hex digits each, or empty."""

    fill: str
    font: str


@dataclass
class SheetShape:
    """What decides where a cell stands in the HTML, which has no addresses."""

    values: set[Position]
    hidden_rows: set[int]
    hidden_columns: set[int]
    merges: list[Area]


def drawn_sheets(rendering: Path) -> dict[str, Element]:
    """Each sheet's table by its name. The only sheet of a workbook has the empty name."""
    root = parse_html(rendering.read_text(encoding="utf-8", errors="replace"))
    sheets, name = {}, ""
    for element in root.iter("h1", "table"):
        if element.tag == "h1":
            name = element.findtext("em", "").strip()
        else:
            sheets[name] = element
    return sheets


def drawn_colours(table: Element, shape: SheetShape) -> Mapping[Position, Colours]:
    """The colours of each drawn cell. Empty if the table does not line up with the sheet."""
    rows = [row.findall("td") for row in table.iter("tr")]
    with_text = ((y, x) for y, row in enumerate(rows) for x, cell in enumerate(row) if _text(cell))
    # A merged cell is drawn once, and a hidden one not at all.
    covered = {
        (y, x)
        for merge in shape.merges
        for y in range(merge.top, min(merge.bottom, merge.top + len(rows)) + 1)
        for x in range(merge.left, min(merge.right, merge.left + _WIDEST) + 1)
        if (y, x) != (merge.top, merge.left)
    }

    def shown_rows(start: int, step: int = 1) -> Iterator[int]:
        return (y for y in itertools.count(start, step) if y not in shape.hidden_rows)

    def shown_columns(y: int, start: int, step: int = 1) -> Iterator[int]:
        columns = itertools.count(start, step)
        return (x for x in columns if x not in shape.hidden_columns and (y, x) not in covered)

    shown = {
        (y, x)
        for y, x in shape.values - covered
        if y not in shape.hidden_rows and x not in shape.hidden_columns
    }
    first_drawn = next(with_text, None)
    if not shown or not first_drawn:
        return {}
    # Count back from the first value to the table's corner.
    first_row, first_column = min(shown)
    top = next(itertools.islice(shown_rows(first_row, -1), first_drawn[0], None))
    left = next(itertools.islice(shown_columns(first_row, first_column, -1), first_drawn[1], None))
    cells = {
        (y, x): cell
        for y, row in zip(shown_rows(top), rows, strict=False)
        for x, cell in zip(shown_columns(y, left), row, strict=False)
    }
    if not shown <= cells.keys() or any(_text(cells[at]) for at in cells.keys() - shape.values):
        return {}
    return {position: _colours(cell) for position, cell in cells.items()}


def is_same_colour(one: str, other: str) -> bool:
    """Programs round a theme colour's tint differently."""
    if len(one) != 6 or len(other) != 6:
        return one == other
    return all(
        abs(a - b) < 4 for a, b in zip(bytes.fromhex(one), bytes.fromhex(other), strict=True)
    )


def _text(cell: Element) -> str:
    # A comment is drawn inside its cell.
    inside = (text_of(child) + (child.tail or "") for child in cell if child.tag != "comment")
    return "".join([cell.text or "", *inside]).strip()


def _colours(cell: Element) -> Colours:
    font = cell.find(".//font[@color]")
    colour = "" if font is None else font.get("color", "")
    return Colours(cell.get("bgcolor", "").lstrip("#").upper(), colour.lstrip("#").upper())
