"""Limits the rate and concurrency of requests to one host, across all workers."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gaia_agent.web.page import FetchError


class HostLimiter:
    def __init__(self, name: str, seconds: float, concurrency: int, max_wait: float) -> None:
        self._name = name
        self._seconds = seconds
        self._max_wait = max_wait
        self._slots = asyncio.Semaphore(concurrency)
        self._queue = asyncio.Lock()
        self._next_start = 0.0
        self._paused_until = 0.0

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    @asynccontextmanager
    async def slot(self, *, wait: bool = True) -> AsyncIterator[None]:
        """Waits until a request may start. Without `wait`, a paused host raises at once."""
        async with self._slots:
            async with self._queue:
                # A pause may begin while we sleep.
                for delay in iter(lambda: self._delay(self._max_wait if wait else 0), 0):
                    await asyncio.sleep(delay)
                self._next_start = time.monotonic() + self._seconds
            yield

    def _delay(self, max_wait: float) -> float:
        now = time.monotonic()
        if (pause := self._paused_until - now) > max_wait:
            raise FetchError(
                "throttled",
                f"{self._name} is throttling us and is paused for {math.ceil(pause)} s more.",
                retry_after=pause,
            )
        return max(pause, self._next_start - now, 0)
