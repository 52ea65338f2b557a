"""Plays a run's recorded replies and tool results through today's graph."""

import asyncio
import shutil
from pathlib import Path

from gaia_agent.answer import Answer
from gaia_agent.errors import GaiaError, UsageError
from gaia_agent.evaluation.folder import Run
from gaia_agent.evaluation.leaks import attachment_name
from gaia_agent.evaluation.sources import NAMED, file_source
from gaia_agent.evaluation.tasks import AttachmentMissing, Source, Task
from gaia_agent.events import Event, Recalled, Replied, ToolCall, ToolFinished, Withheld
from gaia_agent.settings import Settings


class Playback:
    """One task's `Recording`. Where a resumed task's trace holds a key twice, the last counts."""

    def __init__(self, events: list[Event], outcome: Answer | None) -> None:
        self._outcome = outcome
        self._recalled = [event for event in events if isinstance(event, Recalled)]
        self._replies = {event.key: event for event in events if isinstance(event, Replied)}
        self._results = {event.key: event for event in events if isinstance(event, ToolFinished)}
        self._played: set[str] = set()
        self._last = "the start"
        self.withheld = [event for event in events if isinstance(event, Withheld)]
        self.departure: str | None = None

    def recalled(self) -> Recalled | None:
        return self._recalled[-1] if self._recalled else None

    def reply(self, key: str, digest: str) -> Replied:
        if not (reply := self._replies.get(key)):
            raise self._unrecorded(f"the model call {key}")
        if reply.digest != digest:
            raise self._depart(f"at {_step(reply)}: the request to the model has changed")
        self._played.add(key)
        self._last = _step(reply)
        return reply

    def result(self, key: str, call: ToolCall) -> ToolFinished:
        if not (result := self._results.get(key)):
            raise self._unrecorded(f"the {call.name} call {key}")
        if result.call != call:
            was = f"{result.call.name} {result.call.arguments}"
            raise self._depart(f"at {self._last}: {was} is now {call.name} {call.arguments}")
        return result

    def judged(self, answer: Answer) -> Answer:
        """The replay's answer, or a failure if it went another way than the recording."""
        outcome = self._outcome
        if outcome and outcome.answer is not None and not self.departure:
            if (answer.answer, answer.status) != (outcome.answer, outcome.status):
                now = f"{answer.status} ({answer.error or answer.answer})"
                self._depart(
                    f"after {self._last}: {outcome.status} ({outcome.answer}) is now {now}"
                )
            elif skipped := [r for key, r in self._replies.items() if key not in self._played]:
                self._depart(f"at {_step(skipped[0])}: that model call is no longer made")
        if not self.departure:
            return answer
        return answer.model_copy(
            update={"status": "failed", "answer": None, "error": self.departure}
        )

    def _unrecorded(self, call: str) -> GaiaError:
        if self._outcome and self._outcome.answer is not None:
            return self._depart(f"after {self._last}: {call} was never recorded")
        why = (
            (self._outcome.error or self._outcome.status) if self._outcome else "It was unfinished."
        )
        return GaiaError(f"The recording ends after {self._last}. {why}")

    def _depart(self, where: str) -> GaiaError:
        self.departure = self.departure or f"The replay departs from its recording {where}."
        return GaiaError(self.departure)


def _step(reply: Replied) -> str:
    lane = "" if reply.lane == "main" else f" of {reply.lane}"
    return f"step {reply.step}{lane} ({reply.purpose})"


def recorded_source(name: str, recorded: Run, settings: Settings) -> Source:
    """The recording's tasks and files. A task file is read again, so that an edit shows."""

    async def fetch(task: Task, target: Path) -> None:
        file = recorded.folder.attachment(task.task_id, attachment_name(task))
        if not file.is_file():
            raise AttachmentMissing("The recorded run did not have this task's file.")
        await asyncio.to_thread(shutil.copyfile, file, target)

    origin, path = recorded.manifest.source, Path(name).expanduser()
    if name not in NAMED and path.exists():
        today = file_source(path, settings)
        if not {task.task_id for task in today.tasks}.isdisjoint(recorded.manifest.task_ids):
            return Source("file", today.name, today.tasks, fetch, today.expected, today.revision)
    elif path.name == origin.name:
        expected, revision = recorded.folder.expected(), origin.revision
        return Source(
            origin.kind, origin.name, recorded.listed, fetch, expected, revision, origin.overrides
        )
    raise UsageError(
        f"{recorded.folder.path} recorded {origin.name}, not {name}. Give that source."
    )
