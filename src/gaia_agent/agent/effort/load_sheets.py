"""Run in the sandbox before the spreadsheet specialist's first step; never imported."""

import builtins
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum

_load = vars(builtins)["load_table"]  # the sandbox defines it
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TABLES = (".csv", ".tsv", ".parquet", ".dbf", ".dta", ".sav")


def _frames(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        if file.read(2) not in (b"PK", b"\xd0\xcf"):
            return {str(path): _load(path)}
        file.seek(0)
        entries = CalamineWorkbook.from_filelike(file).sheets_metadata
    names = [entry.name for entry in entries if entry.typ == SheetTypeEnum.WorkSheet]
    return {f"{path}:{name}": _load(path, name) for name in names}


sheets: dict[str, Any] = {}
for _path in sorted(Path().rglob("*")):
    if _path.suffix.lower() in _WORKBOOKS + _TABLES and not _path.match("*_files/computed-*"):
        try:
            sheets |= _frames(_path)
        except Exception as error:
            print(f"{_path} is not loaded ({error}); look at it with read.")
for _name, _frame in sheets.items():
    print(f"sheets[{_name!r}]: {len(_frame)} rows, columns {list(_frame.columns)}")
if not sheets:
    print("`sheets` is empty: no table is loaded.")
