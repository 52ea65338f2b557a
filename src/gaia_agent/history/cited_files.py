"""Keeps the version of each file that an answer cites, so that a citation can open it later."""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gaia_agent.answer import Evidence
from gaia_agent.common.workspace import Workspace, digest_of
from gaia_agent.errors import ToolError
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.util.atomic import replacing

CITED_FOLDER = "cited"


def cited_file(conversation: ConversationFolder, evidence: Evidence) -> Path | None:
    """The file as it was read, named by its digest. None if that version is not kept."""
    if not re.fullmatch(r"[0-9a-f]{64}", evidence.digest or ""):
        return None
    path = conversation.path / CITED_FOLDER / str(evidence.digest)
    return path if path.is_file() else None


def keep_cited_files(
    conversation: ConversationFolder, workspace: Workspace, evidence: Iterable[Evidence]
) -> None:
    """Call it when the turn has ended, so that no code can change the workspace any more."""
    for cited in evidence:
        if cited.file and cited.digest and not cited_file(conversation, cited):
            with suppress(ToolError, OSError):  # code removed the file, or the disk is full
                if digest_of(workspace.open(cited.file)) == cited.digest:
                    copy = conversation.path / CITED_FOLDER / cited.digest
                    _link_or_copy(workspace.root / cited.file, copy)


def _link_or_copy(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    try:
        os.link(source, target)
    except OSError:  # some file systems have no hard links
        with replacing(target) as draft:
            shutil.copyfile(source, draft)
