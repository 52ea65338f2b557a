"""JSON and JSON Lines. Values are shown as written: no number is rounded and no key is lost."""

import json
import re
from collections import Counter
from contextlib import suppress

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed, counted
from gaia_agent.readers.sheets.records import first_and_last
from gaia_agent.readers.text import text_of
from gaia_agent.readers.view.pages import clip

_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[01]|0022|005[cC])[0-9a-fA-F]{4})+")
_STRING_OR_BOUNDARY = re.compile(r'"(?:[^"\\]|\\.)*+"?|([}\]],) ?')
_KEYS_SHOWN, _DEPTH_SHOWN = 40, 4


def read(source: InputFile) -> Parsed:
    decoded = text_of(source)
    text, notes = decoded.text.strip(), decoded.notes
    try:
        value, load = json.loads(text), "json.load(file)"
    except (ValueError, RecursionError) as error:
        value, load = _lines(text), "[json.loads(line) for line in file if line.strip()]"
        if not value:
            return Parsed([Part("", text)], [*notes, f"Not valid JSON ({error}); shown as text."])
    if "\n" not in text and len(text) > 1000:  # one record per line, so hits have line numbers
        text = _STRING_OR_BOUNDARY.sub(
            lambda found: f"{found[1]}\n" if found[1] else found[0], text
        )
    if "\\u" in text:
        text = _ESCAPES.sub(_unescape, text)
    encoding = decoded.encoding
    lines = first_and_last(text.split("\n"), source.settings.edge_rows * 2, "line")
    overview = [
        f"Structure: {clip(_shape([value], 0), 3000, ' …')}",
        f"Load it with: import json; file = open({source.name!r}, {encoding=}); data = {load}",
        *(clip(line, 400, " …") for line in lines),
    ]
    return Parsed([Part("", text)], notes, "\n".join(overview))


def _lines(text: str) -> list[object]:
    with suppress(ValueError, RecursionError):
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    return []


def _unescape(escapes: re.Match[str]) -> str:
    if escapes[0] == "\\\\":
        return escapes[0]
    return str(json.loads(f'"{escapes[0]}"')).encode(errors="backslashreplace").decode()


def _shape(values: list[object], depth: int) -> str:
    """Describes the types and keys of the values at one path."""
    objects = [value for value in values if isinstance(value, dict)]
    lists = [value for value in values if isinstance(value, list)]
    shapes = sorted({type(v).__name__ for v in values if not isinstance(v, dict | list)})
    if depth > _DEPTH_SHOWN and (objects or lists):
        return "…"
    if objects:
        keys = list(Counter(key for item in objects for key in item))
        inner = [
            f"{key}: {_shape([item[key] for item in objects if key in item], depth + 1)}"
            for key in keys[:_KEYS_SHOWN]
        ]
        more = [f"… {counted(len(keys), 'key')} in all"] if len(keys) > _KEYS_SHOWN else []
        shapes.append(f"{{{', '.join(inner + more)}}}")
    if lists:
        size = f"{counted(len(lists[0]), 'item')} of " if len(lists) == 1 else ""
        shapes.append(f"[{size}{_shape([item for one in lists for item in one], depth + 1)}]")
    return " or ".join(shapes).replace("NoneType", "null")
