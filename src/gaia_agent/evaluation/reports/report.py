"""Writes the report of a run or an experiment as one self-contained HTML page."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from gaia_agent.errors import UsageError
from gaia_agent.evaluation.reports import views
from gaia_agent.evaluation.reports.failures import CAUSES, failures
from gaia_agent.evaluation.reports.plot import cost_plot
from gaia_agent.evaluation.scoring.audit import audit
from gaia_agent.evaluation.scoring.compare import Comparison, compare_all
from gaia_agent.evaluation.scoring.experiment import score_models
from gaia_agent.evaluation.scoring.score import run_notes, score
from gaia_agent.evaluation.scoring.scorers import Rule
from gaia_agent.evaluation.scoring.verdicts import HiddenAnswers, total_usage
from gaia_agent.evaluation.storage.experiment import Experiment
from gaia_agent.evaluation.storage.outputs import write_output
from gaia_agent.evaluation.storage.run import Run
from gaia_agent.settings import Settings

DO_NOT_PUBLISH = (
    "GAIA's questions, answers and files may not be published. If this run holds any, share the "
    "report only in private."
)


def write_report(
    results: Run | Experiment,
    settings: Settings,
    path: Path | None = None,
    rule: Rule = "leaderboard",
) -> Path:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"views": views, "causes": CAUSES}
    if isinstance(results, Run):
        template, values = "run.html", run_overview(results, settings, rule)
    else:
        template, values = "experiment.html", experiment_overview(results, settings, rule)
    page = environment.get_template(template).render(
        values, name=results.name, warning=DO_NOT_PUBLISH
    )
    path = results.folder.output_path(path, "report.html")
    write_output(path, page.encode(errors="backslashreplace"), settings.home)
    return path


def run_overview(run: Run, settings: Settings, rule: Rule) -> dict[str, Any]:
    """What the report and the web UI show of a run. With hidden answers it has no score."""
    audited = audit(run, settings)
    try:
        scored = score(run, settings, rule, audited)
        notes = scored.notes
    except HiddenAnswers as hidden:
        scored, notes = None, [*run.warnings, str(hidden), *run_notes(run, rule), *audited.cautions]
    results = [run.results.get(task.task_id) for task in run.tasks]
    return {
        "run": run,
        "score": scored,
        "notes": notes,
        "verdicts": {verdict.task_id: verdict for verdict in scored.tasks} if scored else {},
        "failures": failures([run], rule) if scored else None,
        "flagged": audited.flagged,
        "statuses": Counter(result.status if result else "no_result" for result in results),
        "usage": total_usage(run),
    }


def experiment_overview(experiment: Experiment, settings: Settings, rule: Rule) -> dict[str, Any]:
    """What the report and the web UI show of an experiment."""
    scored = score_models(experiment, settings, rule)
    comparisons: list[Comparison] = []
    with suppress(UsageError):  # one model only, or no finished task in common yet
        comparisons = compare_all(experiment, rule=rule)
    return {
        "experiment": experiment,
        "score": scored,
        "notes": scored.notes,
        "plot": cost_plot(scored.models),
        "comparisons": comparisons,
        "failures": {model: failures(runs, rule) for model, runs in experiment.by_model.items()},
    }
