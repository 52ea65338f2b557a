"""What calamine leaves out of a sheet: errors, raised digits, sums, looks, hidden rows, merges."""

import io
import re
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from .areas import Area, Position, column_number, letters, parse_areas
from .scripts import LOWERED, RAISED, SCRIPTS, join_runs
from .structure.doubts import Look, Looks

_ERROR_CELL = re.compile(rb'<(?:\w+:)?c (?=[^<>]*\bt="e")(?:[^<>]*\br="(\w+)")?')
_HIDDEN_ROW = re.compile(rb'<row (?=[^<>]*\bhidden="[1t])[^<>]*?\br="(\d+)"')
_STYLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"(?: t="\w+")? s="(\d+)"')
_OFF = ("0", "false")
# A formula over a range in its own column, or that of an Excel table's row of totals.
# Copies that share it have no text, and are not needed.
_COLUMN_SUM = re.compile(
    rb'<c r="([A-Z]{1,3})(\d+)"[^<>]*><f[^<>]*>(?:ROUND\(|IFERROR\()?(?:'
    rb"[^<(]{0,20}(?:SUM\(|AVERAGE\(|SUBTOTAL\(\d+,)\$?\1\$?\d+[:,+]\$?\1\$?\d"
    rb"|(?:MIN|MAX|MEDIAN|COUNTA?|[\w.]*STDEV[\w.]*)\(\1\d+:\1\d+\)<"
    rb"|SUBTOTAL\(1\d\d,[^<\[]*\[[^#@\[])"
)
_FILTER = re.compile(rb'<(?:autoFilter|table(?![^<>]*headerRowCount="0"))\b[^<>]* ref="([^"]+)"')
_FROZEN = re.compile(rb'<pane (?=[^<>]*state="frozen)[^<>]*ySplit="(\d+)"')


class SheetDetails(NamedTuple):
    merges: list[Area]
    errors: list[str] | None  # their addresses; None where the format does not give them
    raised: dict[Position, str]  # the marked text of the cells with raised or lowered parts
    sums: Collection[Position] = ()  # xlsx only: the cells that sum others in their column
    hidden_rows: Collection[int] = ()  # xlsx only
    looks: Looks = MappingProxyType({})  # xlsx only, from the first 4 MB of the sheet
    filters: Sequence[Area] = ()  # xlsx only: of filters and Excel tables
    frozen_rows: int = 0  # xlsx only


def read_details(path: Path, sheet: str) -> SheetDetails:
    if not zipfile.is_zipfile(path):
        return _xls(path, sheet)
    with zipfile.ZipFile(path) as book, suppress(ElementTree.ParseError, KeyError):
        return _ods(book, sheet) if "content.xml" in book.namelist() else _xlsx(book, sheet)
    return SheetDetails([], None, {})


def read_blocks(book: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """A part in blocks that overlap, so that each cell is whole in one of them."""
    with book.open(part) as file:
        text = b""
        while block := file.read(2**22):
            text = text[-10_000:] + block
            yield text


def _xlsx(book: zipfile.ZipFile, sheet: str) -> SheetDetails:
    main = ElementTree.fromstring(book.read("xl/workbook.xml"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    parts = {e: f"xl/{e.get('Target', '').lstrip('/').removeprefix('xl/')}" for e in links}
    entry = {e.get("name"): e for e in main.iterfind(".//{*}sheet")}[sheet]
    part = {e.get("Id"): name for e, name in parts.items()}[_attributes(entry)["id"]]
    shared = {
        str(index): text
        for link, name in parts.items()
        if link.get("Type", "").endswith("/sharedStrings")
        if any(b"vertAlign" in block for block in read_blocks(book, name))
        for index, item in enumerate(ElementTree.fromstring(book.read(name)))
        if (text := _xlsx_marked(item))
    }
    errors, has_raised = [], bool(shared)
    sums: set[Position] = set()
    hidden_rows: set[int] = set()
    filters, frozen = _xlsx_tables(book, part), 0
    for block in read_blocks(book, part):
        if b"<autoFilter " in block:
            filters += _FILTER.findall(block)
        if pane := _FROZEN.search(block, 0, 5000):
            frozen = int(pane[1])
        if b"</f>" in block:
            sums.update((int(y), column_number(x.decode())) for x, y in _COLUMN_SUM.findall(block))
        if b' hidden="' in block:
            hidden_rows.update(map(int, _HIDDEN_ROW.findall(block)))
        has_raised |= b"vertAlign" in block
        if b't="e"' in block:
            errors += [address.decode() or "(no address)" for address in _ERROR_CELL.findall(block)]
    raised = dict(_xlsx_raised(book, part, shared)) if has_raised else {}
    looks = _xlsx_looks(book, part) if "xl/styles.xml" in book.namelist() else {}
    errors, areas = list(dict.fromkeys(errors)), parse_areas(b" ".join(filters).decode())
    return SheetDetails([], errors, raised, sums, hidden_rows, looks, areas, frozen)


def _xlsx_tables(book: zipfile.ZipFile, part: str) -> list[bytes]:
    """The ranges of the sheet's Excel tables that have a header."""
    with suppress(KeyError):
        links = book.read("/_rels/".join(part.rsplit("/", 1)) + ".rels")
        names = re.findall(rb'/(tables/[^"/]+\.xml)"', links)
        return [
            area for name in names for area in _FILTER.findall(book.read(f"xl/{name.decode()}"))
        ]
    return []


def _xlsx_looks(book: zipfile.ZipFile, part: str) -> Looks:
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    marks = (font.find("{*}b") for font in styles.iterfind("{*}fonts/{*}font"))
    bold = {str(n) for n, b in enumerate(marks) if b is not None and b.get("val") not in _OFF}
    looks = {}
    for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        fill = style.get("fillId", "0")
        look = Look(style.get("fontId") in bold, "" if fill == "0" else fill)
        if any(look):
            looks[b"%d" % index] = look
    found: dict[int, dict[int, Look]] = {}
    for x, y, style_index in _STYLED_CELL.findall(next(read_blocks(book, part), b"")):
        if style_index in looks:
            found.setdefault(int(y), {})[column_number(x.decode())] = looks[style_index]
    return found


def _xlsx_raised(
    book: zipfile.ZipFile, part: str, shared: dict[str, str]
) -> Iterator[tuple[Position, str]]:
    number = 0
    with book.open(part) as file:
        for _, row in ElementTree.iterparse(file):
            if row.tag.rpartition("}")[2] != "row":
                continue
            number, column = int(row.get("r") or number + 1), 0
            for cell in row:
                column = column_number(cell.get("r", "").rstrip("0123456789")) or column + 1
                if cell.get("t") == "s" and cell.findtext("{*}v") in shared:
                    yield (number, column), shared[cell.findtext("{*}v", "")]
                elif cell.get("t") == "inlineStr" and (text := _xlsx_marked(cell)):
                    yield (number, column), text
            row.clear()


def _xlsx_marked(item: Element) -> str:
    """A string's text with its marks, if it has raised or lowered runs."""
    runs = []
    for run in item.iterfind(".//{*}r"):
        align = run.find("{*}rPr/{*}vertAlign")
        script = "" if align is None else SCRIPTS.get(align.get("val", ""), "")
        runs.append((run.findtext("{*}t", ""), script))
    return join_runs(runs) if any(script for _, script in runs) else ""


def _xls(path: Path, name: str) -> SheetDetails:
    import xlrd

    with suppress(Exception):  # calamine opens some files that xlrd refuses
        book = xlrd.open_workbook(
            path, io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
        )
        with book:
            sheet = book.sheet_by_name(name)
            errors = [
                f"{letters(column)}{row + 1}"
                for row in range(sheet.nrows)
                for column, kind in enumerate(sheet.row_types(row), 1)
                if kind == xlrd.XL_CELL_ERROR
            ]
            return SheetDetails([], errors, xls_raised(book, sheet))
    return SheetDetails([], None, {})


def xls_raised(book: Any, sheet: Any) -> dict[Position, str]:
    """The marked text of an xlrd sheet's cells that have raised or lowered runs."""
    scripts = {
        n: {1: RAISED, 2: LOWERED}.get(f.escapement, "") for n, f in enumerate(book.font_list)
    }
    found = {}
    for (row, column), changes in sheet.rich_text_runlist_map.items():
        text = str(sheet.cell_value(row, column))
        starts = [(0, ""), *((start, scripts.get(font, "")) for start, font in changes)]
        ends = [*(start for start, _ in changes), len(text)]
        runs = [(text[a:b], script) for (a, script), b in zip(starts, ends, strict=True)]
        if any(script for _, script in runs):
            found[row + 1, column + 1] = join_runs(runs).strip()
    return found


def _ods(book: zipfile.ZipFile, sheet: str) -> SheetDetails:
    has_errors = any(b"p>#" in block for block in read_blocks(book, "content.xml"))
    details = SheetDetails([], None if has_errors else [], {})
    wanted = re.compile(rb'text-position="(?:su|-?[1-9])|-spanned=')
    if not any(map(wanted.search, read_blocks(book, "content.xml"))):
        return details
    scripts: dict[str, str] = {}
    name, number = "", 1
    with book.open("content.xml") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            step = (event, element.tag.rpartition("}")[2])
            if step == ("start", "table"):
                name, number = _attributes(element).get("name", ""), 1
            elif step == ("end", "style"):
                for text in element.iterfind("{*}text-properties"):
                    position = _attributes(text).get("text-position", "")
                    scripts[_attributes(element).get("name", "")] = ods_script(position)
            elif step == ("end", "table-row"):
                count = int(_attributes(element).get("number-rows-repeated", 1))
                if name == sheet:
                    _add_ods_row(details, element, range(number, number + count), scripts)
                number += count
                element.clear()
    return details


def _add_ods_row(details: SheetDetails, row: Element, rows: range, scripts: dict[str, str]) -> None:
    columns = range(1, 1)
    for cell in row:
        facts = _attributes(cell)
        columns = range(columns.stop, columns.stop + int(facts.get("number-columns-repeated", 1)))
        down, across = (int(facts.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if down * across > 1:
            top, left = rows.start, columns.start
            details.merges.append(Area(top, left, top + down - 1, left + across - 1))
        lines = [list(ods_runs(line, scripts.get)) for line in cell.iterfind("{*}p")]
        if any(script for runs in lines for _, script in runs):
            text = "\n".join(map(join_runs, lines))
            details.raised.update({(y, x): text for y in rows for x in columns})


def ods_script(position: str) -> str:
    """`RAISED`, `LOWERED` or neither, for a style's `text-position`."""
    rise = position.partition(" ")[0]
    if not rise.strip("0%"):
        return ""
    return LOWERED if rise.startswith(("sub", "-")) else RAISED


def ods_runs(paragraph: Any, script_of: Callable[[str], str | None]) -> Iterator[tuple[str, str]]:
    """A paragraph's runs of text, each with the script that its style's name gives."""
    yield paragraph.text or "", ""
    for child in paragraph:
        style = _attributes(child).get("style-name", "")
        yield "".join(child.itertext()) or " ", script_of(style) or ""
        yield child.tail or "", ""


def _attributes(element: Element) -> dict[str, str]:
    """Without their namespaces."""
    return {key.rpartition("}")[2]: value for key, value in element.items()}
