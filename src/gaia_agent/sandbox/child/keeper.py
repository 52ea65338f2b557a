"""Stands outside the sandbox, between the host and the kernel, where code cannot stop it.

It holds all of the code's processes to their limits, and ends them when the host hangs up or dies.
"""

import compileall
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from .plan import COMPILE, INTERRUPT, OUT_OF_MEMORY, SIGNALLED, TOO_MANY_PROCESSES, Plan

_WATCH_SECONDS = 0.05
_PR_SET_CHILD_SUBREAPER = 36


class Keeper:
    def __init__(self, first_line: bytes) -> None:
        self._plan: Plan = json.loads(first_line)
        self._endings: SimpleQueue[int] = SimpleQueue()
        self._to_kernel: SimpleQueue[bytes] = SimpleQueue()
        self._to_kernel.put(first_line)
        Path(self._plan["scratch"]).mkdir(mode=0o700)
        _adopt_orphans()
        self._kernel = subprocess.Popen(
            self._plan["kernel"],
            stdin=subprocess.PIPE,
            cwd=self._plan["workspace"],
            start_new_session=True,
        )
        _background(self._feed_kernel)
        from .family import Family  # loads while the kernel starts

        self._family = Family(self._kernel.pid)

    def keep(self) -> int:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda number, _: self._endings.put(SIGNALLED + number))
        for duty in (self._obey_host, self._watch, self._await_kernel):
            _background(self._until_end, duty)
        code = self._endings.get()
        self._family.kill_all()
        _remove(Path(self._plan["scratch"]))
        return code

    def _until_end(self, duty: Callable[[], int]) -> None:
        code = 1
        try:
            code = duty()
        finally:
            self._endings.put(code)

    def _obey_host(self) -> int:
        for line in sys.stdin.buffer:
            self._family.settle()
            if line.startswith(COMPILE):
                _background(self._compile, json.loads(line[1:])["sources"])
            elif not line.startswith(INTERRUPT):
                self._to_kernel.put(line[1:])
            else:
                if sys.platform == "win32":
                    self._to_kernel.put(b'{"interrupt": true}\n')
                self._family.interrupt()
        return 0

    def _feed_kernel(self) -> None:
        """Apart from `_obey_host`, which must see the host go even if the kernel reads nothing."""
        assert self._kernel.stdin
        with suppress(OSError):
            while True:
                self._kernel.stdin.write(self._to_kernel.get())
                self._kernel.stdin.flush()

    def _await_kernel(self) -> int:
        code = self._kernel.wait()
        return code if code >= 0 else SIGNALLED - code

    def _watch(self) -> int:
        while True:
            began = time.thread_time()
            members = self._family.members()
            if self._family.count_started(members) > self._plan["processes"]:
                return TOO_MANY_PROCESSES
            if self._family.use_more_than(members, self._plan["memory_bytes"]):
                return OUT_OF_MEMORY
            # A look costs more on a machine with many processes; spend at most 2% of a core.
            time.sleep(max(_WATCH_SECONDS, 50 * (time.thread_time() - began)))

    def _compile(self, sources: list[str]) -> None:
        """Code cannot write bytecode, and without it each interpreter compiles pandas anew."""
        libraries = [*map(Path, self._plan["packages"]), Path(os.__file__).parent]
        folders = [folder.resolve() for folder in libraries]
        # Code names the sources, so bytecode goes beside the real file and never beside a link.
        for path in (Path(source).resolve() for source in sources):
            if any(map(path.is_relative_to, folders)) and os.access(path.parent, os.W_OK):
                compileall.compile_file(path, quiet=2)


def _background(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _adopt_orphans() -> None:
    """So that a process whose parent has gone is still found."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _remove(scratch: Path) -> None:
    """Once no code is running. It may have locked its folders."""
    with suppress(RecursionError, OSError):
        scratch.chmod(0o700)
        for parent, names, _ in os.walk(scratch):
            for folder in (Path(parent, name) for name in names):
                if not folder.is_symlink():
                    folder.chmod(0o700)
    with suppress(RecursionError):
        shutil.rmtree(scratch, ignore_errors=True)


def main() -> None:
    warnings.simplefilter("ignore")  # standard error is the code's output
    if first_line := sys.stdin.buffer.readline():
        os._exit(Keeper(first_line).keep())
