"""The table that `gaia ask --each` prints."""

import csv
import io
import json
from collections.abc import Mapping
from typing import Any

from gaia_agent.answer import Answer, Evidence
from gaia_agent.evaluation.exports.spreadsheet import escape_cell

_COLUMNS = ("file", "answer", "confidence", "quote", "place")


def file_answers_csv(answers: Mapping[str, Answer], schema: Mapping[str, Any] | None) -> str:
    """A row for each file. With no answer, the confidence column shows the status."""
    data = {name: _fields(answer) for name, answer in answers.items()}
    declared = schema.get("properties", {}) if schema else {}
    fields = list(dict.fromkeys([*declared, *(key for each in data.values() for key in each)]))
    rows = [[*_COLUMNS, *(f"data.{key}" if key in _COLUMNS else key for key in fields)]]
    for name, answer in answers.items():
        quotes = "\n".join(" ".join(found.quote.split()) for found in answer.evidence)
        places = "\n".join(_place(found, name) for found in answer.evidence)
        confidence = answer.status if answer.answer is None else answer.confidence or ""
        cells = [_cell(data[name].get(key)) for key in fields]
        rows.append([name, answer.answer or "", confidence, quotes, places, *cells])
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows([escape_cell(cell).replace("\r", "\n") for cell in row] for row in rows)
    return text.getvalue()


def _fields(answer: Answer) -> dict[str, Any]:
    """The answer's data as columns. Anything but a JSON object goes in one column, `data`."""
    if answer.data is None:
        return {}
    return answer.data if isinstance(answer.data, dict) else {"data": answer.data}


def _cell(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _place(found: Evidence, file: str) -> str:
    return (found.place or "") if found.source == file else found.where
