"""One sheet of a workbook as rows of text, for `load_table`."""

import hashlib
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from .areas import Area, parse_area, parse_areas
from .delimited import NumberedRow
from .notes import join_first
from .sheet_details import SheetDetails, read_blocks, read_details
from .structure.header import SAMPLE_ROWS
from .table import Table

_NO_RESULT = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f[^<]*(?:</f>)?(?:</c>|<v ?/>|<v></v>)')
_RESULT = re.compile(rb"(?:</f>|<f [^<>]*/>)<v>([^<]*)<")
_ODS_TIME = re.compile(r"PT\d{1,7}H\d\dM\d\d(\.\d+)?S")
_DAY_ZERO = datetime(1899, 12, 31)


@dataclass
class SheetValues:
    name: str
    values: list[list[Any]]
    notes: list[str]
    details: SheetDetails
    area: Area | None  # the cells that were asked for

    def rows(self) -> Iterator[NumberedRow]:
        for number, row in enumerate(self.values, 1):
            if any(cells := list(map(cell_text, row))):
                yield number, cells

    def fraction_columns(self) -> set[int]:
        cells = (cell for row in self.values for cell in enumerate(row))
        return {n for n, value in cells if isinstance(value, float) and not value.is_integer()}

    def column_types(self, table: Table) -> list[set[type]]:
        rows = [self.values[number - 1] for batch in table.row_numbers for number in batch]
        return [{type(row[n]) for row in rows if row[n] != ""} for n in table.positions]

    def notes_on(self, table: Table) -> list[str]:
        """Notes on the table's error cells, and on what the sheet hides of it."""
        details, notes = self.details, []
        rows = {number for batch in table.row_numbers for number in batch}
        area = table.area or self.area
        errors = [
            e for e in details.errors or () if not area or all(map(area.contains, parse_areas(e)))
        ]
        if errors:
            notes.append(f"Error cells, such as #DIV/0!, load as missing: {join_first(errors)}.")
        elif details.errors is None and any("" in row for row in self.values):
            notes.append("Any error cell, such as #DIV/0!, loads as missing; read shows them.")
        if hidden := sorted(rows.intersection(details.hidden_rows)):
            listed = join_first(list(map(str, hidden)))
            notes.append(f"Rows that are hidden or filtered out are loaded too: {listed}.")
        return notes


class NotAWorkbook(ValueError):
    pass


def read_sheet(path: Path, wanted: str | int | None) -> SheetValues:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    copies = list(path.with_name(f"{path.stem}_files").glob("computed-*.xlsx"))
    path = next((copy for copy in copies if copy.name == computed_copy(path)), path)
    try:
        with path.open("rb") as file:  # by its content, whatever its extension
            book = CalamineWorkbook.from_filelike(file)
    except CalamineError as error:
        raise NotAWorkbook(f"{path.name} is not a workbook ({error}); use read.") from None
    sheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names = [s.name for s in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)]
    if wanted is None:
        names = [name for name in names if book.get_sheet_by_name(name).height] or names
    area = None
    if isinstance(wanted, str) and wanted not in names:
        sheet_name, _, address = wanted.rpartition("!")
        if area := parse_area(address):
            wanted = sheet_name if sheet_name in names else sheet_name.strip("'") or None
    name, notes = choose(names, wanted)
    if has_uncomputed_formulas(path):
        notes.append(
            "Formulas were saved without their results, which load as 0 or missing. "
            "Look at the file with read, then load it again."
        )
    sheet = book.get_sheet_by_name(name)
    values = sheet.to_python(skip_empty_area=False)
    _mend_long_times(values)
    details = read_details(path, name)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        details.merges.append(Area(top + 1, left + 1, bottom + 1, right + 1))
    for (row, column), text in details.raised.items():
        values[row - 1][column - 1] = text
    return SheetValues(name, values, notes, details, area)


def _mend_long_times(values: list[list[Any]]) -> None:
    """Calamine gives a time of over 24 hours as a day in 1900, or from an ods file as text."""
    for position, column in enumerate(zip(*values, strict=True)):
        types = set(map(type, column))
        if not types & {time, timedelta} and not any(map(_is_ods_time, column[:SAMPLE_ROWS])):
            continue
        for row in values:
            value = row[position]
            if isinstance(value, date) and value.year <= 1900:
                row[position] = datetime.fromisoformat(value.isoformat()) - _DAY_ZERO
            elif _is_ods_time(value):
                hours, minutes, seconds = map(float, re.findall(r"[\d.]+", value))
                row[position] = timedelta(hours=hours, minutes=minutes, seconds=seconds)


def _is_ods_time(value: object) -> bool:
    return isinstance(value, str) and bool(_ODS_TIME.fullmatch(value))


def choose(names: Sequence[str], wanted: str | int | None) -> tuple[str, list[str]]:
    """A sheet by its name or position, and a note if it is merely the first of several."""
    if wanted is None and names:
        others = join_first(list(map(repr, names[1:])), 20)
        notes = [f"This is {names[0]!r}; sheet= loads another: {others}."] if others else []
        return names[0], notes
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
            for text in read_blocks(book, name):
                if b"</f>" in text:
                    if _NO_RESULT.search(text):
                        return True
                    zeros |= {result in (b"0", b"0.0") for result in _RESULT.findall(text)}
    return True in zeros and (bool(asks) or False not in zeros)


def duration_text(days: float) -> str:
    """Hours, minutes and seconds, as in `255:00:00`."""
    minutes, thousandths = divmod(round(abs(days) * 86_400_000), 60_000)
    seconds = f"{thousandths / 1000:06.3f}".rstrip("0").rstrip(".")
    return f"{'-' if days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds}"


def number_text(number: float) -> str:
    """With the 15 digits that a spreadsheet keeps, or those of a long integer as it was saved."""
    if 1e15 <= abs(number) < 1e18 and number % 1 == 0:
        return f"{Decimal(repr(number)):.0f}"
    return f"{number:.15g}"


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, timedelta):
        return duration_text(value / timedelta(days=1))
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).replace("\0", "").strip().removesuffix(" 00:00:00")
