"""Whether each task's answer is right under a rule, and tallies of those verdicts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import TypeVar

from pydantic import BaseModel

from gaia_agent.answer import Usage
from gaia_agent.common.matching import means_not_found
from gaia_agent.errors import Damaged, UsageError
from gaia_agent.evaluation.scoring.grades import grade_key, saved_grades
from gaia_agent.evaluation.scoring.scorers import EXACT_RULES, Rule, UserScorer, rule_name
from gaia_agent.evaluation.scoring.statistics import clustered_interval
from gaia_agent.evaluation.storage.run import ANSWERING_STATUSES, REPAIR, Run
from gaia_agent.evaluation.tasks import Level, Task

T = TypeVar("T")

_NOT_GRADED = "It has not been graded; gaia score --rule judge does that."


class HiddenAnswers(UsageError):
    """The run's tasks come without their answers."""


class LostResults(Damaged):
    """The run's results file has lost results, so any score would be too low."""


class Verdict(BaseModel, frozen=True):
    """`status` is the answer's, or `no_result`. `correct` has a verdict for each rule.

    `right` is the chosen rule's, and None when its grading failed. `reason` is the `grader`'s, or
    says why the grading failed.
    """

    task_id: str
    level: Level | None
    attachment: str
    status: str
    answer: str | None
    expected: str
    correct: dict[str, bool | None]
    error: str | None
    right: bool | None
    reason: str | None
    grader: str | None
    confidence: str | None
    hint: str | None
    finished: bool
    run: str

    @property
    def word(self) -> str:
        if not self.finished and self.status not in ANSWERING_STATUSES:
            return "unfinished"
        return {True: "right", False: "wrong", None: "ungraded"}[self.right]


class Tally(BaseModel, frozen=True):
    """`accuracy` and its 95% `interval` are fractions. `total` leaves out the `ungraded`.

    Over repeats, `accuracy` is the mean of the tasks' own accuracies.
    """

    total: int
    correct: int
    accuracy: float
    interval: tuple[float, float]
    ungraded: int = 0

    @property
    def bounds(self) -> tuple[float, float]:
        """The accuracy if all the ungraded answers are wrong, and if all are right."""
        count = self.total + self.ungraded
        return self.correct / count, (self.correct + self.ungraded) / count

    @property
    def percent(self) -> str:
        """The accuracy, or its range while answers are ungraded."""
        if self.ungraded:
            return "{:.1%} to {:.1%}".format(*self.bounds)
        return f"{self.accuracy:.1%}" if self.total else "n/a"

    def __str__(self) -> str:
        if not self.total:
            return "no answer graded"
        if self.ungraded:  # they are mostly wrong, so the accuracy of the rest is too high
            counts = f"{self.correct}/{self.total + self.ungraded} and {self.ungraded} ungraded"
            return f"{counts} = {self.percent}"
        low, high = self.interval
        return f"{self.correct}/{self.total} = {self.accuracy:.1%} (95%: {low:.1%} to {high:.1%})"


def verdicts(run: Run, rule: Rule = "leaderboard", *, first_try: bool = False) -> list[Verdict]:
    """One for each selected task whose answer is known. No model is called."""
    if not run.tasks:
        raise HiddenAnswers(f"{run.name} has no task. If it is a shard, score the merged run.")
    check_whole(run)
    if not any(task.task_id in run.accepted for task in run.tasks):
        raise _hidden(run)
    return list(_verdicts(run, rule, first_try))


def check_whole(run: Run) -> None:
    if run.loss:
        raise LostResults(f"{run.name} is damaged, so it has no score: {run.loss}. {REPAIR}")


def verdicts_by_task(run: Run, rule: Rule) -> dict[str, Verdict]:
    """Empty for a run whose answers are hidden."""
    return {verdict.task_id: verdict for verdict in _verdicts(run, rule, first_try=False)}


def tally(judged: Sequence[Verdict], rule: str | None = None) -> Tally:
    """Under the rule that the verdicts were made for, or another that they hold."""
    tasks = list(outcomes_by_task(judged, rule).values())
    total = sum(map(len, tasks))
    return Tally(
        total=total,
        correct=sum(map(sum, tasks)),
        accuracy=fmean(map(fmean, tasks)) if tasks else 0.0,
        interval=clustered_interval(tasks) if tasks else (0.0, 1.0),
        ungraded=len(judged) - total,
    )


def outcomes_by_task(judged: Iterable[Verdict], rule: str | None = None) -> dict[str, list[bool]]:
    outcomes = defaultdict(list)
    for verdict in judged:
        if (right := verdict.correct[rule] if rule else verdict.right) is not None:
            outcomes[verdict.task_id].append(right)
    return dict(outcomes)


def group_by(judged: Iterable[Verdict], group: Callable[[Verdict], T]) -> dict[T, list[Verdict]]:
    groups = defaultdict(list)
    for verdict in judged:
        groups[group(verdict)].append(verdict)
    return dict(groups)


def total_usage(*runs: Run) -> Usage | None:
    """The usage of all tries together. None for a replay."""
    if any(run.manifest.replay_of for run in runs):
        return None
    return sum_usage([one.usage for run in runs for tries in run.tries.values() for one in tries])


def sum_usage(used: Sequence[Usage]) -> Usage:
    costs = [usage.cost_usd for usage in used if usage.cost_usd is not None]
    return Usage(
        input_tokens=sum(usage.input_tokens for usage in used),
        output_tokens=sum(usage.output_tokens for usage in used),
        cost_usd=round(sum(costs), 8) if len(costs) == len(used) else None,
        free_plan=any(one.free_plan for one in used) and not any(one.is_billed for one in used),
        paid_searches=sum(usage.paid_searches for usage in used),
        seconds=round(sum(usage.seconds for usage in used), 3),
    )


def _verdicts(run: Run, rule: Rule, first_try: bool) -> Iterator[Verdict]:
    results = run.results
    if first_try:
        results = {key: tries[0] for key, tries in run.tries.items() if not tries[0].hint}
    grades = saved_grades(run) if rule == "judge" else {}
    columns = run.folder.columns() if isinstance(rule, UserScorer) else {}

    def decide(task: Task, answer: str, exact: bool) -> tuple[bool | None, str | None, str | None]:
        accepted = run.accepted[task.task_id]
        if isinstance(rule, UserScorer):
            return *rule.verdict(task, answer, accepted, columns.get(task.task_id, {})), None
        if exact or rule != "judge":
            return exact, None, None
        grade = grades.get(grade_key(task.question, answer, accepted))
        return (grade.correct, grade.reason, grade.grader) if grade else (None, _NOT_GRADED, None)

    name = run.name
    for task in (task for task in run.tasks if task.task_id in run.accepted):
        result, accepted = results.get(task.task_id), run.accepted[task.task_id]
        answer = result.scored_answer if result else None
        exact = {
            each: answer is not None and any(match(answer, one) for one in accepted)
            for each, match in EXACT_RULES.items()
        }
        if result and result.status == "not_found":
            exact = dict.fromkeys(exact, any(map(means_not_found, accepted)))
        first_check = exact.get(rule_name(rule), exact["leaderboard"])
        right, reason, grader = decide(task, answer, first_check) if answer else (False, None, None)
        yield Verdict(
            task_id=task.task_id,
            level=task.level,
            attachment=task.attachment_kind,
            status=result.status if result else "no_result",
            answer=result.answer if result else None,
            expected=" | ".join(accepted),
            correct={**exact, rule_name(rule): right},
            error=result.error if result else None,
            right=right,
            reason=reason,
            grader=grader,
            confidence=result.confidence if result else None,
            hint=result.hint if result else None,
            finished=task.task_id in run.finished,
            run=name,
        )


def _hidden(run: Run) -> HiddenAnswers:
    if not (file := run.folder.expected_file).exists():
        return HiddenAnswers(f"{file} is missing. Repeat the gaia run command to write it again.")
    way = {
        "course": "The course scores them: use gaia submit.",
        "dataset": "The leaderboard scores them: use gaia export.",
    }.get(
        run.manifest.source.kind,
        "Add a Final answer column, or --map answer=COLUMN, and repeat the gaia run command.",
    )
    return HiddenAnswers(f"The answers to {run.manifest.source.name} are hidden. {way}")
