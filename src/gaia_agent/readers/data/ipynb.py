"""Jupyter notebooks, cell by cell, with their outputs."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any

from gaia_agent.common.document import Part
from gaia_agent.readers.data import json as json_format
from gaia_agent.readers.input_file import InputFile, Parsed
from gaia_agent.readers.text import text_of

_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_PICTURES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp"}
_AS_FILES = {"text/html": "html", "image/svg+xml": "svg"}


def read(source: InputFile) -> Parsed:
    try:
        notebook = json.loads(text_of(source).text)
        cells = notebook["cells"]
    except (ValueError, KeyError, TypeError):  # damaged, or from before format 4
        parsed = json_format.read(source)
        parsed.kind = "json"
        return parsed
    language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
    parts = []
    for number, cell in enumerate(cells, 1):
        kind, text = cell.get("cell_type", "raw"), _to_text(cell.get("source", ""))
        if kind == "code":
            run = cell.get("execution_count")
            kind = f"code, run {run}" if run else "code, not run"
            text = f"```{language}\n{text}\n```"
        attached = [
            f"Attachment {name}: {line}"
            for name, bundle in cell.get("attachments", {}).items()
            for line in _bundle(source, bundle, number)
        ]
        outputs = [_output(source, output, number) for output in cell.get("outputs", [])]
        lines = [text, *attached, "Output:", *outputs] if outputs else [text, *attached]
        parts.append(Part(f"cell {number}, {kind}", "\n".join(lines)))
    return Parsed(parts or [Part("", "(The notebook has no cells.)")])


def _to_text(value: Any) -> str:
    """Text is stored whole or as a list of lines. Anything else is JSON."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "".join(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return _COLOURS.sub("", text).rstrip()


def _output(source: InputFile, output: dict[str, Any], number: int) -> str:
    if output.get("output_type") == "error":
        error = f"{output.get('ename')}: {output.get('evalue')}"
        return _to_text("\n".join(dict.fromkeys([*output.get("traceback", []), error])))
    if "data" in output:
        return "\n".join(_bundle(source, output["data"], number))
    return _to_text(output.get("text", ""))


def _bundle(source: InputFile, bundle: dict[str, Any], number: int) -> Iterator[str]:
    """One output in several forms. Text is shown, and the other forms are saved as files."""
    for kind, value in sorted(bundle.items(), key=lambda item: item[0] != "text/plain"):
        text = _to_text(value)
        if kind in _PICTURES:
            yield source.picture(f"cell-{number}.{_PICTURES[kind]}", base64.b64decode(f"{text}=="))
        elif kind in ("text/plain", "text/markdown", "text/latex", "application/json"):
            yield text
        else:
            ending = _AS_FILES.get(kind, "json" if kind.endswith("json") else "txt")
            saved = source.save_embedded(f"cell-{number}.{ending}", text.encode(errors="replace"))
            yield f"[as {kind}: embedded file {saved}]"
