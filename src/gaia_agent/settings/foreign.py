"""Converts the variables of providers' own programs, such as OLLAMA_HOST, to our settings."""

import re
from collections.abc import Callable

_PATH = re.compile(r"[/~.]|.*\\|[A-Za-z]:/")


def _ollama_address(host: str) -> str:
    """OLLAMA_HOST as a URL, by the rules of Ollama's client. `0.0.0.0` becomes loopback."""
    scheme, has_scheme, rest = host.strip("\"'").rpartition("://")
    place, slash, path = rest.partition("/")
    if place == "ollama.com" and not has_scheme:
        return "https://ollama.com"
    place = re.sub(r"^(0\.0\.0\.0|\[::\]|)(?=:\d+$|$)", "127.0.0.1", place)
    if not has_scheme and not re.search(r":\d{1,5}$", place):
        place += ":11434"
    return f"{scheme or 'http'}://{place}{slash}{path}"


def _groq_address(base: str) -> str:
    return f"{base.rstrip('/').removesuffix('/openai/v1')}/openai/v1"


def _unless_a_path(models: str) -> str:
    """To Ollama itself, `OLLAMA_MODELS` is the folder of its weights."""
    return "" if _PATH.match(models[:1000]) else models


# Each gives the setting's value, or an empty text to leave it unset.
CONVERTERS: dict[str, Callable[[str], str]] = {
    "OLLAMA_HOST": _ollama_address,
    "OLLAMA_MODELS": _unless_a_path,
    "GROQ_BASE_URL": _groq_address,
}
