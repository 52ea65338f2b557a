"""The worker process that parses files, so that a hang or a crash fails only one call."""

import faulthandler
import gc
import os
import pickle
import queue
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import SimpleNamespace
from typing import Any, BinaryIO

from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import InputFile, PageStep, Unreadable
from gaia_agent.readers.workers.lifeline import die_with_parent


def main() -> None:
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    gc.set_threshold(100_000)  # else a big sheet's rows are walked again and again
    warnings.simplefilter("ignore")
    # On Windows, importing numpy hangs while a thread waits on standard input.
    incoming = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    # Libraries print; the replies get a descriptor of their own.
    replies = _Replies(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    requests: queue.SimpleQueue[tuple[str, dict[str, Any]]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    while True:
        target, fields = requests.get()
        replies.send(_handle(target, fields | {"watch": replies.watch}))


class _Replies:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._step = PageStep()

    def send(self, message: object) -> None:
        pickle.dump(message, self._file)
        self._file.flush()

    @contextmanager
    def watch(self, step: PageStep) -> Iterator[None]:
        """Ends this process if the step overruns. The parent then knows which page it was."""
        outer = self._step
        self._begin(step)
        try:
            yield
        finally:
            self._begin(outer)

    def _begin(self, step: PageStep) -> None:
        faulthandler.cancel_dump_traceback_later()
        self._step = step
        self.send(step)
        if step.seconds:
            faulthandler.dump_traceback_later(step.seconds, exit=True)  # this timer needs no GIL


def _listen(incoming: BinaryIO, requests: "queue.SimpleQueue[Any]") -> None:
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        os._exit(0)


def _handle(target: str, fields: dict[str, Any]) -> object:
    # A plain namespace spares this process the import of pydantic.
    fields["settings"] = SimpleNamespace(**fields["settings"])
    module, _, function = target.partition(":")
    try:
        return getattr(import_module(module), function)(InputFile(**fields))
    except ToolError as error:
        return error
    except MemoryError:
        return Unreadable("needs more memory than there is; load parts of it with `python`")
    except Exception as error:
        return Unreadable(f"is damaged and cannot be read ({type(error).__name__}: {error})")
