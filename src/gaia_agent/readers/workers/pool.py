"""Worker processes, started on demand and kept warm."""

import asyncio
import os
import pickle
import subprocess
import sys
from contextlib import ExitStack, suppress
from typing import Any

from gaia_agent.readers.input_file import InputFile, PageFailed, PageStep, Unreadable
from gaia_agent.readers.workers.lifeline import start_tied

_START = "from gaia_agent.readers.workers.worker import main; main()"


class _Worker:
    def __init__(self) -> None:
        self._lifeline = ExitStack()
        self._ended = False
        # -P keeps the current folder, which may hold anyone's files, off the import path.
        self._process = start_tied(
            [sys.executable, "-P", "-c", _START],
            self._lifeline,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, request: object) -> object:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        step = PageStep()
        try:
            pickle.dump(request, requests)
            requests.flush()
            while isinstance(reply := pickle.load(replies), PageStep):
                step = reply
            return reply
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            if step.number and not self._ended:
                raise PageFailed(step) from None
            raise Unreadable("crashed its reader; it is damaged, or too big for memory") from None

    def end(self) -> None:
        self._ended = True
        self._process.kill()
        self._process.wait()
        self._lifeline.close()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


class WorkerPool:
    def __init__(self, size: int, seconds: float) -> None:
        self._slots = asyncio.Semaphore(size)
        self._seconds = seconds
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()

    async def run(self, target: str, source: InputFile) -> Any:
        """Calls `module:function` on the source. Cancelling this kills the worker."""
        request = (target, vars(source) | {"settings": source.settings.model_dump()})
        async with self._slots:
            worker = self._take()
            try:
                async with asyncio.timeout(self._seconds):
                    reply = await asyncio.to_thread(worker.call, request)
            except TimeoutError:
                worker.end()
                raise Unreadable(
                    f"took over {self._seconds:g} s to read; raise limits.tool_seconds"
                ) from None
            except BaseException:
                worker.end()
                raise
            finally:
                self._busy.discard(worker)
            self._idle.append(worker)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _take(self) -> _Worker:
        while self._idle and not self._idle[-1].alive:
            self._idle.pop().end()
        worker = self._idle.pop() if self._idle else _Worker()
        self._busy.add(worker)
        return worker

    def close(self) -> None:
        for worker in [*self._idle, *self._busy]:
            worker.end()
        self._idle.clear()
