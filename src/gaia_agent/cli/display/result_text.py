"""Prints scores, comparisons, failures and traces as plain text."""

import textwrap
from collections.abc import Mapping, Sequence

from gaia_agent.cli.common import say, section
from gaia_agent.errors import UsageError
from gaia_agent.evaluation import Comparison, ExperimentScore, Run, Score, TaskResult
from gaia_agent.evaluation.reports.failures import CAUSES, Failures
from gaia_agent.evaluation.reports.views import (
    describe_pair,
    describe_setting,
    describe_usage,
    models_table,
    shorten,
    steps,
)
from gaia_agent.evaluation.scoring.verdicts import Tally, Verdict
from gaia_agent.evaluation.tasks import Task

_SHOWN_CHARS = 1500
_SHOWN_ERRORS = 50
_QUESTION_CHARS = 120


def print_score(scored: Score) -> None:
    notes = _lead_with_notice(scored.notes, scored.incomplete)
    if unfinished := scored.total - scored.finished.total:
        say(f"Score: {scored}, {scored.rule} rule, with {unfinished} unfinished counted as wrong")
        say(f"Of the finished tasks: {scored.finished}")
    else:
        say(f"Score: {scored}, {scored.rule} rule")
    say(f"Flagged by gaia audit: {scored.flagged} (right among them: {scored.flagged_correct})")
    say(f"Statuses: {', '.join(f'{count} {name}' for name, count in scored.statuses.items())}")
    say(f"Used: {describe_usage(scored.usage)}")
    if scored.grading_usage:
        say(f"Grading used: {describe_usage(scored.grading_usage)}")
    usual = {"Rule": scored.by_rule, "Level": scored.by_level, "Attachment": scored.by_attachment}
    for title, groups in (usual | {"Confidence": scored.by_confidence} | scored.by_column).items():
        _tallies(title, groups)
    errors = [f"{t.task_id}  {t.status}  {t.error or ''}".rstrip() for t in scored.errors]
    if (more := len(errors) - _SHOWN_ERRORS) > 0:
        errors[_SHOWN_ERRORS:] = [f"and {more} more; gaia show lists every task"]
    section("Without an answer", errors)
    section("Notes", notes)


def print_models(scored: ExperimentScore) -> None:
    notes = _lead_with_notice(scored.notes, scored.incomplete)
    say("\n".join(_aligned(models_table(scored))))
    say(f"\nScored by the {scored.rule} rule.")
    if scored.grading_usage:
        say(f"Grading used: {describe_usage(scored.grading_usage)}")
    for model in scored.models:
        for title, groups in ({"confidence": model.by_confidence} | model.by_column).items():
            _tallies(f"{model.model}, by {title}", groups)
    section("Notes", notes)


def print_comparisons(comparisons: Sequence["Comparison"]) -> None:
    for found in comparisons:
        if found is comparisons[0]:
            _lead_with_notice(found.notes, found.incomplete)
        else:
            say()
        say(f"{found.first_name}: {found.first}; {describe_usage(found.first_usage)}")
        say(f"{found.second_name}: {found.second}; {describe_usage(found.second_usage)}")
        counts = f"won {len(found.won)} and lost {len(found.lost)}"
        if found.ungraded:
            counts += " of the graded tasks"
        say(f"{found.second_name} {counts}. {found.conclusion}")
        for note in found.notes[1:] if found.incomplete else found.notes:
            say(note)
        for title, pairs in (("Won", found.won), ("Lost", found.lost)):
            section(title, [f"{p.first.task_id}  {' -> '.join(describe_pair(p))}" for p in pairs])
        changes = [
            f"{key}: {describe_setting(one.before)} -> {describe_setting(one.after)}"
            for key, one in found.changes.items()
        ]
        section("Differences in setup", changes)


def print_failures(found: Failures, *, with_runs: bool) -> None:
    say(f"{sum(map(len, found.groups.values()))} finished tasks are wrong.")
    for cause, group in found.groups.items():
        lines = []
        for one, verdict in ((one, one.verdict) for one in group):
            given, expected = (
                shorten(t or "(none)", 80) for t in (verdict.answer, verdict.expected)
            )
            task = f"{verdict.run} {verdict.task_id}" if with_runs else verdict.task_id
            lines.append(f"{task}  answer: {given}  expected: {expected}")
            texts = (shorten(one.question, _QUESTION_CHARS), one.detail, verdict.reason)
            lines += [f"    {shorten(text)}" for text in texts if text]
        section(f"{CAUSES[cause]} ({len(group)})", lines)
    rows = [
        [tool.tool, f"{tool.failed} of {tool.calls} calls", tool.example] for tool in found.tools
    ]
    section("Tools that fail most", _aligned(rows))


def print_trace(
    run: Run, task: Task, verdict: Verdict | None, try_number: int | None, *, whole: bool
) -> None:
    tries = {one.try_number: one for one in run.tries.get(task.task_id, [])}
    if try_number and try_number not in (*tries, run.current_try(task.task_id)):
        raise UsageError(f"{task.task_id} has no try {try_number}. Leave out --try.")
    counting = run.results.get(task.task_id)
    result = tries.get(try_number) if try_number else counting
    say(f"Task {task.task_id}\n{task.question}")
    for name in task.file_names:
        say(f"File: {name}")
    if hint := result.hint if result else run.hints.get((task.task_id, try_number or 1)):
        say(f"Hint: {hint}")
    for step in steps(run, task.task_id, try_number):
        say(f"\n{step.heading}")
        if step.body:
            say(textwrap.indent(step.body if whole else _cut(step.body), "  "))
    if not result:
        say("\nNo result yet.")
        return
    _print_result(result, verdict, counts=result == counting)
    say(f"Used: {describe_usage(None if run.manifest.replay_of else result.usage)}")
    if len(tries) > 1:
        section("Tries", [_try_line(one, counts=one == counting) for one in tries.values()])


def _print_result(result: TaskResult, verdict: Verdict | None, *, counts: bool) -> None:
    answer = result.answer if result.has_answer else None
    say(f"\n{result.status}: {answer or result.error}")
    if result.confidence:
        say(f"Confidence: {result.confidence}. {result.confidence_reason}".rstrip(". "))
    for doubt in result.doubts:
        say(f"Doubt: {doubt.removeprefix('Doubt: ')}")
    if verdict:
        say(f"Expected: {verdict.expected}")
    if verdict and counts:
        grader = f" ({verdict.grader})" if verdict.grader else ""
        say(f"Verdict: {verdict.word}{grader}. {verdict.reason or ''}".rstrip())
    for evidence in result.evidence:
        quote = f': "{evidence.quote}"' if evidence.quote else ""
        say(f"Evidence, {evidence.citation}{quote}")


def _try_line(result: TaskResult, *, counts: bool) -> str:
    line = f"{result.try_number}  {result.answer or result.status}"
    if counts:
        line += " (counts)"
    return f"{line}  hint: {shorten(result.hint, 80)}" if result.hint else line


def print_tasks(runs: Sequence[Run]) -> None:
    """Each task's result, with its question."""
    for run in runs:
        for task in run.tasks:
            result = run.results.get(task.task_id)
            parts = [run.name] if len(runs) > 1 else []
            parts += [task.task_id, result.status if result else "no_result"]
            if result and result.answer:
                parts.append(result.answer)
            if result and result.hint:
                parts.append("(with a hint)")
            say("  ".join([*parts, f'<- "{shorten(task.question, _QUESTION_CHARS)}"']))


def _lead_with_notice(notes: list[str], incomplete: bool) -> list[str]:
    """Prints the notice above the figures that it is about, and returns the other notes."""
    if not incomplete:
        return notes
    say(f"{notes[0]}\n")
    return notes[1:]


def _tallies(title: str, groups: Mapping[str, "Tally"]) -> None:
    section(title, _aligned([[shorten(name, 60), str(one)] for name, one in groups.items()]))


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _cut(text: str) -> str:
    if (rest := len(text) - _SHOWN_CHARS) <= 0:
        return text
    return f"{text[:_SHOWN_CHARS]}\n[{rest:,} more characters; --all prints them]"
