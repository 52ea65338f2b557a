"""What an HTML table's markup says: its rows, its icons and colours, and whether it is data."""

import re
from collections.abc import Iterator

from gaia_agent.readers.html import visibility
from gaia_agent.readers.html.tree import Element, text_of

_BACKGROUND = re.compile(r"background(?:-color)?\s*:\s*(#\w+|rgb\([^()]*\)|[a-z]+\b(?![(-]))", re.I)
_NO_COLOUR = {"transparent", "none", "inherit", "white", "#fff", "#ffffff"}


def group_cells(
    parent: Element, row: Element, rows: dict[Element, list[Element]]
) -> Iterator[str | Element]:
    """Groups a table's cells by row, and yields what is in no cell, such as a caption."""
    yield (parent.text or "").strip()
    for child in parent:
        if child.tag in ("td", "th"):
            rows.setdefault(row, []).append(child)
        elif child.tag == "tr":
            rows[child] = []
            yield from group_cells(child, child, rows)
        elif child.tag in ("table", "caption") or next(child.iter("td", "th"), None) is None:
            yield child
        else:  # a form, or a group of rows, whose cells may lack a row
            yield from group_cells(child, row if row.tag == "tr" else child, rows)
        yield (child.tail or "").strip()


def count_header_rows(rows: list[list[Element]], grid: list[list[str]]) -> int | None:
    """How many of the first rows with text are all `<th>`. None leaves it to detection."""
    count = 0
    for cells, texts in zip(rows, grid, strict=True):
        if not any(texts):
            continue
        if any(cell.tag != "th" and text_of(cell).strip() for cell in cells):
            return count or None
        if len(cells) == 1 and len(texts) > 1:  # a title, or the heading of a section
            return count or None
        count += 1
    return None


def is_layout_table(element: Element) -> bool:
    """Whether a table only lays out the page, around the table that matters."""
    inner = [table for table in element.iterdescendants("table") if len(table.findall(".//tr")) > 2]
    return bool(inner) and max(map(_length, inner)) * 2 > _length(element)


def _length(element: Element) -> int:
    return sum(map(len, text_of(element).split()))


def icons(cell: Element) -> str:
    """What stands for a cell that has no text: the labels in it, or else its icons' names."""
    drawn = list(cell.iter("img", "svg", "i", "span", "div"))
    files = (visibility.file_name(picture.get("src", "")) for picture in cell.iter("img"))
    choices = (map(visibility.label, [*drawn, cell]), files, map(visibility.icon_name, drawn))
    names = next(filter(None, ([name for name in own if name] for own in choices)), [])
    return " ".join(f"[icon: {name}]" for name in names)


def background(element: Element) -> str:
    styled = _BACKGROUND.search(element.get("style", ""))
    colour = (styled[1] if styled else element.get("bgcolor", "")).lower()
    return "" if colour in _NO_COLOUR else colour
