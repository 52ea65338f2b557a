"""Runs blocking work on threads."""

import asyncio
import ctypes
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

# Blocking work calls this between its steps; it raises once nobody awaits the result.
Checkpoint = Callable[[], None]


async def in_thread(work: Callable[[Checkpoint], T], executor: Executor | None = None) -> T:
    """Runs work on a thread. If cancelled, the work stops at its next checkpoint."""
    abandoned = threading.Event()

    def checkpoint() -> None:
        if abandoned.is_set():
            raise CancelledError

    try:
        return await asyncio.get_running_loop().run_in_executor(executor, work, checkpoint)
    finally:
        abandoned.set()


async def in_own_thread(work: Callable[[], T]) -> T:
    """Runs work on a daemon thread, so that a hang blocks neither a thread pool nor the exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except (StopIteration, SystemExit) as error:  # an event loop cannot pass these on
            outcome.set_exception(RuntimeError(f"it raised {error!r}"))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return await asyncio.wrap_future(outcome)


async def run_to_end(work: Callable[[], T]) -> T:
    """Runs work on a thread and, even if cancelled, waits for it to finish."""
    running = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(running)
    finally:
        await asyncio.wait([running])


def release_freed_memory() -> None:
    """Returns freed memory to the system. glibc otherwise keeps it for each thread."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
