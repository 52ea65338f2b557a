"""Excel workbooks from before 2007."""

import itertools
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import xlrd
from xlrd.formula import FMLA_TYPE_CELL, FMLA_TYPE_SHARED, decompile_formula

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed, Unreadable
from gaia_agent.readers.office.symbols import SIGN_FONTS
from gaia_agent.readers.office.values import formatter
from gaia_agent.readers.sheets.addresses import span
from gaia_agent.readers.sheets.grid import Sheet
from gaia_agent.readers.sheets.styles import Style
from gaia_agent.readers.sheets.workbook import workbook
from gaia_agent.tabular.areas import Area, letters
from gaia_agent.tabular.sheet_details import xls_raised

_MARKS = {
    "bold": "Bold",
    "italic": "Italic",
    "underlined": "Underlined",
    "struck_out": "Struck through",
}
_FORMULA, _SHARED_FORMULA, _START, _END = 0x06, 0x4BC, 0x809, 0x0A
_OBJECT, _OBJECT_TEXT, _DRAWINGS, _CONTINUE = 0x5D, 0x1B6, 0xEB, 0x3C
_CONDITIONAL = 0x1B0
_WANTED = {
    _CONDITIONAL,
    _FORMULA,
    _SHARED_FORMULA,
    _OBJECT,
    _OBJECT_TEXT,
    _DRAWINGS,
    _CONTINUE,
    _END,
}
_CHART, _NOTE = 5, 25
_PICTURE = re.compile(rb"[\x1d\x1e]\xf0(....)(.{17}|.{33})(?=(\x89PNG|\xff\xd8))", re.S)
_USES_SHARED = b"\x01"

BiffRecord = tuple[int, bytes]


def read(source: InputFile) -> Parsed:
    try:
        book = xlrd.open_workbook(
            file_contents=source.path.read_bytes(),
            formatting_info=True,
            on_demand=True,  # keeps the records, in which the formulas are
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("is encrypted; save a copy without the password") from None
        raise
    styles = [_style(book, entry) for entry in book.xf_list]
    sheets = [_sheet(source, book, index, styles) for index in range(book.nsheets)]
    names = [
        f"{n.name} = {n.result.text}" for n in book.name_obj_list if n.result and not n.builtin
    ]
    pictures = Part("pictures", "\n".join(_pictures(source, book)))
    extra = [Part("named ranges", "\n".join(names)), pictures, _not_shown(book)]
    return workbook(source, sheets, extra)


def _not_shown(book: Any) -> Part:
    kinds = {
        "chart or macro sheets": -1 in book._all_sheets_map,
        "macros": "_VBA_PROJECT_CUR".encode("utf-16-le") in book.filestr,
        "embedded objects": re.search(rb"M\0B\0D\0([0-9A-F]\0){8}", book.filestr),
        "formulas, as the file is from before Excel 97": book.biff_version < 80,
    }
    found = ", ".join(kind for kind, is_there in kinds.items() if is_there)
    return Part("not shown unless the file is saved as xlsx", found)


def _style(book: Any, entry: Any) -> Style:
    def colour(index: int) -> str:
        return bytes(book.colour_map.get(index) or ()).hex().upper()

    font, back = book.font_list[entry.font_index], entry.background
    marks = tuple(word for key, word in _MARKS.items() if getattr(font, key))
    marks = marks if font.weight < 700 or font.bold else ("Bold", *marks)
    code = getattr(book.format_map.get(entry.format_key), "format_str", None) or ""
    fill = colour(back.pattern_colour_index) if back.fill_pattern else ""
    sign_font = font.name if font.name in SIGN_FONTS else ""
    return Style(fill, colour(font.colour_index), code, marks, sign_font)


def _sheet(source: InputFile, book: Any, index: int, styles: list[Style]) -> Sheet:
    own = book.sheet_by_index(index)
    sheet = Sheet(source, own.name, hidden=bool(own.visibility))
    start = book._sh_abs_posn[index]
    records = list(_records(book.mem, start)) if book.biff_version >= 80 else []
    formulas = dict(_formulas(book, records))
    sheet.remarks += _drawings(records)
    sheet.conditional += _conditional_areas(records)
    raised = xls_raised(book, own)
    # A library that writes xls stores an empty result for every formula.
    computed = any(own.cell_value(*cell) != "" for cell in formulas)
    for row in range(own.nrows):
        texts = {}
        for column, cell in enumerate(own.row(row)):
            style = styles[cell.xf_index] if cell.xf_index < len(styles) else Style()
            text = _value(cell, style, from_1904=bool(book.datemode))
            text = raised.get((row + 1, column + 1), text)
            if formula := formulas.get((row, column)):
                text = sheet.formulas.add(row + 1, column + 1, formula, text, computed=computed)
            if text or formula:
                texts[column + 1] = style.add_signs(text) if style.sign_font else text
            sheet.styles.mark(style.labels if text else style.background, row + 1, column + 1)
        sheet.add_row(row + 1, texts)
    sheet.merges += (
        span(top + 1, left + 1, end, right) for top, end, left, right in own.merged_cells
    )
    sheet.hidden_rows += (row + 1 for row, info in own.rowinfo_map.items() if info.hidden)
    sheet.hidden_columns += (column + 1 for column, info in own.colinfo_map.items() if info.hidden)
    for row, info in own.rowinfo_map.items():
        if info.has_default_xf_index and info.xf_index < len(styles):
            sheet.fill_row(styles[info.xf_index], row + 1)
    for info, run in itertools.groupby(sorted(own.colinfo_map), own.colinfo_map.get):
        if info.xf_index < len(styles):
            columns = list(run)
            sheet.fill_columns(styles[info.xf_index], columns[0] + 1, columns[-1] + 1)
    for (row, column), note in own.cell_note_map.items():
        sheet.comment(f"{letters(column + 1)}{row + 1}", note.author, note.text)
    for (row, column), link in own.hyperlink_map.items():
        sheet.remarks.append(
            f"Link in {letters(column + 1)}{row + 1}: {link.url_or_path or link.textmark}"
        )
    book.unload_sheet(index)
    return sheet


def _value(cell: Any, style: Style, *, from_1904: bool) -> str:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return formatter(style.number_format, from_1904=from_1904)(cell.value)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#ERROR"))
    return (
        str(bool(cell.value)).upper()
        if cell.ctype == xlrd.XL_CELL_BOOLEAN
        else str(cell.value).strip()
    )


def _formulas(book: Any, records: list[BiffRecord]) -> Iterator[tuple[tuple[int, int], str]]:
    """Reads the formula records, which xlrd skips, and decompiles them."""
    cells, shared = {}, {}
    first = (0, 0)
    for code, data in records:
        if code == _FORMULA:
            first = struct.unpack_from("<HH", data)
            cells[first] = data[22 : 22 + struct.unpack_from("<H", data, 20)[0]]
        elif code == _SHARED_FORMULA:
            shared[first] = data[10 : 10 + struct.unpack_from("<H", data, 8)[0]]
    for (row, column), tokens in cells.items():
        kind, text = FMLA_TYPE_CELL, None
        if tokens.startswith(_USES_SHARED):
            kind, tokens = FMLA_TYPE_SHARED, shared.get(struct.unpack_from("<HH", tokens, 1), b"")
        with suppress(Exception):  # it does not know every token
            text = decompile_formula(book, tokens, len(tokens), kind, browx=row, bcolx=column)
        yield (row, column), _as_typed(text) if text else "a formula that cannot be spelled out"


def _as_typed(formula: str) -> str:
    formula = re.sub(r"CALL_ADDIN\((?:_xlfn\.)?([\w.]+),?", r"\1(", formula)
    return re.sub(r'("[^"]*")|(?<=\d)\.0\b', r"\1", formula)


def _conditional_areas(records: list[BiffRecord]) -> Iterator[Area]:
    for code, data in records:
        if code == _CONDITIONAL:
            for top, bottom, left, right in struct.iter_unpack("<4H", data[14:]):
                yield Area(top + 1, left + 1, bottom + 1, right + 1)


def _drawings(records: list[BiffRecord]) -> Iterator[str]:
    kind = 0
    for (code, data), (next_code, text) in itertools.pairwise(records):
        if code == _OBJECT and (kind := int.from_bytes(data[4:6], "little")) == _CHART:
            yield "[chart of this workbook's cells]"
        elif code == _OBJECT_TEXT and next_code == _CONTINUE and kind != _NOTE:
            words = text[1:].decode("utf-16-le" if text[:1] == b"\x01" else "latin1", "replace")
            yield f"[text box: {' '.join(words.split())}]"


def _pictures(source: InputFile, book: Any) -> Iterator[str]:
    records = itertools.dropwhile(lambda r: r[0] != _DRAWINGS, _records(book.mem, book.base))
    store = b"".join(data for code, data in records if code in (_DRAWINGS, _CONTINUE))
    for found in _PICTURE.finditer(store):
        end = found.start(2) + int.from_bytes(found[1], "little")
        name = "image.png" if found[3] == b"\x89PNG" else "image.jpg"
        yield source.picture(name, store[found.end() : end])


def _records(stream: bytes, position: int) -> Iterator[BiffRecord]:
    depth = 0  # a chart is a stream inside its sheet's
    while position + 4 <= len(stream):
        code, size = struct.unpack_from("<HH", stream, position)
        if code in _WANTED:
            yield code, stream[position + 4 : position + 4 + size]
        position += 4 + size
        depth += (code == _START) - (code == _END)
        if not depth:
            return
