"""OpenDocument spreadsheets."""

import itertools
import re
from collections.abc import Callable
from functools import cache

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed, Unreadable
from gaia_agent.readers.office.opendocument import OpenDocument, content_of
from gaia_agent.readers.office.package import Element, ElementStream, plain_names
from gaia_agent.readers.office.symbols import SIGN_FONTS
from gaia_agent.readers.office.values import add_displayed_text
from gaia_agent.readers.sheets.addresses import span
from gaia_agent.readers.sheets.grid import Sheet
from gaia_agent.readers.sheets.styles import Style
from gaia_agent.readers.sheets.workbook import workbook
from gaia_agent.tabular.areas import letters, parse_areas
from gaia_agent.tabular.scripts import join_runs
from gaia_agent.tabular.sheet_details import ods_runs, ods_script
from gaia_agent.tabular.workbooks import duration_text, number_text

# A file pads each sheet to its greatest size with repeats of one empty cell.
_PADDING = 256
_ROWS, _COLUMNS = 2**20, 2**14
_ELEMENTS = ("table-column", "table-row", "shapes", "table", "conditional-format")
_NAMES = ("named-range", "named-expression")


def read(source: InputFile) -> Parsed:
    book = None
    with content_of(source) as (content, package):
        for element in ElementStream(content, *_ELEMENTS, *_NAMES):
            root = element.getroottree().getroot()
            book = book or _OdsWorkbook(source, OpenDocument(source, package, root))
            book.take(element)
    if not book:
        raise Unreadable("is empty: it has no sheets")
    return workbook(source, book.sheets, [Part("named ranges", "\n".join(book.names))])


class _OdsWorkbook:
    def __init__(self, source: InputFile, document: OpenDocument) -> None:
        self._source = source
        self._document = document
        self._style = cache(self._resolve_style)
        self.sheets: list[Sheet] = []
        self.names: list[str] = []
        self._table: Element | None = None
        self._defaults: dict[int, str | None] = {}  # the style of each column
        self._filled: dict[int, list[str]] = {}  # the columns among them that have a fill
        self._next_row = 1

    def _resolve_style(self, name: str | None) -> Style:
        fill = self._document.style_property(name, "table-cell-properties", "background-color")
        colour = self._document.style_property(name, "text-properties", "color")
        marks = tuple(mark.capitalize() for mark in self._document.look(name))
        font = self._document.style_property(name, "text-properties", "font-name")
        fill = fill[1:].upper() if fill[:1] == "#" else ""
        return Style(fill, colour[1:].upper(), "", marks, font if font in SIGN_FONTS else "")

    def _script(self, style: str) -> str:
        return ods_script(self._document.style_property(style, "text-properties", "text-position"))

    def take(self, element: Element) -> None:
        if "}named-" in element.tag:
            target = plain_names(element).get("cell-range-address") or element.get("expression")
            self.names.append(f"{element.get('name')} = {target}")
            return
        table = next(element.iterancestors("{*}table"), element)
        if table is not self._table:
            self._begin(table)
        sheet = self.sheets[-1]
        tag = plain_names(element).tag
        hidden = element.get("visibility", "visible") != "visible"
        if tag == "table-column":
            columns = _repeats(element, "columns", len(self._defaults) + 1, _COLUMNS)
            self._defaults |= dict.fromkeys(columns, element.get("default-cell-style-name"))
            sheet.hidden_columns += columns if hidden else ()
            if columns and (fill := self._style(self._defaults[columns[0]]).background):
                self._filled |= dict.fromkeys(columns[:_PADDING], fill)
        elif tag == "table-row" and (rows := _repeats(element, "rows", self._next_row, _ROWS)):
            self._next_row = rows.stop
            sheet.hidden_rows += rows if hidden else ()
            self._add(sheet, rows, element)
        elif tag == "conditional-format":
            cells = _without_sheets(element.get("target-range-address", ""))
            if element.find("color-scale") is not None:
                sheet.scaled += parse_areas(cells)
            elif element.find("condition") is not None:
                sheet.conditional += parse_areas(cells)
        elif tag == "shapes":
            sheet.remarks += (text.replace("\n", "\n  ") for text in self._document.blocks(element))

    def _begin(self, table: Element) -> None:
        facts = {str(key).rpartition("}")[2]: str(value) for key, value in table.items()}
        shown = self._document.style_property(
            facts.get("style-name"), "table-properties", "display"
        )
        self.sheets.append(Sheet(self._source, facts.get("name", ""), hidden=shown == "false"))
        self._table, self._defaults, self._filled, self._next_row = table, {}, {}, 1

    def _add(self, sheet: Sheet, rows: range, row: Element) -> None:
        texts: dict[int, str] = {}
        columns = range(1, 1)
        for cell in row:
            if not (columns := _repeats(cell, "columns", columns.stop, _COLUMNS)):
                break
            value, formula = _text(cell, self._script), _formula(cell)
            text = value
            if formula:
                computed = bool(text) or cell.find("p") is not None
                for number, column in itertools.product(rows[:_PADDING], columns[:_PADDING]):
                    text = sheet.formulas.add(number, column, formula, value, computed=computed)
            if text or formula:
                texts |= dict.fromkeys(columns, text)
            own = cell.get("style-name") or row.get("default-cell-style-name")
            for column in columns if text or len(columns) < _PADDING else columns[:0]:
                style = self._style(own or self._defaults.get(column))
                if text and style.sign_font:
                    texts[column] = style.add_signs(text)
                sheet.styles.mark(
                    style.labels if text else style.background, rows[0], column, rows[-1]
                )
            if not text and len(columns) >= _PADDING:
                area = span(rows[0], columns[0], rows[-1], columns[-1])
                sheet.remarks += (f"{fill}: {area}" for fill in self._style(own).background)
                for column, fill in self._filled.items():
                    sheet.styles.mark(
                        fill if column in columns and not own else (), rows[0], column, rows[-1]
                    )
            self._extras(sheet, cell, rows[0], columns[0])
        for number in rows if texts else ():
            sheet.add_row(number, texts)

    def _extras(self, sheet: Sheet, cell: Element, row: int, column: int) -> None:
        address = f"{letters(column)}{row}"
        down, across = (int(cell.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if down * across > 1:
            sheet.merges.append(span(row, column, row + down - 1, column + across - 1))
        for child in cell:
            if child.tag == "annotation":
                sheet.comment(address, *self._document.comment(child))
            elif child.tag == "p":
                sheet.remarks += (f"Link in {address}: {a.get('href')}" for a in child.iter("a"))
            else:
                drawn = filter(None, self._document.block(child))
                sheet.remarks += (f"At {address}: {text}".replace("\n", "\n  ") for text in drawn)


def _repeats(element: Element, way: str, first: int, most: int) -> range:
    """The numbers of the rows or columns that one element stands for."""
    return range(first, min(first + int(element.get(f"number-{way}-repeated", 1)), most + 1))


def _without_sheets(ranges: str) -> str:
    """`Plan.A1:Plan.B4 Plan.D7` as `A1:B4 D7`."""
    return "".join(re.findall(r"\.([A-Z]+\d+(?::| |$))", ranges))


def _text(cell: Element, script_of: Callable[[str], str]) -> str:
    for gap in cell.iter("s", "tab", "line-break"):
        gap.text = " "
    text = "\n".join(_line(line, script_of) for line in cell.iterfind("p")).strip()
    if number := cell.get("value"):
        value = number_text(float(number))
        same = text.replace(",", ".") == value  # only the locale's decimal comma differs
        if not text.startswith(("#", "Err:")):
            text = value if same else add_displayed_text(value, text)
    elif day := cell.get("date-value"):
        value = day.replace("T", " ").removesuffix(" 00:00:00")
        is_partial = 0 < len(re.findall(r"\d+|[^\W\d]+", text)) < 3  # as in `Jun-23`
        text = f"{value} ({text})" if is_partial else value
    elif time := re.fullmatch(r"PT(\d+)H(\d+)M([\d.]+)S", cell.get("time-value", "")):
        text = duration_text((int(time[1]) * 3600 + int(time[2]) * 60 + float(time[3])) / 86400)
    elif truth := cell.get("boolean-value"):
        text = truth.upper()
    return text or cell.get("string-value", "")


def _line(line: Element, script_of: Callable[[str], str]) -> str:
    return join_runs(ods_runs(line, script_of)) if len(line) else line.text or ""


def _formula(cell: Element) -> str:
    """With references as Excel writes them."""
    written = cell.get("formula", "").partition("=")[2]
    return re.sub(r"\[([^][]*)]", lambda found: re.sub(r"(^|:)\.", r"\1", found[1]), written)
