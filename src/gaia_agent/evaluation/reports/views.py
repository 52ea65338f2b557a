"""A run as plain data, for the terminal, the report and the web UI. None of its text is markup."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from gaia_agent.answer import Usage
from gaia_agent.common.steps import Step, list_steps
from gaia_agent.evaluation.scoring.compare import Pair
from gaia_agent.evaluation.scoring.experiment import ExperimentScore
from gaia_agent.evaluation.storage.manifest import combine_setups
from gaia_agent.evaluation.storage.run import Run, TaskResult
from gaia_agent.evaluation.tasks import Task

TaskState = Literal["saved", "solved", "failed", "waiting"]


@dataclass(frozen=True)
class TaskRow:
    """`saved` was answered earlier, and `solved` since the last start or resume."""

    task: Task
    result: TaskResult | None
    state: TaskState


def review(run: Run, answered_now: Collection[str] = ()) -> list[TaskRow]:
    """A row for every task that the source listed."""

    def row(task: Task) -> TaskRow:
        result = run.results.get(task.task_id)
        if not result or result.status == "cancelled":
            return TaskRow(task, result, "waiting")
        if not result.has_answer:
            return TaskRow(task, result, "failed")
        is_new = task.task_id in answered_now and task.task_id in run.kept
        return TaskRow(task, result, "solved" if is_new else "saved")

    return [row(task) for task in run.listed]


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
        unpriced = one.usage and one.usage.cost_usd is None
        mean = cell(one.mean if one.tasks else None)
        rows.append(
            [
                *map(str, (one.model, one.runs, one.tasks)),
                f"{mean} ({one.ungraded} ungraded)" if one.ungraded else mean,
                " to ".join(map(cell, one.interval)),
                cell(one.pass_at_k.get(k)),
                cell(one.agreement),
                "unknown" if unpriced else cell(one.usd_per_correct, dollars),
                cell(one.seconds_per_task, duration),
                str(one.flagged),
            ]
        )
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
    first, second = (
        f"{shorten(one.answer or f'({one.status})', 120)}"
        + f" [{right} of {total} right]" * repeated
        for one, (right, total) in zip((pair.first, pair.second), pair.counts, strict=True)
    )
    return first, second


def shorten(text: str, most: int = 200) -> str:
    """One line. A long text keeps both ends, so that ids with a common start stay distinct."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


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


def describe_cost(usage: Usage) -> str:
    """The cost in a word or two."""
    if usage.free_plan:
        return "free plan"
    return "unknown" if usage.cost_usd is None else dollars(usage.cost_usd)


def dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"
