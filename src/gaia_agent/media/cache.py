"""Transcripts and OCR text, cached by content so that nothing is computed or paid for twice."""

import hashlib
from pathlib import Path
from typing import Any

from gaia_agent.common.home import MEDIA_CACHE
from gaia_agent.settings import Settings
from gaia_agent.util.state_files import read_state, write_state


def digest(*contents: object) -> str:
    """Bytes and files count by their content, anything else by its text."""
    whole = hashlib.sha256()
    for content in contents:
        if isinstance(content, Path):
            with content.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        else:
            data = content if isinstance(content, bytes) else repr(content).encode()
            whole.update(hashlib.sha256(data).digest())
    return whole.hexdigest()


class MediaCache:
    """A damaged entry is a miss, and a failed write is ignored.

    Where questions are not saved, new entries last only as long as the process.
    """

    def __init__(self, settings: Settings, name: str, *, enabled: bool = True) -> None:
        self._folder = settings.home / MEDIA_CACHE / name
        self._enabled = enabled
        self._writes = settings.history.save
        self._unsaved: dict[str, Any] = {}

    def get(self, key: str) -> Any:
        if key in self._unsaved:
            return self._unsaved[key]
        return read_state(self._folder / f"{key}.json").get("value") if self._enabled else None

    def put(self, key: str, value: object) -> None:
        if self._enabled and self._writes:
            write_state(self._folder / f"{key}.json", value=value)
        elif self._enabled:
            self._unsaved[key] = value
