"""A run's progress on standard error: a line for each task, and a bar on a terminal."""

import shlex
import sys
import threading
from collections.abc import Iterator

from gaia_agent.cli.display.terminal import one_line
from gaia_agent.common.meter import Meter
from gaia_agent.evaluation import (
    RunOutcome,
    RunProgress,
    TaskEvent,
    TaskResult,
    TaskStarted,
    Update,
)
from gaia_agent.evaluation.exports.submit import describe_standing
from gaia_agent.evaluation.reports.views import describe_free_usage, dollars, duration
from gaia_agent.events import Listener, Notice, Progress
from gaia_agent.models.costs.allowances import rank_free_keys
from gaia_agent.settings import Settings


class RunDisplay:
    """A `RunListener`. A notice that many tasks repeat, such as a model switch, is shown once."""

    def __init__(self, terminal: Listener) -> None:
        self._terminal = terminal
        self._lock = threading.Lock()
        self._say_once = Meter(terminal).notice
        self._bar = ""
        self._questions: dict[str, str] = {}
        self._finished: list[TaskResult] = []

    def __call__(self, update: Update) -> None:
        with self._lock:
            match update:
                case TaskStarted(task, alone):
                    self._questions[task.task_id] = question = one_line(task.question, 80)
                    if alone:  # on a free plan, its answer may be minutes away
                        self._terminal(Notice(text=f"Working on {task.task_id}: {question}"))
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
            line += f' <- "{self._questions[result.task_id]}"'
            if not sys.stderr.isatty():
                line += f" ({counts})"
            self._terminal(Notice(text=line, warning=not result.has_answer))
        if sys.stderr.isatty() and counts != self._bar:
            # A bar is known by its label, so the old one is ended and a new one begun.
            self._terminal(Progress(label=self._bar, done=1, total=1))
            self._terminal(Progress(label=counts, done=done, total=progress.total))
            self._bar = counts


def summarise(outcome: RunOutcome) -> str:
    progress = outcome.progress
    if not progress.total:
        return "There is no task to run."
    answered = f"{progress.answered} of {progress.total} tasks have an answer"
    if outcome.run.redoing:
        answered += " from their latest try"
    if not outcome.run.manifest.replay_of:
        if progress.usage.free_plan:
            return f"{answered}; {describe_free_usage(progress.usage, outcome.run.models)}."
        return f"{answered}; {_cost(progress)}."
    departures = [f"{one.task_id}: {one.departure}" for one in outcome.results if one.departure]
    followed = len(outcome.results) - len(departures)
    return "\n".join([f"{answered}; {followed} followed the recording.", *departures])


def ways_to_go_on(outcome: RunOutcome, settings: Settings) -> Iterator[str]:
    """What a student can do today, when the quota or the cap has stopped the course."""
    run, stop = outcome.run, outcome.stop
    if not (stop and stop.cause in ("quota", "cap") and run.manifest.source.kind == "course"):
        return
    yield describe_standing(run, settings)
    if run.answered:
        folder = shlex.quote(str(run.folder.path))
        yield f"To submit today: gaia submit {folder} --username YOU --code-url URL --allow-partial"
    if stop.cause == "quota":
        yield rank_free_keys(settings)


def _result_line(result: TaskResult) -> str:
    if result.has_answer:
        return (
            f"{result.task_id} {result.status}: {one_line(result.answer or result.error or '', 60)}"
        )
    # The run itself says once why it stopped.
    told = result.status in ("out_of_quota", "cancelled") or result.departure
    return f"{result.task_id} {result.status}" + ("" if told else f": {result.error}")


def _counts(progress: RunProgress) -> str:
    parts = [f"{progress.answered} answered", f"{progress.failed} unanswered", _cost(progress)]
    if progress.seconds_left:
        parts.append(f"about {duration(progress.seconds_left)} left")
    return ", ".join(parts)


def _cost(progress: RunProgress) -> str:
    usage = progress.usage
    if usage.free_plan:
        return describe_free_usage(usage)
    if usage.cost_usd is not None:
        return f"{dollars(progress.usd)} spent"
    return f"over {dollars(progress.usd)} spent" if progress.usd else "cost unknown"
