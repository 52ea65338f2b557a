"""One sheet of a workbook as rows of text, for `load_table`."""

import hashlib
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .delimited import NumberedRow
from .table import Table, listed

_NO_RESULT = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f[^<]*(?:</f>)?(?:</c>|<v ?/>|<v></v>)')
_RESULT = re.compile(rb"(?:</f>|<f [^<>]*/>)<v>([^<]*)<")
_ERROR_CELL = re.compile(rb'<(?:\w+:)?c (?=[^<>]*\bt="e")(?:[^<>]*\br="(\w+)")?')


@dataclass
class SheetValues:
    values: list[list[Any]]
    notes: list[str]

    def rows(self) -> Iterator[NumberedRow]:
        for number, row in enumerate(self.values, 1):
            if any(cells := list(map(_text, row))):
                yield number, cells

    def fraction_columns(self) -> set[int]:
        cells = (cell for row in self.values for cell in enumerate(row))
        return {n for n, value in cells if isinstance(value, float) and not value.is_integer()}

    def date_columns(self, table: Table) -> list[int]:
        rows = [self.values[number - 1] for batch in table.row_numbers for number in batch]
        kinds = ({type(row[n]) for row in rows if row[n] != ""} for n in table.positions)
        return [index for index, found in enumerate(kinds) if found and found <= {date, datetime}]


def read_sheet(path: Path, wanted: str | int | None) -> SheetValues:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    copies = list(path.with_name(f"{path.stem}_files").glob("computed-*.xlsx"))
    path = next((copy for copy in copies if copy.name == computed_copy(path)), path)
    try:
        with path.open("rb") as file:  # by its content, whatever its extension
            book = CalamineWorkbook.from_filelike(file)
    except CalamineError as error:
        raise ValueError(f"{path.name} is not a workbook ({error}); use read.") from None
    sheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names = [s.name for s in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)]
    if wanted is None:
        names = [name for name in names if book.get_sheet_by_name(name).height] or names
    name, notes = choose(names, wanted)
    if has_uncomputed_formulas(path):
        notes.append(
            "Formulas were saved without their results, which load as 0 or missing. "
            "Look at the file with read, then load it again."
        )
    values = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    errors = _error_cells(path, name)
    if errors:
        notes.append(f"Error cells, such as #DIV/0!, load as missing: {listed(errors)}.")
    elif errors is None and any("" in row for row in values):
        notes.append("Any error cell, such as #DIV/0!, loads as missing; read shows them.")
    return SheetValues(values, notes)


def _error_cells(path: Path, sheet: str) -> list[str] | None:
    """Their addresses, or None if it is no xlsx file. Calamine gives an error as an empty cell."""
    try:
        with zipfile.ZipFile(path) as book:
            main = ElementTree.fromstring(book.read("xl/workbook.xml"))
            links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
            entry = {e.get("name"): e for e in main.iterfind(".//{*}sheet")}[sheet]
            link = {key.rpartition("}")[2]: value for key, value in entry.items()}["id"]
            target = {e.get("Id"): e.get("Target", "") for e in links}[link]
            blocks = _blocks(book, f"xl/{target.lstrip('/').removeprefix('xl/')}")
            found = [a for text in blocks if b't="e"' in text for a in _ERROR_CELL.findall(text)]
    except (zipfile.BadZipFile, ElementTree.ParseError, KeyError):
        return None
    return list(dict.fromkeys(address.decode() or "(no address)" for address in found))


def _blocks(book: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """They overlap, so that each cell is whole in one of them."""
    with book.open(part) as file:
        text = b""
        while block := file.read(2**22):
            yield (text := text[-10_000:] + block)


def choose(names: Sequence[str], wanted: str | int | None) -> tuple[str, list[str]]:
    """A sheet by its name or position, and a note if it is merely the first of several."""
    if wanted is None and names:
        others = ", ".join(map(repr, names[1:]))
        return names[0], [f"This is {names[0]!r}; sheet= loads another: {others}."] * bool(others)
    near = [name for name in names if name.strip().casefold() == str(wanted).strip().casefold()]
    if near:
        return str(wanted) if wanted in near else near[0], []
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        return names[wanted], []
    raise ValueError(f"There is no sheet {wanted!r}. There are: {', '.join(map(repr, names))}.")


def computed_copy(path: Path) -> str:
    """The name under which `read` saves a copy with results. It changes with the content."""
    with path.open("rb") as file:
        return f"computed-{hashlib.file_digest(file, 'sha256').hexdigest()[:8]}.xlsx"


def has_uncomputed_formulas(path: Path) -> bool:
    """Libraries that write xlsx leave a formula's result out, or store 0 in its place."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as book:
        names = book.namelist()
        if "xl/workbook.xml" not in names:
            return False
        main = book.read("xl/workbook.xml")
        asks = re.search(rb'fullCalcOnLoad="(1|true)"', main)
        if not asks and ("xl/calcChain.xml" in names or b'appName="Calc"' in main):
            return False  # Excel or LibreOffice has computed it
        zeros = set()
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, names):
            for text in _blocks(book, name):
                if b"</f>" in text:
                    if _NO_RESULT.search(text):
                        return True
                    zeros |= {result == b"0" for result in _RESULT.findall(text)}
    return True in zeros and (bool(asks) or False not in zeros)


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).replace("\0", "").strip().removesuffix(" 00:00:00")
