"""Excel's binary workbooks. Calamine gives the values, and the records give what it leaves out."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from xlrd import error_text_from_code

from gaia_agent.readers.archives.xz import variable_integer
from gaia_agent.readers.input_file import InputFile, Parsed
from gaia_agent.readers.office.package import Package
from gaia_agent.readers.office.values import iso
from gaia_agent.readers.sheets import xlsx_parts
from gaia_agent.readers.sheets.addresses import span
from gaia_agent.readers.sheets.grid import Sheet
from gaia_agent.readers.sheets.workbook import workbook
from gaia_agent.tabular.areas import letters
from gaia_agent.tabular.workbooks import cell_text, number_text

# Record types, from [MS-XLSB] 2.3.
_ROW, _ERROR, _FORMULA_ERROR, _COLUMNS, _SHEET, _MERGE, _LINK = 0, 3, 11, 60, 156, 176, 494
_SHORT_ERROR, _AUTHOR, _COMMENT, _COMMENT_TEXT = 14, 632, 635, 637
_LEFT_OUT = (
    "Not shown from an xlsb file: formulas (their results are), number formats, colours and named "
    "ranges. Saved as xlsx, it shows them."
)


def read(source: InputFile) -> Parsed:
    with xlsx_parts.WorkbookPackage(source) as package, source.path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        main = package.main_part("xl/workbook.bin")
        links = [_texts(data, 8) for kind, data in _records(package, main) if kind == _SHEET]
        parts = {name: package.target(main, link) for link, name in links}
        sheets = []
        for entry in book.sheets_metadata:
            sheet = Sheet(source, entry.name, hidden=entry.visible != SheetVisibleEnum.Visible)
            cells = _scan(package, parts[entry.name], sheet)
            is_grid = entry.typ == SheetTypeEnum.WorkSheet
            rows = book.get_sheet_by_name(entry.name).to_python(False) if is_grid else []
            for number in sorted({*range(1, len(rows) + 1), *cells}):
                row = rows[number - 1] if number <= len(rows) else []
                values = {n: _text(value) for n, value in enumerate(row, 1) if value != ""}
                sheet.add_row(number, values | cells.get(number, {}))
            _comments(package, parts[entry.name], sheet)
            sheet.remarks += xlsx_parts.drawings(package, parts[entry.name])
            sheets.append(sheet)
        parsed = workbook(source, sheets, package.other_parts())
    parsed.notes = [*parsed.notes, _LEFT_OUT]
    return parsed


def _text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, timedelta):
        return cell_text(value)
    if isinstance(value, bool):
        return str(value).upper()
    return iso(value) if isinstance(value, datetime) else str(value).strip()


def _scan(package: Package, part: str, sheet: Sheet) -> dict[int, dict[int, str]]:
    """Notes merges, links and what is hidden, and gives the errors by row and column."""
    errors: dict[int, dict[int, str]] = defaultdict(dict)
    row = column = 0
    for kind, data in _records(package, part):
        if kind == _ROW:
            row = struct.unpack_from("<I", data)[0] + 1
            if data[11] & 0x10:
                sheet.hidden_rows.append(row)
        elif kind <= 18:  # a cell; one of the short kinds follows the cell before it
            column = struct.unpack_from("<I", data)[0] + 1 if kind < 12 else column + 1
            if kind in (_ERROR, _FORMULA_ERROR, _SHORT_ERROR):
                code = data[4 if kind == _SHORT_ERROR else 8]
                errors[row][column] = error_text_from_code.get(code, "#ERROR")
        elif kind == _COLUMNS and data[16] & 1:
            first, last = struct.unpack_from("<II", data)
            sheet.hidden_columns += range(first + 1, min(last + 2, 2**14 + 1))
        elif kind == _MERGE:
            sheet.merges.append(_range(data))
        elif kind == _LINK:
            link, place, *_ = _texts(data, 16)
            sheet.remarks.append(f"Link in {_range(data)}: {package.target(part, link) or place}")
    return errors


def _comments(package: Package, part: str, sheet: Sheet) -> None:
    for name in package.linked_parts(part, "comments"):
        authors, author, address = [], 0, ""
        for kind, data in _records(package, name):
            if kind == _AUTHOR:
                authors.append(_texts(data, 0)[0])
            elif kind == _COMMENT:
                author, row, _, column = struct.unpack_from("<4I", data)
                address = f"{letters(column + 1)}{row + 1}"
            elif kind == _COMMENT_TEXT:
                sheet.comment(address, "".join(authors[author : author + 1]), _texts(data, 1)[0])


def _range(data: bytes) -> str:
    top, bottom, left, right = (n + 1 for n in struct.unpack_from("<4I", data))
    return span(top, left, bottom, right)


def _texts(data: bytes, start: int) -> list[str]:
    """The strings from `start` on, each after its length."""
    found = []
    while start + 4 <= len(data):
        end = start + 4 + 2 * max(struct.unpack_from("<i", data, start)[0], 0)
        found.append(data[start + 4 : end].decode("utf-16-le", "replace"))
        start = end
    return found


def _records(package: Package, part: str) -> Iterator[tuple[int, bytes]]:
    data, position = package.read(part), 0
    while position < len(data):
        kind, position = variable_integer(data, position)
        size, position = variable_integer(data, position)
        yield kind, data[position : position + size]
        position += size
