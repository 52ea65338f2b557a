"""Limits the files and disk space that code uses, in its workspace and its temporary folder."""

import os
import stat
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gaia_agent.common.workspace import Workspace, remove_folder
from gaia_agent.settings.sections.sandbox import SandboxSettings
from gaia_agent.util.listing import listing

_NAMES_SHOWN = 10


class _DiskEntry(NamedTuple):
    size: int
    identity: tuple[int, int]  # the same after a rename


class _DiskListing(NamedTuple):
    entries: dict[str, _DiskEntry]  # files, folders and links, each folder before what it holds
    closed: set[str]  # the folders that could not be listed


class _DiskUse(NamedTuple):
    files: int
    size: int


class DiskQuota:
    """The limits, and the workspace's present state to go back to if code passes them.

    What the host saved there, such as attachments, is not charged to the code.
    """

    def __init__(self, limits: SandboxSettings, workspace: Workspace) -> None:
        self._limits = limits
        self._workspace = workspace
        self._accepted = self._scan_workspace()
        # A workspace that is over the limits already must not keep code from reading it.
        start = self._measure_use(self._accepted)
        self._most = _DiskUse(max(limits.files, start.files), max(limits.disk_mb << 20, start.size))

    def find_excess(self, scratch: Path, supervisor: int) -> str:
        """Which limit the code has passed, in words for the model; empty if none."""
        scanned, temporary = self._scan_workspace(), _scan(scratch)
        charged = self._measure_use(scanned)
        sizes = [entry.size for entry in temporary.entries.values()]
        if charged.files + len(sizes) > self._most.files:
            return (
                f"it made more than {self._limits.files:,} files and folders in this question, "
                "temporary ones included (sandbox.files). Put the data in fewer files; "
                "what `read` unpacks from an archive does not count."
            )
        if charged.size + sum(sizes) + _deleted_but_open(supervisor) > self._most.size:
            return (
                f"its files took more than {self._limits.disk_mb:,} MB in this question, "
                "temporary ones included (sandbox.disk_mb). Write less, or delete as you go."
            )
        if temporary.closed or scanned.closed - self._accepted.closed:
            return "it made a folder that cannot be listed, so its files cannot be counted."
        return ""

    def roll_back(self) -> str:
        """Removes what the killed code added, and returns a message for the model."""
        scanned, before = self._scan_workspace(), self._accepted.entries
        kept = before.keys() | {name for name, _ in self._given} | self._given_folders()
        moved = {entry.identity for entry in before.values()}
        for name, entry in reversed(scanned.entries.items()):
            if name not in kept and entry.identity not in moved:
                self._remove(name, whole=name in scanned.closed)
        told = "The files that it had just made were removed"
        if not (enlarged := self._remove_enlarged()):
            return f"{told}; earlier ones remain."
        return f"{told}, as were these that it enlarged: {listing(enlarged, _NAMES_SHOWN)}."

    def _remove_enlarged(self) -> list[str]:
        """Removes the files that grew most, until the workspace is under the limit."""
        scanned, before = self._scan_workspace(), self._accepted.entries
        sizes = dict(self._given) | {name: entry.size for name, entry in before.items()}
        growth = {
            name: now.size - sizes.get(name, now.size) for name, now in scanned.entries.items()
        }
        excess, removed = self._measure_use(scanned).size - self._most.size, []
        for name in sorted(growth, key=lambda name: -growth[name]):
            if excess <= 0 or growth[name] <= 0:
                break
            self._remove(name)
            removed.append(name)
            excess -= scanned.entries[name].size
        return removed

    def _remove(self, name: str, *, whole: bool = False) -> None:
        path = self._workspace.root / name
        with suppress(OSError, RecursionError):
            if path.parent.resolve() != path.parent:  # never through a link
                return
            if not os.access(path.parent, os.W_OK):
                path.parent.chmod(0o700)
            if not stat.S_ISDIR(path.lstat().st_mode):
                path.unlink()
            elif whole:
                path.chmod(0o700)
                remove_folder(path)
            else:
                path.rmdir()  # which fails if an earlier file was moved into it

    def _measure_use(self, scanned: _DiskListing) -> _DiskUse:
        """What the code has added. Totals are compared, so renaming an attachment costs nothing."""
        files = len(scanned.entries) - len(self._given) - len(self._given_folders())
        size = sum(entry.size for entry in scanned.entries.values())
        return _DiskUse(files, size - sum(size for _, size in self._given))

    def _given_folders(self) -> set[str]:
        parents = {name.rpartition("/")[0] for name, _ in self._given}
        paths = [PurePosixPath(parent) for parent in parents if parent]
        return {str(folder) for path in paths for folder in (path, *path.parents[:-1])}

    def _scan_workspace(self) -> _DiskListing:
        scanned = _scan(self._workspace.root)
        self._given = self._workspace.saved()  # afterwards, as a tool may be unpacking files now
        return scanned


def _scan(root: Path) -> _DiskListing:
    scanned, folders = _DiskListing({}, set()), [""]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    # Running code may remove a file or a folder at any moment.
                    with suppress(FileNotFoundError):
                        name = f"{folder}/{entry.name}" if folder else entry.name
                        facts = entry.stat(follow_symlinks=False)
                        size = facts.st_size if stat.S_ISREG(facts.st_mode) else 0
                        scanned.entries[name] = _DiskEntry(size, (entry.inode(), facts.st_mtime_ns))
                        if stat.S_ISDIR(facts.st_mode):
                            folders.append(name)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError:
            scanned.closed.add(folder)
    return scanned


def _deleted_but_open(supervisor: int) -> int:
    """The size of open files that have no name, such as a `TemporaryFile`. Linux only."""
    import psutil

    sizes = {}
    with suppress(psutil.Error):
        for process in psutil.Process(supervisor).children(recursive=True):
            with suppress(OSError):
                for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                    with suppress(OSError):
                        facts = descriptor.stat()
                        if stat.S_ISREG(facts.st_mode) and not facts.st_nlink:
                            sizes[facts.st_dev, facts.st_ino] = facts.st_size
    return sum(sizes.values())
