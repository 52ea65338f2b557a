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
    """The work is stopped, at its next checkpoint, when the call is cancelled."""
    abandoned = threading.Event()

    def checkpoint() -> None:
        if abandoned.is_set():
            raise CancelledError

    try:
        return await asyncio.get_running_loop().run_in_executor(executor, work, checkpoint)
    finally:
        abandoned.set()


async def in_own_thread(work: Callable[[], T]) -> T:
    """A daemon thread, so that a function that hangs holds up neither a pool nor the exit."""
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


async def uninterrupted(work: Callable[[], T]) -> T:
    """A cancellation waits for the work, such as a write that must end under the caller's lock."""
    running = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(running)
    finally:
        await asyncio.wait([running])


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed, which adds up over a long recording."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
