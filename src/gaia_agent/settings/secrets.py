"""Keeps keys out of text that is shown or stored."""

import re
from collections.abc import Callable, Iterator, Mapping

from pydantic import BaseModel, SecretStr

# Shorter "keys" are placeholders for local servers, such as `ollama`, and also ordinary words.
_SHORTEST_KEY = 12
# An MCP server's variables and headers also hold paths and options, which results must keep.
_NAMES_A_SECRET = re.compile(
    r"key|token|secret|pass|pwd|auth|credential|cookie|session|connection|(\b|_)(pat|dsn|ur[il])\b",
    re.IGNORECASE,
)


def redactor(settings: BaseModel) -> Callable[[str], str]:
    found = {key for key in _secrets(settings) if len(key) >= _SHORTEST_KEY}
    keys = sorted(found, key=len, reverse=True)  # one may hold another

    def redact(text: str) -> str:
        for key in keys:
            text = text.replace(key, "[key]")
        return text

    return redact


def _secrets(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value().removeprefix("Bearer ")
    elif isinstance(value, BaseModel):
        yield from _secrets([inner for _, inner in value])
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            if not isinstance(inner, SecretStr) or _NAMES_A_SECRET.search(name):
                yield from _secrets(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _secrets(inner)
