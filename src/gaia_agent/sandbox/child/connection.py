"""The kernel's connection to the host: requests to run code come in, and tool calls go out."""

import _thread
import builtins
import itertools
import json
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import Any

from .protocol import Function

Message = dict[str, Any]


class ToolCallError(Exception):
    """A tool that code called has failed. Code sees it as the built-in `ToolError`."""

    __module__ = "builtins"


ToolCallError.__name__ = ToolCallError.__qualname__ = "ToolError"


class HostConnection:
    """Takes over standard input and output. Code is left no input, and one stream to print to."""

    def __init__(self) -> None:
        self._incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        self._printed = os.dup(2)
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self.spec = json.loads(self._incoming.readline())
        self.requests: SimpleQueue[Message] = SimpleQueue()
        self._pid = os.getpid()
        self._sending: SimpleQueue[bytes] = SimpleQueue()
        self._numbers = itertools.count()
        self._waiting: dict[int, SimpleQueue[Message]] = {}
        self._defined: list[str] = []
        self._message_bytes = 0

    def connect(self) -> None:
        """Not in the constructor, because threads must start after the confinement."""
        for work in (self._read_messages, self._write_messages):
            threading.Thread(target=work, daemon=True).start()

    @property
    def forked(self) -> bool:
        return os.getpid() != self._pid

    def report(self, **facts: object) -> None:
        os.write(self._printed, self.spec["mark"].encode())
        self._sending.put(json.dumps({"report": facts}).encode())

    def define_functions(self, functions: Iterable[Function], message_bytes: int) -> None:
        """As built-ins, so that code may use the same names for its own variables."""
        self._message_bytes = message_bytes
        for name in self._defined:
            vars(builtins).pop(name, None)
        defined = {"ToolError": ToolCallError} | {
            re.sub(r"\W", "_", each["name"]): self._function(each) for each in functions
        }
        self._defined = [name for name in defined if not hasattr(builtins, name)]
        vars(builtins).update({name: defined[name] for name in self._defined})

    def _function(self, tool: Function) -> Callable[..., Any]:
        name, parameters = tool["name"], tool["parameters"]
        signature = f"{name}({', '.join(parameters)})"

        def function(*values: object, **named: object) -> Any:
            placed = dict(zip(parameters, values, strict=False))
            if len(values) > len(parameters) or placed.keys() & named.keys():
                raise TypeError(f"too many values for {signature}")
            return self.call(name, placed | named)

        function.__name__ = function.__qualname__ = name
        function.__doc__ = f"{signature}\n\n{tool['description']}"
        return function

    def call(self, name: str, arguments: dict[str, object]) -> Any:
        if self.forked:
            raise ToolCallError(f"{name} cannot be called from another process; use threads.")
        number = next(self._numbers)
        call = {"call": number, "tool": name, "arguments": arguments}
        line = json.dumps(call, default=_plain).encode()
        if len(line) >= self._message_bytes:
            raise ToolCallError(f"The arguments of {name} are too large (sandbox.message_mb).")
        replies = self._waiting[number] = SimpleQueue()
        self._sending.put(line)
        reply = replies.get()
        if "error" in reply:
            raise ToolCallError(reply["error"])
        return reply["value"]

    def _read_messages(self) -> None:
        try:
            for message in map(json.loads, self._incoming):
                if "reply" in message:
                    self._waiting.pop(message["reply"]).put(message)
                elif "interrupt" in message:
                    _thread.interrupt_main()
                else:
                    self.requests.put(message)
        finally:
            _exit_all()

    def _write_messages(self) -> None:
        """One thread writes, so that an interrupt cannot leave half a message written."""
        try:
            while True:
                self._outgoing.write(self._sending.get() + b"\n")
                self._outgoing.flush()
        finally:
            _exit_all()


def _exit_all() -> None:
    """The connection is closed, and the supervisor may be dead, so this kills the children too."""
    if sys.platform != "win32":
        os.kill(0, signal.SIGKILL)
    os._exit(1)


def _plain(value: Any) -> object:
    """Arrays, sets, paths and dates, as JSON can hold them."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    return str(value)
