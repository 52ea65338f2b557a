"""Runs tasks on parallel workers, and stops at the cost cap, a spent quota or a full disk."""

import asyncio
import errno
import filecmp
import logging
import os
import shutil
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.answer import Answer, Usage
from gaia_agent.common.meter import Meter
from gaia_agent.common.trace import Trace
from gaia_agent.errors import GaiaError
from gaia_agent.evaluation.leaks import LeakFilter, attachment_names, shown_question
from gaia_agent.evaluation.running.replay import Playback
from gaia_agent.evaluation.running.updates import (
    RunListener,
    RunProgress,
    Stop,
    TaskEvent,
    TaskStarted,
)
from gaia_agent.evaluation.scoring.spending import RunCap
from gaia_agent.evaluation.scoring.verdicts import sum_usage
from gaia_agent.evaluation.storage.copies import drop_working_copies, link_to_twin
from gaia_agent.evaluation.storage.manifest import now
from gaia_agent.evaluation.storage.run import Run, TaskResult
from gaia_agent.evaluation.tasks import AttachmentMissing, Task, TaskSource
from gaia_agent.events import Event, Finished, Replied, ToolStarted
from gaia_agent.util.atomic import replacing

_log = logging.getLogger(__name__)
_RESUME_HINT = "Finished tasks are kept, and the same command resumes."
_STOPPED = "Stopped with the run; it continues from its last step when the run is resumed."


@dataclass
class _RunningTask:
    task: Task
    try_number: int
    trace: Trace
    work: "asyncio.Task[Answer] | None" = None
    meter: Meter | None = None
    playback: Playback | None = None
    carried_usd: float = 0.0  # what the meter took over from the try's journal

    @property
    def key(self) -> tuple[str, int]:
        return self.task.task_id, self.try_number

    @property
    def usage(self) -> Usage:
        return self.meter.usage if self.meter else Usage()

    def watch(self, meter: Meter) -> None:
        self.meter, self.carried_usd = meter, meter.known_usd


class Runner:
    def __init__(
        self,
        engine: Engine,
        source: TaskSource,
        run: Run,
        recorded: Run | None,
        listener: RunListener,
        cap: RunCap | None = None,
        jobs: Mapping[str, Job] | None = None,
    ) -> None:
        """With `jobs`, by task id, the tasks are ordinary questions and not a benchmark's."""
        self._jobs = jobs
        self._cap = cap
        self._engine = engine
        self._settings = engine.settings
        self._source = source
        self._run = run
        self._recorded = recorded
        self._listener = listener
        self._loop = asyncio.get_running_loop()
        self._waiting: deque[Task] = deque()
        self._running: dict[str, _RunningTask] = {}
        self._spent = {(one.task_id, one.try_number): one.known_usd for one in run.history}
        self._spent_usd = sum(self._spent.values())
        self._usage = {(one.task_id, one.try_number): one.usage for one in run.history}
        self._advanced = asyncio.Event()  # a task has ended, or a reply may allow more workers
        self._total = self._kept = 0
        self._attachments: dict[bytes, Path] = {}  # by the hash of their content
        self._durations: list[float] = []
        self.results: list[TaskResult] = []
        self.stop: Stop | None = None

    async def run(self, tasks: Sequence[Task]) -> None:
        # A replay is free and tests the current graph, so it keeps no earlier result.
        kept = set() if self._recorded else self._run.kept
        self._waiting.extend(task for task in tasks if task.task_id not in kept)
        self._total, self._kept = len(tasks), len(tasks) - len(self._waiting)
        self._listener(self.progress())
        async with asyncio.TaskGroup() as group:
            while self._waiting:
                if len(self._running) >= self._workers():
                    await self._advanced.wait()
                    self._advanced.clear()
                elif self._should_stop():
                    break
                else:
                    group.create_task(self._run_task(self._take_next()))

    def progress(self) -> RunProgress:
        answered = sum(result.has_answer for result in self.results)
        left, seconds_left = len(self._waiting) + len(self._running) / 2, None
        if self._durations and not self.stop:
            at_once = min(self._workers(), max(left, 1))
            seconds_left = sum(self._durations) / len(self._durations) * left / at_once
        running = (live for live in self._running.values() if live.meter)
        usage = self._usage | {live.key: live.usage for live in running}
        return RunProgress(
            total=self._total,
            kept=self._kept,
            answered=self._kept + answered,
            failed=len(self.results) - answered,
            usd=self._usd(),
            usage=sum_usage(list(usage.values())),
            seconds_left=seconds_left,
        )

    def _workers(self) -> int:
        return self._engine.services.models.workers()

    def _take_next(self) -> _RunningTask:
        task = self._waiting.popleft()
        number = self._run.current_try(task.task_id)
        live = _RunningTask(task, number, self._run.folder.trace(task.task_id, number))
        self._running[task.task_id] = live
        self._listener(TaskStarted(task, alone=self._workers() == 1))
        return live

    async def _run_task(self, live: _RunningTask) -> None:
        began = time.monotonic()
        live.work = asyncio.create_task(self._answer(live))
        try:
            await asyncio.wait([live.work])
        finally:
            # If the run is cancelled, the task first closes its sandbox and is recorded.
            if live.work.cancel():
                await asyncio.wait([live.work])
            self._durations.append(time.monotonic() - began)
            await self._record(
                live, self._cancelled_answer(live) if live.work.cancelled() else None
            )
            self._advanced.set()
        await self._drop_copies(live)

    async def _drop_copies(self, live: _RunningTask) -> None:
        task_id, folder = live.task.task_id, self._run.folder
        files = [folder.attachment(task_id, name) for name in attachment_names(live.task).values()]
        if files and any(
            result.task_id == task_id and result.has_answer for result in self.results
        ):
            work = folder.work(task_id, live.try_number)
            await asyncio.to_thread(drop_working_copies, work, files, live.trace)

    async def _answer(self, live: _RunningTask) -> Answer:
        emit = partial(self._on_event, live)
        try:
            job = await self._job(live)
            stand_ins = live.playback.stand_ins() if live.playback else {}
            answer = await self._engine.answer(job, emit, live.watch, **stand_ins)
        except AttachmentMissing as missing:
            return Answer(answer="unknown", status="attachment_missing", error=str(missing))
        except Exception as error:
            return self._report_crash(live, error)
        if answer.status == "out_of_quota" and self._cap and self._cap.refused:
            self._stop_at_cap(f"The run has reached its cap. {self._cap.refused}")
            return answer.model_copy(update={"status": "cancelled", "error": _STOPPED})
        return live.playback.check(answer) if live.playback else answer

    async def _job(self, live: _RunningTask) -> Job:
        if self._jobs:
            return replace(self._jobs[live.task.task_id], shared_cap=self._cap)
        task, emit = live.task, partial(self._on_event, live)
        attachments = [
            await self._attachment(live, *each) for each in attachment_names(task).items()
        ]
        if self._recorded:
            self._run.folder.discard_steps(task.task_id, live.try_number)
            events = await asyncio.to_thread(self._recorded.events, task.task_id)
            live.playback = Playback(events, self._recorded.results.get(task.task_id))
            for withheld in live.playback.withheld:
                emit(withheld)
        return Job(
            shown_question(_with_hint(task, self._hint(live))),
            attachments,
            folder=self._run.folder.work(task.task_id, live.try_number),
            withholds=LeakFilter(task, self._settings, emit),
            shared_cap=self._cap,
            is_public=not self._source.is_private,
            is_benchmark=True,
        )

    def _hint(self, live: _RunningTask) -> str | None:
        if not self._recorded:
            return self._run.hints.get(live.key)
        recorded = self._recorded.results.get(live.task.task_id)
        return recorded.hint if recorded else None

    async def _attachment(self, live: _RunningTask, file_name: str, shown: str) -> Attachment:
        """Copies the file into the run under its neutral name, so that no error reveals the id."""
        task = live.task.model_copy(update={"file_name": file_name})
        path = self._run.folder.attachment(task.task_id, shown)
        if not path.is_file() or self._source.kind == "file":
            with replacing(path) as draft:
                await self._source.fetch(task, draft)
                if path.is_file() and not await asyncio.to_thread(filecmp.cmp, draft, path, False):
                    # The user has corrected the file.
                    self._run.folder.discard_steps(task.task_id, live.try_number)
            await asyncio.to_thread(link_to_twin, path, self._attachments)
        return Attachment(path, path.name)

    def _on_event(self, live: _RunningTask, event: Event) -> None:
        try:
            live.trace.write(event)
        except OSError as error:
            self._loop.call_soon_threadsafe(self._disk_failed, error)
        self._listener(TaskEvent(live.task.task_id, event))
        if isinstance(event, Replied | ToolStarted):
            self._loop.call_soon_threadsafe(self._on_step)

    def _on_step(self) -> None:
        self._advanced.set()
        self._listener(self.progress())

    async def _record(self, live: _RunningTask, cancelled: Answer | None) -> None:
        assert live.work
        answer, task_id = cancelled or live.work.result(), live.task.task_id
        key, usd = live.key, self._unrecorded_usd(live)
        self._spent[key] = self._spent.get(key, 0.0) + usd
        self._spent_usd += usd
        live.meter = None  # or the progress would count it again
        self._usage[key] = answer.usage
        result = TaskResult(
            **dict(answer) | ({"usage": Usage()} if self._recorded else {}),
            task_id=task_id,
            try_number=live.try_number,
            hint=self._hint(live),
            setup=len(self._run.manifest.resumes),
            known_usd=round(self._spent[key], 8),
            finished_at=now(),
            departure=live.playback and live.playback.departure,
        )
        if result.status == "out_of_quota":
            self.stop = self.stop or Stop("quota", f"{result.error} {_RESUME_HINT}")
        elif result.status == "failed" and not self._has_a_model():
            self.stop = self.stop or Stop("models", f"{result.error} {_RESUME_HINT}")
        elif result.status == "failed" and self._disk_is_full():
            self._disk_failed(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))
        line = {"task_id": task_id} | result.model_dump()
        try:
            await asyncio.to_thread(self._run.folder.results.append, line, durably=True)
        except OSError as error:
            self._disk_failed(error)
        else:
            self.results.append(result)
            self._listener(result)
        del self._running[task_id]
        self._listener(self.progress())

    def _has_a_model(self) -> bool:
        return bool(self._recorded) or self._engine.services.models.is_usable("solver")

    def _report_crash(self, live: _RunningTask, error: Exception) -> Answer:
        message = str(error)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            self._disk_failed(error)
        elif not isinstance(error, GaiaError):
            _log.exception("Task %s crashed", live.task.task_id)
            message = f"{type(error).__name__}: {error}"
        message = self._engine.services.redact(message)
        answer = Answer(status="failed", error=message, usage=live.usage)
        self._on_event(live, Finished(answer=answer))
        return answer

    def _cancelled_answer(self, live: _RunningTask) -> Answer:
        return Answer(status="cancelled", error=_STOPPED, usage=live.usage)

    def _disk_is_full(self) -> bool:
        """Checks the free space, since a checkpoint can fail while a short result still fits."""
        with suppress(OSError):
            free = shutil.disk_usage(self._run.folder.path).free
            return free < self._settings.runs.least_free_mb * 1e6
        return False

    def _disk_failed(self, error: OSError) -> None:
        """Stops the run at once, so that no call is paid for whose result cannot be saved."""
        if self.stop and self.stop.cause == "disk":
            return
        cause = f"Cannot write in {self._run.folder.path}: {error.strerror}."
        self.stop = Stop("disk", f"{cause} Free some space. {_RESUME_HINT}")
        for live in self._running.values():
            if live.work and not live.work.cancelling():
                live.work.cancel()

    def _should_stop(self) -> bool:
        if (cap := self._cap) and cap.spent >= cap.usd:
            reached = f"The run has reached its cap of ${cap.usd:g}."
            self._stop_at_cap(f"{reached} Raise --max-usd (runs.usd).")
        return self.stop is not None

    def _stop_at_cap(self, message: str) -> None:
        self.stop = self.stop or Stop("cap", f"{message} {_RESUME_HINT}")

    def _usd(self) -> float:
        return round(self._spent_usd + sum(map(self._unrecorded_usd, self._running.values())), 8)

    def _unrecorded_usd(self, live: _RunningTask) -> float:
        """What a running task has spent beyond its recorded result.

        A resumed meter starts from the journal, which after a kill has more than the last result.
        """
        if not live.meter:
            return 0.0
        recorded = self._spent.get(live.key, 0.0)
        return live.meter.known_usd - min(live.carried_usd, recorded)


def _with_hint(task: Task, hint: str | None) -> Task:
    if not hint:
        return task
    return task.model_copy(update={"question": f"{task.question}\n\nHint: {hint}"})
