"""Scores a run. Every selected task counts, even one that failed or never ran."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gaia_agent.answer import Usage
from gaia_agent.evaluation.scoring.audit import Audit, audit
from gaia_agent.evaluation.scoring.breakdown import breakdown
from gaia_agent.evaluation.scoring.grades import all_grades
from gaia_agent.evaluation.scoring.scorers import Rule, rule_name
from gaia_agent.evaluation.scoring.verdicts import (
    Tally,
    Verdict,
    sum_usage,
    tally,
    total_usage,
    verdicts,
)
from gaia_agent.evaluation.storage.manifest import changed_settings
from gaia_agent.evaluation.storage.run import ANSWERING_STATUSES, Run
from gaia_agent.settings import Settings
from gaia_agent.util.listing import listing


class Score(Tally, frozen=True):
    """A run's score. `usage` is None for a replay, and its `seconds` is the sum over the tasks.

    `first_try` is the score before any of the `redone` tasks was run again or got a hint, and
    `finished` that of the finished tasks alone. When `incomplete`, the first note says why.
    """

    rule: str
    by_rule: dict[str, Tally]
    by_level: dict[str, Tally]
    by_attachment: dict[str, Tally]
    by_confidence: dict[str, Tally]
    by_column: dict[str, dict[str, Tally]]
    statuses: dict[str, int]
    flagged: int
    flagged_correct: int
    redone: int
    hinted: int
    first_try: Tally
    finished: Tally
    incomplete: bool
    usage: Usage | None
    grading_usage: Usage | None
    notes: list[str]
    tasks: list[Verdict]

    @property
    def errors(self) -> list[Verdict]:
        return [task for task in self.tasks if task.status not in ANSWERING_STATUSES]


def score(
    run: Run,
    settings: Settings,
    rule: Rule = "leaderboard",
    audited: Audit | None = None,
    by: Sequence[str] = (),
) -> Score:
    """Under `judge` it reads the saved grades; `grade` makes them."""
    tasks = verdicts(run, rule)
    by_column = {column: breakdown(tasks, column, [run]) for column in by}
    audited = audited or audit(run, settings)
    flagged = [task for task in tasks if task.task_id in audited.flagged]
    return Score(
        **dict(tally(tasks)),
        rule=rule_name(rule),
        by_rule={each: tally(tasks, each) for each in tasks[0].correct},
        by_level=breakdown(tasks, "level"),
        by_attachment=breakdown(tasks, "attachment"),
        by_confidence=breakdown(tasks, "confidence") if any(t.confidence for t in tasks) else {},
        by_column=by_column,
        statuses=Counter(task.status for task in tasks),
        flagged=len(flagged),
        flagged_correct=sum(task.right is True for task in flagged),
        redone=len(run.redone),
        hinted=len(run.hinted),
        first_try=tally(verdicts(run, rule, first_try=True) if run.redone or run.hinted else tasks),
        finished=tally([task for task in tasks if task.finished]),
        incomplete=bool(run.problems),
        usage=total_usage(run),
        grading_usage=grading_usage([run], rule),
        notes=[*run.warnings, *grading_notes(tasks), *run_notes(run, rule), *audited.cautions],
        tasks=tasks,
    )


def grading_usage(runs: Sequence[Run], rule: Rule) -> Usage | None:
    return (
        sum_usage([g.usage for run in runs for g in all_grades(run)]) if rule == "judge" else None
    )


def grading_notes(judged: Sequence[Verdict]) -> Iterator[str]:
    if ungraded := [verdict for verdict in judged if verdict.right is None]:
        ids = listing(list(dict.fromkeys(verdict.task_id for verdict in ungraded)))
        yield (
            f"Ungraded, so neither right nor wrong: {len(ungraded)} of the answers ({ids}). "
            f"{ungraded[0].reason}"
        )
    if graders := Counter(one.grader for one in judged if one.grader and one.right is not None):
        yield f"Graded by {', '.join(f'{name} ({count})' for name, count in graders.items())}."


def run_notes(run: Run, rule: Rule) -> Iterator[str]:
    """Caveats to show with the run's score."""
    manifest, scored = run.manifest, sum(task.task_id in run.accepted for task in run.tasks)
    yield from redo_notes(run, rule)
    if 0 < scored < len(run.tasks):
        yield f"Left out, as their answers are hidden: {len(run.tasks) - scored} of the tasks."
    if manifest.shard:
        yield f"This is shard {manifest.shard}; gaia merge joins it with the others."
    elif len(run.tasks) < len(run.listed):
        yield f"The run took {len(run.tasks)} of the {len(run.listed)} tasks in its source."
    if manifest.replay_of:
        yield f"This is a replay of {manifest.replay_of}; its cost and time are not measured."
    first, *later = run.setups_used()
    if mixed := changed_settings(first, later, run.models):
        yield f"The answers were made with different settings: {listing(mixed)}."
    if any("revision" in resume.changes for resume in manifest.resumes):
        yield "The tasks' source was changed after the run had started."


def redo_notes(run: Run, rule: Rule) -> Iterator[str]:
    parts = [f"Redone: {len(run.redone)} of the tasks."] if run.redone else []
    parts += hint_notes(run)
    if parts:
        note = " ".join(parts)
        if not run.loss and any(task.task_id in run.accepted for task in run.tasks):
            note += f" The score on the first try was {tally(verdicts(run, rule, first_try=True))}."
        yield note
    yield from unfinished_redo_notes(run)


def hint_notes(run: Run) -> Iterator[str]:
    if run.hinted:
        yield f"Tried with a hint: {len(run.hinted)} of the tasks ({listing(run.hinted, 20)})."


def unfinished_redo_notes(run: Run) -> Iterator[str]:
    if run.redoing:
        yield f"The earlier answer counts, as the new try has none yet: {listing(run.redoing)}."
