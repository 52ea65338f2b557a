"""Finds the workspace files that a folder's name or a glob stands for."""

import os
from pathlib import Path

from gaia_agent.common.document import Document, Part
from gaia_agent.common.globs import Glob, Selection, describe_left_out, is_glob, select_names
from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import counted
from gaia_agent.readers.unpacked import containers
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.downloads import is_address
from gaia_agent.util.listing import listing

_LONGEST = 1000


def is_folder_or_glob(context: ToolContext, source: str) -> bool:
    if is_address(source) or not source or len(source) > _LONGEST or "\0" in source:
        return False
    # These two return False for a name that is too long or not text, where Path's would raise.
    path = context.workspace.root / source
    if os.path.isdir(path):  # noqa: PTH112
        return True
    return is_glob(source) and not os.path.lexists(path) and not source.startswith("www.")


def select_files(context: ToolContext, source: str) -> Selection | None:
    """The files of a folder or glob, or None for any other source.

    Files unpacked from a selected file are read as part of it.
    """
    if not is_folder_or_glob(context, source):
        return None
    root, everything = context.workspace.root, context.workspace.names()
    path = Path(source)
    path = path.relative_to(root) if path.is_relative_to(root) else path
    if path.anchor or ".." in path.parts:
        raise ToolError(f"{source!r} is not in the workspace; give a folder's plain name.")
    if os.path.isdir(root / path):  # noqa: PTH112
        names = [name for name in everything if Path(name).is_relative_to(path)]
    else:
        names = list(filter(Glob(path.as_posix()).matches, everything))
        names = names or list(filter(Glob(f"**/{path.as_posix()}").matches, everything))
    selected, sources = set(names), containers(context.workspace)
    selection = select_names(name for name in names if sources.get(name) not in selected)
    if not selection.names:
        others = f"Files: {listing(everything, 30) or 'none'}."
        raise ToolError(
            f"There is no file in {source!r}. {' '.join(describe_left_out(selection)) or others}"
        )
    return selection


def list_files(context: ToolContext, source: str, selection: Selection) -> Document:
    versions = context.workspace.versions()
    title = f"{counted(len(selection.names), 'file')}; search them with find or about, or read one:"
    lines = (
        f"{name} ({versions[name][0]:,} bytes)" for name in selection.names if name in versions
    )
    part = Part("", "\n".join([title, *lines]))
    return Document(source, "folder", [part], describe_left_out(selection))
