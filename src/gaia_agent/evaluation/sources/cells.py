"""Reads the values that task files keep in a cell: text, lists, inline files and ciphertext."""

import ast
import base64
import hashlib
import json
import math
import mimetypes
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from gaia_agent.errors import UsageError

_DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+)?(?:;[\w-]+=[^;,]*)*;base64,", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/\s]{40,}={0,2}")
_SIGNATURES = {
    rb"\x89PNG": ".png",
    rb"\xff\xd8\xff": ".jpg",
    rb"GIF8": ".gif",
    rb"RIFF....WEBP": ".webp",
    rb"RIFF....WAVE": ".wav",
    rb"%PDF": ".pdf",
}
_LONGEST_LITERAL = 100_000


@dataclass(frozen=True)
class InlineFile:
    data: bytes
    suffix: str


def text_of(value: object, column: str, place: str) -> str:
    if isinstance(value, dict | list | bytes):
        raise UsageError(f"{place}: the {column} must be text or a number. Fix it, or use --map.")
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value).replace("\r\n", "\n").strip()
    if re.search("[\ud800-\udfff]", text):
        raise UsageError(f"{place}: the {column} holds half of a \\u escape pair. Fix it.")
    return text


def parse_structure(value: Any) -> Any:
    """The list or dict that a CSV cell spells as JSON or Python, or else the value itself."""
    if not isinstance(value, str) or value.lstrip()[:1] not in ("[", "{"):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(value, parse_float=str, parse_int=str)
    if len(value) <= _LONGEST_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(parsed := ast.literal_eval(value.strip()), list | dict):
                return parsed
    return value


def nested_cells(record: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The entries of each cell that holds a dict, under headings such as `metadata.topic`."""
    for heading, value in record.items():
        if isinstance(entries := parse_structure(value), dict) and "bytes" not in entries:
            yield from ((f"{heading}.{key}", entry) for key, entry in entries.items())


def inline_file(value: object, place: str) -> InlineFile | None:
    """A file given as bytes, as a Hugging Face image, as a `data:` URL or as bare base64."""
    data, suffix = value.get("bytes") if isinstance(value, dict) else value, None
    if isinstance(data, str) and (url := _DATA_URL.match(data.strip())):
        suffix = mimetypes.guess_extension((url[1] or "").lower()) or ".bin"
        if not (data := _decode(data.strip()[url.end() :])):
            raise UsageError(f"{place}: an inline file is not valid base64. Save it again.")
    elif isinstance(data, str) and _BASE64.fullmatch(data):
        data = _decode(data)
    elif isinstance(data, bytes):
        suffix = ".bin"
    if not isinstance(data, bytes) or not data:
        return None
    known = (name for start, name in _SIGNATURES.items() if re.match(start, data, re.DOTALL))
    return InlineFile(data, suffix) if (suffix := next(known, suffix)) else None


def decrypt(text: str, password: str) -> str | None:
    """BrowseComp's cells are base64 of the text XORed with the SHA-256 of the row's canary."""
    key = hashlib.sha256(password.encode(errors="replace")).digest()
    with suppress(UnicodeDecodeError):
        return bytes(a ^ b for a, b in zip(_decode(text), cycle(key))).decode().strip() or None
    return None


def _decode(text: str) -> bytes:
    with suppress(ValueError):
        return base64.b64decode(re.sub("[\r\n]", "", text), validate=True)
    return b""
