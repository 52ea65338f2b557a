"""Splits verdicts by level, confidence or a column of the task file, and tallies each part."""

import re
from collections.abc import Callable, Sequence

from gaia_agent.errors import UsageError
from gaia_agent.evaluation.scoring.verdicts import Tally, Verdict, group_by, tally
from gaia_agent.evaluation.storage.run import Run
from gaia_agent.util.listing import listing

_BUILT_IN = ("level", "attachment", "confidence", "status")
_RANKED_WORDS = ("high", "easy", "medium", "hard", "low")


def breakdown(judged: Sequence[Verdict], column: str, runs: Sequence[Run] = ()) -> dict[str, Tally]:
    """Tallies by a column. A task file's column overrides a built-in one of the same name."""
    groups = group_by(judged, _reader(column, runs))
    return {name: tally(groups[name]) for name in sorted(groups, key=_natural_order)}


def _reader(column: str, runs: Sequence[Run]) -> Callable[[Verdict], str]:
    cells = {task_id: row for run in runs for task_id, row in run.folder.columns().items()}
    headings = list(dict.fromkeys(heading for row in cells.values() for heading in row))
    wanted = column.strip().casefold()
    found = [heading for heading in headings if heading.casefold() == wanted] or [
        heading for heading in headings if heading.casefold().endswith(f".{wanted}")
    ]
    if len(found) == 1 and wanted != "level":
        return lambda verdict: cells.get(verdict.task_id, {}).get(found[0]) or "none"
    if wanted in _BUILT_IN:
        return lambda verdict: "none" if (v := getattr(verdict, wanted)) is None else str(v)
    there = listing(found or [*_BUILT_IN, *headings], 30)
    raise UsageError(f"--by {column} does not match exactly one column. Choose from {there}.")


def _natural_order(name: str) -> tuple[bool, int, str]:
    word = name.casefold()
    rank = _RANKED_WORDS.index(word) if word in _RANKED_WORDS else -1
    return name == "none", rank, re.sub(r"\d+", lambda digits: digits[0].zfill(12), word)
