"""What the report and the web UI show of a run or an experiment, as values for the templates."""

import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gaia_agent.errors import UsageError
from gaia_agent.evaluation.reports.failures import failures
from gaia_agent.evaluation.reports.plot import cost_plot
from gaia_agent.evaluation.scoring.audit import audit
from gaia_agent.evaluation.scoring.compare import Comparison, compare_all
from gaia_agent.evaluation.scoring.experiment import score_models
from gaia_agent.evaluation.scoring.score import run_notes, score
from gaia_agent.evaluation.scoring.scorers import Rule
from gaia_agent.evaluation.scoring.verdicts import (
    HiddenAnswers,
    LostResults,
    tally,
    total_usage,
    verdicts_by_task,
)
from gaia_agent.evaluation.storage.experiment import Experiment, runs_of
from gaia_agent.evaluation.storage.run import Run
from gaia_agent.settings import Settings

Overview = dict[str, Any]


def overview(results: Run | Experiment, settings: Settings, rule: Rule) -> Overview:
    """`score` is None when the answers are hidden or not graded yet, or results are lost."""
    if isinstance(results, Run):
        return _run_overview(results, settings, rule)
    return _experiment_overview(results, settings, rule)


def _run_overview(run: Run, settings: Settings, rule: Rule) -> Overview:
    audited, not_graded = audit(run, settings), _not_graded_note(run, rule)
    scored, damage, notes = None, None, list(run.warnings)
    if not_graded:
        notes += [not_graded, *run_notes(run, rule), *audited.cautions]
    else:
        try:
            scored = score(run, settings, rule, audited)
            notes = scored.notes
        except LostResults as lost:
            damage = str(lost)
        except HiddenAnswers as hidden:
            notes += [str(hidden), *run_notes(run, rule), *audited.cautions]
    results = [run.results.get(task.task_id) for task in run.tasks]
    return {
        "run": run,
        "score": scored,
        "damage": damage,
        "not_graded": bool(not_graded),
        "notes": notes,
        "verdicts": verdicts_by_task(run, rule),
        "failures": failures([run], rule) if scored else None,
        "flagged": audited.flagged,
        "statuses": Counter(result.status if result else "no_result" for result in results),
        "usage": total_usage(run),
    }


def _experiment_overview(experiment: Experiment, settings: Settings, rule: Rule) -> Overview:
    runs = experiment.runs
    values = {
        "experiment": experiment,
        "score": None,
        "damage": None,
        "usages": {run.name: total_usage(run) for run in runs},
    }
    if not_graded := _not_graded_note(experiment, rule):
        return values | {"notes": [*experiment.warnings, not_graded]}
    try:
        scored = score_models(experiment, settings, rule)
    except LostResults as lost:
        return values | {"damage": str(lost), "notes": []}
    except HiddenAnswers as hidden:
        return values | {"notes": [*experiment.warnings, str(hidden)]}
    comparisons: Sequence[Comparison] = []
    with suppress(UsageError):  # one model only, or no finished task in common yet
        comparisons = compare_all(experiment, rule=rule)
    judged = {run.name: verdicts_by_task(run, rule).values() for run in runs}
    return values | {
        "score": scored,
        "notes": scored.notes,
        "run_scores": {name: tally([v for v in its if v.finished]) for name, its in judged.items()},
        "plot": cost_plot(scored.models),
        "comparisons": comparisons,
        "failures": {model: failures(its, rule) for model, its in experiment.by_model.items()},
    }


def _not_graded_note(results: Run | Experiment, rule: Rule) -> str | None:
    """How to get the grader's verdicts, if answers need them and it has given none."""
    runs = runs_of(results)
    if rule != "judge" or any(run.loss for run in runs):
        return None
    judged = [verdict for run in runs for verdict in verdicts_by_task(run, rule).values()]
    waiting = sum(verdict.right is None for verdict in judged)
    if not waiting or any(verdict.grader for verdict in judged):
        return None
    command = f"gaia score {shlex.quote(str(results.folder.path))} --rule judge"
    return f"Not graded yet. To have a model grade {waiting} of the answers, run: {command}"
