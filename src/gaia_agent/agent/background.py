"""An engine on an event loop of its own, so that any thread or loop can use it."""

import asyncio
import atexit
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from typing import Any, Generic, TypeVar

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables.config import var_child_runnable_config

from gaia_agent.agent.engine import Engine

T = TypeVar("T")

_CLEAN_UP_SECONDS = 10


class BackgroundTask(Generic[T]):
    """A task on the background loop. `outcome` is set only after the task has cleaned up."""

    def __init__(self, loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> None:
        self.outcome: Future[T] = Future()
        self.outcome.set_running_or_notify_cancel()
        self._loop = loop
        loop.call_soon_threadsafe(self._start, work)

    def _start(self, work: Coroutine[Any, Any, T]) -> None:
        _leave_callers_stream()
        self._task = self._loop.create_task(work, name="question")
        self._task.add_done_callback(self._settle)

    def _settle(self, task: asyncio.Task[T]) -> None:
        try:
            self.outcome.set_result(task.result())
        except BaseException as error:
            self.outcome.set_exception(error)

    def cancel(self) -> None:
        if not self.outcome.done() and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(lambda: self._task.cancel())

    def stop(self) -> None:
        """Cancels, and waits until no child process is left."""
        self.cancel()
        wait([self.outcome], _CLEAN_UP_SECONDS)

    async def astop(self) -> None:
        if not self.outcome.done():
            await asyncio.to_thread(self.stop)


def _leave_callers_stream() -> None:
    """Keeps our messages out of the stream of a LangGraph graph that calls the agent.

    The caller's other callbacks stay, so that a trace shows the question within its node.
    """
    config = var_child_runnable_config.get() or {}
    if isinstance(callbacks := config.get("callbacks"), BaseCallbackManager):
        callbacks = callbacks.copy()
        for handler in [*callbacks.handlers]:
            if hasattr(handler, "tap_output_aiter"):  # LangChain's mark of a streaming handler
                callbacks.remove_handler(handler)
        var_child_runnable_config.set({"callbacks": callbacks})


class EngineThread:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name="gaia-agent", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def start(self, work: Coroutine[Any, Any, T]) -> BackgroundTask[T]:
        return BackgroundTask(self._loop, work)

    def stop(self) -> None:
        """Does not wait, so the garbage collector may call it."""
        with suppress(RuntimeError):  # stopped already
            self._loop.call_soon_threadsafe(self._stopping.set)

    def close(self) -> None:
        self.stop()
        if threading.current_thread() is not self._thread:
            self._thread.join(_CLEAN_UP_SECONDS)

    def _serve(self) -> None:
        with closing(self._loop):
            self._loop.run_until_complete(self._until_stopped())
        atexit.unregister(self.close)

    async def _until_stopped(self) -> None:
        await self._stopping.wait()
        questions = [task for task in asyncio.all_tasks() if task.get_name() == "question"]
        for task in questions:
            task.cancel()
        await asyncio.gather(*questions, return_exceptions=True)
        await self.engine.aclose()


class EnginePerProcess:
    """A fork copies no threads, so a child process starts an engine of its own.

    The parent's is kept there, untouched: closing it would close the parent's connections.
    """

    def __init__(self, make: Callable[[], Engine]) -> None:
        self._make = make
        self._threads = {os.getpid(): EngineThread(make())}

    @property
    def _thread(self) -> EngineThread:
        if (pid := os.getpid()) not in self._threads:
            self._threads.setdefault(pid, EngineThread(self._make()))
        return self._threads[pid]

    @property
    def engine(self) -> Engine:
        return self._thread.engine

    def start(self, work: Coroutine[Any, Any, T]) -> BackgroundTask[T]:
        return self._thread.start(work)

    def stop(self) -> None:
        if thread := self._threads.get(os.getpid()):
            thread.stop()

    def close(self) -> None:
        if thread := self._threads.get(os.getpid()):
            thread.close()
