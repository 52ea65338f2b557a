"""Caches pages on disk, and merges concurrent requests for the same page into one."""

import asyncio
import hashlib
import json
import logging
import math
import os
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gaia_agent.util.atomic import write_atomically
from gaia_agent.web.page import Page

_FORMAT = 2
_UNSTATED_SECONDS = 600  # how long a reply without cache headers is reused
_log = logging.getLogger(__name__)


class DiskCache:
    """One file per page: a line of JSON, then the bytes. Several processes may share the folder."""

    def __init__(self, folder: Path, seconds: float, size: int) -> None:
        self._folder = folder
        self._seconds = seconds
        self._size = size if seconds else 0
        self._used: int | None = None
        self._lock = threading.Lock()

    def get(self, key: str) -> tuple[Page, float] | None:
        """The page, and when it was saved."""
        path = self._path(key)
        with suppress(OSError, ValueError, KeyError, TypeError), path.open("rb") as file:
            head = json.loads(file.readline())
            if self._size and head["format"] == _FORMAT and self._fresh(head["saved"]):
                fields = head["page"] | {"hops": tuple(head["page"]["hops"])}
                page = Page(body=file.read(), **fields)
                return (page, head["saved"]) if len(page.body) == head["size"] else None
        return None

    def put(self, key: str, page: Page) -> None:
        fields = {name: value for name, value in vars(page).items() if name != "body"}
        head = {"format": _FORMAT, "saved": time.time(), "size": len(page.body), "page": fields}
        line = json.dumps(head).encode() + b"\n"
        if (size := len(line) + len(page.body)) > self._size:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._lock:
                if self._used is None or self._used + size > self._size:
                    self._used = self._shrink(min(self._size - size, self._size * 9 // 10))
                self._used += size
                write_atomically(self._path(key), line, page.body, durable=False, mode=0o600)
        except OSError as error:
            _log.warning("The web cache could not be written: %s", error)

    def _shrink(self, size: int) -> int:
        """Keeps the newest fresh files that fit in `size`, and returns their total size."""
        files = []
        for entry in os.scandir(self._folder):
            with suppress(OSError):
                files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        used = 0
        for saved, length, path in sorted(files, reverse=True):
            if used + length <= size and self._fresh(saved):
                used += length
            else:
                with suppress(OSError):
                    Path(path).unlink()
        return used

    def _fresh(self, saved: float) -> bool:
        return time.time() - saved < self._seconds

    def _path(self, key: str) -> Path:
        return self._folder / hashlib.sha256(key.encode(errors="replace")).hexdigest()


@dataclass
class _SharedLoad:
    task: asyncio.Task[Page]
    waiting: int = 0


@dataclass(frozen=True)
class CachePolicy:
    """How one question uses the shared cache.

    `own` keeps every page fetched since the question `began`, so that it reads one version of each.
    """

    began: float = math.inf
    own: DiskCache | None = None
    writes: bool = True
    obeys_headers: bool = True  # a run does not, so that all its tasks see the same web


class PageCache:
    def __init__(self, store: DiskCache, policy: CachePolicy) -> None:
        self._store = store
        self._policy = policy
        self._loads: dict[str, _SharedLoad] = {}

    def under(self, policy: CachePolicy) -> "PageCache":
        """The same cache and requests in flight, as one question uses them."""
        view = PageCache(self._store, policy)
        view._loads = self._loads
        return view

    async def load(
        self,
        key: str,
        produce: Callable[[], Awaitable[Page]],
        keep: Callable[[Page], bool] = lambda page: True,
    ) -> Page:
        """Failures are not cached. `produce` is cancelled when its last waiter is."""
        if key not in self._loads:
            self._loads[key] = _SharedLoad(asyncio.create_task(self._fill(key, produce, keep)))
        load = self._loads[key]
        load.waiting += 1
        try:
            return await asyncio.shield(load.task)
        finally:
            load.waiting -= 1
            if not load.waiting:
                del self._loads[key]
                if load.task.cancel():
                    await asyncio.gather(load.task, return_exceptions=True)

    async def _fill(
        self, key: str, produce: Callable[[], Awaitable[Page]], keep: Callable[[Page], bool]
    ) -> Page:
        if page := await asyncio.to_thread(self._get, key):
            return page
        page = await produce()
        if keep(page):
            await asyncio.to_thread(self._put, key, page)
        return page

    def _get(self, key: str) -> Page | None:
        policy = self._policy
        if policy.own and (found := policy.own.get(key)) and found[1] >= policy.began:
            return found[0]
        if not (found := self._store.get(key)):
            return None
        page, saved = found
        if not policy.obeys_headers:
            return page
        # Measured at the question's start, so that every read in it reports the same age.
        age = min(policy.began, time.time()) - saved
        if age >= _lifetime(page) or not _lifetime(page):
            return None
        return replace(page, age=age) if age > 0 else page

    def _put(self, key: str, page: Page) -> None:
        policy = self._policy
        if policy.own:
            policy.own.put(key, page)
        if not policy.obeys_headers or (policy.writes and _lifetime(page)):
            self._store.put(key, page)


def _lifetime(page: Page) -> float:
    return _UNSTATED_SECONDS if page.fresh_seconds is None else page.fresh_seconds
