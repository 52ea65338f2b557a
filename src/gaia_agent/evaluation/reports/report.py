"""Writes the report of a run or an experiment as one self-contained HTML page."""

from pathlib import Path
from typing import TYPE_CHECKING

from gaia_agent.evaluation.reports import views
from gaia_agent.evaluation.reports.failures import CAUSES
from gaia_agent.evaluation.reports.overview import overview
from gaia_agent.evaluation.scoring.scorers import Rule, rule_name
from gaia_agent.evaluation.storage.experiment import Experiment
from gaia_agent.evaluation.storage.outputs import write_output
from gaia_agent.evaluation.storage.run import Run
from gaia_agent.settings import Settings

if TYPE_CHECKING:
    from jinja2 import BaseLoader, Environment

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
    template = run_templates(is_report=True).get_template("report.html")
    page = template.render(
        overview(results, settings, rule),
        name=results.name,
        rule=rule_name(rule),
        warning=DO_NOT_PUBLISH,
    )
    path = results.folder.output_path(path, "report.html")
    write_output(path, page.encode(errors="backslashreplace"), settings.home)
    return path


def run_templates(*more: "BaseLoader", is_report: bool) -> "Environment":
    """The templates of a run's pages. The web UI adds its own as `more`."""
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=ChoiceLoader([*more, PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"views": views, "causes": CAUSES, "is_report": is_report}
    templates.filters |= {
        "cost": views.describe_cost,
        "duration": views.duration,
        "percent": "{:.1%}".format,
        "used": views.describe_usage,
    }
    return templates
