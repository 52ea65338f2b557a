"""Writes a new run's folder, or brings an earlier one up to date with its source."""

from gaia_agent.common.meter import Meter
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.evaluation.storage.manifest import Manifest, changed_settings
from gaia_agent.evaluation.storage.run import Run, TaskResult, open_run
from gaia_agent.evaluation.tasks import Task, TaskSource
from gaia_agent.util.listing import listing


def open_and_repair(folder: RunFolder, meter: Meter) -> Run:
    """Opens the run and rebuilds lost results from the traces, so none is paid for again."""
    run = open_run(folder.path)
    problems = list(run.damaged_source)
    if run.damaged_results:
        problems.append(f"damaged lines move to {folder.results.path.name}.damaged")
    folder.results.repair(TaskResult.model_validate)
    lost = [] if run.manifest.replay_of else run.find_lost_results()  # a replay runs them again
    if lost:
        problems.append(f"{len(lost)} lost results are restored from the traces")
    for result in lost:
        folder.results.append({"task_id": result.task_id} | result.model_dump(), durably=True)
    if problems:
        meter.notice(f"Repairing the run: {'; '.join(problems)}.", warning=True)
    return open_run(folder.path) if problems else run


def initialise(
    folder: RunFolder, earlier: Run | None, manifest: Manifest, source: TaskSource, meter: Meter
) -> Run:
    tasks, expected, columns = list(source.tasks), dict(source.expected), dict(source.columns)
    if earlier:
        _refuse_another_run(earlier, manifest, source)
        for task in _edited_tasks(earlier, source):
            folder.discard_steps(task.task_id, earlier.current_try(task.task_id))
        # Keep tasks that were removed from the source, so that removing them cannot raise the
        # score.
        present = {task.task_id for task in tasks}
        tasks += [task for task in earlier.tasks if task.task_id not in present]
        expected |= {k: v for k, v in folder.expected().items() if k not in present}
        columns = folder.columns() | columns
        _warn_of_changes(earlier, manifest, meter)
        manifest = earlier.manifest.with_resume(manifest, len(earlier.answered))
    folder.save(manifest, tasks, expected, columns)
    folder.results.path.touch()
    return open_run(folder.path)


def _warn_of_changes(earlier: Run, manifest: Manifest, meter: Meter) -> None:
    current = manifest.setups()[-1]
    changed = changed_settings(current, earlier.setups_used(), earlier.models)
    if earlier.answered and changed:
        meter.notice(
            f"The kept answers were made with other settings ({listing(changed)}); the manifest "
            "notes it. To make them again, use --redo IDS, --redo wrong or --fresh.",
            warning=True,
        )


def _refuse_another_run(earlier: Run, manifest: Manifest, source: TaskSource) -> None:
    was, listed = earlier.manifest, {task.task_id for task in earlier.listed}
    answered = {result.task_id for result in earlier.history if result.has_answer}
    unrelated = listed and listed.isdisjoint(task.task_id for task in source.tasks)
    if was.source.kind != source.kind or unrelated:
        problem = f"holds a run of other tasks ({was.source.name})"
    elif source.kind == "practice" and was.source.revision != source.revision:
        problem = f"holds other practice tasks ({was.source.revision}, not {source.revision})"
    elif bool(was.replay_of) != bool(manifest.replay_of):
        problem = "holds a replay" if was.replay_of else "holds a real run, not a replay"
    elif manifest.shard and was.shard != manifest.shard:
        problem = f"holds {f'shard {was.shard}' if was.shard else 'a run that is no shard'}"
    elif was.shard and not all(map(was.shard.has, manifest.task_ids)):
        problem = f"holds shard {was.shard}, and resumes with --shard {was.shard}"
    elif stale := [t.task_id for t in _edited_tasks(earlier, source) if t.task_id in answered]:
        problem = f"holds answers to tasks whose question or file has changed ({listing(stale)})"
    else:
        return
    raise UsageError(f"{earlier.folder.path} {problem}. Give another --out, or add --fresh.")


def _edited_tasks(earlier: Run, source: TaskSource) -> list[Task]:
    asked = {task.task_id: (task.question, task.file_names) for task in earlier.listed}
    return [
        task
        for task in source.tasks
        if asked.get(task.task_id) not in (None, (task.question, task.file_names))
    ]
