"""A run's progress on standard error: a line for each task, and a bar on a terminal."""

import sys
import threading

from gaia_agent.cli.display.terminal import one_line
from gaia_agent.common.meter import Meter
from gaia_agent.evaluation import RunOutcome, RunProgress, TaskEvent, TaskResult, Update
from gaia_agent.evaluation.reports.views import dollars, duration
from gaia_agent.events import Listener, Notice, Progress


class RunDisplay:
    """A `RunListener`. A notice that many tasks repeat, such as a model switch, is shown once."""

    def __init__(self, terminal: Listener) -> None:
        self._terminal = terminal
        self._lock = threading.Lock()
        self._say_once = Meter(terminal).notice
        self._bar = ""
        self._finished: list[TaskResult] = []

    def __call__(self, update: Update) -> None:
        with self._lock:
            match update:
                case TaskResult():
                    self._finished.append(update)
                case RunProgress():
                    self._show_progress(update)
                case TaskEvent(event=Progress() as progress):
                    self._terminal(progress)
                case TaskEvent(event=Notice() as notice):
                    self._say_once(notice.text, warning=notice.warning)

    def _show_progress(self, progress: RunProgress) -> None:
        done, counts = progress.answered + progress.failed, _counts(progress)
        if progress.kept:
            self._say_once(f"Keeping {progress.kept} of {progress.total} answers.")
        while self._finished:
            result = self._finished.pop(0)
            line = f"[{done}/{progress.total}] {_result_line(result)}"
            line += "" if sys.stderr.isatty() else f" ({counts})"
            self._terminal(Notice(text=line, warning=not result.has_answer))
        if sys.stderr.isatty() and counts != self._bar:
            # A bar is known by its label, so the old one is ended and a new one begun.
            self._terminal(Progress(label=self._bar, done=1, total=1))
            self._terminal(Progress(label=counts, done=done, total=progress.total))
            self._bar = counts


def summary(outcome: RunOutcome) -> str:
    progress = outcome.progress
    if not progress.total:
        return "There is no task to run."
    answered = f"{progress.answered} of {progress.total} tasks have an answer"
    if outcome.run.redoing:
        answered += " from their latest try"
    if not outcome.run.manifest.replay_of:
        return f"{answered}; {_cost(progress)}."
    departures = [f"{one.task_id}: {one.departure}" for one in outcome.results if one.departure]
    followed = len(outcome.results) - len(departures)
    return "\n".join([f"{answered}; {followed} followed the recording.", *departures])


def _result_line(result: TaskResult) -> str:
    if result.has_answer:
        return f"{result.task_id} {result.status}: {one_line(result.answer or '', 60)}"
    # The run itself says once why it stopped.
    told = result.status in ("out_of_quota", "cancelled") or result.departure
    return f"{result.task_id} {result.status}" + ("" if told else f": {result.error}")


def _counts(progress: RunProgress) -> str:
    parts = [f"{progress.answered} answered", f"{progress.failed} unanswered", _cost(progress)]
    if progress.seconds_left:
        parts.append(f"about {duration(progress.seconds_left)} left")
    return ", ".join(parts)


def _cost(progress: RunProgress) -> str:
    if not progress.unpriced:
        return f"{dollars(progress.usd)} spent"
    return f"over {dollars(progress.usd)} spent" if progress.usd else "cost unknown"
