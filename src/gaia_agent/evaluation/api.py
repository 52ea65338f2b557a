"""`gaia_agent.evaluate`: `gaia run` and `gaia score` from Python."""

import asyncio
import logging
import os
from collections.abc import Callable, Coroutine, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from gaia_agent.errors import CapReached
from gaia_agent.evaluation.running.experiment import run_models
from gaia_agent.evaluation.running.start import RunRequest
from gaia_agent.evaluation.running.updates import TaskEvent, Update
from gaia_agent.evaluation.scoring.experiment import ExperimentScore, score_models
from gaia_agent.evaluation.scoring.grader import grade
from gaia_agent.evaluation.scoring.score import Score, score
from gaia_agent.evaluation.scoring.scorer_verdicts import remember_rule
from gaia_agent.evaluation.scoring.scorers import choose_rule
from gaia_agent.evaluation.scoring.verdicts import HiddenAnswers
from gaia_agent.evaluation.sources.columns import ColumnMap
from gaia_agent.evaluation.storage.experiment import open_results, runs_of
from gaia_agent.evaluation.storage.run import Run, TaskResult
from gaia_agent.evaluation.tasks import Selection, Shard
from gaia_agent.events import Event, Notice
from gaia_agent.settings import Settings

if TYPE_CHECKING:
    from gaia_agent.agent.agent import Agent

log = logging.getLogger(__name__)

T = TypeVar("T")
AnyPath = str | os.PathLike[str]
Strings = str | Iterable[str]


def evaluate(
    source: AnyPath,
    out: AnyPath,
    *,
    agent: "Agent | None" = None,
    model: Strings = (),
    repeats: int | None = None,
    level: int | str | None = None,
    ids: Strings = (),
    limit: int | None = None,
    random: bool = False,
    shard: str | None = None,
    redo: Strings = (),
    hint: str | None = None,
    map: Mapping[str, Strings] | None = None,
    workers: int | None = None,
    max_usd: float | None = None,
    fresh: bool = False,
    replay: AnyPath | None = None,
    rule: str | None = None,
    scorer: AnyPath | Callable[..., object] | None = None,
    by: Strings = (),
) -> Score | ExperimentScore | None:
    """Runs the tasks into `out` and scores them. The same call resumes.

    The options are those of `gaia run` and `gaia score`. `agent` gives the settings, chat model,
    tools and instructions. The result has the fields of `gaia score --json`, and is None when the
    answers are hidden. A run that a cap or a quota stopped is scored as `incomplete`.
    """
    parts = agent._parts if agent else {}
    flags = {"runs.workers": workers, "runs.usd": max_usd}
    settings = agent.settings if agent else Settings.load()
    settings = settings.changed({key: value for key, value in flags.items() if value is not None})
    chosen = choose_rule(
        rule or "leaderboard", Path(scorer) if isinstance(scorer, os.PathLike) else scorer
    )
    request = RunRequest(
        os.fspath(source),
        Path(out),
        Selection(level, _as_list(ids, ","), limit, random, Shard.parse(shard) if shard else None),
        fresh,
        Path(replay) if replay else None,
        _as_list(redo, ","),
        ColumnMap.parse(
            f"{k}={c}" for k, columns in (map or {}).items() for c in _as_list(columns)
        ),
        chosen if rule or scorer else None,
        hint,
    )

    async def work() -> Score | ExperimentScore:
        outcomes = await run_models(settings, request, _as_list(model), repeats, _log, **parts)
        stops = list(dict.fromkeys(one.stop.message for one in outcomes if one.stop))
        results = open_results(request.out)
        remember_rule(runs_of(results), chosen)
        scored_by, capped = chosen, False
        try:
            if chosen == "judge":
                await grade(runs_of(results), settings, _log_event, parts.get("model"))
        except CapReached as error:
            scored_by, capped = "leaderboard", True
            stops.append(f"{error} This score is by the leaderboard rule.")
        scoring = score if isinstance(results, Run) else score_models
        scored = scoring(results, settings, scored_by, by=_as_list(by))  # type: ignore[arg-type]
        incomplete = scored.incomplete or capped
        return scored.model_copy(
            update={"notes": [*scored.notes, *stops], "incomplete": incomplete}
        )

    try:
        return _complete(work())
    except HiddenAnswers as hidden:
        log.warning("%s", hidden)
        return None


def _as_list(names: Strings, separator: str | None = None) -> list[str]:
    if isinstance(names, str):
        names = names.split(separator) if separator else [names]
    return [str(name).strip() for name in names]


def _log(update: Update) -> None:
    if isinstance(update, TaskEvent):
        _log_event(update.event)
    elif isinstance(update, TaskResult):
        log.info("%s %s: %s", update.task_id, update.status, update.answer or update.error)


def _log_event(event: Event) -> None:
    if isinstance(event, Notice):
        log.log(logging.WARNING if event.warning else logging.INFO, "%s", event.text)


def _complete(work: Coroutine[Any, Any, T]) -> T:
    """On a thread of its own, since a notebook's loop is already running. Ctrl-C cancels it."""
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(work)
        try:
            return thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)
