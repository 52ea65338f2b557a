"""dBase, Stata, SPSS and SAS files as data frames. Their libraries load on use."""

import glob
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .encoding import Decoded, decode_exactly

if TYPE_CHECKING:
    from pandas import DataFrame

_SIGNATURES = {
    "sav": rb"\$FL[23]@\(#\)",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    # Matches the version and date bytes, then the first field's name and type.
    "dbf": rb"[\x03\x04\x30-\x32\x83\x8b\xf5].[\0-\x0c][\0-\x1f].{28}[^\0].{9}\0[A-Z+@]",
}


def dataset_kind(head: bytes) -> str | None:
    return next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, head, re.S)), None)


def read_dataset(path: Path, kind: str, max_cells: int = 0) -> tuple["DataFrame", list[str]]:
    """The rows, and notes on them. Labels of columns and of coded values go in `attrs`."""
    if kind == "dbf":
        return _dbase(path)
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    coded = {"user_missing": True} if kind == "sav" else {}
    _, about = read(str(path), metadataonly=True, **coded)
    limit = max_cells // max(about.number_columns, 1)
    frame, facts = read(str(path), row_limit=limit)
    labels = {name: label for name, label in facts.column_names_to_labels.items() if label}
    frame.attrs = {"labels": labels, "value_labels": facts.variable_value_labels}
    notes = [" ".join(text.split()) for text in (facts.file_label, *facts.notes) if text]
    if facts.variable_value_labels:
        notes.append("Coded values load as codes; df.attrs['value_labels'] has their meanings.")
    if missing := [f"{name} {_ranges(codes)}" for name, codes in about.missing_ranges.items()]:
        notes.append(f"Codes declared as missing are left empty: {'; '.join(missing)}.")
    if limit and len(frame) == limit:
        notes.append(f"Only the first {limit:,} rows are read here; load it for the others.")
    return frame, notes


def _ranges(ranges: list[dict[str, Any]]) -> str:
    return ", ".join(" to ".join(dict.fromkeys([str(r["lo"]), str(r["hi"])])) for r in ranges)


def _dbase(path: Path) -> tuple["DataFrame", list[str]]:
    import dbf
    import pandas as pd

    with path.open("rb") as file:
        stated = dbf.tables.code_pages.get(file.read(30)[29], [None])[0]
    has_memos = any(path.with_suffix(end).exists() for end in (".dbt", ".fpt", ".DBT", ".FPT"))
    # cp437 maps every byte, so the text can be decoded again once all of it is known.
    table = dbf.Table(glob.escape(str(path)), codepage="cp437", ignore_memos=not has_memos).open()
    try:
        names = list(table.field_names)
        memos = [n for n in names if not has_memos and chr(table.field_info(n)[0]) in "MGP"]
        kept = [name for name in names if name not in memos]
        rows = [[record[name] for name in kept] for record in table if not dbf.is_deleted(record)]
        deleted = len(table) - len(rows)
    finally:
        table.close()
    text = "\n".join(cell.strip() for row in rows for cell in row if isinstance(cell, str))
    # Code 0 means that no code page is stated, which the library calls ASCII.
    is_stated = stated not in (None, "ascii")
    decoded = Decoded("", stated) if is_stated else decode_exactly(text.encode("cp437"))

    def value(cell: object) -> object:
        if isinstance(cell, str):
            return cell.encode("cp437").decode(decoded.encoding, "replace").strip("\0 ") or None
        return None if cell is dbf.Null else cell

    notes = decoded.notes
    if deleted:
        notes.append(f"Records marked as deleted are left out: {deleted:,}.")
    if memos:
        notes.append(
            f"Left out: {', '.join(memos)}, whose text is in a .dbt or .fpt file. "
            "load_table reads it if that file is beside this one."
        )
    return pd.DataFrame([list(map(value, row)) for row in rows], columns=kept), notes
