"""What the Runs tab shows of a run or an experiment, read from disk only when that has changed."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaia_agent import evaluation
from gaia_agent.common.steps import list_steps
from gaia_agent.errors import UsageError
from gaia_agent.evaluation import Run, TaskResult
from gaia_agent.evaluation.reports.failures import CAUSES
from gaia_agent.evaluation.reports.report import experiment_overview, run_overview
from gaia_agent.evaluation.reports.views import shorten
from gaia_agent.evaluation.scoring.audit import signs_of
from gaia_agent.evaluation.scoring.scorers import Rule
from gaia_agent.evaluation.scoring.verdicts import Verdict, verdicts_by_task
from gaia_agent.evaluation.storage.experiment import read_index
from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.evaluation.tasks import Task
from gaia_agent.settings import Settings

Overview = dict[str, Any]

_KEPT_OVERVIEWS = 4


@dataclass(frozen=True)
class TableRow:
    """`tags` are the filters that the task passes."""

    task: Task
    result: TaskResult | None
    verdict: Verdict | None
    outcome: str
    tags: set[str]

    def mentions(self, words: Sequence[str]) -> bool:
        texts = [
            self.task.task_id,
            self.task.question,
            self.verdict.expected if self.verdict else None,
        ]
        texts += [self.result.answer, self.result.error] if self.result else []
        text = "\n".join(filter(None, texts)).casefold()
        return all(word in text for word in words)


FILTERS = {
    "all": "All tasks",
    "right": "Right",
    "wrong": "Wrong",
    "flagged": "Flagged",
    "unfinished": "Unfinished",
    "ungraded": "Ungraded",
    "redone": "Redone",
} | {cause: f"Wrong: {title[0].lower()}{title[1:]}" for cause, title in CAUSES.items()}

ORDERS: dict[str, Callable[[TableRow], Any]] = {
    "The run's order": lambda row: 0,
    "Wrong first": lambda row: ("wrong" not in row.tags, "right" in row.tags),
    "Costliest first": lambda row: (
        (-row.result.known_usd, -row.result.usage.input_tokens) if row.result else (0, 0)
    ),
    "Slowest first": lambda row: -row.result.usage.seconds if row.result else 0,
    "Level": lambda row: (row.task.level is None, str(row.task.level).zfill(4)),
    "Task id": lambda row: row.task.task_id,
}


class Overviews:
    """Keeps the last few, so that searching a table does not read every trace again."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Path, Rule], tuple[str, asyncio.Task[Overview]]] = {}

    async def get(self, path: Path, settings: Settings, rule: Rule) -> Overview:
        current = await asyncio.to_thread(revision, path)
        known, reading = self._kept.pop((path, rule), ("", None))
        if not reading or known != current:
            reading = asyncio.create_task(asyncio.to_thread(_overview, path, settings, rule))
        self._kept[path, rule] = current, reading
        self._kept = dict(list(self._kept.items())[-_KEPT_OVERVIEWS:])
        return await asyncio.shield(reading)


def revision(path: Path) -> str:
    """Changes when the figures may have. In a run that is going, that is when a task ends."""

    def facts(folder: Path) -> Iterator[object]:
        with suppress(OSError):
            yield (in_use := RunFolder(folder).in_use)
            for file in sorted(
                [*folder.glob("*.json*"), *([] if in_use else folder.glob("traces/*"))]
            ):
                yield file.name, (stat := file.stat()).st_size, stat.st_ctime_ns

    folders = [path]
    with suppress(UsageError, OSError):
        folders += (path / member.folder for member in read_index(path).runs)
    return hashlib.sha256(repr([list(facts(folder)) for folder in folders]).encode()).hexdigest()


def table_rows(overview: Overview, shown: str, order: str, search: str) -> list[TableRow]:
    run: Run = overview["run"]
    causes, redone = overview["failures"].causes if overview["failures"] else {}, set(run.redone)

    def row(task: Task) -> TableRow:
        result, verdict = run.results.get(key := task.task_id), overview["verdicts"].get(key)
        status = result.status if result else "waiting" if run.running else "no_result"
        marks = {"flagged": key in overview["flagged"], "unfinished": key not in run.finished}
        tags = {tag for tag, holds in (marks | {"redone": key in redone}).items() if holds}
        tags |= {"all", causes.get(key, "all"), verdict.word if verdict else "all"}
        outcome = verdict.word if verdict and result and result.has_answer else status
        return TableRow(task, result, verdict, outcome, tags)

    words = search.casefold().split()
    rows = [one for one in map(row, run.tasks) if shown in one.tags and one.mentions(words)]
    return sorted(rows, key=ORDERS.get(order, lambda row: 0))


def short_ids(ids: Sequence[str]) -> dict[str, str]:
    """The shortest form in which no two ids look alike."""
    for most in (16, 28):
        if len(set((short := {each: shorten(each, most) for each in ids}).values())) == len(short):
            return short
    return {each: each for each in ids}


def trace_view(path: Path, task_id: str, settings: Settings, rule: Rule) -> dict[str, Any]:
    run = evaluation.open_run(path)
    task = run.task(task_id)
    events = run.events(task.task_id)
    return {
        "run": run,
        "task": task,
        "result": run.results.get(task.task_id),
        "verdict": verdicts_by_task(run, rule).get(task.task_id),
        "signs": signs_of(run, task, events, settings),
        "damage": run.trace_damage(task.task_id),
        "rows": list_steps(events),
    }


def _overview(path: Path, settings: Settings, rule: Rule) -> Overview:
    if isinstance(results := evaluation.open_results(path), Run):
        return run_overview(results, settings, rule) | {"ids": short_ids(results.manifest.task_ids)}
    return experiment_overview(results, settings, rule)
