"""Finds the table of a document or a scan that `load_table` asks for."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from gaia_agent.readers.dispatch import parse
from gaia_agent.readers.input_file import InputFile, Parsed, Unreadable
from gaia_agent.readers.libreoffice import MODERN
from gaia_agent.readers.tables import DocumentTables, FoundTable
from gaia_agent.tabular.notes import join_first

if TYPE_CHECKING:
    from gaia_agent.tabular.load import DocumentTable

_PAGE = re.compile(r"page (\d{1,9})")
_BY_OCR = "The cells were read by OCR and may have errors; check those that matter with look."


def find_table(source: InputFile) -> "DocumentTable | Parsed":
    """The table named by `source.wanted_table`. A `Parsed` asks for an old file's conversion."""
    wanted = _table_name(source.wanted_table)
    source.tables = DocumentTables(plain=True)
    parsed = parse(source)
    if parsed.kind in MODERN:
        return parsed
    if wanted.isdecimal():
        wanted = f"{parsed.unit or 'table'} {wanted}"
    if parsed.page_count:
        return _table_of_pdf(_Pages(source, parsed), wanted)
    table = _choose(source.tables.found, wanted)
    notes = _choice_notes(table, source.tables.found, source.wanted_table)
    return {"rows": table.rows, "header_rows": table.header_rows, "notes": [*parsed.notes, *notes]}


def table_of_scan(tables: list[FoundTable], sheet: str | int | None) -> "DocumentTable":
    """One of the tables that OCR found. Those of several pages are not joined."""
    wanted = _table_name(sheet)
    if wanted.isdecimal():
        wanted = f"{'page' if any(table.place for table in tables) else 'table'} {wanted}"
    table = _choose(tables, wanted)
    notes = [_BY_OCR, *_choice_notes(table, tables, sheet)]
    if table.place:
        notes.append("If the table goes on to another scanned page, load that page too.")
    return {"rows": table.rows, "header_rows": table.header_rows, "notes": notes}


def wanted_page(sheet: str | int | None) -> int:
    """The page that `sheet` names, or else the first."""
    named = re.match(r"(?:page )?(\d{1,9})", _table_name(sheet))
    return int(named[1]) if named else 1


def _table_name(sheet: str | int | None) -> str:
    return str(sheet or "").strip().lower().removesuffix(", table 1")


class _Pages:
    """The tables of a PDF's pages, each parsed once and only when needed."""

    def __init__(self, source: InputFile, first: Parsed) -> None:
        self.source = source
        self.count = first.page_count
        self.by_ocr = {source.pages[0]: first.parts[0].observed}  # a scan with a text layer
        self._tables = {source.pages[0]: source.tables.found}
        self._carried: dict[int, bytes] = {}

    def tables(self, number: int) -> list[FoundTable]:
        if not 1 <= number <= self.count:
            return []
        if number not in self._tables:
            source = replace(self.source, pages=[number], carried=self._carried)
            parsed = parse(source)
            self._carried, self.by_ocr[number] = parsed.carried, parsed.parts[0].observed
            self._tables[number] = source.tables.found
        return self._tables[number]

    def continues(self, number: int) -> bool:
        """Whether the page starts with the rest of the last table on the page before."""
        tables = self.tables(number)
        return bool(tables and tables[0].continues and self.tables(number - 1))


def _table_of_pdf(pages: _Pages, wanted: str) -> "DocumentTable":
    if named := _PAGE.match(wanted):
        number = int(named[1])
        if not pages.tables(number):
            raise Unreadable(f"has no table on page {number}; see what read shows there")
    elif wanted:
        raise Unreadable('is a PDF: name its table by its page, as in sheet="page 7"')
    else:
        number = next((n for n in range(1, pages.count + 1) if pages.tables(n)), 1)
    table = _choose(pages.tables(number), wanted)
    notes = _choice_notes(table, pages.tables(number), pages.source.wanted_table)
    pieces, first, last = [table], number, number
    while pieces[0].continues and pages.continues(first):
        first -= 1
        pieces.insert(0, pages.tables(first)[-1])
    while pieces[-1] is pages.tables(last)[-1] and pages.continues(last + 1):
        last += 1
        pieces.append(pages.tables(last)[0])
    start = pieces[0]
    rows = list(start.rows)
    for piece in pieces[1:]:
        rows += piece.rows[_repeated_header(piece, start) :]
    if first < last:
        notes.append(f"The table runs over pages {first}-{last}, and all of it is loaded.")
    if any(pages.by_ocr[page] for page in range(first, last + 1)):
        notes.append(_BY_OCR)
    return {"rows": rows, "header_rows": start.header_rows, "notes": notes}


def _repeated_header(piece: FoundTable, start: FoundTable) -> int:
    if piece.header_rows is not None:
        return piece.header_rows
    pairs = enumerate(zip(piece.rows, start.rows, strict=False))
    return next((index for index, (row, above) in pairs if row != above), 1)


def _choose(tables: list[FoundTable], wanted: str) -> FoundTable:
    if not tables:
        raise Unreadable("has no table that can be loaded; look at it with read")
    if not wanted:
        return next((table for table in tables if len(table.rows) > 2), tables[0])
    for table in tables:
        if table.name == wanted:
            return table
    raise Unreadable(f"has no {wanted!r}. Its tables: {_names(tables)}")


def _choice_notes(table: FoundTable, tables: list[FoundTable], wanted: object) -> list[str]:
    """Says which table it is, unless it was asked for by its name or is the only one."""
    others = [other for other in tables if other is not table]
    if wanted == table.name or not (others or table.place):
        return []
    if others:
        return [f"This is {table.name!r}; sheet= loads another: {_names(others)}."]
    return [f"This is the table on {table.place}; read gives the load line of any other."]


def _names(tables: list[FoundTable]) -> str:
    return join_first([repr(table.name) for table in tables], 20)
