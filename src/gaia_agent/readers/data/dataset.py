"""dBase, Stata, SPSS and SAS files, as the table loader reads them."""

from collections.abc import Iterator
from typing import Any

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import MB, InputFile, Parsed
from gaia_agent.readers.sheets.records import records
from gaia_agent.readers.tables import load_line
from gaia_agent.tabular.datasets import dataset_kind, read_dataset
from gaia_agent.tabular.workbooks import number_text

_CHARS_A_CELL = 30


def read(source: InputFile) -> Parsed:
    kind = dataset_kind(source.head(100)) or ""
    max_cells = int(source.settings.text_mb * MB / _CHARS_A_CELL)
    frame, notes = read_dataset(source.path, kind, max_cells)
    labels, codes = frame.attrs.get("labels", {}), frame.attrs.get("value_labels", {})
    frame.attrs = {}  # pandas would copy them for every column
    columns = [_cells(frame[name], codes.get(name, {})) for name in frame]
    table = records(source, "", list(frame), zip(*columns, strict=True), load_line(source.name))
    lines = [
        "; ".join([f"{name}: {labels.get(name, 'no label')}", *_codes(codes.get(name, {}))])
        for name in frame
        if name in labels or name in codes
    ]
    described = [Part("columns", "\n".join(lines))] if lines else []
    overview = "\n\n".join([table.summary, *(part.labelled for part in described)])
    return Parsed([table, *described], notes, overview)


def _text(value: object) -> str:
    return number_text(value) if isinstance(value, float) else str(value)


def _cells(column: Any, codes: dict[object, str]) -> Iterator[str]:
    for value, missing in zip(column, column.isna(), strict=True):
        yield "" if missing else _text(value) + (f" ({codes[value]})" if value in codes else "")


def _codes(codes: dict[object, str]) -> Iterator[str]:
    return (f"{_text(code)} = {label}" for code, label in codes.items())
