"""Picks the files of a folder or a glob, leaving out hidden files and files of secrets."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from gaia_agent.common.private_files import is_private
from gaia_agent.errors import UsageError
from gaia_agent.util.listing import listing


class Limits(Protocol):
    @property
    def attachments(self) -> int: ...

    @property
    def attachment_mb(self) -> float: ...


class Selection(NamedTuple):
    """Relative paths, sorted."""

    names: list[str]
    left_out: list[str]


def is_glob(text: str) -> bool:
    return bool(re.search(r"[*?[]", text))


def split_glob(path: Path) -> tuple[Path, str]:
    """The folder in which a glob starts, and the rest of it. A folder's rest is empty."""
    for folder in (path, *path.parents):
        if not is_glob(str(folder)) or os.path.isdir(folder):  # noqa: PTH112, which can raise
            return folder, "/".join(path.relative_to(folder).parts)
    return path, ""


class Glob:
    """`*`, `?` and `[…]` match within a name, ignoring case, and `**` any number of folders.

    A glob that matches a folder matches all that is in it.
    """

    def __init__(self, pattern: str) -> None:
        self._steps = PurePosixPath(pattern.lower()).parts

    def matches(self, name: str) -> bool:
        return len(self._steps) in self._positions(name)

    def reaches_into(self, folder: str) -> bool:
        return bool(self._positions(folder))

    def _positions(self, name: str) -> set[int]:
        """Each number of the glob's components that this path can have matched."""
        steps = self._steps
        positions = self._skip_stars({0})
        for part in name.lower().split("/"):
            staying = {at for at in positions if at == len(steps) or steps[at] == "**"}
            moving = {at + 1 for at in positions - staying if fnmatchcase(part, steps[at])}
            positions = self._skip_stars(staying | moving)
        return positions

    def _skip_stars(self, positions: set[int]) -> set[int]:
        for at, step in enumerate(self._steps):
            if step == "**" and at in positions:
                positions.add(at + 1)
        return positions


def is_private_path(name: str) -> bool:
    return any(map(is_private, PurePosixPath(name).parts))


def select_names(names: Iterable[str]) -> Selection:
    selection = Selection([], [])
    for name in sorted(names):
        (selection.left_out if is_private_path(name) else selection.names).append(name)
    return selection


def select_on_disk(folder: Path, pattern: str, limits: Limits) -> Selection:
    """Links that lead out of the folder or to a private file are left out too."""
    glob, root = Glob(pattern), folder.resolve()
    names, left_out, size = [], [], 0
    folders = [""]
    while folders:
        parent = folders.pop()
        for path in _entries(root / parent):
            name = parent + path.name
            is_folder = path.is_dir() and not path.is_symlink()
            if not (glob.reaches_into(name) if is_folder else glob.matches(name)):
                continue
            if is_private(path.name) or not (is_folder or _is_public_file(path, root)):
                left_out.append(name)
            elif is_folder:
                folders.append(f"{name}/")
            else:
                names.append(name)
                size += path.stat().st_size
        _check_limits(folder / pattern, len(names), size, limits)
    return Selection(sorted(names), sorted(left_out))


def describe_left_out(selection: Selection) -> list[str]:
    if not selection.left_out:
        return []
    names = listing(selection.left_out)
    return [f"Left out (hidden files, files of secrets, or links out of the folder): {names}."]


def _check_limits(place: Path, count: int, size: int, limits: Limits) -> None:
    advice = "Give a narrower glob, or raise limits"
    if count > limits.attachments:
        raise UsageError(f"{place} has over {limits.attachments:,} files. {advice}.attachments.")
    if size > limits.attachment_mb * 1e6:
        raise UsageError(f"{place} is over {limits.attachment_mb:g} MB. {advice}.attachment_mb.")


def _entries(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError as error:
        raise UsageError(f"{folder} cannot be read: {error.strerror}.") from None


def _is_public_file(path: Path, root: Path) -> bool:
    if not path.is_file():
        return False
    target = path.resolve()
    return target.is_relative_to(root) and not is_private_path(target.relative_to(root).as_posix())
