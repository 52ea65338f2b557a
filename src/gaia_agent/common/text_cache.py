"""Keeps parsed text and search indexes on disk by content, so that a later question finds them."""

import hashlib
import os
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from gaia_agent.common.home import TEXT_CACHE
from gaia_agent.util.atomic import write_atomically

_SHARE_OF_HISTORY = 0.1
_MAKERS = ("common", "layout", "readers", "retrieval", "tabular")


class TextCache:
    """A damaged entry is a miss, and a failed write is ignored.

    It takes at most a tenth of `history_mb`.
    """

    def __init__(self, home: Path, history_mb: float, *, writes: bool) -> None:
        self._folder = home / TEXT_CACHE
        self._writes = writes
        self._limit = history_mb * 1e6 * _SHARE_OF_HISTORY
        self._has_grown = False

    def get(self, *key: object) -> bytes | None:
        path = self._path(key)
        try:
            content = zlib.decompress(path.read_bytes())
        except (OSError, zlib.error):
            return None
        if self._writes:
            with suppress(OSError):
                os.utime(path)
        return content

    def put(self, content: bytes, *key: object) -> None:
        if self._writes and len(packed := zlib.compress(content, 1)) <= self._limit:
            with suppress(OSError):
                write_atomically(self._path(key), packed, durable=False, mode=0o600)
                self._has_grown = True

    def trim(self) -> None:
        """Removes the entries that were used longest ago, until the rest are within the limit."""
        if not self._has_grown:
            return
        self._has_grown = False
        entries = []
        for path in self._folder.glob("[0-9a-f]" * 64):
            with suppress(OSError):
                facts = path.stat()
                entries.append((facts.st_mtime_ns, facts.st_size, path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += size
            if total > self._limit:
                with suppress(OSError):
                    path.unlink()

    def _path(self, key: tuple[object, ...]) -> Path:
        return self._folder / hashlib.sha256(ascii((_code_version(), key)).encode()).hexdigest()


@cache
def _code_version() -> str:
    """Changes with the code that makes the entries, so that no upgrade reads an old one."""
    package = Path(__file__).parents[1]
    files = sorted(path for name in _MAKERS for path in (package / name).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
