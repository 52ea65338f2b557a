"""The commands that make and send runs: run, restore, merge and submit."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from gaia_agent.cli.commands.results import RunPath
from gaia_agent.cli.common import Config, load_settings, say, warn
from gaia_agent.cli.common import run as complete
from gaia_agent.errors import GaiaError, UsageError

app = typer.Typer()


@app.command()
def run(
    source: Annotated[
        str,
        typer.Argument(
            help="course, validation, test, practice, practice-long, or a task file or folder."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder.")],
    level: Annotated[str | None, typer.Option(metavar="L", help="Only this level.")] = None,
    ids: Annotated[str | None, typer.Option(metavar="A,B", help="Only these tasks.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Only the first N tasks.")] = None,
    at_random: Annotated[bool, typer.Option("--random", help="Only one task, at random.")] = False,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Tasks at once; by default as the plan allows."),
    ] = None,
    max_usd: Annotated[
        float | None, typer.Option(metavar="USD", min=0, help="Stop when the run has cost this.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start over, and set the old run aside.")
    ] = False,
    replay: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Play this run's recording; call nothing.")
    ] = None,
    redo: Annotated[
        str | None,
        typer.Option(metavar="A,B|wrong", help="Run only these again, and keep the earlier tries."),
    ] = None,
    hint: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="With --redo: add this to the question. Scores mark it."),
    ] = None,
    rule: Annotated[
        Literal["leaderboard", "course", "judge"] | None,
        typer.Option(help="The rule that --redo wrong goes by."),
    ] = None,
    scorer: Annotated[
        Path | None, typer.Option(metavar="FILE.py", help="The scorer that --redo wrong goes by.")
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="M", help="The solver, as provider:model; repeatable."),
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Runs for each model, under --out.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="FIELD=COLUMN",
            help="The column for id, question, answer, level, file or ignore; repeatable.",
        ),
    ] = None,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Only share I of N, counted from 1.")
    ] = None,
    config: Config = None,
) -> None:
    """Answer a set of tasks. The same command resumes."""
    from gaia_agent.cli.consent import ask_sandbox_consent
    from gaia_agent.cli.display.run_display import RunDisplay, summarise, ways_to_go_on
    from gaia_agent.cli.display.terminal import Terminal
    from gaia_agent.evaluation import (
        ColumnMap,
        RunOutcome,
        RunRequest,
        Selection,
        Shard,
        run_models,
    )
    from gaia_agent.evaluation.scoring.score import unfinished_redo_notes
    from gaia_agent.evaluation.scoring.scorers import choose_rule

    redone = _ids(redo, "--redo")
    if (rule or scorer) and redone != ["wrong"]:
        raise UsageError("--rule and --scorer go with --redo wrong. To score, use gaia score.")
    chosen = choose_rule(rule or "leaderboard", scorer) if rule or scorer else None
    settings = load_settings(config, {"runs.workers": workers, "runs.usd": max_usd})
    settings = settings if replay else ask_sandbox_consent(settings)
    share = None if shard is None else Shard.parse(shard)
    selection = Selection(level, _ids(ids, "--ids"), limit, at_random, share)
    columns = ColumnMap.parse(mapping or ())
    request = RunRequest(source, out, selection, fresh, replay, redone, columns, chosen, hint)

    async def shown() -> list[RunOutcome]:  # inside the loop, so that Ctrl-C restores the cursor
        with Terminal(steps=False) as terminal:
            return await run_models(settings, request, models or (), repeats, RunDisplay(terminal))

    outcomes = complete(shown())
    for outcome in outcomes:
        is_member = outcome.run.folder.path != out.expanduser()
        say(f"{outcome.run.name}: {summarise(outcome)}" if is_member else summarise(outcome))
        warn(unfinished_redo_notes(outcome.run))
    stops = dict.fromkeys(outcome.stop.message for outcome in outcomes if outcome.stop)
    for message in stops:
        say(f"gaia: {message}", err=True)
    for outcome in outcomes:
        for line in ways_to_go_on(outcome, settings):
            say(line, err=True)
    if not stops and any(outcome.progress.answered for outcome in outcomes):
        say(f"Next: gaia {outcomes[0].next_command} {shlex.quote(str(out))}", err=True)
    raise typer.Exit(max(outcome.exit_code for outcome in outcomes))


@app.command()
def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="DIR...", help="The shards' folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of the joined run.")],
) -> None:
    """Join the shards of one command into an ordinary run."""
    from gaia_agent import evaluation

    merged = evaluation.merge(shards, out)
    if merged.set_aside:
        say(f"The earlier merge is now in {merged.set_aside}.", err=True)
    say(f"{out} has {merged.finished} of {merged.tasks} tasks finished.")
    if merged.missing:
        say(f"gaia: The figures are incomplete: {'; '.join(merged.missing)}.", err=True)
        say(f"Finish the shards and merge again, or resume with --out {out}.", err=True)
        raise typer.Exit(1)


@app.command()
def restore(
    folder: RunPath,
    task_id: Annotated[str, typer.Argument(help="An id or its beginning.")],
    try_number: Annotated[
        int | None, typer.Option("--try", metavar="N", help="By default the one before.")
    ] = None,
) -> None:
    """Go back to an earlier try of a redone task."""
    from gaia_agent.evaluation import restore_try

    result = restore_try(folder, task_id, try_number)
    say(f"Try {result.try_number} of {result.task_id} now counts: {result.answer}")


@app.command()
def submit(
    folder: RunPath,
    username: Annotated[str, typer.Option(metavar="U", help="Your Hugging Face user name.")],
    code_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Your public code; by default AGENT_CODE_URL or SPACE_ID."
        ),
    ] = None,
    allow_partial: Annotated[
        bool, typer.Option("--allow-partial", help="Send even if some tasks have no answer.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Send without asking.")] = False,
    config: Config = None,
) -> None:
    """Send a course run to the Agents Course for its score."""
    from gaia_agent.evaluation import open_run, plan_submission, send_submission

    settings = load_settings(config)
    plan = plan_submission(
        open_run(folder), settings, username, code_url, allow_partial=allow_partial
    )
    say(f"To {settings.course.url}, as {plan.username}, with the code at {plan.code_url}:")
    for task_id, answer in plan.answers.items():
        say(f"  {task_id}  {answer}")
    warn(plan.warnings)
    if not yes and not _confirmed(f"Send {plan.answered} of {plan.listed} answers?"):
        raise GaiaError("Nothing was sent. Answer y, or add --yes, to send.")
    say(complete(send_submission(plan, settings)).summary)


def _confirmed(question: str) -> bool:
    try:
        return typer.confirm(question, default=False, err=True)
    except typer.Abort:
        print(file=sys.stderr)
        return False


def _ids(text: str | None, flag: str) -> list[str]:
    ids = [name.strip() for name in (text or "").split(",") if name.strip()]
    if text is not None and not ids:
        raise UsageError(f"{flag} names no task. Give ids such as A,B.")
    return ids
