"""The commands that read runs: score, show, compare, audit, report and export."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gaia_agent.cli.common import Config, load_settings, say, section, warn
from gaia_agent.cli.common import run as complete
from gaia_agent.errors import UsageError

if TYPE_CHECKING:
    from gaia_agent.evaluation import Experiment, Run
    from gaia_agent.evaluation.scoring.scorers import Rule

app = typer.Typer()

RunPath = Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")]
RuleName = Annotated[
    Literal["leaderboard", "course", "judge"],
    typer.Option(help="How answers are compared; judge asks a model where the exact rule fails."),
]
ScorerFile = Annotated[
    Path | None, typer.Option(metavar="FILE.py", help="Your own score(answer, expected).")
]
MaxUsd = Annotated[
    float | None,
    typer.Option(metavar="USD", min=0, help="Stop grading when it and the run have cost this."),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Out = Annotated[
    Path | None, typer.Option("--out", "-o", metavar="FILE", help="By default in the run's folder.")
]


@app.command()
def score(
    folder: RunPath,
    rule: RuleName = "leaderboard",
    scorer: ScorerFile = None,
    max_usd: MaxUsd = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Also by this column of the task file; repeatable."),
    ] = None,
    as_json: JsonFlag = False,
    config: Config = None,
) -> None:
    """Score a run, or each model over its repeats."""
    from gaia_agent import evaluation
    from gaia_agent.cli.display import result_text

    settings, results = load_settings(config), evaluation.open_results(folder)
    chosen = _prepared_rule(rule, scorer, [results], config, max_usd)
    if isinstance(results, evaluation.Run):
        scored = evaluation.score(results, settings, chosen, by=by or ())
        print(scored.model_dump_json(indent=2)) if as_json else result_text.print_score(scored)
    else:
        table = evaluation.score_models(results, settings, chosen, by or ())
        print(table.model_dump_json(indent=2)) if as_json else result_text.print_models(table)


@app.command()
def show(
    folder: RunPath,
    task_id: Annotated[
        str | None, typer.Argument(help="An id or its beginning. Without it, list the tasks.")
    ] = None,
    wrong: Annotated[
        bool, typer.Option("--wrong", help="List the wrong answers by their likely cause.")
    ] = False,
    whole: Annotated[bool, typer.Option("--all", help="Print long results whole.")] = False,
    try_number: Annotated[
        int | None, typer.Option("--try", metavar="N", min=1, help="Another try of a redone task.")
    ] = None,
    rule: RuleName = "leaderboard",
    scorer: ScorerFile = None,
    max_usd: MaxUsd = None,
    config: Config = None,
) -> None:
    """Print one task's steps, the list of tasks, or why tasks failed."""
    from gaia_agent import evaluation
    from gaia_agent.cli.display import result_text
    from gaia_agent.evaluation.scoring.score import grading_notes
    from gaia_agent.evaluation.scoring.verdicts import verdicts_by_task

    if (wrong and task_id) or (try_number and not task_id):
        raise UsageError("--try needs a task's id, and --wrong takes none.")
    results = (evaluation.open_run if task_id else evaluation.open_results)(folder)
    runs, chosen = (
        evaluation.runs_of(results),
        _prepared_rule(rule, scorer, [results], config, max_usd),
    )
    found = evaluation.failures(runs, chosen) if wrong else None
    warn(results.warnings)
    if task_id:
        task = runs[0].task(task_id)
        verdict = verdicts_by_task(runs[0], chosen).get(task.task_id)
        result_text.print_trace(runs[0], task, verdict, try_number, whole=whole)
    elif found:
        result_text.print_failures(found, with_runs=len(runs) > 1)
        judged = [one for run in runs for one in verdicts_by_task(run, chosen).values()]
        section("Notes", list(grading_notes(judged)))
    else:
        result_text.print_tasks(runs)


@app.command()
def compare(
    first: Annotated[
        Path, typer.Argument(help="The run to compare with, or a folder of several models' runs.")
    ],
    second: Annotated[
        Path | None, typer.Argument(help="The run whose wins and losses are counted.")
    ] = None,
    rule: RuleName = "leaderboard",
    scorer: ScorerFile = None,
    max_usd: MaxUsd = None,
    as_json: JsonFlag = False,
    config: Config = None,
) -> None:
    """List the tasks won and lost between runs or models, with a paired test."""
    from gaia_agent import evaluation
    from gaia_agent.cli.display import result_text

    sides = [evaluation.open_results(path) for path in (first, second) if path]
    chosen = _prepared_rule(rule, scorer, sides, config, max_usd)
    found = evaluation.compare_all(sides[0], sides[1] if second else None, chosen)
    if not as_json:
        result_text.print_comparisons(found)
    elif len(found) == 1:
        print(found[0].model_dump_json(indent=2))
    else:
        print(json.dumps({"comparisons": [one.model_dump(mode="json") for one in found]}, indent=2))


@app.command()
def audit(folder: RunPath, as_json: JsonFlag = False, config: Config = None) -> None:
    """List each task's withheld pages and other signs of a leak."""
    from gaia_agent import evaluation

    run = evaluation.open_run(folder)
    found = evaluation.audit(run, load_settings(config))
    if as_json:
        print(found.model_dump_json(indent=2))
        return
    warn(found.warnings)
    say(f"{len(found.flagged)} of {len(run.tasks)} tasks are flagged.")
    for task_id, signs in found.flagged.items():
        section(task_id, [sign.detail for sign in signs])
    section("The run as a whole", found.cautions)


@app.command()
def report(
    folder: RunPath,
    out: Out = None,
    rule: RuleName = "leaderboard",
    scorer: ScorerFile = None,
    max_usd: MaxUsd = None,
    config: Config = None,
) -> None:
    """Write one self-contained HTML page with charts and every trace."""
    from gaia_agent.evaluation import open_results, write_report
    from gaia_agent.evaluation.reports.report import DO_NOT_PUBLISH

    results = open_results(folder)
    chosen = _prepared_rule(rule, scorer, [results], config, max_usd)
    say(str(write_report(results, load_settings(config), out, chosen)))
    warn(results.warnings)
    say(DO_NOT_PUBLISH, err=True)


@app.command()
def export(
    folder: RunPath,
    form: Annotated[
        Literal["leaderboard", "messages", "csv"],
        typer.Option("--format", help="GAIA's upload, chats for fine-tuning, or a row per task."),
    ] = "leaderboard",
    out: Out = None,
    rule: RuleName = "leaderboard",
    scorer: ScorerFile = None,
    max_usd: MaxUsd = None,
    config: Config = None,
) -> None:
    """Write a run for the leaderboard, for fine-tuning or for a spreadsheet."""
    from gaia_agent import evaluation
    from gaia_agent.evaluation.exports.export import UPLOAD_RULES

    settings = load_settings(config)
    if form == "leaderboard":
        written = evaluation.export(evaluation.open_run(folder), settings, out)
        summary = f"All {written.rows} tasks are there, once each. {UPLOAD_RULES}"
    else:
        results = evaluation.open_results(folder)
        chosen = _prepared_rule(rule, scorer, [results], config, max_usd)
        written = evaluation.export_details(results, settings, form, out, chosen)
        summary = f"It has {written.rows} {'rows' if form == 'csv' else 'conversations'}."
    say(str(written.path))
    warn(written.warnings)
    for problem in written.problems:
        say(f"gaia: {problem}", err=True)
    if written.problems:
        raise typer.Exit(1)
    say(summary, err=True)


def _prepared_rule(
    name: str,
    scorer: Path | None,
    results: Sequence["Run | Experiment"],
    config: Path | None,
    max_usd: float | None,
) -> "Rule":
    """Under `judge`, this first gets the verdicts that are not saved yet."""
    from gaia_agent.cli.display.terminal import Terminal
    from gaia_agent.evaluation import grade, runs_of
    from gaia_agent.evaluation.scoring.scorer_verdicts import remember_rule
    from gaia_agent.evaluation.scoring.scorers import choose_rule

    rule, runs = choose_rule(name, scorer), [run for each in results for run in runs_of(each)]

    async def graded() -> None:
        with Terminal(steps=False) as terminal:
            await grade(runs, load_settings(config, {"runs.usd": max_usd}), terminal)

    remember_rule(runs, rule)
    if rule == "judge":
        complete(graded())
    return rule
