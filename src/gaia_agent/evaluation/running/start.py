"""Starts or resumes a run."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaia_agent.agent.prompts import hashes, texts
from gaia_agent.common.meter import Meter
from gaia_agent.errors import GaiaError, UsageError
from gaia_agent.evaluation.leaks import check_run_path
from gaia_agent.evaluation.running.order import cheapest_first
from gaia_agent.evaluation.running.redo import begin_tries, named_tasks
from gaia_agent.evaluation.running.resume import initialise, open_and_repair
from gaia_agent.evaluation.running.updates import RunListener, RunOutcome, TaskEvent
from gaia_agent.evaluation.scoring.scorers import Rule
from gaia_agent.evaluation.scoring.spending import RunCap, spent_usd
from gaia_agent.evaluation.sources.columns import ColumnMap
from gaia_agent.evaluation.storage.experiment import is_experiment
from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.evaluation.storage.manifest import (
    Manifest,
    Origin,
    now,
    public_settings,
    significant,
)
from gaia_agent.evaluation.storage.run import Run, open_run
from gaia_agent.evaluation.tasks import Selection, Task, TaskSource
from gaia_agent.events import ignore
from gaia_agent.settings import Settings
from gaia_agent.util.listing import listing
from gaia_agent.web import contact

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from gaia_agent.agent.engine import Engine
    from gaia_agent.models import Models

_ROLES = ("solver", "formatter", "judge", "vision", "audio", "math")
# Settings that change the requests to the model, and so can make a replay depart.
_REQUEST_KEYS = (
    "prompt_",
    "project.",
    "formatter.",
    "effort.",
    "specialists.",
    "examples.enabled",
    "readers.",
)


@dataclass(frozen=True)
class RunRequest:
    """`source` is `course`, `validation`, `test`, a practice tier, or a task file or folder.

    `redo` is task ids, or `["wrong"]`. Only those tasks run, each as a new try from the start.
    `rule` says which are wrong; without one, the way that the run was scored does. The new tries
    get `hint` after their question.
    """

    source: str
    out: Path
    selection: Selection = field(default_factory=Selection)
    fresh: bool = False
    replay: Path | None = None
    redo: Sequence[str] = ()
    columns: ColumnMap = field(default_factory=ColumnMap)
    rule: Rule | None = None
    hint: str | None = None


async def run_tasks(
    settings: Settings,
    request: RunRequest,
    listener: RunListener = ignore,
    *,
    model: "BaseChatModel | None" = None,
    tools: Sequence[Any] = (),
    instructions: str | None = None,
    other_runs_usd: float = 0.0,
) -> RunOutcome:
    """Runs the selected tasks that have no answer yet. Cancelling it loses no finished step.

    `other_runs_usd` is what the other runs that share the cap have spent.
    """
    from gaia_agent.agent.engine import Engine
    from gaia_agent.evaluation.running.replay import recorded_source
    from gaia_agent.evaluation.running.runner import Runner
    from gaia_agent.evaluation.sources.lookup import open_source

    meter = Meter(lambda event: listener(TaskEvent(None, event)))
    folder = RunFolder(request.out.expanduser())
    name, columns, recorded = request.source, request.columns, _open_recording(request)
    _check_request(request, folder)
    async with AsyncExitStack() as stack:
        if recorded:
            source = await asyncio.to_thread(recorded_source, name, recorded, settings, columns)
        else:
            source = await stack.enter_async_context(open_source(name, settings, meter, columns))
        candidates = _candidates(source, recorded)
        request.selection.pick(candidates)  # raise on a bad selection before moving the run
        check_run_path(folder.path, candidates)
        settings = settings.changed(
            {"web.grounded": settings.web.grounded and settings.runs.grounded}
        )
        for_engine = _engine_settings(settings, source, is_replay=bool(recorded))
        engine = await stack.enter_async_context(Engine(for_engine, model, tools, instructions))
        models = recorded.manifest.models if recorded else _models(engine)
        if not recorded:
            check_priced(engine.services.models)
        stack.enter_context(folder.locked())
        try:
            if aside := folder.set_aside() if request.fresh else None:
                meter.notice(f"The earlier run is now in {aside}.")
            earlier = open_and_repair(folder, meter) if folder.is_run else None
            tasks = _select_tasks(request, candidates, earlier, meter)
            manifest = _manifest(settings, engine, models, source, tasks, recorded)
            if shard := request.selection.shard:
                whole = [task.task_id for task in request.selection.before_sharding(candidates)]
                manifest = manifest.model_copy(update={"shard": shard, "sharded_ids": whole})
            run = await asyncio.to_thread(initialise, folder, earlier, manifest, source, meter)
            if request.redo:
                task_ids = [task.task_id for task in tasks]
                run = await asyncio.to_thread(begin_tries, run, task_ids, request.hint)
        except OSError as error:
            raise GaiaError(f"Cannot write in {folder.path}: {error.strerror}.") from None
        if recorded:
            _warn_of_changes(recorded, manifest, meter)
        elif unanswered := [task for task in tasks if task.task_id not in run.kept]:
            easy = all(task.level == 1 for task in unanswered)
            meter.notice(engine.services.models.estimate(len(unanswered), easy=easy))
            if engine.services.models.may_be_rationed("solver"):
                tasks = cheapest_first(tasks, run)
            await _prepare(engine, source, meter)
        cap = None
        if settings.runs.usd is not None and not recorded:
            spent = other_runs_usd + await asyncio.to_thread(spent_usd, run)
            cap = RunCap(settings.runs.usd, spent)
        runner = Runner(engine, source, run, recorded, listener, cap)
        await runner.run(tasks)
        run = await asyncio.to_thread(open_run, folder.path)
        return RunOutcome(run, runner.progress(), runner.results, runner.stop)


def check_priced(models: "Models") -> None:
    """Refuses a solver of unknown price under a cap. A run's cap of 0 starts no task anyway."""
    if models.settings.runs.usd:
        models.check_priced("solver", "--max-usd (runs.usd)")
    if models.settings.limits.usd is not None:
        models.check_priced("solver", "limits.usd")


def _engine_settings(settings: Settings, source: TaskSource, *, is_replay: bool) -> Settings:
    """A replay starts no MCP server, since the recording holds their results."""
    settings = settings.changed(source.overrides)
    if not is_replay:
        return settings
    return settings.model_copy(update={"mcp": settings.mcp.model_copy(update={"servers": {}})})


def _check_request(request: RunRequest, folder: RunFolder) -> None:
    if is_experiment(folder.path):
        raise UsageError(f"{folder.path} holds several runs. Resume with --model or --repeats.")
    if request.redo and (request.fresh or request.replay):
        raise UsageError("--redo adds to a run, so it cannot go with --fresh or --replay.")
    if request.hint is not None and not request.redo:
        raise UsageError("--hint goes with --redo, as in --redo ID --hint TEXT.")
    if request.hint is not None and not request.hint.strip():
        raise UsageError("The hint is empty. Say what the agent should know, or leave out --hint.")
    if request.redo and not folder.is_run:
        raise UsageError(f"{folder.path} holds no run to redo tasks in. Check --out.")


def _open_recording(request: RunRequest) -> Run | None:
    if request.replay is None:
        return None
    if request.replay.expanduser().resolve() == request.out.expanduser().resolve():
        raise UsageError("A replay would overwrite its own recording. Give --out a new folder.")
    return open_run(request.replay)


def _candidates(source: TaskSource, recorded: Run | None) -> list[Task]:
    only = set(recorded.manifest.task_ids) if recorded else None
    return [task for task in source.tasks if only is None or task.task_id in only]


def _select_tasks(
    request: RunRequest, candidates: list[Task], earlier: Run | None, meter: Meter
) -> list[Task]:
    tasks = request.selection.pick(candidates, earlier.kept if earlier else ())
    if not (earlier and request.redo):
        return tasks
    named = named_tasks(earlier, request.redo, request.rule, candidates, meter)
    if outside := sorted(named - {task.task_id for task in tasks}):
        text = f"Not redone, as this command does not select them: {listing(outside)}."
        meter.notice(text, warning=True)
    return [task for task in tasks if task.task_id in named]


def _models(engine: "Engine") -> dict[str, list[str]]:
    pool = engine.services.models
    return {role: pool.names(role) for role in _ROLES if pool.has(role)}


def _manifest(
    settings: Settings,
    engine: "Engine",
    models: dict[str, list[str]],
    source: TaskSource,
    tasks: list[Task],
    recorded: Run | None,
) -> Manifest:
    return Manifest(
        product_version=version("gaia-agent"),
        created=now(),
        source=Origin(
            kind=source.kind,
            name=source.name,
            revision=source.revision,
            overrides=dict(source.overrides),
        ),
        replay_of=recorded.name if recorded else None,
        models=models,
        prompt_hashes=hashes(),
        prompts=texts(),
        project={key: engine.services.redact(text) for key, text in engine.project.record.items()},
        task_ids=[task.task_id for task in tasks],
        settings=public_settings(settings),
    )


def _warn_of_changes(recorded: Run, manifest: Manifest, meter: Meter) -> None:
    changed = significant(recorded.manifest.changes_to(manifest))
    if relevant := [key for key in changed if key.startswith(_REQUEST_KEYS)]:
        meter.notice(f"Changed since the recording: {listing(relevant)}.", warning=True)


async def _prepare(engine: "Engine", source: TaskSource, meter: Meter) -> None:
    settings = engine.settings
    if source.expected and settings.sandbox.mode == "process":
        meter.notice(
            "With sandbox.mode: process, the model's code can open any of your files, the tasks' "
            "answers too. The score will say so.",
            warning=True,
        )
    if contact.is_missing(settings.web):
        meter.notice(contact.ADVICE, warning=True)
    if settings.examples.enabled and settings.effort.default != "quick":
        models = engine.services.models
        with suppress(GaiaError):  # each task will report it
            await models.prepare("solver", meter)
        if not models.is_compact("solver"):  # the compact profile uses example turns instead
            await engine.services.retrieval.prepare(meter)
