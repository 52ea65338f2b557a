"""The verdicts of the user's scorer, saved for `--redo wrong`.

The scorer's path would not do: a run's folder must never name code to be run.
"""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel

from gaia_agent.evaluation.scoring.grades import grade_key
from gaia_agent.evaluation.scoring.scorers import Rule, UserScorer
from gaia_agent.evaluation.scoring.verdicts import verdicts, verdicts_by_task
from gaia_agent.evaluation.storage.run import Run
from gaia_agent.util.atomic import write_atomically
from gaia_agent.util.json_lines import json_line


class _ScorerVerdict(BaseModel, frozen=True):
    task_id: str
    key: str
    correct: bool | None


def remember_rule(runs: Sequence[Run], rule: Rule) -> None:
    """Saves a scorer's verdicts. Under `judge` it drops them, so that the grades count instead."""
    for run in runs:
        path = run.folder.scorer_verdicts.path
        with suppress(OSError):  # a run that cannot be written in cannot be redone either
            if rule == "judge":
                path.unlink(missing_ok=True)
            elif isinstance(rule, UserScorer):
                judged, keys = verdicts_by_task(run, rule), _answer_keys(run)
                saved = [
                    _ScorerVerdict(task_id=task_id, key=key, correct=judged[task_id].right)
                    for task_id, key in keys.items()
                ]
                write_atomically(path, *(json_line(one.model_dump()) for one in saved))


def saved_scorer_verdicts(run: Run) -> dict[str, bool | None]:
    """Whether each task is right: None for an answer that the scorer has not seen."""
    lines, _ = run.folder.scorer_verdicts.read(_ScorerVerdict.model_validate)
    saved = {(line.task_id, line.key): line.correct for line in lines}
    all_wrong = {verdict.task_id: False for verdict in verdicts(run)}
    return all_wrong | {name: saved.get((name, key)) for name, key in _answer_keys(run).items()}


def _answer_keys(run: Run) -> dict[str, str]:
    return {
        task.task_id: grade_key(
            task.question, run.results[task.task_id].scored_answer or "", accepted
        )
        for task in run.tasks
        if task.task_id in run.answered and (accepted := run.accepted.get(task.task_id))
    }
