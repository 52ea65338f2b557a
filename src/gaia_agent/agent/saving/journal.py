"""What LangGraph's checkpoints cannot keep of a question.

That is what happens within a node, or across agent runs: each tool call as it finishes, the
spending, and the count of steps.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gaia_agent.agent.state import UNFOLDED, Folding, noted_until
from gaia_agent.answer import Usage
from gaia_agent.common.meter import Meter
from gaia_agent.events import ToolFinished

JOURNAL_FILE = "journal.jsonl"
FORMAT_VERSION = 2


class Journal:
    """Shared by a question's agent runs. Without a path it keeps nothing beyond the process."""

    def __init__(
        self, path: Path | None, meter: Meter, on_failure: Callable[[Exception], None] | None = None
    ) -> None:
        """With `on_failure`, a write that fails is reported there, and not raised."""
        self._on_failure = on_failure
        self.results: dict[str, ToolFinished] = {}
        self.steps: dict[str, int] = {}
        self._format_1_foldings: dict[str, Folding] = {}
        self._path = path
        self._meter = meter
        self.resumed = path is not None and path.exists()
        if path and self.resumed:
            self._load(path)

    def note_result(self, result: ToolFinished) -> None:
        self.results[result.key] = result
        self._append({"result": result.model_dump()})

    def folding_to_migrate(self, run_name: str, state: Mapping[str, Any]) -> Folding | None:
        """The folding that a format 1 journal stored, if it is further along than the state's."""
        folding = self._format_1_foldings.get(run_name)
        if not folding or not state.get("messages"):
            return None
        is_ahead = noted_until(state.get("folding", UNFOLDED)) < noted_until(folding)
        # After a power cut, the journal can describe messages that the checkpoints lack.
        return folding if is_ahead and noted_until(folding) <= len(state["messages"]) else None

    def note_spending(self) -> None:
        self._append({})

    def start_over(self) -> None:
        """Forgets the work, but not what it cost."""
        self.results.clear()
        self._format_1_foldings.clear()
        self.steps.clear()
        if self._path:
            self._path.unlink(missing_ok=True)
        self.note_spending()

    def _append(self, entry: dict[str, Any]) -> None:
        if not self._path:
            return
        meter = self._meter
        entry |= {
            "format_version": FORMAT_VERSION,
            "usage": meter.usage.model_dump(),
            "known_usd": meter.known_usd,
            "worked": meter.worked if self.steps else 0.0,
            "models": meter.models,
            "steps": self.steps,
        }
        # The line break comes first, so that a line torn by a kill spoils no later one.
        try:
            with self._path.open("a", encoding="ascii") as file:
                file.write("\n" + json.dumps(entry))
        except OSError as error:
            if not self._on_failure:
                raise
            self._on_failure(error)

    def _load(self, path: Path) -> None:
        last = None
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                entry = json.loads(line)
                self._format_1_foldings |= entry.get("foldings", {})
                if result := entry.get("result"):
                    self.results[result["key"]] = ToolFinished(**result)
                last = entry if entry["usage"] else last
        if last:
            self.steps = last["steps"]
            self._meter.models = last["models"]
            self._meter.carry_over(Usage(**last["usage"]), last["known_usd"], last["worked"])
