"""The supervisor: a process between the host and the kernel, outside the sandbox and code's reach.

It enforces the limits on all of the code's processes, and kills them when the host disconnects.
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

from .protocol import COMPILE, INTERRUPT, OUT_OF_MEMORY, SIGNALLED, TOO_MANY_PROCESSES, SandboxSpec

_WATCH_SECONDS = 0.05
_PR_SET_CHILD_SUBREAPER = 36


class Supervisor:
    def __init__(self, first_line: bytes) -> None:
        self._spec: SandboxSpec = json.loads(first_line)
        self._exit_codes: SimpleQueue[int] = SimpleQueue()
        self._to_kernel: SimpleQueue[bytes] = SimpleQueue()
        self._to_kernel.put(first_line)
        Path(self._spec["scratch"]).mkdir(mode=0o700)
        _adopt_orphans()
        self._kernel = subprocess.Popen(
            self._spec["kernel"],
            stdin=subprocess.PIPE,
            cwd=self._spec["workspace"],
            start_new_session=True,
        )
        _background(self._write_to_kernel)
        from .process_tree import ProcessTree  # loads while the kernel starts

        self._tree = ProcessTree(self._kernel.pid)

    def run(self) -> int:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda number, _: self._exit_codes.put(SIGNALLED + number))
        for loop in (self._read_host, self._watch, self._await_kernel):
            _background(self._run_until_exit, loop)
        code = self._exit_codes.get()
        self._tree.kill_all()
        _remove(Path(self._spec["scratch"]))
        return code

    def _run_until_exit(self, loop: Callable[[], int]) -> None:
        code = 1
        try:
            code = loop()
        finally:
            self._exit_codes.put(code)

    def _read_host(self) -> int:
        for line in sys.stdin.buffer:
            self._tree.record_baseline()
            if line.startswith(COMPILE):
                _background(self._compile, json.loads(line[1:])["sources"])
            elif not line.startswith(INTERRUPT):
                self._to_kernel.put(line[1:])
            else:
                if sys.platform == "win32":
                    self._to_kernel.put(b'{"interrupt": true}\n')
                self._tree.interrupt()
        return 0

    def _write_to_kernel(self) -> None:
        """Its own thread: `_read_host` must see a disconnect even if the kernel reads nothing."""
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
            members = self._tree.members()
            if self._tree.count_started(members) > self._spec["processes"]:
                return TOO_MANY_PROCESSES
            if self._tree.use_more_than(members, self._spec["memory_bytes"]):
                return OUT_OF_MEMORY
            # A check costs more on a machine with many processes; spend at most 2% of a core.
            time.sleep(max(_WATCH_SECONDS, 50 * (time.thread_time() - began)))

    def _compile(self, sources: list[str]) -> None:
        """Writes the libraries' bytecode, which code cannot, so that later imports are quick."""
        libraries = [*map(Path, self._spec["packages"]), Path(os.__file__).parent]
        folders = [folder.resolve() for folder in libraries]
        # Code names the sources, so bytecode goes beside the real file and never beside a link.
        for path in (Path(source).resolve() for source in sources):
            if any(map(path.is_relative_to, folders)) and os.access(path.parent, os.W_OK):
                compileall.compile_file(path, quiet=2)


def _background(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _adopt_orphans() -> None:
    """Makes this the parent of orphaned processes, so that they can be found and killed."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _remove(scratch: Path) -> None:
    """Removes the temporary folder, including folders that code made read-only."""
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
        os._exit(Supervisor(first_line).run())
