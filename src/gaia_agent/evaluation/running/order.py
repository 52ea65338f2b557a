"""Orders tasks so that a limited quota gives the most answers."""

import re
from collections.abc import Sequence

from gaia_agent.evaluation.storage.run import Run
from gaia_agent.evaluation.tasks import Task

# Model calls beyond the first, roughly. A file usually holds all that its question needs.
_CALLS_FOR_ATTACHMENT = {"none": 0, "picture": 2, "audio": 2, "archive": 2, "video": 5}
_CALLS_FOR_OTHER_FILES = 1
_CALLS_FOR_A_LEVEL = 3
_CALLS_FOR_A_VIDEO_LINK = 5
_CALLS_FOR_A_SEARCH = 2
_MOST_LOOKUPS = 4

_VIDEO_LINK = re.compile(r"youtube\.com/|youtu\.be/|vimeo\.com/")
# What has to be looked up: an address, a year, or a name inside a sentence.
_LOOKUP = re.compile(r"https?://|\b(?:1[5-9]|20)\d\d\b|(?<=[a-z,] )[A-Z][a-z]")


def cheapest_first(tasks: Sequence[Task], run: Run) -> list[Task]:
    """Paused tasks come first, as their steps are paid for, and those that failed come last."""

    paused = {key for key, result in run.latest.items() if result.interrupted}
    failed = run.finished - run.answered - run.pending.keys()

    def rank(task: Task) -> tuple[bool, bool, int, int]:
        key = task.task_id
        return key not in paused, key in failed, likely_calls(task), len(task.question)

    return sorted(tasks, key=rank)


def likely_calls(task: Task) -> int:
    """A guess from the question's wording, level and attachment. It only orders tasks."""
    calls = _CALLS_FOR_ATTACHMENT.get(task.attachment_kind, _CALLS_FOR_OTHER_FILES)
    if isinstance(task.level, int):
        calls += _CALLS_FOR_A_LEVEL * task.level
    if _VIDEO_LINK.search(task.question):
        calls += _CALLS_FOR_A_VIDEO_LINK
    lookups = len(_LOOKUP.findall(task.question))
    if lookups and not task.file_name:
        calls += _CALLS_FOR_A_SEARCH + min(lookups, _MOST_LOOKUPS)
    return calls
