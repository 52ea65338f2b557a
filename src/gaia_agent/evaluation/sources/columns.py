"""Decides which column of a task file holds which field of a task."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from gaia_agent.errors import UsageError
from gaia_agent.util.listing import listing

# The usual headings of each field, letters only. The first match is used; for `file`, all are.
_HEADINGS = {
    "id": "taskid id questionid",
    "question": "question problem prompt task query input",
    "answer": "finalanswer expectedanswer answer expected answers expectedanswers acceptedanswers "
    "goldanswer goldenanswers correctanswer referenceanswer groundtruth target",
    "level": "level difficulty",
    "file": "filename file attachment image imagepath audio filenames files attachments images",
    "path": "filepath",
    "notes": "annotatormetadata",
    "ignore": "",
}
_MAPPABLE = ("id", "question", "answer", "level", "file", "ignore")


@dataclass(frozen=True)
class ColumnMap:
    """`named` has the columns that the user gave for each field, in place of the usual headings."""

    named: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def parse(cls, entries: Iterable[str]) -> Self:
        """Reads `FIELD=COLUMN` entries. A field may go by any of its usual headings."""
        named: dict[str, list[str]] = {}
        for entry in entries:
            name, _, column = (part.strip() for part in entry.partition("="))
            key = heading_key(name)
            fields = [each for each in _MAPPABLE if key in (each, *_HEADINGS[each].split())]
            if not fields or not column:
                raise UsageError(
                    f"--map {entry} is not FIELD=COLUMN. The fields: {', '.join(_MAPPABLE)}."
                )
            named.setdefault(fields[0], []).append(column)
        return cls(named)

    def check(self, headings: Collection[str], file_name: str) -> None:
        present = set(map(_fold, headings))
        for column in (column for columns in self.named.values() for column in columns):
            if _fold(column) not in present:
                there = listing([heading for heading in headings if heading], 20)
                raise UsageError(f"{file_name} has no column {column!r}. Its columns: {there}.")

    def assign(self, headings: Collection[str], place: str) -> dict[str, list[str]]:
        """The headings that serve each field."""
        named = {_fold(column) for columns in self.named.values() for column in columns}
        free = [heading for heading in headings if _fold(heading) not in named]
        assigned = {name: _usual(name, free) for name in _HEADINGS}
        for name, columns in self.named.items():
            given = [h for column in columns for h in headings if _fold(h) == _fold(column)]
            assigned[name] = [*assigned[name], *given] if name == "file" else given
        for name in ("id", "question", "answer", "level"):
            if len(assigned[name]) > 1 and not (name == "answer" and name in self.named):
                raise UsageError(
                    f"{place}: the {name} could be in {listing(assigned[name])}. "
                    f"Choose with --map {name}=COLUMN."
                )
        return assigned

    def is_header(self, cells: Sequence[str]) -> bool:
        """Whether the row is the header.

        A title may hold a word such as `Task`, so it takes `Question` or two known headings.
        """
        if "question" in self.named:
            return _fold(self.named["question"][0]) in map(_fold, cells)
        found = {name for name in _HEADINGS if name in self.named or _usual(name, cells)}
        return "question" in found and (len(found) > 1 or "question" in map(_fold, cells))


def heading_key(heading: object) -> str:
    return re.sub("[^a-z]", "", str(heading).lower())


def _fold(heading: str) -> str:
    return heading.strip().casefold()


def _usual(name: str, headings: Iterable[str]) -> list[str]:
    keyed = [(heading_key(heading), heading) for heading in headings]
    matches = [[h for key, h in keyed if key == usual] for usual in _HEADINGS[name].split()]
    if name == "file":
        return [heading for match in matches for heading in match]
    first = next(filter(None, matches), [])
    return [heading for heading in first if not re.search(r"\d", heading)] or first
