"""The folders whose files a client may name, and the copies of them that `read` searches."""

import glob
import os
import threading
from collections.abc import Iterable
from pathlib import Path

from gaia_agent.common.globs import describe_left_out, is_private_path, select_on_disk, split_glob
from gaia_agent.common.workspace import Workspace, name_choices
from gaia_agent.errors import UsageError
from gaia_agent.readers.archives.withholding import save_without_secrets
from gaia_agent.settings import Settings


class Folders:
    def __init__(self, named: Iterable[Path]) -> None:
        self.roots = [folder.expanduser().resolve() for folder in named]
        for root in self.roots:
            if not root.is_dir():
                raise UsageError(f"There is no folder {root}. Check --folder and mcp.folders.")

    def __str__(self) -> str:
        return ", ".join(map(str, self.roots)) or "none"

    def find(self, name: str) -> Path | None:
        """The file, if it lies in one of the folders once links are followed, and is no secret."""
        for root in self.roots:
            try:
                path = (root / Path(name).expanduser()).resolve()
                if path.is_file() and self._allows(path):
                    return path
            except (OSError, ValueError, RuntimeError):
                continue
        return None

    def find_several(self, name: str) -> tuple[Path, str] | None:
        """For a folder or a glob in the folders: where it starts, and the glob's rest."""
        if "://" in name:
            return None
        for root in self.roots:
            try:
                start, pattern = split_glob(root / Path(name).expanduser())
                start = start.resolve()
                if start.is_dir() and self._allows(start):
                    return start, pattern
            except (OSError, ValueError, RuntimeError):
                continue
        return None

    def _allows(self, path: Path) -> bool:
        holders = [root for root in self.roots if path.is_relative_to(root)]
        return not all(is_private_path(path.relative_to(root).as_posix()) for root in holders)

    def get_file_or_folder(self, name: str) -> Path:
        folder, pattern = self.find_several(name) or (None, "")
        return folder if folder and name and not pattern else self.get(name)

    def get(self, name: str) -> Path:
        """The error for a file outside the folders does not reveal whether it exists."""
        if found := self.find(name):
            return found
        raise UsageError(
            f"{name!r} is not a file in the folders that may be read ({self}), or is hidden or "
            "holds secrets. The user can add a folder with `gaia mcp --folder DIR`."
        )


class FolderCopies:
    """Keeps the workspace's copy of each searched folder as the folder is now."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace = workspace
        self._settings = settings
        self._lock = threading.Lock()
        self._names: dict[Path, str] = {}
        # By folder and file: the copy's name, and the file's size and time when it was copied.
        self._copies: dict[Path, dict[str, tuple[str, tuple[int, int] | None]]] = {}

    def update(self, folder: Path, pattern: str) -> tuple[str, list[str]]:
        """The folder or glob as the workspace knows it, and notes on what was left out."""
        selection = select_on_disk(folder, pattern, self._settings.limits)
        if not selection.names:
            missing = f"There is no file to read in {folder / pattern}."
            raise UsageError(" ".join([missing, *describe_left_out(selection)]))
        with self._lock:
            name, copies = self._name(folder), self._copies.setdefault(folder, {})
            for file, (copy, version) in list(copies.items()):
                if version != _version(folder / file):
                    self._workspace.remove(copy)
                    del copies[file]
            notes = describe_left_out(selection)
            for file in selection.names:
                if file not in copies:
                    version = _version(folder / file)
                    saved = save_without_secrets(
                        self._workspace, f"{name}/{file}", folder / file, self._settings.readers
                    )
                    copies[file] = saved.name, version
                    notes += saved.notes
        source = f"{glob.escape(name)}/{pattern}" if pattern else name
        return source, notes

    def _name(self, folder: Path) -> str:
        if folder not in self._names:
            names = name_choices(folder.name.lstrip(".") or "folder")
            root = self._workspace.root
            self._names[folder] = next(name for name in names if not os.path.lexists(root / name))
        return self._names[folder]


def _version(path: Path) -> tuple[int, int] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_size, facts.st_mtime_ns
