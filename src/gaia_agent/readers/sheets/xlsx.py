"""Excel workbooks. Rows are streamed, so a big sheet is never in memory as a tree."""

import re
from collections.abc import Callable

from gaia_agent.common.document import Part
from gaia_agent.readers import tables
from gaia_agent.readers.input_file import Computed, FormulaResults, InputFile, Parsed
from gaia_agent.readers.office.colours import describe_colour
from gaia_agent.readers.office.package import (
    Element,
    ElementStream,
    Package,
    attribute,
    plain_names,
    text_in,
)
from gaia_agent.readers.office.values import formatter
from gaia_agent.readers.sheets import addresses, xlsx_parts
from gaia_agent.readers.sheets.grid import Sheet
from gaia_agent.readers.sheets.styles import Style
from gaia_agent.readers.sheets.workbook import workbook
from gaia_agent.readers.sheets.xlsx_styles import Styles
from gaia_agent.tabular.areas import column_number, parse_areas
from gaia_agent.tabular.scripts import SCRIPTS, join_runs
from gaia_agent.tabular.workbooks import has_uncomputed_formulas, number_text

_YES = ("1", "true")
# In a printed header: an ampersand, a font's code, which may stand inside a word, or a field.
_MARGIN_CODE = re.compile(r'&(?:(&)|"[^"]*"|K[\w+-]{6}|\d+|[BIUESXY]|(\w))')
_UNSTYLED: tuple[Style, Callable[[float], str]] = (Style(), number_text)


def read(source: InputFile) -> Parsed:
    with xlsx_parts.WorkbookPackage(source) as package:
        book = _XlsxWorkbook(package)
        sheets = [book.sheet(entry) for entry in book.root.iterfind("sheets/sheet")]
        names = [f"{name.get('name')} = {name.text}" for name in book.root.iter("definedName")]
        stores = package.linked_parts(book.part, "richValueRel")
        placed = [
            package.picture(name) for s in stores for name in package.linked_parts(s, "image")
        ]
        others = package.other_parts()
    own = "\n".join(name for name in names if not name.startswith("_xl"))
    in_cells = Part("pictures placed in cells, which show as #VALUE!", "\n".join(placed))
    parsed = workbook(source, sheets, [Part("named ranges", own), in_cells, *others])
    if attribute(book.root, "calcPr", "calcMode") == "manual":
        parsed.notes = [*parsed.notes, "Calculation is manual, so results may be out of date."]
    return parsed


def computed_results(source: InputFile) -> Computed:
    """The formulas' results in a workbook that LibreOffice has saved."""
    with Package(source) as package:
        book = _XlsxWorkbook(package, results={})
        for entry in book.root.iterfind("sheets/sheet"):
            book.sheet(entry)
    return Computed(source.path, book.results or {})


class _XlsxWorkbook:
    def __init__(self, package: Package, results: FormulaResults | None = None) -> None:
        self.package = package
        self.results = results  # filled, if given
        self.doubts_zeros = has_uncomputed_formulas(package.source.path)
        self.part = package.main_part("xl/workbook.xml")
        self.root = package.xml(self.part)
        self.styles = Styles(package, self.part)
        from_1904 = attribute(self.root, "workbookPr", "date1904") in _YES
        self.formats = {
            str(number): (style, formatter(style.number_format, from_1904=from_1904))
            for number, style in enumerate(self.styles.cells)
        }
        self.strings = [
            self.string(item)
            for name in package.linked_parts(self.part, "sharedStrings")
            for item in ElementStream(package.open(name), "si")
        ]
        self.people = {
            person.get("id"): person.get("displayName", "")
            for name in package.linked_parts(self.part, "person")
            for person in package.xml(name)
        }

    def string(self, item: Element) -> str:
        if len(item) == 1 and not len(item[0]):
            return _unescape(item[0].text or "")
        runs = [(run.findtext("t", ""), run) for run in plain_names(item).iterfind("r")]
        scripts = [(words, SCRIPTS.get(attribute(run, "rPr/vertAlign"), "")) for words, run in runs]
        text = join_runs([(item.findtext("t", ""), ""), *scripts])
        looks = [(words, self.styles.style(run.find("rPr")).labels) for words, run in runs]
        noted = [
            f'{", ".join(look)}: "{words.strip()}"'
            for words, look in looks
            if look and words.strip()
        ]
        return _unescape(text + (f" {{{'; '.join(noted)}}}" if noted else ""))

    def sheet(self, entry: Element) -> Sheet:
        hidden = entry.get("state", "visible") != "visible"
        sheet = Sheet(self.package.source, entry.get("name", ""), hidden=hidden)
        part = self.package.target(self.part, entry.get("r_id"))
        if part not in self.package:
            sheet.remarks.append("This sheet's content is missing from the file.")
            return sheet
        rows = ElementStream(self.package.open(part), "row")
        cells, number = _CellReader(self, sheet), 0
        for row in rows:
            number = int(row.get("r") or number + 1)
            cells.add(row, number)
        self._layout(sheet, part, plain_names(rows.rest))
        self._comments(sheet, part)
        for table in map(self.package.xml, self.package.linked_parts(part, "table")):
            sheet.remarks.append(f"Table {table.get('displayName')}: {table.get('ref')}")
            if table.get("headerRowCount") != "0":
                sheet.filters += parse_areas(table.get("ref", ""))
        for pivot in map(self.package.xml, self.package.linked_parts(part, "pivotTable")):
            area = attribute(pivot, "location", "ref")
            sheet.remarks.append(f"Pivot table, whose rows may include subtotals: {area}")
        sheet.remarks += xlsx_parts.drawings(self.package, part)
        return sheet

    def _layout(self, sheet: Sheet, part: str, root: Element) -> None:
        sheet.merges += (merge.get("ref", "") for merge in root.iter("mergeCell"))
        sheet.filters += parse_areas(attribute(root, "autoFilter", "ref"))
        for column in root.iterfind("cols/col"):
            first, last = int(column.get("min", 1)), min(int(column.get("max", 1)), 16384)
            if column.get("hidden") in _YES:
                sheet.hidden_columns += range(first, last + 1)
            sheet.fill_columns(self.formats.get(column.get("style", ""), _UNSTYLED)[0], first, last)
        for link in root.iter("hyperlink"):
            target = self.package.target(part, link.get("r_id")) or link.get("location")
            sheet.remarks.append(f"Link in {link.get('ref')}: {target}")
        for area in root.iter("conditionalFormatting"):
            for rule in area.iterfind("cfRule"):
                self._add_rule(sheet, _area(area), rule)
        for rule in root.iter("dataValidation"):
            if rule.get("type") == "list":
                sheet.remarks.append(f"Choices in {_area(rule)}: {text_in(rule.find('formula1'))}")
            if prompt := rule.get("prompt"):
                sheet.remarks.append(
                    f"Prompt in {_area(rule)}: {tables.escape_cell(_unescape(prompt))}"
                )
        for margin in root.iterfind("headerFooter/*"):
            text = _MARGIN_CODE.sub(lambda code: code[1] or " " * bool(code[2]), margin.text or "")
            text = " ".join(_unescape(text).split())
            if text not in ("", "Page"):
                sheet.remarks.append(f"Printed {margin.tag[-6:].lower()}: {text}")

    def _add_rule(self, sheet: Sheet, cells: str, rule: Element) -> None:
        terms = [rule.get("type"), rule.get("operator"), *map(text_in, rule.iter("formula", "f"))]
        index = int(rule.get("dxfId", len(self.styles.conditional)))
        looks = [t for style in self.styles.conditional[index : index + 1] for t in style.labels]
        condition = " ".join(filter(None, terms)) + (f" gives {', '.join(looks)}" if looks else "")
        if rule.get("type") == "colorScale":
            colours = (self.styles.colour(colour) for colour in rule.iter("color"))
            condition += f" from low to high: {', '.join(map(describe_colour, colours))}"
            sheet.scaled += parse_areas(cells)
        elif looks or rule.find("dxf") is not None:
            sheet.conditional += parse_areas(cells)
        sheet.remarks.append(f"Conditional format in {cells}: {condition}")

    def _comments(self, sheet: Sheet, part: str) -> None:
        threaded = set()
        for name in self.package.linked_parts(part, "threadedComment"):
            for comment in self.package.xml(name).iterfind("threadedComment"):
                threaded.add(address := comment.get("ref", ""))
                author = self.people.get(comment.get("personId"), "")
                sheet.comment(address, author, comment.findtext("text", ""))
        for name in self.package.linked_parts(part, "comments"):
            root = self.package.xml(name)
            authors = {str(n): text_in(author) for n, author in enumerate(root.iter("author"))}
            for note in root.iter("comment"):
                # Skip copies of threaded comments.
                if (address := note.get("ref", "")) not in threaded:
                    text = _unescape("".join(map(text_in, note.iter("t"))))
                    sheet.comment(address, authors.get(note.get("authorId", ""), ""), text)


class _CellReader:
    def __init__(self, book: _XlsxWorkbook, sheet: Sheet) -> None:
        self._book = book
        self._sheet = sheet
        self._shared: dict[str | None, tuple[str, int, int]] = {}

    def add(self, row: Element, number: int) -> None:
        sheet, formats = self._sheet, self._book.formats
        if row.get("hidden") in _YES:
            sheet.hidden_rows.append(number)
        if row.get("customFormat") in _YES:
            sheet.fill_row(formats.get(row.get("s", ""), _UNSTYLED)[0], number)
        texts, column = {}, 0
        for cell in row:
            address = cell.get("r")
            column = column_number(address.rstrip("0123456789")) if address else column + 1
            style, write = formats.get(cell.get("s", "0"), _UNSTYLED)
            text, has_formula = self._text(cell, write, number, column)
            if text or (has_formula and (number, column) in sheet.formulas.originals):
                texts[column] = style.add_signs(text) if style.sign_font else text
            if labels := style.labels if text else style.background:
                sheet.styles.mark(labels, number, column)
        sheet.add_row(number, texts)

    def _text(
        self, cell: Element, write: Callable[[float], str], row: int, column: int
    ) -> tuple[str, bool]:
        """The cell's value, and whether a formula gives it."""
        text, raw, formula = "", "", ""
        for child in cell:
            tag = str(child.tag)[-2:]
            if tag in ("}v", "v") and child.text:
                text = self._value(raw := child.text, cell.get("t"), write)
            elif tag in ("}f", "f"):
                formula = self._formula(child, row, column)
            elif tag == "is":
                text = self._book.string(child)
        if not formula:
            return text, False
        if self._book.results is not None and not _beyond_libreoffice(formula, text):
            self._book.results.setdefault(self._sheet.name, {})[row, column] = text
        missing = not text and cell.get("t") != "str"
        computed = not missing and not (raw in ("0", "0.0") and self._book.doubts_zeros)
        return self._sheet.formulas.add(row, column, formula, text, computed=computed), True

    def _value(self, raw: str, kind: str | None, write: Callable[[float], str]) -> str:
        try:
            if kind is None or kind == "n":
                return write(float(raw))
            if kind == "s":
                return self._book.strings[int(raw)]
        except (ValueError, IndexError):
            return raw if kind != "s" else "(missing text)"
        return str(raw in _YES).upper() if kind == "b" else _unescape(raw)

    def _formula(self, element: Element, row: int, column: int) -> str:
        if element.get("t") != "shared":
            return element.text or ""
        if element.text:
            self._shared[element.get("si")] = (element.text, row, column)
        formula, top, left = self._shared.get(element.get("si"), ("", row, column))
        return addresses.shift_formula(formula, row - top, column - left)


def _beyond_libreoffice(formula: str, result: str) -> bool:
    """Whether its error comes from a function that it lacks, or from a link that is turned off."""
    return result == "#NAME?" or bool(result[:1] == "#" and re.search(r"WEBSERVICE|\[\d", formula))


def _area(rule: Element) -> str:
    """Newer rules give their cells in an element of their own."""
    return rule.get("sqref") or rule.findtext("sqref", "")


def _unescape(text: str) -> str:
    if "_x" in text:
        text = re.sub(r"_x(00[0-9A-Fa-f]{2})_", lambda found: chr(int(found[1], 16)), text)
    return text.strip()
