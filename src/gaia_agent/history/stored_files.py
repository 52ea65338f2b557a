"""Keeps a conversation's files by content. Conversations that have the same file share one copy.

They share it by hard links, so the system frees it with the last of them. No link ever leads to a
user's own file, or into a workspace in which code can still run.
"""

import hashlib
import os
import re
import shutil
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from gaia_agent.common.workspace import Workspace, digest_of, open_content
from gaia_agent.errors import ToolError
from gaia_agent.util.atomic import replacing

_FOLDER = "attachments"
_DIGEST = re.compile(r"[0-9a-f]{64}")


class StoredFiles:
    """The stored files of one conversation. Hold the conversation's lock to change them."""

    def __init__(self, conversation: Path) -> None:
        self._folder = conversation / _FOLDER

    def path(self, digest: str) -> Path:
        """Where the file with this SHA-256 is, unless it has been dropped."""
        return self._folder / digest

    def find(self, digest: str) -> Path | None:
        if _DIGEST.fullmatch(digest) and self.path(digest).is_file():
            return self.path(digest)
        return None

    def paths(self) -> list[Path]:
        return list(self._folder.glob("*"))

    def add(self, content: bytes | Path | BinaryIO) -> str:
        """Stores the content and gives its SHA-256. It closes a file that it is given."""
        self._folder.mkdir(exist_ok=True)
        with open_content(content) as source:
            digest = str(hashlib.file_digest(source, "sha256").hexdigest())  # type: ignore[call-overload]
            if self._has(digest) or self._link_to_twin(digest):
                return digest
            source.seek(0)
            with tempfile.TemporaryDirectory(dir=self._folder.parent) as scratch:
                with (copy := Path(scratch, "copy")).open("wb") as target:
                    shutil.copyfileobj(source, target)
                digest = digest_of(copy)  # the user may have saved the file meanwhile
                copy.replace(self.path(digest))
        return digest

    def share_with(self, workspace: Workspace, names: set[str]) -> None:
        """Stores these files and replaces them with hard links. Never run code there afterwards."""
        for name in names.intersection(workspace.names()):
            # Where links do not work, or code has locked the folder, the copy stays.
            with suppress(OSError, ToolError):
                stored = self.path(self.add(workspace.open(name)))
                with replacing(workspace.root / name) as draft:
                    draft.hardlink_to(stored)

    def _has(self, digest: str) -> bool:
        """Whether it is there and undamaged."""
        return self.path(digest).is_file() and digest_of(self.path(digest)) == digest

    def _link_to_twin(self, digest: str) -> bool:
        if not (twin := self._in_other_conversations.get(digest)):
            return False
        # Its conversation may be deleted at any moment, and not every file system has links.
        with suppress(OSError), replacing(self.path(digest)) as draft:
            draft.hardlink_to(twin)
        return self._has(digest)

    @cached_property
    def _in_other_conversations(self) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for conversation in self._folder.parents[1].iterdir():
            with suppress(OSError), os.scandir(conversation / _FOLDER) as entries:
                found |= {entry.name: Path(entry.path) for entry in entries}
        return found
