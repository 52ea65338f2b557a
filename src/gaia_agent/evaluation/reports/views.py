"""A run as plain data, for the terminal, the report and the web UI. None of its text is markup."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from gaia_agent.answer import Usage
from gaia_agent.common.steps import Step, list_steps
from gaia_agent.evaluation.scoring.compare import Pair
from gaia_agent.evaluation.scoring.experiment import ExperimentScore
from gaia_agent.evaluation.scoring.verdicts import Verdict
from gaia_agent.evaluation.storage.manifest import combine_setups
from gaia_agent.evaluation.storage.run import Run, TaskResult
from gaia_agent.evaluation.tasks import Task

# Matches one item of a list that `listing` wrote.
_LISTED = re.compile(r"(?:(?<=\()|(?<=[:,] ))([^\s,()]{1,200}?)(?=[,)]|\.(?: |$)| and \d| \()")

TaskState = Literal["answered", "saved", "guessed", "no_file", "failed", "waiting", "running"]


@dataclass(frozen=True)
class TaskRow:
    """One task's row. `result` is the try that is scored.

    The state `saved` means answered before the last start or resume. `new_try` is the state of a
    redo that has no answer yet, while the earlier answer is still scored.
    """

    task: Task
    result: TaskResult | None
    state: TaskState
    new_try: TaskState | None = None


def review(
    run: Run, answered_now: Collection[str] = (), running: Collection[str] = ()
) -> list[TaskRow]:
    """A row for every task that the source listed. Tables, counts and submissions go by these.

    `running` adds the tasks that the caller knows to have begun, before their traces show it.
    """

    def unanswered_state(key: str) -> TaskState:
        return "running" if key in running else _state_without_answer(run, key)

    def row(task: Task) -> TaskRow:
        key = task.task_id
        result = run.results.get(key)
        if not (result and result.has_answer):
            return TaskRow(task, result, unanswered_state(key))
        state: TaskState = "answered" if key in answered_now and key in run.kept else "saved"
        if result.status == "guessed":
            state = "guessed"
        new_try = None if key in run.kept else unanswered_state(key)
        return TaskRow(task, result, state, new_try)

    return [row(task) for task in run.listed]


def _state_without_answer(run: Run, task_id: str) -> TaskState:
    """The state of the task's current try."""
    if task_id in run.active:
        return "running"
    latest = run.latest.get(task_id)
    if not latest or latest.interrupted or task_id in run.pending:
        return "waiting"
    return "no_file" if latest.status == "attachment_missing" else "failed"


def steps(run: Run, task_id: str, try_number: int | None = None) -> list[Step]:
    """The trace of one try, by default of the one that counts."""
    return list_steps(run.events(task_id, try_number))


def models_table(scored: ExperimentScore) -> list[list[str]]:
    """A row of headings, then a row for each model."""
    k = max(min(len(model.pass_at_k) for model in scored.models), 1)
    rows = [["Model", "Runs", "Tasks", "Mean", "95% interval", f"pass@{k}", "Repeats agree"]]
    rows[0] += ["Cost per right answer", "Time per task", "Flagged"]

    def cell(value: float | None, show: Callable[[float], str] = "{:.1%}".format) -> str:
        return "n/a" if value is None else show(value)

    for one in scored.models:
        mean = one.overall.percent
        if one.ungraded:  # figures over only the graded answers would be far too high
            mean += f" ({one.ungraded} ungraded)"
            interval = best_of_k = cost = "n/a"
        else:
            interval = " to ".join(map(cell, one.interval))
            best_of_k, cost = cell(one.pass_at_k.get(k)), cell(one.usd_per_correct, dollars)
        if one.usage and (one.usage.free_plan or one.usage.cost_usd is None):
            cost = describe_cost(one.usage)
        row = [one.model, str(one.runs), str(one.tasks), mean, interval, best_of_k]
        row += [cell(one.agreement), cost, cell(one.seconds_per_task, duration), str(one.flagged)]
        rows.append(row)
    return rows


def models_used(run: Run) -> dict[str, str]:
    """The models that made the answers, by role."""
    setup = combine_setups(run.setups_used())
    roles = sorted(key for key, names in setup.items() if key.startswith("models.") and names)
    roles.sort(key=lambda key: key != "models.solver")
    return {key.removeprefix("models."): describe_setting(setup[key]) for key in roles}


def describe_setting(value: object) -> str:
    if isinstance(value, dict) and "mixed" in value:
        return ", then ".join(map(describe_setting, value["mixed"]))
    return ", ".join(map(str, value)) if isinstance(value, list) and value else str(value)


def describe_pair(pair: Pair) -> tuple[str, str]:
    """Each side's answer, and with repeats how many of them were right."""
    repeated = any(total > 1 for _, total in pair.counts)

    def describe(verdict: Verdict, right: int, total: int) -> str:
        answer = shorten(verdict.answer or f"({verdict.status})", 120)
        return f"{answer} [{right} of {total} right]" if repeated else answer

    return describe(pair.first, *pair.counts[0]), describe(pair.second, *pair.counts[1])


def shorten(text: str, most: int = 200) -> str:
    """One line. A long text keeps both ends, so that ids with a common start stay distinct."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


def short_ids(ids: Sequence[str]) -> dict[str, str]:
    """The shortest form in which no two ids look alike."""
    for most in (16, 28):
        short = {each: shorten(each, most) for each in ids}
        if len(set(short.values())) == len(short):
            return short
    return {each: each for each in ids}


def split_at_ids(note: str, ids: Collection[str]) -> list[tuple[str, bool]]:
    """A note in pieces, each with whether it is one of these ids in a list."""
    return [(piece, bool(n % 2) and piece in ids) for n, piece in enumerate(_LISTED.split(note))]


def describe_usage(usage: Usage | None) -> str:
    if usage is None:
        return "cost and time not measured"
    if usage.free_plan:
        cost = "free plan"
        if usage.cost_usd:
            cost += f" (a paid one would charge {dollars(usage.cost_usd)})"
    elif usage.cost_usd is None:
        cost = "cost unknown (a model has no price)"
    else:
        cost = dollars(usage.cost_usd)
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    if usage.paid_searches:
        tokens += f", {usage.paid_searches:,} paid searches"
    return f"{cost}, {tokens}, {duration(usage.seconds)} of task time"


def describe_free_usage(usage: Usage, models: Collection[str] = ()) -> str:
    """Gemini's replies do not say whether a key has billing, so its price is given too."""
    text = f"{usage.input_tokens + usage.output_tokens:,} tokens of a free plan"
    if usage.cost_usd and any("gemini" in model for model in models):
        text += f" (a key with billing would be charged {dollars(usage.cost_usd)})"
    return text


def describe_cost(usage: Usage) -> str:
    """The cost in a word or two."""
    if usage.free_plan:
        return "free plan"
    return "unknown" if usage.cost_usd is None else dollars(usage.cost_usd)


def thousands(count: int) -> str:
    return f"{count:,}"


def dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"
