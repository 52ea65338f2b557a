"""Appends to JSON Lines files so that a kill or a full disk harms nothing written before."""

import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from gaia_agent.util.atomic import write_atomically

T = TypeVar("T")


def json_line(value: object, redact: Callable[[str], str] = str) -> bytes:
    """One line of JSON in UTF-8. A lone surrogate, which a model can send, is escaped."""
    text = redact(json.dumps(value, ensure_ascii=False, default=str))
    for separator in "\x85\u2028\u2029":  # some readers of JSON Lines split at these
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="backslashreplace") + b"\n"


class JsonLines:
    """An append-only JSON Lines file. One process writes it, from any of its threads."""

    def __init__(self, path: Path, redact: Callable[[str], str] = str) -> None:
        self.path = path
        self._redact = redact
        self._lock = threading.Lock()

    def append(self, value: object, *, durably: bool = False) -> None:
        """Adds a line that survives a killed process and, with `durably`, a power cut."""
        with self._lock:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._repair_last_line()
            with self.path.open("ab") as file:
                file.write(json_line(value, self._redact))
                if durably:
                    file.flush()
                    os.fsync(file.fileno())

    def read(self, parse: Callable[[Any], T]) -> tuple[list[T], list[int]]:
        """The entries, and the numbers of damaged lines. A half-written last line is neither."""
        entries, damaged = [], []
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    entries.append(parse(json.loads(line)))
                except (ValueError, TypeError, RecursionError):
                    if line.strip() and line.endswith(b"\n"):
                        damaged.append(number)
        return entries, damaged

    def repair(self, parse: Callable[[Any], T]) -> None:
        """Moves damaged lines to a `.damaged` file beside this one, and ends the last line."""
        with self._lock:
            self._repair_last_line()
            if damaged := set(self.read(parse)[1]):
                lines = [line + b"\n" for line in self.path.read_bytes().split(b"\n")[:-1]]
                with self.path.with_name(f"{self.path.name}.damaged").open("ab") as file:
                    file.writelines(lines[number - 1] for number in sorted(damaged))
                kept = (line for number, line in enumerate(lines, 1) if number not in damaged)
                write_atomically(self.path, *kept)

    def _repair_last_line(self) -> None:
        """Ends a last line that lacks only its newline, and drops one that was cut short."""
        if not self.path.is_file() or not self.path.stat().st_size:
            return
        with self.path.open("r+b") as file:
            file.seek(-1, os.SEEK_END)
            if file.read(1) == b"\n":
                return
            file.seek(0)
            whole, newline, last = file.read().rpartition(b"\n")
            try:
                json.loads(last)
            except ValueError:
                file.truncate(len(whole + newline))
            else:
                file.write(b"\n")
