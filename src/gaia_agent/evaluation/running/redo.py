"""Starts new tries of finished tasks, and goes back to earlier tries. No try is deleted."""

from collections.abc import Sequence
from pathlib import Path

from gaia_agent.common.meter import Meter
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.scoring.scorer_verdicts import saved_scorer_verdicts
from gaia_agent.evaluation.scoring.scorers import Rule
from gaia_agent.evaluation.scoring.spending import journal_meter
from gaia_agent.evaluation.scoring.verdicts import verdicts
from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.evaluation.storage.manifest import Redo, now
from gaia_agent.evaluation.storage.run import Run, TaskResult, open_run
from gaia_agent.evaluation.tasks import Task, find_task
from gaia_agent.util.listing import listing

WRONG = "wrong"


def named_tasks(
    run: Run, names: Sequence[str], rule: Rule | None, tasks: Sequence[Task], meter: Meter
) -> set[str]:
    """The ids that `--redo` names: `wrong`, or ids and their beginnings."""
    if list(names) != [WRONG]:
        return {find_task(tasks, name).task_id for name in names}
    # Prefer a scorer's or grader's verdicts: the exact rule would mark some right answers wrong.
    if rule is None and run.folder.scorer_verdicts.path.exists():
        meter.notice("Using your scorer's saved verdicts. To change that, give --rule or --scorer.")
        right, flag = saved_scorer_verdicts(run), "--scorer"
    else:
        rule = rule or ("judge" if run.folder.grades.path.exists() else "leaderboard")
        right = {verdict.task_id: verdict.right for verdict in verdicts(run, rule)}
        flag = "--rule judge" if rule == "judge" else "--scorer"
    if ungraded := [task_id for task_id in right if right[task_id] is None]:
        meter.notice(
            f"Not redone, as they have no verdict: {listing(ungraded)}. To get one, use gaia "
            f"score {flag}.",
            warning=True,
        )
    return {task_id for task_id in right if right[task_id] is False}


def begin_tries(run: Run, task_ids: Sequence[str], hint: str | None = None) -> Run:
    """Notes the new tries in the manifest, so that any resume finishes them.

    Repeating a redo that was interrupted only resumes it, and pays for no task a third time.
    """
    resumed = _resumed_tasks(run, task_ids, hint)
    tries = {}
    for task_id in task_ids:
        if task_id in resumed:
            continue
        if _has_begun(run, task_id):
            tries[task_id] = _next_number(run, task_id)
            if task_id in run.pending or task_id not in run.latest:  # it was killed
                _record_given_up(run, task_id, "Given up for a new try.")
        elif hint:
            tries[task_id] = run.current_try(task_id)
    if tries:
        for task_id, number in tries.items():
            run.folder.discard_steps(task_id, number)
        redos = [*run.manifest.redos, Redo(at=now(), tries=tries, hint=hint)]
        run.folder.save_manifest(run.manifest.model_copy(update={"redos": redos}))
    return open_run(run.folder.path)


def _resumed_tasks(run: Run, task_ids: Sequence[str], hint: str | None) -> set[str]:
    """The tasks of an unfinished redo. A different hint starts a new redo instead."""
    resumed = {key for key in run.pending if hint in (None, run.hints[key, run.pending[key]])}
    if run.manifest.redos and hint in (None, (last := run.manifest.redos[-1]).hint):
        stopped = {key for key, result in run.latest.items() if result.interrupted}
        if last.tries.keys() & task_ids & (stopped | run.pending.keys()):
            resumed.update(last.tries)
    return resumed


def _has_begun(run: Run, task_id: str) -> bool:
    """Whether the task's current try has reached the agent, or ended trying to."""
    if task_id not in run.pending and task_id in run.results:
        return run.results[task_id].status != "attachment_missing"
    return run.folder.trace(task_id, run.current_try(task_id)).path.exists()


def _next_number(run: Run, task_id: str) -> int:
    ended = [result.try_number for result in run.tries.get(task_id, [])]
    return max([*ended, run.current_try(task_id)]) + 1


def restore_try(path: Path, task_name: str, try_number: int | None = None) -> TaskResult:
    """Makes another try count: by default the latest earlier one that has an answer."""
    folder = RunFolder(path.expanduser())
    folder.manifest()  # locking would create a folder that is not there
    with folder.locked():
        run = open_run(folder.path)
        task_id = run.task(task_name).task_id
        answered = {one.try_number: one for one in run.tries.get(task_id, []) if one.has_answer}
        earlier = [number for number in answered if number < run.current_try(task_id)]
        wanted = max(earlier, default=0) if try_number is None else try_number
        if wanted not in answered:
            which = "earlier try" if try_number is None else f"try {try_number}"
            there = ", ".join(map(str, answered)) or "none"
            raise UsageError(f"{task_id} has no {which} with an answer. Tries with one: {there}.")
        if task_id in run.pending:
            _give_up(run, task_id)
        folder.results.append({"task_id": task_id} | answered[wanted].model_dump(), durably=True)
        return answered[wanted]


def _give_up(run: Run, task_id: str) -> None:
    """Ends a pending try, so that no resume runs it. One that was killed keeps its cost."""
    if journal_meter(run, task_id).models:
        _record_given_up(run, task_id, "Given up for an earlier try.")
        return
    pending = (task_id, run.pending[task_id])
    redos = []
    for redo in run.manifest.redos:
        tries = dict(item for item in redo.tries.items() if item != pending)
        redos.append(redo.model_copy(update={"tries": tries}))
    run.folder.save_manifest(run.manifest.model_copy(update={"redos": redos}))


def _record_given_up(run: Run, task_id: str, reason: str) -> None:
    meter, number = journal_meter(run, task_id), run.current_try(task_id)
    result = TaskResult(
        task_id=task_id,
        try_number=number,
        hint=run.hints.get((task_id, number)),
        status="cancelled",
        error=reason,
        usage=meter.usage,
        known_usd=meter.known_usd,
        finished_at=now(),
    )
    run.folder.results.append({"task_id": task_id} | result.model_dump(), durably=True)
