"""Scores an experiment: one row for each model, over its repeats."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from pydantic import BaseModel

from gaia_agent.answer import Usage
from gaia_agent.common.matching import agree
from gaia_agent.evaluation.scoring.audit import audit
from gaia_agent.evaluation.scoring.breakdown import breakdown
from gaia_agent.evaluation.scoring.score import grading_notes, grading_usage, run_notes
from gaia_agent.evaluation.scoring.scorers import Rule, rule_name
from gaia_agent.evaluation.scoring.statistics import pass_at_k
from gaia_agent.evaluation.scoring.verdicts import (
    Tally,
    Verdict,
    check_whole,
    group_by,
    outcomes_by_task,
    tally,
    total_usage,
    verdicts,
)
from gaia_agent.evaluation.storage.experiment import Experiment
from gaia_agent.evaluation.storage.manifest import combine_setups, differences, significant
from gaia_agent.evaluation.storage.run import Run
from gaia_agent.settings import Settings
from gaia_agent.util.listing import listing


class ModelScore(BaseModel, frozen=True):
    """Over the finished tasks. Shares are fractions, and None where there is nothing to divide by.

    `scores` has each run's accuracy by its folder. `pass_at_k` is over the tasks with k repeats or
    more. `agreement` is the share of repeated tasks whose repeats all gave one answer.
    With `ungraded` answers, the shares are of the others, and `overall.bounds` has the range.
    """

    model: str
    runs: int
    tasks: int
    mean: float
    interval: tuple[float, float]
    overall: Tally
    scores: dict[str, float]
    pass_at_k: dict[int, float]
    agreement: float | None
    usd_per_task: float | None
    usd_per_correct: float | None
    tokens_per_task: float | None
    seconds_per_task: float | None
    usage: Usage | None
    ungraded: int
    flagged: int
    redone: int
    hinted: int
    by_confidence: dict[str, Tally]
    by_column: dict[str, dict[str, Tally]]


class ExperimentScore(BaseModel, frozen=True):
    """When `incomplete`, the first note says why."""

    rule: str
    models: list[ModelScore]
    incomplete: bool
    grading_usage: Usage | None
    notes: list[str]


def score_models(
    experiment: Experiment, settings: Settings, rule: Rule = "leaderboard", by: Sequence[str] = ()
) -> ExperimentScore:
    models, everything = [], []
    notes: dict[str, list[str]] = {}  # the runs that each note is true of
    for run in experiment.runs:
        check_whole(run)
    for model, runs in experiment.by_model.items():
        flagged = 0
        for run in runs:
            audited = audit(run, settings)
            flagged += len(audited.flagged)
            for note in (*run_notes(run, rule), *audited.cautions):
                notes.setdefault(note, []).append(run.name)
        judged = [one for run in runs for one in verdicts(run, rule) if one.finished]
        models.append(_model_score(model, runs, judged, flagged, by))
        everything += judged
    return ExperimentScore(
        rule=rule_name(rule),
        models=models,
        incomplete=bool(experiment.warnings),
        grading_usage=grading_usage(experiment.runs, rule),
        notes=[
            *experiment.warnings,
            *grading_notes(everything),
            *_unlike_runs(experiment),
            *(
                note if len(names) == len(experiment.runs) else f"{listing(names)}: {note}"
                for note, names in notes.items()
            ),
        ],
    )


def _model_score(
    model: str, runs: Sequence[Run], judged: list[Verdict], flagged: int, by: Sequence[str]
) -> ModelScore:
    overall, outcomes = tally(judged), list(outcomes_by_task(judged).values())
    repeated = [
        each for each in group_by(judged, lambda one: one.task_id).values() if len(each) > 1
    ]
    usage, finished = total_usage(*runs), sum(len(run.finished) for run in runs)
    usd = usage.cost_usd if usage else None

    def share(amount: float | None, count: int) -> float | None:
        return amount / count if amount is not None and count else None

    return ModelScore(
        model=model,
        runs=len(runs),
        tasks=len(outcomes),
        mean=overall.accuracy,
        interval=overall.interval,
        overall=overall,
        scores={
            name: tally(its).accuracy for name, its in group_by(judged, lambda v: v.run).items()
        },
        pass_at_k={
            k: fmean(pass_at_k(each, k) for each in outcomes if len(each) >= k)
            for k in range(1, max(map(len, outcomes), default=0) + 1)
        },
        agreement=share(sum(map(_all_agree, repeated)), len(repeated)),
        usd_per_task=share(usd, finished),
        usd_per_correct=share(usd, overall.correct),
        tokens_per_task=share(
            usage.input_tokens + usage.output_tokens if usage else None, finished
        ),
        seconds_per_task=share(usage.seconds if usage else None, finished),
        usage=usage,
        ungraded=overall.ungraded,
        flagged=flagged,
        redone=sum(len(run.redone) for run in runs),
        hinted=sum(len(run.hinted) for run in runs),
        by_confidence=breakdown(judged, "confidence") if any(v.confidence for v in judged) else {},
        by_column={column: breakdown(judged, column, runs) for column in by},
    )


def _all_agree(repeats: Sequence[Verdict]) -> bool:
    if all(one.status == "not_found" for one in repeats):
        return True
    answers = [one.answer if one.status in ("answered", "guessed") else None for one in repeats]
    return all(answer and answers[0] and agree(answer, answers[0]) for answer in answers)


def _unlike_runs(experiment: Experiment) -> Iterator[str]:
    for model, runs in experiment.by_model.items():
        first, *others = (combine_setups(run.setups_used()) for run in runs)
        if keys := significant(sorted({key for one in others for key in differences(first, one)})):
            yield f"The repeats of {model} were made with different settings: {listing(keys)}."
    if len({frozenset(run.manifest.task_ids) for run in experiment.runs}) > 1:
        yield "The runs took different tasks; gaia compare pairs those that they share."
