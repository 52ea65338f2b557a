"""`load_table`: a table file as a data frame that holds what the `read` tool shows."""

import itertools
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from . import records, workbooks
from .areas import Area, letters, parse_area
from .build import from_rows, tables_in_rows, tables_in_text
from .datasets import dataset_kind, read_dataset
from .delimited import MARKDOWN_SUFFIXES, has_markdown_table
from .encoding import decode, is_text
from .notes import join_first
from .numbers import MISSING, Column, shorten
from .table import Hints, Table

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_DOCUMENT_SUFFIXES = (".html", ".htm", ".xhtml", ".mht", ".mhtml", ".eml", ".mbox", ".pdf", ".md")
_DOCUMENT_START = re.compile(
    r"(?i)\s*(%PDF-|\{\\rtf|<(!--|!doctype|\?xml|(html|head|body|table|div|meta|p|h\d|title)[\s>]))"
)
_DURATION = r"^-?\d{1,6}:[0-5]\d:[0-5]\d(\.\d+)?$"
_TRUE, _FALSE = ["TRUE", "True", "true"], ["FALSE", "False", "false"]

Sheet = str | int | None
HeaderRows = int | Sequence[int] | None
Loaded = tuple[pd.DataFrame, list[str]]  # with its notes


class DocumentTable(TypedDict):
    """A table of a PDF, web page or Office file, as its reader found it."""

    rows: list[list[str]]
    header_rows: int | None  # how many, if the document says
    notes: list[str]


ReadDocument = Callable[[Path, Sheet], DocumentTable]


def load_table(
    path: str | PathLike[str],
    sheet: Sheet = None,
    *,
    header_row: HeaderRows = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Loads a table file, and prints what was guessed or left out. See docs/tables.md."""
    frame, notes = load_with_notes(Path(path), sheet, header_row, decimal)
    for note in notes:
        print(f"[{Path(path).name}: {note}]")
    return frame


def load_with_notes(
    path: Path,
    sheet: Sheet,
    header_row: HeaderRows,
    decimal: str | None,
    read_document: ReadDocument | None = None,
) -> Loaded:
    """`read_document` gives the tables that only the readers can find."""
    if decimal not in (None, ".", ","):
        raise ValueError('decimal must be "." or ",".')
    hints = Hints(_header_range(header_row), decimal)
    if loaded := _load_table_file(path, sheet, hints):
        return loaded
    if not read_document:
        raise ValueError(f"{path.name} is no table file. Only the sandbox loads from documents.")
    return _load_document_table(read_document(path, sheet), hints)


def _header_range(header_row: HeaderRows) -> range | None:
    if header_row is None:
        return None
    rows = header_row if isinstance(header_row, Sequence) else [header_row]
    if not all(isinstance(row, Integral) and row >= 0 for row in rows):
        raise ValueError("header_row must be a row's number, a list such as [1, 2], or 0 for none.")
    return range(min(rows), max(rows) + 1) if any(rows) else range(0)


def _load_document_table(found: DocumentTable, hints: Hints) -> Loaded:
    rows, notes = found["rows"], found["notes"]
    if hints.header_rows is None and found["header_rows"] is not None:
        hints = replace(hints, header_rows=range(1, found["header_rows"] + 1))
    table = from_rows(enumerate(rows, 1), hints)
    return _frame(table), [*notes, *_notes(table)]


def _load_table_file(path: Path, sheet: Sheet, hints: Hints) -> Loaded | None:
    with path.open("rb") as file:
        head = file.read(4096)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        with suppress(workbooks.NotAWorkbook):
            return _load_sheet(path, sheet, hints)
        return None
    if head.startswith(b"PAR1\x15"):
        return records.read_parquet(path), []
    if head.startswith(b"SQLite format 3\0"):
        return records.read_database(path, sheet)
    if kind := dataset_kind(head):
        return read_dataset(path, kind)
    suffix = path.suffix.lower()
    if (
        not is_text(head)
        or suffix in _DOCUMENT_SUFFIXES
        or _DOCUMENT_START.match(decode(head).text)
    ):
        return None
    decoded = decode(path.read_bytes())
    if suffix in MARKDOWN_SUFFIXES and has_markdown_table(decoded.text):
        return None
    if suffix in _JSON_SUFFIXES or re.match(r'\s*(\[\s*)?\{\s*"', decoded.text):
        frame, notes = records.read_json(decoded.text)
        return frame, [*decoded.notes, *notes]
    area = parse_area(sheet) if isinstance(sheet, str) else None
    found = tables_in_text(decoded.text, replace(hints, area=area))
    table, notes = _choose_table(found, None if area else sheet)
    return _frame(table), [*decoded.notes, *notes, *_notes(table)]


def _load_sheet(path: Path, wanted: Sheet, hints: Hints) -> Loaded:
    sheet = workbooks.read_sheet(path, wanted)
    details, prefix = sheet.details, f"{sheet.name}!"
    hints = replace(hints, area=sheet.area, prefix=prefix, with_points=sheet.fraction_columns())
    hints = replace(hints, merges=details.merges, sums=details.sums, looks=details.looks)
    hints = replace(hints, filters=details.filters, frozen_rows=details.frozen_rows)
    table, notes = _choose_table(tables_in_rows(sheet.rows(), hints), None, prefix)
    frame = _frame(table)
    partly_dates = []
    for position, types in enumerate(sheet.column_types(table)):
        if types and types <= {date, datetime}:
            frame.isetitem(position, pd.to_datetime(frame.iloc[:, position], format="ISO8601"))
        elif timedelta in types and types <= {time, timedelta}:
            frame.isetitem(position, pd.to_timedelta(frame.iloc[:, position]))
        elif types & {date, datetime} and not table.columns[position].note:
            partly_dates.append(table.names[position])
    notes = [*sheet.notes, *notes, *sheet.notes_on(table), *_notes(table, details.merges)]
    if partly_dates:
        notes.append(f"Loaded as text, since not all are dates: {join_first(partly_dates)}.")
    return frame, notes


def _choose_table(found: list[Table], wanted: Sheet, prefix: str = "") -> tuple[Table, list[str]]:
    """One of the tables of a sheet or file. By default the main one, with a note on the others."""
    if len(found) == 1:
        return found[0], []
    names = [f"{prefix}{table.area}" for table in found]
    if wanted is not None:
        return found[names.index(workbooks.choose(names, wanted)[0])], []
    main = next(index for index, table in enumerate(found) if table.is_main)
    others = join_first([repr(name) for name in names if name != names[main]], 20)
    note = f"This is {names[main]!r}, one of {len(found)} tables; sheet= loads another: {others}."
    return found[main], [f"{note} header_row= loads all rows as one table."]


def _notes(table: Table, merges: Sequence[Area] = ()) -> list[str]:
    left_out = []
    for side, rows in {"above": table.above, "below": table.below}.items():
        if rows:
            lines = (" ".join(" ".join(cells).split()) for _, cells in rows)
            left_out.append(f"Left out {side} the table: {shorten('; '.join(lines), 200)}")
    if numbers := table.row_numbers:
        first, last = numbers[0][0], numbers[-1][-1]
        repeats = sum(first < number < last for number in table.repeated_headers)
        if empty := last - first + 1 - len(table) - repeats:
            left_out.append(f"Empty rows left out: {empty:,}")
    merged = {n for m in merges if m.top in table.header_rows for n in range(m.left - 1, m.right)}
    pairs = itertools.pairwise(table.positions[1:])
    inner = (pair for pair in pairs if not merged.issuperset(range(pair[0] + 1, pair[1])))
    if gaps := [_column_span(left + 2, right) for left, right in inner if right > left + 1]:
        left_out.append(
            f"Empty columns left out: {join_first(gaps)}. If they separate tables, "
            'a range such as sheet="A1:D9" loads one.'
        )
    return [*left_out, *table.notes]


def _column_span(first: int, last: int) -> str:
    return f"{letters(first)}-{letters(last)}" if first < last else letters(first)


def _frame(table: Table) -> pd.DataFrame:
    columns = zip(table.names, map(_series, table.columns), strict=True)
    return pd.DataFrame(dict(columns), copy=False)


def _series(column: Column) -> Any:
    cells = column.plain if column.numeric else column.shown
    texts = pa.chunked_array(map(cells, range(len(column.chunks))), pa.large_string())
    # Only an empty cell is missing from text: `NA` may be a region.
    missing = pc.is_in(texts, pa.array(["", *MISSING] if column.numeric else [""]))
    texts = pc.if_else(missing, None, texts)
    if column.numeric:
        with suppress(pa.ArrowInvalid):
            whole = pc.utf8_ltrim(texts, "+").cast(pa.int64())
            largest = pc.max(pc.abs(whole)).as_py() or 0
            if whole.null_count and largest > records.EXACT_IN_A_FLOAT:
                return whole.to_pandas(types_mapper=lambda _: pd.Int64Dtype())
            return whole.to_pandas()
        return texts.cast(pa.float64()).to_pandas()
    if pc.all(pc.is_in(texts, pa.array(_TRUE + _FALSE))).as_py():
        return pc.is_in(texts, pa.array(_TRUE)).to_pandas()
    if _are_durations(texts):
        return pd.to_timedelta(texts.to_pandas())
    return texts.to_pandas()


def _are_durations(texts: Any) -> bool:
    """Whether all are like `25:30:00`, and one has more hours than a time of day."""
    for cells in (texts[:100], texts):  # most columns fail on their first cells
        if pc.all(pc.match_substring_regex(cells, _DURATION)).as_py() is False:
            return False
    return bool(pc.any(pc.match_substring_regex(texts, r"^-?(2[4-9]|[3-9]\d|[1-9]\d\d+):")).as_py())
