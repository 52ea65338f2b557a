"""Reads task files, and checks every row before any model is called."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from gaia_agent.errors import UsageError
from gaia_agent.evaluation.sources.cells import nested_cells
from gaia_agent.evaluation.sources.columns import ColumnMap
from gaia_agent.evaluation.sources.records import Record, read_records
from gaia_agent.evaluation.sources.rows import (
    TaskEntry,
    may_be_attachment,
    read_row,
    stays_inside,
    unused_attachment,
)
from gaia_agent.util.listing import listing

_SUFFIXES = (".parquet", ".jsonl", ".ndjson", ".json", ".csv", ".tsv")
USUAL_COLUMNS = ColumnMap()


def read_task_file(
    path: Path, max_mb: float, columns: ColumnMap = USUAL_COLUMNS
) -> list[TaskEntry]:
    rows = checked_rows(task_records(path, max_mb, columns), str(path), columns, needs_ids=False)
    _refuse_unused_files(rows, path)
    return rows


def task_records(path: Path, max_mb: float, columns: ColumnMap = USUAL_COLUMNS) -> Iterator[Record]:
    try:
        if path.stat().st_size > max_mb * 1e6:
            raise UsageError(f"{path} is over {max_mb:g} MB; split it or raise runs.task_file_mb.")
        return read_records(path.read_bytes(), str(path), _header_test(columns))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def parse_tasks(data: bytes, name: str) -> list[TaskEntry]:
    return checked_rows(read_records(data, name, _header_test(USUAL_COLUMNS)), name)


def checked_rows(
    records: Iterable[Record],
    name: str,
    columns: ColumnMap = USUAL_COLUMNS,
    *,
    needs_ids: bool = True,
) -> list[TaskEntry]:
    """Without `needs_ids`, a row that lacks an id gets one from its question and files."""
    rows: dict[str, TaskEntry] = {}
    copies: Counter[str] = Counter()
    for row in _rows(records, name, columns):
        task_id = row.task.task_id
        if needs_ids and not row.has_own_id:
            raise UsageError(f"{row.place}: the task_id is missing. Add it, or remove the row.")
        copies[task_id] += 1
        if copies[task_id] > 1 and not row.has_own_id:
            task = row.task.model_copy(update={"task_id": f"{task_id}-{copies[task_id]}"})
            rows[task.task_id] = replace(row, task=task)
        elif (first := rows.setdefault(task_id, row)) is not row:
            raise UsageError(
                f"{row.place}: the task_id {task_id!r} is already on "
                f"{first.place.rpartition(', ')[2]}. Give each task its own."
            )
    if not rows:
        raise UsageError(f"{name} holds no tasks. Each needs a Question.")
    return list(rows.values())


def find_task_file(path: Path, max_mb: float) -> Path:
    """The path itself, or the one task file in that folder. Attachments may be CSV or JSON too."""
    if not path.is_dir():
        return path
    for stem in ("metadata", "tasks"):
        for suffix in _SUFFIXES:
            if (usual := path / f"{stem}{suffix}").is_file():
                return usual
    files = sorted(p for p in path.iterdir() if p.suffix.lower() in _SUFFIXES and p.is_file())
    if len(files) == 1:
        return files[0]
    if len(found := [file for file in files if _is_task_file(file, max_mb)]) == 1:
        return found[0]
    if others := found or files or sorted(path.glob("*/*/metadata.parquet")):
        names = listing([str(file) for file in others])
        raise UsageError(f"Cannot tell which file in {path} holds the tasks. Name one: {names}.")
    raise UsageError(f"{path} holds no JSON Lines, Parquet or CSV file. Name a task file.")


def find_attachment(row: TaskEntry, name: str, task_file: Path) -> Path | None:
    """Looks beside the task file, and where `file_path` points from the dataset's root."""
    places = [task_file.parent / name]
    if name == row.task.file_name and row.file_path and stays_inside(row.file_path):
        places.append(task_file.parent / row.file_path)
    for place in filter(Path.is_file, places):
        if place.samefile(task_file):
            raise UsageError(
                f"{row.place}: the attachment is the task file, which holds the answers. "
                "Attach another file."
            )
        return place
    return None


def _rows(records: Iterable[Record], name: str, columns: ColumnMap) -> Iterator[TaskEntry]:
    table = []
    for place, record in records:
        if not isinstance(record, dict):
            raise UsageError(f'{place}: not a task. Write {{"task_id": "…", "Question": "…"}}.')
        table.append((place, record | dict(nested_cells(record))))
    if table:
        columns.check(dict.fromkeys(heading for _, cells in table for heading in cells), name)
    assigned: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for place, cells in table:
        if (headings := tuple(cells)) not in assigned:
            assigned[headings] = columns.assign(headings, place)
        yield read_row(place, cells, assigned[headings])


def _header_test(columns: ColumnMap) -> Callable[[list[str]], bool]:
    """Makes a test for header rows. After the first, only an exact repeat of it passes.

    Otherwise a task whose answer is `question` would be taken for a header.
    """
    header: list[str] = []

    def is_header(cells: list[str]) -> bool:
        filled = [cell.strip() for cell in cells if cell.strip()]
        if not header and columns.is_header(filled):
            header.extend(filled)
        return bool(header) and filled == header

    return is_header


def _refuse_unused_files(rows: Iterable[TaskEntry], task_file: Path) -> None:
    """A column that names files beside the task file is an attachment, whatever its heading."""

    @cache
    def is_file(name: str) -> bool:
        with suppress(OSError, ValueError):
            path = task_file.parent / name
            return stays_inside(name) and path.is_file() and not path.samefile(task_file)
        return False

    for row in rows:
        for heading, text in row.columns.items():
            unused = heading not in row.ignored and text not in row.task.file_names
            if (
                unused
                and "." in text
                and may_be_attachment(heading)
                and is_file(text.split(", ")[0])
            ):
                raise unused_attachment(row.place, heading)


def _is_task_file(path: Path, max_mb: float) -> bool:
    with suppress(UsageError):
        return bool(read_task_file(path, max_mb))
    return False
