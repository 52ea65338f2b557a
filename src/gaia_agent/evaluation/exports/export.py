"""Writes a run for other tools: the GAIA leaderboard, fine-tuning, or a spreadsheet."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from gaia_agent.evaluation.exports.conversations import conversation_lines
from gaia_agent.evaluation.exports.spreadsheet import csv_bytes
from gaia_agent.evaluation.reports.failures import failures
from gaia_agent.evaluation.scoring.audit import audit
from gaia_agent.evaluation.scoring.score import grading_notes, redo_notes
from gaia_agent.evaluation.scoring.scorers import Rule
from gaia_agent.evaluation.scoring.verdicts import Verdict, verdicts_by_task
from gaia_agent.evaluation.storage.experiment import Experiment, runs_of
from gaia_agent.evaluation.storage.outputs import write_output
from gaia_agent.evaluation.storage.run import Run
from gaia_agent.settings import Settings
from gaia_agent.util.json_lines import json_line
from gaia_agent.util.listing import listing

UPLOAD_RULES = (
    "The leaderboard takes one upload a day, from a Hugging Face account at least 60 days old, and "
    "each pair of organisation and model name once."
)
_USAGE_COLUMNS = ("input_tokens", "output_tokens", "cost_usd", "seconds")
_HINT_COLUMN = "try_hint"
_MARKER = re.compile(r"^\W*final answer\W*?:[\s*]*", re.IGNORECASE)


@dataclass(frozen=True)
class Export:
    """The leaderboard would refuse a file with `problems`; it accepts one with `warnings`."""

    path: Path
    rows: int
    problems: list[str]
    warnings: list[str]


def export(run: Run, settings: Settings, path: Path | None = None) -> Export:
    """A task that was never tried gets no line, so that half a run cannot use up an upload."""
    results = [run.results[task.task_id] for task in run.tasks if task.task_id in run.results]
    rows = [
        {
            "task_id": result.task_id,
            "model_answer": _MARKER.sub("", result.answer or "")
            if result.has_answer and result.answer
            else "unknown",
            "reasoning_trace": result.reasoning,
        }
        for result in results
    ]
    path = run.folder.output_path(path, "leaderboard.jsonl")
    write_output(path, b"".join(map(json_line, rows)), settings.home)
    warnings = [*run.warnings, *redo_notes(run, "leaderboard")]
    if failed := [
        result.task_id for result in results if not (result.has_answer and result.answer)
    ]:
        warnings.append(f"Written as unknown, for lack of an answer: {listing(failed)}.")
    return Export(path, len(rows), list(_problems(run, settings)), warnings)


def export_details(
    results: Run | Experiment,
    settings: Settings,
    form: Literal["messages", "csv"],
    path: Path | None = None,
    rule: Rule = "leaderboard",
) -> Export:
    """Writes a line for each conversation, or a row for each task, of every run."""
    rows: list[dict[str, Any]] = []
    judged: list[Verdict] = []
    warnings = list(results.warnings)
    for run in runs_of(results):
        verdicts, flagged = verdicts_by_task(run, rule), audit(run, settings).flagged
        judged += verdicts.values()
        warnings += (f"{run.name}: {note}" for note in redo_notes(run, rule))
        if form == "messages":
            rows += conversation_lines(run, verdicts, flagged)
        else:
            causes = failures([run], rule).causes if verdicts and not run.loss else {}
            rows += _table_rows(run, verdicts, flagged, causes)
    warnings += grading_notes([verdict for verdict in judged if verdict.right is None])
    if form == "messages" and (old := sum(r["messages"][0]["role"] != "system" for r in rows)):
        warnings.append(f"{old} conversations were recorded without their system prompt and tools.")
    data = b"".join(map(json_line, rows)) if form == "messages" else _csv(rows)
    name = "messages.jsonl" if form == "messages" else "tasks.csv"
    path = results.folder.output_path(path, name)
    write_output(path, data, settings.home)
    return Export(path, len(rows), [], warnings)


def _table_rows(
    run: Run, verdicts: Mapping[str, Verdict], flagged: Collection[str], causes: Mapping[str, str]
) -> Iterator[dict[str, Any]]:
    columns, name = run.folder.columns(), run.name
    for task in run.tasks:
        result, verdict = run.results.get(task.task_id), verdicts.get(task.task_id)
        usage = result.usage if result and not run.manifest.replay_of else None
        row = {
            "run": name,
            "task_id": task.task_id,
            "level": task.level,
            "question": task.question,
            "files": "; ".join(task.file_names),
            "status": result.status if result else "no_result",
            "answer": result and result.answer,
            "expected": verdict and verdict.expected,
            "correct": verdict.right if verdict and verdict.finished else None,
            "reason": verdict and verdict.reason,
            "cause": causes.get(task.task_id),
            "confidence": result and result.confidence,
            "flagged": task.task_id in flagged,
            "try": result and result.try_number,
            "steps": result and result.steps,
            "models": result and "; ".join(result.models),
            **{field: getattr(usage, field, None) for field in _USAGE_COLUMNS},
            "error": result and result.error,
        }
        own = columns.get(task.task_id, {})
        row |= {f"task.{key}" if key in row else key: text for key, text in own.items() if key}
        if result and result.hint:
            row[_HINT_COLUMN] = result.hint
        yield row


def _csv(rows: Sequence[dict[str, Any]]) -> bytes:
    headings = list(dict.fromkeys(key for row in rows for key in row))
    headings.sort(key=lambda heading: heading == _HINT_COLUMN)  # the others keep their places
    return csv_bytes([headings, *([row.get(heading) for heading in headings] for row in rows)])


def _problems(run: Run, settings: Settings) -> Iterator[str]:
    source, wanted = run.manifest.source, settings.dataset.test_tasks
    if source.kind != "file" and source.name != "test":
        yield f"The leaderboard takes the test split only, and this run is of {source.name}."
    elif source.kind == "file" and (len(run.listed) != wanted or run.accepted):
        yield (
            f"The leaderboard takes the test split only: {wanted} tasks whose answers are hidden. "
            f"{source.name} is not that."
        )
    if missing := [task.task_id for task in run.listed if task.task_id not in run.results]:
        yield (
            f"The leaderboard needs every task once, and {len(missing)} of {len(run.listed)} are "
            f"missing ({listing(missing)}). Finish the run."
        )
