"""Copies the files that the model made out of its workspace, to where they stay."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace, digest_of, name_choices
from gaia_agent.errors import ToolError, UsageError

# A later command in that folder would load this file as settings, and settings can run code.
_RESERVED = "config.yaml"


def copy_made(workspace: Workspace, folder: Path, most_mb: float, meter: Meter) -> list[Path]:
    """Gives the copies' paths relative to the folder."""

    def copy(name: str) -> Path:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        _copy(workspace, name, folder / name, "wb")
        return Path(name)

    copies, problems = _copy_all(workspace, most_mb, copy)
    for problem in problems:
        meter.notice(problem, warning=True)
    return copies


def check_out(out: Path) -> Path:
    """The folder's full path. It is checked before the question is paid for."""
    out = out.expanduser().absolute()
    nearest = next(path for path in (out, *out.parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UsageError(f"{nearest} is not a folder that can be written in. Give another --out.")
    return out


def copy_to_out(workspace: Workspace, out: Path, most_mb: float) -> tuple[list[Path], list[str]]:
    """The copies, and why any others are missing.

    A name that is taken is numbered, unless the file there has the same content.
    """
    return _copy_all(workspace, most_mb, lambda name: _copy_beside(workspace, name, out / name))


def _copy_all(
    workspace: Workspace, most_mb: float, copy: Callable[[str], Path]
) -> tuple[list[Path], list[str]]:
    sizes, room = workspace.versions(), most_mb * 1e6
    copies, problems = [], []
    for name in workspace.made():
        try:
            if sizes[name][0] > room:
                raise ToolError("the files are over limits.attachment_mb")
            copies.append(copy(name))
            room -= sizes[name][0]
        except (OSError, ToolError) as error:
            problems.append(f"{name} could not be kept: {error}")
    return copies, problems


def _copy_beside(workspace: Workspace, name: str, wanted: Path) -> Path:
    wanted.parent.mkdir(parents=True, exist_ok=True)
    names = (each for each in name_choices(wanted.name) if each.casefold() != _RESERVED)
    while True:
        path = wanted.with_name(next(names))
        if not os.path.lexists(path):
            _copy(workspace, name, path, "xb")
            return path
        if path.is_file() and digest_of(workspace.open(name)) == digest_of(path):
            return path


def _copy(workspace: Workspace, name: str, path: Path, mode: Literal["wb", "xb"]) -> None:
    """Leaves no part of a file behind on a full disk."""
    with workspace.open(name) as source:
        target = path.open(mode)
        try:
            with target:
                shutil.copyfileobj(source, target)
        except OSError:
            path.unlink()
            raise
