"""Tasks, where they come from, and which of them a run takes."""

import hashlib
import random
import re
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Self

from pydantic import BaseModel

from gaia_agent.errors import GaiaError, UsageError
from gaia_agent.util.listing import listing

SourceKind = Literal["course", "dataset", "file", "practice"]
Level = int | str
# One answer, or several that are all accepted.
Expected = str | list[str]

_ATTACHMENT_KINDS = {
    "spreadsheet": "xlsx xlsm xls ods csv tsv parquet",
    "document": "pdf docx doc odt rtf pptx ppt odp txt md html",
    "picture": "png jpg jpeg gif webp bmp tif tiff",
    "audio": "mp3 wav m4a flac ogg",
    "video": "mp4 mov mkv webm avi",
    "archive": "zip tar gz tgz",
    "code": "py js c cpp java sh ipynb",
    "data": "json jsonl jsonld xml yaml pdb",
}


class AttachmentMissing(GaiaError):
    """A task's file is unavailable. The message says how to get it."""


class Task(BaseModel, frozen=True):
    """A task without its expected answer, which is stored separately."""

    task_id: str
    question: str
    level: Level | None = None
    file_name: str = ""
    more_files: tuple[str, ...] = ()

    @property
    def file_names(self) -> list[str]:
        return [self.file_name, *self.more_files] if self.file_name else []

    @property
    def attachment_kind(self) -> str:
        if not self.file_name:
            return "none"
        suffix = PurePosixPath(self.file_name).suffix.lower().lstrip(".")
        kinds = (kind for kind, suffixes in _ATTACHMENT_KINDS.items() if suffix in suffixes.split())
        return next(kinds, "other")


@dataclass(frozen=True)
class TaskSource:
    """An open source of tasks.

    `fetch` writes the file that a task's `file_name` names to the given path, or raises
    `AttachmentMissing`. `expected` lacks the tasks whose answers are hidden. `overrides` are
    settings that apply while its tasks run. `columns` has each task's other cells, by task id.
    `is_private` is for a user's own task file, whose attachments must not leave by an address.
    """

    kind: SourceKind
    name: str
    tasks: Sequence[Task]
    fetch: Callable[[Task, Path], Awaitable[None]]
    expected: Mapping[str, Expected] = field(default_factory=dict, repr=False)
    revision: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    is_private: bool = False


class Shard(BaseModel, frozen=True):
    """Share `number` of `count`, from 1. A task's share depends on its id alone."""

    number: int
    count: int

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise UsageError(f"--shard {text} is invalid. Give I/N with I from 1 to N, as in 1/4.")
        return cls(number=int(found[1]), count=int(found[2]))

    def has(self, task_id: str) -> bool:
        digest = hashlib.sha256(task_id.encode()).digest()
        return int.from_bytes(digest) % self.count == self.number - 1

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"


@dataclass(frozen=True)
class Selection:
    """`at_random` takes one of the selected tasks, an unfinished one if there is any.

    `shard` applies last, so that the shards of one selection add up to it.
    """

    level: Level | None = None
    ids: Sequence[str] = ()
    limit: int | None = None
    at_random: bool = False
    shard: Shard | None = None

    def pick(self, tasks: Sequence[Task], finished: Collection[str] = ()) -> list[Task]:
        picked = self.before_sharding(tasks)
        if self.at_random and self.shard:
            raise UsageError("--random takes one task, which --shard cannot share out. Drop one.")
        if self.at_random:
            return [random.choice([t for t in picked if t.task_id not in finished] or picked)]
        return [task for task in picked if not self.shard or self.shard.has(task.task_id)]

    def before_sharding(self, tasks: Sequence[Task]) -> list[Task]:
        if self.limit is not None and self.limit < 1:
            raise UsageError(f"--limit {self.limit} selects no task; give 1 or more.")
        picked = list(tasks)
        if self.ids:
            wanted = {find_task(tasks, name).task_id for name in self.ids}
            picked = [task for task in tasks if task.task_id in wanted]
        levels = sorted({str(task.level) for task in picked if task.level is not None})
        if self.level is not None:
            level = str(parse_level(str(self.level))).casefold()
            picked = [t for t in picked if t.level is not None and str(t.level).casefold() == level]
        if not picked:
            there = listing(levels, 20) or "none"
            raise UsageError(f"--level {self.level} selects no task. The levels there: {there}.")
        return picked[: self.limit]


def parse_level(text: str) -> Level | None:
    """`Level 2` and `2.0` are the number 2. Other text is a level in words."""
    number = re.fullmatch(r"(?:level|l)?\s*(\d{1,3})(?:[.,]0+)?(?:e\+0+)?", text, re.IGNORECASE)
    return int(number[1]) if number else text or None


def accepted_answers(expected: Expected | None) -> list[str]:
    return [expected] if isinstance(expected, str) else expected or []


def find_task(tasks: Sequence[Task], name: str) -> Task:
    """The task with this id, or the only one whose id begins so."""
    name = name.strip()
    found = [task for task in tasks if task.task_id == name] or [
        task for task in tasks if len(name) >= 4 and task.task_id.startswith(name)
    ]
    if len(found) == 1:
        return found[0]
    problem = "Several tasks' ids begin with" if found else "No task has the id"
    raise UsageError(f"{problem} {name!r}. Ids: {listing([t.task_id for t in found or tasks])}.")
