"""Runs, scores and submits benchmarks. No layer below this one sees an expected answer."""

from gaia_agent.evaluation.exports.export import export, export_details
from gaia_agent.evaluation.exports.submit import Submission, plan_submission, send_submission
from gaia_agent.evaluation.reports.failures import failures
from gaia_agent.evaluation.reports.report import write_report
from gaia_agent.evaluation.reports.views import review, steps
from gaia_agent.evaluation.running.experiment import run_models
from gaia_agent.evaluation.running.redo import restore_try
from gaia_agent.evaluation.running.start import RunRequest, run_tasks
from gaia_agent.evaluation.running.updates import (
    RunOutcome,
    RunProgress,
    TaskEvent,
    TaskStarted,
    Update,
)
from gaia_agent.evaluation.scoring.audit import Audit, audit
from gaia_agent.evaluation.scoring.compare import Comparison, compare_all
from gaia_agent.evaluation.scoring.experiment import ExperimentScore, score_models
from gaia_agent.evaluation.scoring.grader import grade
from gaia_agent.evaluation.scoring.score import Score, score
from gaia_agent.evaluation.scoring.verdicts import HiddenAnswers, LostResults
from gaia_agent.evaluation.sources.columns import ColumnMap
from gaia_agent.evaluation.storage.experiment import Experiment, find_runs, open_results, runs_of
from gaia_agent.evaluation.storage.folder import set_aside
from gaia_agent.evaluation.storage.merge import merge
from gaia_agent.evaluation.storage.run import Run, TaskResult, open_run
from gaia_agent.evaluation.tasks import Selection, Shard
