"""Runs, scores and submits benchmarks. This is the only package that sees an expected answer."""

from gaia_agent.evaluation.auditing import Audit, audit
from gaia_agent.evaluation.comparing import Comparison, compare
from gaia_agent.evaluation.exporting import export
from gaia_agent.evaluation.folder import Result, Run, find_runs, open_run, set_aside
from gaia_agent.evaluation.reporting import write_report
from gaia_agent.evaluation.running import RunRequest, run_tasks
from gaia_agent.evaluation.scoring import HiddenAnswers, Score, score
from gaia_agent.evaluation.submitting import Submission, plan_submission, send_submission
from gaia_agent.evaluation.tasks import Selection
from gaia_agent.evaluation.updates import Outcome, Standing, TaskEvent, Update
from gaia_agent.evaluation.viewing import review, steps

__all__ = [
    "Audit",
    "Comparison",
    "HiddenAnswers",
    "Outcome",
    "Result",
    "Run",
    "RunRequest",
    "Score",
    "Selection",
    "Standing",
    "Submission",
    "TaskEvent",
    "Update",
    "audit",
    "compare",
    "export",
    "find_runs",
    "open_run",
    "plan_submission",
    "review",
    "run_tasks",
    "score",
    "send_submission",
    "set_aside",
    "steps",
    "write_report",
]
