"""Runs several models and repeats, one after another, under one cost cap."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gaia_agent.common.meter import Meter
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.running.start import RunRequest, check_priced, run_tasks
from gaia_agent.evaluation.running.updates import RunListener, RunOutcome, TaskEvent
from gaia_agent.evaluation.scoring.spending import spent_usd
from gaia_agent.evaluation.storage.experiment import Member, is_experiment, read_index
from gaia_agent.evaluation.storage.folder import EXPERIMENT, RunFolder, move_aside
from gaia_agent.evaluation.storage.run import open_run
from gaia_agent.events import ignore
from gaia_agent.settings import Settings


async def run_models(
    settings: Settings,
    request: RunRequest,
    models: Sequence[str] = (),
    repeats: int | None = None,
    listener: RunListener = ignore,
    **agent: Any,
) -> list[RunOutcome]:
    """What `gaia run` does. One model without `repeats` makes `out` itself the run's folder.

    `agent` holds the keyword arguments for `run_tasks`.
    """
    from gaia_agent.models.by_role import Models

    out = request.out.expanduser()
    solvers = _solvers(settings, models, agent)
    if repeats is None and len(solvers) == 1 and not (models and is_experiment(out)):
        [chosen] = solvers.values()
        return [await run_tasks(chosen, request, listener, **agent)]

    meter = Meter(lambda event: listener(TaskEvent(None, event)))
    await _check(settings, request, repeats, meter)
    for each in solvers.values():
        check_priced(Models(each, agent.get("model")))
    with RunFolder(out).locked():
        members = await asyncio.to_thread(_plan, out, list(solvers), repeats or 1, request, meter)
        spent = await asyncio.to_thread(_read_spending, out)
        outcomes: list[RunOutcome] = []
        out_of_quota: set[str] = set()
        for number, member in enumerate(members, 1):
            if member.model in out_of_quota:
                continue
            meter.notice(f"Run {number} of {len(members)}: {member.model}, repeat {member.repeat}")
            outcome = await run_tasks(
                solvers[member.model],
                replace(request, out=out / member.folder, fresh=False),
                listener,
                other_runs_usd=sum(usd for name, usd in spent.items() if name != member.folder),
                **agent,
            )
            outcomes.append(outcome)
            spent[member.folder] = await asyncio.to_thread(spent_usd, outcome.run)
            if outcome.stop and outcome.stop.cause != "quota":
                break
            if outcome.stop:  # another model may be at another provider
                out_of_quota.add(member.model)
        return outcomes


def _solvers(
    settings: Settings, models: Sequence[str], agent: dict[str, Any]
) -> dict[str, Settings]:
    """The settings for each model's runs. A wrong name is refused before anything is spent."""
    from gaia_agent.models.by_role import Models

    if not models:
        return {Models(settings, agent.get("model")).names("solver")[0]: settings}
    if agent.get("model") is not None:
        raise UsageError("This agent has a chat model of its own. Leave out one of the two models.")
    if not all(name.strip() for name in models):
        raise UsageError("--model names no model. Give provider:model, as in openai:gpt-5.")
    solvers = {name.strip(): settings.changed({"models.roles.solver": [name]}) for name in models}
    for each in solvers.values():
        Models(each)
    return solvers


async def _check(
    settings: Settings, request: RunRequest, repeats: int | None, meter: Meter
) -> None:
    from gaia_agent.evaluation.sources.lookup import open_source

    out = request.out.expanduser()
    if repeats is not None and repeats < 1:
        raise UsageError(f"--repeats {repeats} runs nothing; give 1 or more.")
    if request.replay or request.selection.at_random:
        raise UsageError("--replay and --random make one run. Drop --repeats and further models.")
    if request.redo and (request.fresh or not is_experiment(out)):
        raise UsageError(f"--redo needs earlier runs in {out}, and cannot go with --fresh.")
    if RunFolder(out).is_run and not request.fresh:
        raise UsageError(f"{out} holds a single run. Give another --out, or add --fresh.")
    async with open_source(request.source, settings, meter, request.columns) as source:
        request.selection.pick(source.tasks)  # raise on a bad selection before moving any run


def _plan(
    out: Path, models: list[str], repeats: int, request: RunRequest, meter: Meter
) -> list[Member]:
    """The runs to make, by repeat first, so that a stop leaves the models evenly sampled."""
    if request.fresh and (aside := RunFolder(out).set_aside() or _set_aside(out)):
        meter.notice(f"The earlier runs are now in {aside}.")
    index = read_index(out)
    if not request.redo:
        (index := index.including(models, repeats)).save(out)
    members = [one for one in index.runs if one.model in models and one.repeat <= repeats]
    if request.redo and not (members := [m for m in members if RunFolder(out / m.folder).is_run]):
        raise UsageError(f"{out} holds no run of these models to redo tasks in. Check --model.")
    return sorted(members, key=lambda member: member.repeat)


def _set_aside(out: Path) -> Path | None:
    folders = [member.folder for member in read_index(out).runs]
    if busy := [name for name in folders if RunFolder(out / name).in_use]:
        raise UsageError(f"Another process is running in {out / busy[0]}. Wait for it.")
    return move_aside(out, [*folders, EXPERIMENT]) if folders else None


def _read_spending(out: Path) -> dict[str, float]:
    spent = {}
    for member in read_index(out).runs:
        with suppress(UsageError):  # not started
            spent[member.folder] = spent_usd(open_run(out / member.folder))
    return spent
