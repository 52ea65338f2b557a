"""A grader's verdicts as a run stores them, so that scoring again calls no model."""

import hashlib
import json
from collections.abc import Sequence

from pydantic import BaseModel

from gaia_agent.answer import Usage
from gaia_agent.evaluation.storage.run import Run


class Grade(BaseModel, frozen=True):
    """`correct` is None when the grading failed, and `reason` then says why.

    `grader` is the model that replied, and `named` what `models.roles.grader` held at the time.
    """

    task_id: str
    key: str
    answer: str
    correct: bool | None
    reason: str
    grader: str
    named: list[str] = []
    usage: Usage = Usage()
    at: str = ""


def grade_key(question: str, answer: str, accepted: Sequence[str]) -> str:
    """A verdict holds for as long as none of these changes."""
    return hashlib.sha256(json.dumps([question, answer, *accepted]).encode()).hexdigest()[:24]


def all_grades(run: Run) -> list[Grade]:
    """A damaged line is left out, so its answer counts as ungraded."""
    return run.folder.grades.read(Grade.model_validate)[0]


def saved_grades(run: Run) -> dict[str, Grade]:
    """The latest grade for each key."""
    return {grade.key: grade for grade in all_grades(run)}
