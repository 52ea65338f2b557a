"""Opens a source of tasks by its name, for as long as a run lasts."""

import asyncio
import hashlib
import shutil
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from gaia_agent.common.meter import Meter
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.sources.benchmarks import is_public_benchmark
from gaia_agent.evaluation.sources.columns import ColumnMap
from gaia_agent.evaluation.sources.course import Course
from gaia_agent.evaluation.sources.dataset import Dataset
from gaia_agent.evaluation.sources.http import TransferFailed
from gaia_agent.evaluation.sources.rows import TaskEntry
from gaia_agent.evaluation.sources.task_files import (
    USUAL_COLUMNS,
    find_attachment,
    find_task_file,
    read_task_file,
)
from gaia_agent.evaluation.tasks import AttachmentMissing, Expected, Task, TaskSource
from gaia_agent.settings import Settings

NAMED = ("course", "validation", "test", "practice", "practice-long")


def open_source(
    name: str, settings: Settings, meter: Meter, columns: ColumnMap = USUAL_COLUMNS
) -> AbstractAsyncContextManager[TaskSource]:
    """A folder that shares a source's name is reached as `./name`."""
    if name not in NAMED:
        return _open_file(Path(name).expanduser(), settings, columns)
    if columns.named:
        raise UsageError(f"--map is for task files, and {name} is not one. Leave it out.")
    if name.startswith("practice"):
        from gaia_agent.evaluation.practice import open_practice

        return open_practice(settings, name)
    return _open_course(settings) if name == "course" else _open_split(name, settings, meter)


@asynccontextmanager
async def _open_course(settings: Settings) -> AsyncIterator[TaskSource]:
    async with aclosing(Course(settings)) as course, aclosing(Dataset(settings)) as dataset:

        async def fetch(task: Task, target: Path) -> None:
            try:
                await course.fetch(task, target)
            except TransferFailed as failure:
                try:
                    await dataset.fetch_for_course(task, target)
                except AttachmentMissing as missing:
                    cause = f"answered {failure.status}" if failure.status else failure
                    raise AttachmentMissing(
                        f"The course API {cause} for this task's file. {missing}"
                    ) from None

        yield TaskSource("course", "course", await course.questions(), fetch)


@asynccontextmanager
async def _open_split(split: str, settings: Settings, meter: Meter) -> AsyncIterator[TaskSource]:
    async with aclosing(Dataset(settings)) as dataset:
        rows, revision = await dataset.split(split, meter)
        by_id = {row.task.task_id: row for row in rows}

        async def fetch(task: Task, target: Path) -> None:
            await dataset.fetch(by_id[task.task_id], split, revision, target)

        yield TaskSource("dataset", split, [r.task for r in rows], fetch, _answers(rows), revision)


@asynccontextmanager
async def _open_file(
    path: Path, settings: Settings, columns: ColumnMap
) -> AsyncIterator[TaskSource]:
    yield await asyncio.to_thread(file_source, path, settings, columns)


def file_source(path: Path, settings: Settings, columns: ColumnMap = USUAL_COLUMNS) -> TaskSource:
    """A task file, or a folder that holds one, with the attachments beside it."""
    if not path.exists():
        raise UsageError(f"There is no {path}. Give {', '.join(NAMED)}, or a task file or folder.")
    path = find_task_file(path, settings.runs.task_file_mb)
    rows = read_task_file(path, settings.runs.task_file_mb, columns)
    by_id = {row.task.task_id: row for row in rows}
    files = {
        (row.task.task_id, name): find_attachment(row, name, path)
        for row in rows
        for name in row.task.file_names
    }

    async def fetch(task: Task, target: Path) -> None:
        row = by_id[task.task_id]
        if data := row.inline.get(task.file_name):
            await asyncio.to_thread(target.write_bytes, data)
            return
        named = f"{path.name}, {row.place.rpartition(', ')[2]}, names {task.file_name}"
        if not (file := files[task.task_id, task.file_name]):
            raise AttachmentMissing(f"{named}, which is not there. Put it beside the task file.")
        try:
            file.open("rb").close()
        except OSError as error:
            raise AttachmentMissing(f"{named}, which cannot be read: {error.strerror}.") from None
        await asyncio.to_thread(shutil.copyfile, file, target)

    revision = f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()[:16]}"
    tasks, others = [row.task for row in rows], {key: row.columns for key, row in by_id.items()}
    source = TaskSource("file", path.name, tasks, fetch, _answers(rows), revision, columns=others)
    return replace(source, is_private=not is_public_benchmark(rows[0].headings))


def _answers(rows: Iterable[TaskEntry]) -> dict[str, Expected]:
    return {row.task.task_id: row.expected for row in rows if row.expected is not None}
