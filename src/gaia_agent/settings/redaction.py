"""Removes what is private in the settings from text that a user may publish."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from gaia_agent.settings import Settings, layers
from gaia_agent.settings.secrets import hide_logins, redactor


def redact(text: str, settings: Settings) -> str:
    """Without keys, the contact, the home folder and the hosts that the user configured."""
    text = redactor(settings)(text)
    own = set(_hosts(settings.model_dump())) - set(_hosts(layers.defaults()))
    own |= {settings.web.contact or "", str(Path.home()).rstrip("/")}
    for value in sorted(filter(None, own), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "***", text)
    return hide_logins(text)


def _hosts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for inner in value.values():
            yield from _hosts(inner)
    elif isinstance(value, str) and re.match(r"https?://\w", value):
        yield urlsplit(value).hostname or ""
