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
from gaia_agent.evaluation.reports.overview import Overview, overview
from gaia_agent.evaluation.scoring.audit import signs_of
from gaia_agent.evaluation.scoring.scorers import Rule
from gaia_agent.evaluation.scoring.verdicts import Verdict, verdicts_by_task
from gaia_agent.evaluation.storage.experiment import read_index
from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.evaluation.tasks import Task, find_task
from gaia_agent.settings import Settings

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
    "hinted": "With a hint",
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
            reading = asyncio.create_task(asyncio.to_thread(_read_overview, path, settings, rule))
        self._kept[path, rule] = current, reading
        self._kept = dict(list(self._kept.items())[-_KEPT_OVERVIEWS:])
        return await asyncio.shield(reading)


def revision(path: Path) -> str:
    """Changes when the figures may have. In a running run, that is when a task starts or ends."""

    def facts(folder: Path) -> Iterator[object]:
        with suppress(OSError):
            yield (in_use := RunFolder(folder).in_use)
            files = list(folder.glob("*.json*"))
            if in_use:
                yield RunFolder(folder).traces_since_start()
            else:
                files += folder.glob("traces/*")
            for file in sorted(files):
                stat = file.stat()
                yield file.name, stat.st_size, stat.st_ctime_ns

    folders = [path]
    with suppress(UsageError, OSError):
        folders += (path / member.folder for member in read_index(path).runs)
    return hashlib.sha256(repr([list(facts(folder)) for folder in folders]).encode()).hexdigest()


def table_rows(values: Overview, shown: str, order: str, search: str) -> list[TableRow]:
    run: Run = values["run"]
    causes = values["failures"].causes if values["failures"] else {}
    marked = {"flagged": values["flagged"], "redone": set(run.redone), "hinted": set(run.hinted)}

    def row(task: Task) -> TableRow:
        key = task.task_id
        result, verdict = run.results.get(key), values["verdicts"].get(key)
        tags = {"all", *(tag for tag, ids in marked.items() if key in ids)}
        if key not in run.finished:
            tags.add("unfinished")
        if key in causes:
            tags.add(causes[key])
        if verdict:
            tags.add(verdict.word)
        return TableRow(task, result, verdict, _outcome(run, key, verdict), tags)

    words = search.casefold().split()
    rows = [one for one in map(row, run.tasks) if shown in one.tags and one.mentions(words)]
    return sorted(rows, key=ORDERS.get(order, lambda row: 0))


def _outcome(run: Run, task_id: str, verdict: Verdict | None) -> str:
    if task_id in run.active:
        return "running"
    result = run.results.get(task_id)
    if run.running and (not result or result.interrupted):
        return "waiting"
    if not result:
        return "no_result"
    return verdict.word if verdict and result.has_answer else result.status


def trace_view(path: Path, task_id: str, settings: Settings, rule: Rule) -> dict[str, Any]:
    """The try that is running, or else the one that counts."""
    run = evaluation.open_run(path)
    task = find_task(run.listed or run.tasks, task_id)
    key = task.task_id
    result, running = run.results.get(key), key in run.active
    number = result.try_number if result and not running else run.current_try(key)
    events = run.events(key, number)
    return {
        "run": run,
        "task": task,
        "running": running,
        "result": result,
        "hint": result.hint if result and not running else run.hints.get((key, number)),
        "verdict": verdicts_by_task(run, rule).get(key),
        "signs": signs_of(run, task, events, settings),
        "damage": None if running else run.trace_damage(key),
        "rows": list_steps(events),
    }


def _read_overview(path: Path, settings: Settings, rule: Rule) -> Overview:
    return overview(evaluation.open_results(path), settings, rule)
