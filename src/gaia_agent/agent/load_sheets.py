"""Run in the sandbox before the spreadsheet specialist's first step; never imported."""

import csv
import io
from pathlib import Path
from typing import Any

import pandas as pd
from charset_normalizer import from_bytes

# Only an empty cell is missing: `NA` may be a region.
_AS_WRITTEN: dict[str, Any] = {"keep_default_na": False, "na_values": [""]}


def _frames(path: Path) -> dict[str, Any]:
    if path.suffix.lower() not in (".csv", ".tsv"):
        book = pd.read_excel(path, sheet_name=None, engine="calamine", **_AS_WRITTEN)
        return {f"{path}:{sheet}": frame for sheet, frame in book.items()}
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = str(from_bytes(path.read_bytes()).best())
    try:
        separator = csv.Sniffer().sniff(text[:20_000], ",;\t|").delimiter
    except csv.Error:
        separator = ","
    return {str(path): pd.read_csv(io.StringIO(text), sep=separator, **_AS_WRITTEN)}


sheets: dict[str, Any] = {}
for _path in sorted(Path().rglob("*")):
    if _path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv"):
        try:
            sheets |= _frames(_path)
        except Exception as error:
            print(f"{_path} is not loaded ({error}); look at it with read.")
for _name, _frame in sheets.items():
    print(f"sheets[{_name!r}]: {len(_frame)} rows, columns {list(_frame.columns)}")
if not sheets:
    print("`sheets` is empty: no table is loaded.")
