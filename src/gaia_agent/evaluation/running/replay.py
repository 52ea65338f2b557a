"""Plays a run's recorded replies and tool results through the current graph."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from gaia_agent.agent.messages import as_message
from gaia_agent.agent.model import Model, Reply
from gaia_agent.answer import Answer
from gaia_agent.common.meter import Meter
from gaia_agent.errors import GaiaError, ModelError, UsageError
from gaia_agent.evaluation.leaks import attachment_names
from gaia_agent.evaluation.sources.columns import ColumnMap
from gaia_agent.evaluation.sources.lookup import NAMED, file_source
from gaia_agent.evaluation.storage.run import Run, TaskResult
from gaia_agent.evaluation.tasks import AttachmentMissing, Task, TaskSource
from gaia_agent.events import (
    Event,
    Notice,
    Recalled,
    Replied,
    Started,
    ToolCall,
    ToolFinished,
    Withheld,
)
from gaia_agent.settings import Settings
from gaia_agent.tools.toolbox import Toolbox

_AMPLE_WINDOW = 1_000_000  # tokens; nothing is sent, so nothing need be cut to fit


class Playback:
    """One task's recording. Where a resumed task's trace holds a key twice, the last counts."""

    def __init__(self, events: list[Event], outcome: TaskResult | None) -> None:
        self._events = events
        self._outcome = outcome
        self._replies = {event.key: event for event in events if isinstance(event, Replied)}
        self._results = {event.key: event for event in events if isinstance(event, ToolFinished)}
        self._played: set[str] = set()
        self._last = "the start"
        self._gap: str | None = None
        self.withheld = [event for event in events if isinstance(event, Withheld)]
        self.departure: str | None = None

    def stand_ins(self) -> dict[str, Any]:
        """The arguments of `Engine.answer` that make it a replay."""
        return {"model": RecordedModel(self), "make_toolbox": partial(RecordedToolbox, self)}

    def recalled(self) -> Recalled | None:
        return next((e for e in reversed(self._events) if isinstance(e, Recalled)), None)

    def has_reply(self, key: str) -> bool:
        return key in self._replies

    def reply(self, key: str, digest: str) -> Replied:
        if not (reply := self._replies.get(key)):
            raise self._unrecorded("model", key)
        if reply.digest != digest:
            raise self._depart(f"at {_step(reply)}: the request to the model has changed")
        self._played.add(key)
        self._last = _step(reply)
        return reply

    def result(self, key: str, call: ToolCall) -> ToolFinished:
        if not (result := self._results.get(key)):
            raise self._unrecorded(call.name, key)
        if result.call != call:
            was = f"{result.call.name} {result.call.arguments}"
            raise self._depart(f"at {self._last}: {was} is now {call.name} {call.arguments}")
        return result

    def check(self, answer: Answer) -> Answer:
        """The replay's answer, or a failure if it departed from the recording."""
        recorded = self._outcome
        if recorded and recorded.has_answer:
            if skipped := self._skipped():
                self._depart(self._gap or f"at {_step(skipped)}: that call is no longer made")
            elif (answer.status, answer.answer) != (recorded.status, recorded.answer):
                now = f"{answer.status} ({answer.error or answer.answer})"
                change = f"after {self._last}: {recorded.status} ({recorded.answer}) is now {now}"
                self._depart(self._gap or change)
        if not self.departure:
            return answer
        return answer.model_copy(
            update={"status": "failed", "answer": None, "error": self.departure}
        )

    def _skipped(self) -> Replied | None:
        """The first reply that was not asked for. An earlier start may have unused ones."""
        last_start = takewhile(lambda event: not isinstance(event, Started), reversed(self._events))
        replies = [e for e in last_start if isinstance(e, Replied) and e.purpose != "summarise"]
        return next((reply for reply in reversed(replies) if reply.key not in self._played), None)

    def _unrecorded(self, what: str, key: str) -> GaiaError:
        recorded = self._outcome
        if not recorded or not recorded.has_answer:
            why = (recorded.error or recorded.status) if recorded else "The task was unfinished."
            return ModelError(f"The recording ends after {self._last}. {why}")
        gap = f"after {self._last}: the {what} call {key} was never recorded"
        if not self._ended_in_a_warning(agent_run=key.partition("/")[0]):
            return self._depart(gap)
        # The call may have failed in the recording too, and the task gone on: `check` decides.
        self._gap = self._gap or gap
        return ModelError("The call failed in the recording too.")

    def _ended_in_a_warning(self, agent_run: str) -> bool:
        since = takewhile(lambda e: getattr(e, "lane", None) != agent_run, reversed(self._events))
        return any(isinstance(event, Notice) and event.warning for event in since)

    def _depart(self, where: str) -> GaiaError:
        self.departure = self.departure or f"The replay departs from its recording {where}."
        return GaiaError(self.departure)


class RecordedModel(Model):
    """Gives the recorded replies, and makes an optional call only if the recording has it."""

    def __init__(self, playback: Playback) -> None:
        self._playback = playback

    def begin_question(self, meter: Meter) -> None:
        """A replay is free, so no price need be known."""

    async def reply(
        self, key: str, digest: str, meter: Meter, ask: Callable[[], Awaitable[Reply]]
    ) -> Reply:
        recorded = self._playback.reply(key, digest)
        meter.spend(recorded.model, 0, 0, 0.0)
        return as_message(recorded), recorded.purpose

    async def recall(self, search: Callable[[], Awaitable[Recalled | None]]) -> Recalled | None:
        return self._playback.recalled()

    def should_call(self, key: str, is_wanted: bool) -> bool:
        return self._playback.has_reply(key)

    def window(self, role: str) -> int:
        return _AMPLE_WINDOW

    def is_compact(self, role: str) -> bool:
        return False

    def is_rationed(self, role: str) -> bool:
        return False

    def sees(self, role: str) -> bool:
        return False

    def author_sees(self, role: str, metadata: dict[str, Any]) -> bool:
        return False


class RecordedToolbox(Toolbox):
    """Gives the recorded results. `delegate` still runs, so that its specialist is replayed."""

    def __init__(self, playback: Playback, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._playback = playback

    async def answer(self, key: str, call: ToolCall, page_chars: int) -> ToolFinished:
        if call.name in self.tools and self.tools[call.name].nested:
            return await super().answer(key, call, page_chars)
        return self._playback.result(key, call)


def _step(reply: Replied) -> str:
    of = "" if reply.lane == "main" else f" of {reply.lane}"
    return f"step {reply.step}{of} ({reply.purpose})"


def recorded_source(name: str, recorded: Run, settings: Settings, columns: ColumnMap) -> TaskSource:
    """The recording's tasks and files. A task file is read again, so that an edit shows."""

    async def fetch(task: Task, target: Path) -> None:
        whole = tasks[task.task_id]
        file = recorded.folder.attachment(task.task_id, attachment_names(whole)[task.file_name])
        if not file.is_file():
            raise AttachmentMissing("The recorded run did not have this task's file.")
        await asyncio.to_thread(shutil.copyfile, file, target)

    origin, path = recorded.manifest.source, Path(name).expanduser()
    if name not in NAMED and path.exists():
        today = file_source(path, settings, columns)
        tasks = {task.task_id: task for task in today.tasks}
        if not tasks.keys().isdisjoint(recorded.manifest.task_ids):
            return replace(today, fetch=fetch)
    elif path.name == origin.name:
        tasks = {task.task_id: task for task in recorded.listed}
        expected, revision = recorded.folder.expected(), origin.revision
        return TaskSource(
            origin.kind, origin.name, recorded.listed, fetch, expected, revision, origin.overrides
        )
    raise UsageError(
        f"{recorded.folder.path} recorded {origin.name}, not {name}. Give that source."
    )
