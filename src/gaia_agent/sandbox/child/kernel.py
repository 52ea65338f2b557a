"""Runs each piece of code in one persistent `__main__`, as a notebook does."""

import ast
import builtins
import importlib
import io
import linecache
import os
import signal
import sys
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from .confine import confine
from .connection import HostConnection
from .display import Display
from .pools import prepare_pools
from .tables import TableLoader
from .tracebacks import describe

_THREADS_END_SECONDS = 0.5


class Kernel:
    def __init__(self, host: HostConnection) -> None:
        self._host = host
        self._workspace = Path(host.spec["workspace"])
        self._display = Display(self._workspace)
        prepare_pools(host.spec["kind"])
        self._main = sys.modules["__main__"] = ModuleType("__main__")
        vars(self._main)["__builtins__"] = builtins
        self._tables = TableLoader(self._workspace, host.call)
        vars(builtins)["load_table"] = self._tables.load_table
        self._streams = sys.stdout, sys.stderr
        self._runs = 0
        self._running = self._interrupted = False
        self._modules_seen = set(sys.modules)
        # Last, so that an attached `random.py` does not break the libraries.
        sys.path.append(str(self._workspace))
        sys.set_int_max_str_digits(0)
        for about_later_versions in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):
            warnings.simplefilter("ignore", about_later_versions)

    def serve(self) -> None:
        self._host.report()
        while True:
            signal.signal(signal.SIGINT, self._interrupt)
            request = self._host.requests.get()
            self._host.define_functions(request["functions"], request["message_bytes"])
            threads = set(threading.enumerate())
            error = self._attempt(request["code"], request["script"])
            self._restore_streams()
            self._tables.end_run()
            if self._host.forked:
                os._exit(1 if error else 0)
            self._host.report(
                error=error,
                threads_left=self._interrupted and _survive(set(threading.enumerate()) - threads),
                uncompiled=self._find_uncompiled(),
            )

    def _interrupt(self, *_: object) -> None:
        if self._running:
            self._running, self._interrupted = False, True
            raise KeyboardInterrupt

    def _attempt(self, code: str, script: str | None) -> str:
        self._runs += 1
        name = script or f"<run {self._runs}>"
        linecache.cache[name] = (len(code), None, [f"{line}\n" for line in code.split("\n")], name)
        importlib.invalidate_caches()
        try:
            try:
                self._running, self._interrupted = True, False
                self._execute(code, name, is_script=bool(script))
            finally:
                self._running = False
        except SystemExit as error:
            if error.code not in (None, 0):
                return f"The code exited with {str(error.code)[:1000]}."
        except BaseException as error:
            return describe(error, self._host.spec, first_run=self._runs == 1 and not script)
        return ""

    def _execute(self, code: str, name: str, *, is_script: bool) -> None:
        variables = vars(self._main)
        sys.argv = [name]
        self._display.prepare(for_script=is_script)
        tree = ast.parse(code, name)
        last, is_quiet = None, code.rstrip().endswith(";")  # as in a notebook
        if is_script:
            variables["__file__"] = str(path := self._workspace / name)
            sys.path.append(str(path.parent))
        elif tree.body and not is_quiet and isinstance(statement := tree.body[-1], ast.Expr):
            last = ast.Expression(statement.value)
            tree.body.pop()
        threads = set(threading.enumerate())
        try:
            exec(compile(tree, name, "exec"), variables)
            if last:
                self._display.value(eval(compile(last, name, "eval"), variables))
            if is_script:
                _join_workers(set(threading.enumerate()) - threads)
        finally:
            if not self._interrupted:
                self._display.figures()

    def _restore_streams(self) -> None:
        """Restores stdout and stderr, which code may have wrapped, replaced or closed."""
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        if (sys.stdout, sys.stderr) != self._streams or any(s.closed for s in self._streams):
            self._streams = sys.stdout, sys.stderr = _writer(1), _writer(2)

    def _find_uncompiled(self) -> list[str]:
        """Newly imported files that had no bytecode."""
        names = sys.modules.keys() - self._modules_seen
        self._modules_seen |= names
        sources = []
        for name in names:
            with suppress(Exception):
                spec = vars(sys.modules[name])["__spec__"]
                if spec.cached and not Path(spec.cached).exists():
                    sources.append(spec.origin)
        return sources


def _writer(descriptor: int) -> io.TextIOWrapper:
    """Unbuffered, so that what was printed before a crash is not lost with it."""
    raw = io.FileIO(descriptor, "w", closefd=False)
    return io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)


def _join_workers(threads: set[threading.Thread]) -> None:
    """Waits for a script's threads, except a pool's idle workers, which never end."""
    for thread in threads:
        if not thread.daemon and not thread.name.startswith("ThreadPoolExecutor"):
            thread.join()


def _survive(threads: set[threading.Thread]) -> bool:
    deadline = time.monotonic() + _THREADS_END_SECONDS
    while any(thread.is_alive() for thread in threads):
        if time.monotonic() > deadline:
            return True
        time.sleep(0.01)
    return False


def main() -> None:
    host = HostConnection()
    confine(host.spec)
    host.connect()
    sys.stdout, sys.stderr = _writer(1), _writer(2)
    Kernel(host).serve()
