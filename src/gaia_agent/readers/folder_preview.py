"""Describes many files in few lines: those with the same folder, type and columns make a group."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from gaia_agent.readers.input_file import counted
from gaia_agent.readers.view.pages import clip

Columns = tuple[tuple[str, ...], ...]  # the column names of each table in a file

_WORD_END = re.compile(r"[\W_]")
_LEAST_SHARED = 4  # characters; a shorter start or end is not worth a pattern
# How many of a group's names, and how many characters of its columns, from most to least detail.
_DETAIL = ((40, 300), (8, 300), (4, 200), (4, 120), (3, 70), (3, 0))


@dataclass(frozen=True)
class _Group:
    names: list[str]
    columns: Columns
    opened: int  # how many of the files were seen to have these columns


def by_folder_and_type(names: Iterable[str]) -> list[list[str]]:
    found = defaultdict(list)
    for name in names:
        path = PurePosixPath(name)
        found[path.parent, path.suffix].append(name)
    return list(found.values())


def describe_files(names: Sequence[str], columns: Mapping[str, Columns], chars: int) -> str:
    """The most detail that fits. `columns` has those of the files that were opened."""
    sets = [(each, _split_by_columns(each, columns)) for each in _merge_folders(names, chars)]
    for most_names, column_chars in _DETAIL:
        text = "\n".join(_describe_set(*each, most_names, column_chars) for each in sets)
        if len(text) <= chars:
            break
    return clip(text, chars)


def _merge_folders(names: Sequence[str], chars: int) -> list[list[str]]:
    """Files by folder and type; or by type alone, where the folders are too many to name."""
    sets = by_folder_and_type(names)
    if sum(len(each[0]) + 20 for each in sets) <= chars // 2:
        return sets
    by_type = defaultdict(list)
    for name in names:
        by_type[PurePosixPath(name).suffix].append(name)
    return list(by_type.values())


def _split_by_columns(names: list[str], columns: Mapping[str, Columns]) -> list[_Group]:
    seen = [columns[name] for name in names if name in columns]
    if len(set(seen)) == 1:
        return [_Group(names, seen[0], len(seen))]
    alike = defaultdict(list)
    for name in names:
        alike[columns.get(name, ())].append(name)
    return [_Group(each, shared, len(each)) for shared, each in alike.items()]


def _describe_set(names: list[str], groups: list[_Group], most_names: int, chars: int) -> str:
    """A pattern, and what its `*` stands for in each group."""
    if len(names) == 1:
        return f"- {names[0]}{_describe_columns(groups[0], chars)}"
    start, end = _shared_ends(names)
    lines = []
    for group in groups:
        middles = [name[len(start) : len(name) - len(end)] for name in group.names]
        if len(middles) > most_names:
            middles = [*middles[: most_names - 1], "…", middles[-1]]
            middles[-1] += f" ({len(group.names):,})" if len(groups) > 1 else ""
        lines.append("; ".join(middles) + _describe_columns(group, chars))
    title = f"- {start}*{end} ({counted(len(names), 'file')}), where * is:"
    return f"{title} {lines[0]}" if len(lines) == 1 else "\n  ".join([title, *lines])


def _describe_columns(group: _Group, chars: int) -> str:
    if not group.columns or not chars:
        return ""
    tables = " and ".join(f"[{' | '.join(names)}]" for names in dict.fromkeys(group.columns))
    sampled = f" (in {group.opened} opened)" if group.opened < len(group.names) else ""
    return f" -> {clip(tables, chars, ' …')}{sampled}"


def _shared_ends(names: list[str]) -> tuple[str, str]:
    """What all the names start and end with, in whole words."""
    start = _whole_words(_common_start(names))
    if len(start.rpartition("/")[2]) < _LEAST_SHARED:
        start = start[: start.rfind("/") + 1]
    reversed_rests = [name[len(start) :][::-1] for name in names]
    return start, _whole_words(_common_start(reversed_rests))[::-1]


def _whole_words(text: str) -> str:
    return text[: max((found.end() for found in _WORD_END.finditer(text)), default=0)]


def _common_start(texts: list[str]) -> str:
    return os.path.commonprefix(texts)  # noqa: RUF071, as these are names and not whole paths
