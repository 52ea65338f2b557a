"""Keeps keys out of text that is shown or stored."""

from collections.abc import Callable, Iterator, Mapping

from pydantic import BaseModel, SecretStr

# Shorter "keys" are placeholders for local servers, such as `ollama`, and also ordinary words.
_SHORTEST_KEY = 12


def redactor(settings: BaseModel) -> Callable[[str], str]:
    keys = {key for key in _secrets(settings) if len(key) >= _SHORTEST_KEY}

    def redact(text: str) -> str:
        for key in keys:
            text = text.replace(key, "[key]")
        return text

    return redact


def _secrets(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel):
        yield from _secrets(dict(value))
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _secrets(inner)
