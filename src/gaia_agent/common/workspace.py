"""A question's working folder. Sandboxed code writes here, so the host trusts nothing in it."""

import errno
import hashlib
import io
import itertools
import os
import re
import shutil
import stat
import threading
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gaia_agent.errors import ToolError
from gaia_agent.util.atomic import replacing, write_atomically
from gaia_agent.util.json_lines import JsonLines, json_line

_UNFIT_IN_A_NAME = re.compile(r'[\x00-\x1f\\:*?"<>|]' if os.name == "nt" else r"[\x00-\x1f\\]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_HIDDEN = re.compile(r"(^|/)(\.|__pycache__/)")
_MADE, _MADE_EARLIER = "made.jsonl", "made-earlier.jsonl"
_SAVED = "saved.jsonl"
# The control characters keep it from being taken for a table or a text.
_PLACEHOLDER = b"This file is withheld from code. Open it with the `read` tool." + b"\x01" * 16


class Contents(NamedTuple):
    versions: dict[str, tuple[int, int]]
    saves: int  # how many files `save` had added


class Workspace:
    """`root` is what the model and its code see. `private` is for the host alone."""

    def __init__(self, folder: Path) -> None:
        self.root = folder.resolve() / "files"
        self.private = folder.resolve() / "private"
        self.root.mkdir(parents=True, exist_ok=True)
        self.private.mkdir(exist_ok=True)
        self._saved = JsonLines(self.private / _SAVED)
        self._saving = threading.Lock()
        # Versions when saved, to detect edits by code.
        self._as_saved: dict[str, tuple[int, int]] = {}

    def names(self) -> list[str]:
        """The regular files, as relative paths."""
        return list(self.versions())

    def versions(self) -> dict[str, tuple[int, int]]:
        """The size and time of change of each regular file, by name."""
        found = {}
        folders = [""]
        while folders:
            folder = folders.pop()
            # Running code may remove or lock a folder at any moment.
            with suppress(OSError), os.scandir(self.root / folder) as entries:
                for entry in entries:
                    with suppress(OSError):
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(f"{folder}{entry.name}/")
                        elif entry.is_file(follow_symlinks=False):
                            facts = entry.stat(follow_symlinks=False)
                            found[folder + entry.name] = (facts.st_size, facts.st_mtime_ns)
        # A name that is not valid text could not be sent to a model or stored.
        return {name: found[name] for name in sorted(found) if not _NOT_TEXT.search(name)}

    def open(self, name: str) -> BinaryIO:
        """Opens a regular file, following no link on the way."""
        *folders, leaf = self._steps(name)
        flags = os.O_RDONLY | _flag("O_NONBLOCK") | _flag("O_BINARY")
        try:
            with self._folder(folders) as parent:
                descriptor = parent.open(leaf, flags)
        except FileNotFoundError:
            names = sorted(self.names(), key=lambda name: name.startswith("."))
            there = ", ".join(names[:30]) or "none"
            raise ToolError(
                f"There is no file {name!r} in the workspace. Files: {there}."
            ) from None
        except OSError as error:
            if error.errno in (errno.EACCES, errno.ENAMETOOLONG):
                raise ToolError(f"Cannot open {name[:300]!r}: {error.strerror}.") from None
            raise _not_regular(name) from None
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise _not_regular(name)
        return os.fdopen(descriptor, "rb")

    def open_original(self, name: str) -> BinaryIO:
        """Like `open`, but a withheld file gives its content. Never pass that on to code."""
        file = self.open(name)
        original = self._withheld_path(name)
        if original.exists() and file.read(len(_PLACEHOLDER) + 1) == _PLACEHOLDER:
            file.close()
            return original.open("rb")
        file.seek(0)
        return file

    def snapshot(self, name: str) -> Path:
        """A private copy for libraries that take a path, which code cannot swap for a link.

        The path stays the same until the file changes, so it serves as a cache key.
        """
        with self.open_original(name) as source:
            facts = os.fstat(source.fileno())
            version = f"{name}|{facts.st_ino}|{facts.st_size}|{facts.st_mtime_ns}"
            folder = self.private / hashlib.sha256(os.fsencode(version)).hexdigest()[:16]
            copy = folder / self._steps(name)[-1]
            if not copy.exists():
                with replacing(copy) as draft, draft.open("wb") as target:
                    draft.chmod(0o600)
                    shutil.copyfileobj(source, target)
        return copy

    def save(self, name: str, content: bytes | Path | BinaryIO) -> str:
        """Adds a file and gives its name, which is numbered if that one is taken."""
        *folders, leaf = (_fit(step) for step in self._steps(_NOT_TEXT.sub("_", name)))
        try:
            with open_content(content) as source, self._folder(folders, create=True) as parent:
                names = name_choices(leaf)
                free = next(each for each in names if self._create(parent, folders, each, source))
        except OSError as error:
            raise ToolError(f"Cannot save {name!r} in the workspace: {error.strerror}.") from None
        return "/".join([*folders, free])

    def save_withheld(self, name: str, content: bytes | Path) -> str:
        """Adds a file for the readers alone. Code finds a placeholder under its name."""
        saved = self.save(name, _PLACEHOLDER)
        try:
            with (
                open_content(content) as source,
                replacing(self._withheld_path(saved)) as draft,
                draft.open("wb") as target,
            ):
                shutil.copyfileobj(source, target)
        except OSError as error:
            self.remove(saved)
            raise ToolError(f"Cannot save {name!r} in the workspace: {error.strerror}.") from None
        return saved

    def _withheld_path(self, name: str) -> Path:
        digest = hashlib.sha256(os.fsencode("/".join(self._steps(name)))).hexdigest()
        return self.private / f"withheld-{digest[:32]}"

    def _create(self, parent: "_Folder", folders: list[str], leaf: str, source: BinaryIO) -> bool:
        name = "/".join([*folders, leaf])
        if os.path.lexists(self.root / name):
            return False
        with self._saving:
            # Recorded before writing, so that a half-written file is not charged to the code.
            self._saved.append([name, _size(source)])
            is_created = parent.create(leaf, source)
            if is_created:
                facts = (self.root / name).lstat()
                self._as_saved[name] = facts.st_size, facts.st_mtime_ns
            return is_created

    def saved(self) -> list[tuple[str, int]]:
        """The name and size of each file that `save` added, oldest first."""
        return self._saved.read(tuple)[0]

    def contents(self) -> Contents:
        """What it holds at a moment when no tool is saving a file."""
        with self._saving:
            return Contents(self.versions(), len(self.saved()))

    def note_changes(self, before: Contents) -> list[str]:
        """Returns the files that code changed since `before`, and records them as model-made."""
        with self._saving:
            after = self.versions()
            saved = [name for name, _ in self.saved()[before.saves :] if name in after]
        # Code may have changed a file that a tool had only just saved.
        known = before.versions | {name: self._as_saved.get(name, after[name]) for name in saved}
        written = [name for name, version in after.items() if known.get(name) != version]
        self.note_made(written)
        return written

    def note_made(self, names: Sequence[str]) -> None:
        """Records files as the model's own work, unlike attachments and downloads."""
        if names:
            JsonLines(self.private / _MADE).append(names)

    def made(self) -> list[str]:
        """The files that the model made or changed and that are still there, hidden ones aside."""
        noted = self._read_names(_MADE)
        return [name for name in self.names() if name in noted and not _HIDDEN.search(name)]

    def ever_made(self) -> set[str]:
        """Every file that the model made, in earlier turns too, hidden ones included."""
        return self._read_names(_MADE) | self._read_names(_MADE_EARLIER)

    def _read_names(self, file: str) -> set[str]:
        return {name for names in JsonLines(self.private / file).read(list)[0] for name in names}

    def remove(self, name: str) -> None:
        path = self.root.joinpath(*self._steps(name))
        if path.parent.resolve() == path.parent:  # never through a link
            with suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
                path.unlink()
        self._withheld_path(name).unlink(missing_ok=True)

    def reset_to(self, other: "Workspace | None") -> None:
        """Makes it a copy of another workspace, or empty.

        A file that is the same in both is left as it is, since running code may have it open.
        """
        kept = {}
        for name, (size, _) in self.versions().items():
            if other and self._has_same(name, other):
                kept[name] = size
            else:
                self.remove(name)
        # Replace the record atomically, or the kept files would briefly count as the code's disk
        # use.
        write_atomically(self._saved.path, *map(json_line, kept.items()), durable=False)
        self.drop_snapshots()
        for path in self.private.iterdir():
            if path.name != _SAVED:
                path.unlink()
        if other:
            self.copy_from(other, skip=kept)

    def _has_same(self, name: str, other: "Workspace") -> bool:
        try:
            return digest_of(self.open(name)) == digest_of(other.open(name))
        except ToolError:
            return False

    def copy_from(self, other: "Workspace", skip: Container[str] = ()) -> None:
        """Copies another workspace's files and records. Its made files count as made earlier."""
        for name in other.names():
            if name in skip:
                continue
            try:
                source = other.open(name)
            except ToolError:  # code has made it unreadable
                continue
            self.save(name, source)
        for path in other.private.iterdir():
            if path.is_file() and path.name not in (_MADE, _SAVED):
                shutil.copyfile(path, self.private / path.name)
        if made := other._read_names(_MADE):
            JsonLines(self.private / _MADE_EARLIER).append(sorted(made))

    def drop_snapshots(self) -> None:
        for path in self.private.iterdir():
            if path.is_dir():
                remove_folder(path)

    def _steps(self, name: str) -> tuple[str, ...]:
        path = Path(name)
        if path.is_relative_to(self.root):
            path = path.relative_to(self.root)
        if path.anchor or not path.parts or ".." in path.parts or _NOT_TEXT.search(name):
            raise ToolError(f"{name!r} is not a file in the workspace; give a file's plain name.")
        return path.parts

    @contextmanager
    def _folder(self, steps: list[str], *, create: bool = False) -> Iterator["_Folder"]:
        folder = _Folder(self.root)
        try:
            for step in steps:
                folder.enter(step, create=create)
            yield folder
        finally:
            folder.close()


class _Folder:
    """A folder held open where the system allows it, so that a link cannot be slipped in."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._held = os.open(path, os.O_RDONLY) if os.open in os.supports_dir_fd else None

    def open(self, name: str, flags: int) -> int:
        if self._held is not None:
            return os.open(name, flags | _flag("O_NOFOLLOW"), 0o644, dir_fd=self._held)
        return os.open(self._refuse_link(name), flags, 0o644)

    def create(self, name: str, source: BinaryIO) -> bool:
        """Writes a whole new file or none. False if the name is taken, even by a link."""
        if self._held is None and os.path.lexists(self._path / name):
            return False
        try:
            descriptor = self.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _flag("O_BINARY"))
        except FileExistsError:
            return False
        try:
            with os.fdopen(descriptor, "wb") as target:
                shutil.copyfileobj(source, target)
        except OSError:
            os.unlink(name if self._held is not None else self._path / name, dir_fd=self._held)
            raise
        return True

    def enter(self, name: str, *, create: bool) -> None:
        try:
            if create:
                os.mkdir(name if self._held is not None else self._path / name, dir_fd=self._held)
        except FileExistsError:
            pass
        if self._held is None:
            self._path = self._refuse_link(name)
        else:
            inner = self.open(name, os.O_RDONLY | _flag("O_DIRECTORY"))
            self.close()
            self._held = inner

    def close(self) -> None:
        if self._held is not None:
            os.close(self._held)

    def _refuse_link(self, name: str) -> Path:
        path = self._path / name
        if path.is_symlink() or path.resolve() != path:
            raise PermissionError(0, "it is a link")
        return path


def open_content(content: bytes | Path | BinaryIO) -> BinaryIO:
    if isinstance(content, Path):
        return content.open("rb")
    return io.BytesIO(content) if isinstance(content, bytes) else content


def digest_of(content: bytes | Path | BinaryIO) -> str:
    """The SHA-256 of the content. An open file is closed afterwards."""
    with open_content(content) as file:
        return str(hashlib.file_digest(file, "sha256").hexdigest())  # type: ignore[call-overload]


def _size(source: BinaryIO) -> int:
    if isinstance(source, io.BytesIO):
        return len(source.getvalue())
    return os.fstat(source.fileno()).st_size


def remove_folder(folder: Path) -> None:
    """Removes what can be removed, folders that code has made read-only included."""
    for parent, inner, _ in os.walk(folder):
        for path in (Path(parent, name) for name in inner):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _flag(name: str) -> int:
    """An `os.open` flag that not every system has."""
    return getattr(os, name, 0)


def _fit(step: str) -> str:
    """Makes a valid file name, short enough for a number to be added."""
    path = Path(_UNFIT_IN_A_NAME.sub("_", step))
    if len(os.fsencode(path.name)) <= 240:
        return path.name
    return os.fsencode(path.stem)[:220].decode(errors="ignore") + path.suffix[:16]


def name_choices(name: str) -> Iterator[str]:
    """The name, and then the names to try when it is taken."""
    yield name
    for number in itertools.count(2):
        yield f"{Path(name).stem}-{number}{Path(name).suffix}"


def _not_regular(name: str) -> ToolError:
    return ToolError(f"{name!r} is not a regular file; links, folders and pipes are not read.")
