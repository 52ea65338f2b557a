"""Puts a user's file in the workspace so that code gets no secrets out of it."""

from pathlib import Path
from typing import NamedTuple

from gaia_agent.common.private_files import describe_left_out, describe_withheld
from gaia_agent.common.workspace import Workspace
from gaia_agent.readers.archives.private_members import without_private_members
from gaia_agent.readers.input_file import Unreadable
from gaia_agent.settings.sections.readers import ReadersSettings


class Saved(NamedTuple):
    name: str
    notes: list[str]  # for the user and the model alike


def save_without_secrets(
    workspace: Workspace, name: str, content: Path | bytes, settings: ReadersSettings
) -> Saved:
    """Saves the file, or a copy without its private members, or else withholds it from code."""
    try:
        with without_private_members(content, name, settings) as clean:
            saved = workspace.save(name, clean.path if clean else content)
    except Unreadable as cause:
        saved = workspace.save_withheld(name, content)
        return Saved(saved, [describe_withheld(saved, str(cause))])
    if not clean:
        return Saved(saved, [])
    return Saved(saved, [describe_left_out(saved, clean.left_out)])
