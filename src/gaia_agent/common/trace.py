"""The events of one question, across resumes, in the order they happened."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from gaia_agent.events import Event, Progress, ToolFinished
from gaia_agent.util.json_lines import JsonLines

_EVENTS: TypeAdapter[Event] = TypeAdapter(Event)


class Trace:
    """Pictures are stored by their path in `root`, so that this folder can be moved."""

    def __init__(self, path: Path, root: Path, redact: Callable[[str], str] = str) -> None:
        self.path = path
        self._file = JsonLines(path, redact)
        self._root = root.resolve()

    def write(self, event: Event) -> None:
        if isinstance(event, Progress):
            return
        entry = event.model_dump() | {"at": round(time.time(), 3)}
        if isinstance(event, ToolFinished):
            inside = (Path(p) for p in event.pictures if Path(p).is_relative_to(self._root))
            entry["pictures"] = [path.relative_to(self._root).as_posix() for path in inside]
        self._file.append(entry)

    def read(self) -> list[Event]:
        """What can be read of it. `Run.problems` names the damage."""
        try:
            return self.read_checked()[0]
        except OSError:
            return []

    def read_checked(self) -> tuple[list[Event], list[int]]:
        """The events, and the numbers of damaged lines."""
        return self._file.read(self._event)

    def _event(self, entry: Any) -> Event:
        event = _EVENTS.validate_python(entry)
        if not isinstance(event, ToolFinished):
            return event
        # The folder may be untrusted, so paths that lead outside it are dropped.
        paths = ((self._root / name).resolve() for name in event.pictures)
        pictures = [str(path) for path in paths if path.is_relative_to(self._root)]
        return event.model_copy(update={"pictures": pictures})
