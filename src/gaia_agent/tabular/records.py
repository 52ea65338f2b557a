"""JSON, SQLite and Parquet as data frames. Their values have types, so nothing is guessed."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from .notes import join_first
from .workbooks import choose

EXACT_IN_A_FLOAT = 2**53


def read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    table = parquet.read_table(path)  # type: ignore[no-untyped-call, unused-ignore]
    frame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        became_floats = pa.types.is_integer(column.type) and column.null_count and name in frame
        if became_floats and frame[name].abs().max() >= EXACT_IN_A_FLOAT:
            frame[name] = pd.array(column.to_pylist())
    return frame


def read_database(path: Path, wanted: str | int | None) -> tuple[pd.DataFrame, list[str]]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        listing = "select name from sqlite_master where type in ('table', 'view')"
        name, notes = choose([name for (name,) in database.execute(listing)], wanted)
        quoted = name.replace('"', '""')
        cursor = database.execute(f'select * from "{quoted}"')
        names, rows = [column[0] for column in cursor.description], cursor.fetchall()
    columns = {name: _series([row[n] for row in rows]) for n, name in enumerate(names)}
    return pd.DataFrame(columns), notes


def read_json(text: str) -> tuple[pd.DataFrame, list[str]]:
    """Nested objects become columns with dotted names."""
    records, notes = _json_records(text)
    flat = [dict(_flatten(record)) for record in records]
    names = dict.fromkeys(name for record in flat for name in record)
    return pd.DataFrame({name: _series([r.get(name) for r in flat]) for name in names}), notes


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Plain values come before nested ones, as in `pd.json_normalize`."""
    yield from ((prefix + key, value) for key, value in record.items() if type(value) is not dict)
    for key, value in record.items():
        if type(value) is dict:
            yield from _flatten(value, f"{prefix}{key}.")


def _series(values: Sequence[Any]) -> Any:
    """Beside a null or a fraction, pandas would round long integers to floats."""
    series = pd.Series(values)
    if series.dtype != float or not series.abs().max() >= EXACT_IN_A_FLOAT:
        return series
    types = set(map(type, values)) - {type(None)}
    if int not in types:
        return series
    fits = types == {int} and series.abs().max() < 2**63
    return pd.Series(values, dtype="Int64" if fits else object)


def _json_records(text: str) -> tuple[list[Any], list[str]]:
    """A list of objects: the whole file, its lines, or the only such list in its top object."""
    try:
        value = json.loads(text)
    except ValueError as error:
        try:
            value = [json.loads(line) for line in text.split("\n") if line.strip()]
        except ValueError:
            raise ValueError(f"This is not valid JSON ({error}); look at it with read.") from None
    choices = value.values() if isinstance(value, dict) else [value]
    lists = [c for c in choices if isinstance(c, list) and c and all(type(i) is dict for i in c)]
    if len(lists) != 1:
        raise ValueError("This JSON is not one list of records; use json.load.")
    others = [k for k, v in value.items() if v is not lists[0]] if isinstance(value, dict) else []
    return lists[0], [f"Left out beside the records: {join_first(others)}."] if others else []
