"""Copies an attached archive without its hidden files and files of secrets.

`read` leaves those out, but the model's code could unpack the archive itself.
"""

import bz2
import gzip
import lzma
import mmap
import re
import shutil
import struct
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from gaia_agent.readers.archives.read import (
    COMPRESSED,
    DAMAGE,
    MACOS_METADATA,
    private_start,
    zip_names,
)
from gaia_agent.readers.input_file import MB, Unreadable
from gaia_agent.settings.sections.readers import ReadersSettings
from gaia_agent.util.listing import listing

_HEAD = 512  # bytes
_SIGNATURE = re.compile(rb"PK\x03\x04|PK\x07\x08|7z\xbc\xaf|\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ")
_OFFICE_PART = re.compile(r"(^|/)_rels/\.rels$")  # every Office file has one
_LOCAL_HEADER = re.compile(rb"PK\x03\x04.{22}(..)..", re.S)
# Quick, and the same bytes each time, so that the history stores the copy once.
_COMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile("", "wb", 1, file, mtime=0),
    b"BZ": lambda file: bz2.BZ2File(file, "wb"),
    b"\xfd7": lambda file: lzma.LZMAFile(file, "wb", preset=0),  # noqa: SIM115
}
_UNOPENABLE = (RuntimeError, OSError, *DAMAGE)  # also a password, or an unknown compression

Opener = Callable[[], Any]


@dataclass(frozen=True)
class CleanCopy:
    path: Path
    left_out: list[str]


@contextmanager
def without_private_members(
    content: Path | bytes, settings: ReadersSettings
) -> Iterator[CleanCopy | None]:
    """A temporary copy, or None if there is nothing to leave out.

    Raises `Unreadable` for an archive that has such members and cannot be copied without them, or
    is past the limits for looking through it.
    """
    if not _is_archive(content[:_HEAD] if isinstance(content, bytes) else _head(content)):
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="gaia-archive-") as scratch:
        cleaner = _Cleaner(Path(scratch), settings)
        if isinstance(content, bytes):
            path = cleaner.new_path()
            path.write_bytes(content)
        else:
            path = content
        yield cleaner.clean(path, depth=0)


class _Cleaner:
    def __init__(self, scratch: Path, settings: ReadersSettings) -> None:
        self._scratch = scratch
        self._settings = settings
        self._files = 0
        self._unpacked = 0  # bytes

    def new_path(self) -> Path:
        self._files += 1
        return self._scratch / str(self._files)

    def clean(self, path: Path, depth: int) -> CleanCopy | None:
        head = _head(path)
        if not _is_archive(head):
            return None
        if _is_tar(head):
            return self._clean_tar(path, depth)
        if head.startswith(b"PK"):
            return self._clean_zip(path, depth)
        if head.startswith(b"7z"):
            return self._clean_seven_zip(path, depth)
        return self._clean_compressed(path, head[:2], depth)

    def _review(
        self, members: Sequence[tuple[str, Opener | None]], depth: int
    ) -> tuple[list[str], set[int], dict[int, Path]]:
        """What is left out, by name; and by position, the members to drop and those to replace."""
        left_out: dict[str, None] = {}
        dropped, replaced = set(), {}
        for index, (stated, opener) in enumerate(members):
            name = PureWindowsPath(stated).as_posix()  # it takes either slash
            if MACOS_METADATA.search(name) or _OFFICE_PART.search(name):
                continue
            if private := private_start(name):
                left_out[private] = None
                dropped.add(index)
            elif opener and (inner := self._clean_member(opener, depth + 1)):
                left_out |= {f"{name}/{each}": None for each in inner.left_out}
                replaced[index] = inner.path
        return list(left_out), dropped, replaced

    def _clean_member(self, opener: Opener, depth: int) -> CleanCopy | None:
        """A member that is an archive itself, without its own private members."""
        try:
            with opener() as member:
                if not _is_archive(member.read(_HEAD)):
                    return None
        except _UNOPENABLE:
            return None
        if depth > self._settings.nesting:
            raise Unreadable(f"is over {self._settings.nesting} archives deep (readers.nesting)")
        return self.clean(self._unpack(opener), depth)

    def _unpack(self, opener: Opener) -> Path:
        """As much as can be read, since code could get that much too."""
        path = self.new_path()
        with path.open("wb") as target, opener() as source:
            for block in _blocks(source):
                self._count(target.write(block))
        return path

    def _count(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > (limit := self._settings.unpacked_mb) * MB:
            raise Unreadable(f"unpacks to over {limit:g} MB (readers.unpacked_mb)")

    def _clean_compressed(self, path: Path, start: bytes, depth: int) -> CleanCopy | None:
        if not (inner := self._clean_member(partial(COMPRESSED[start], path), depth + 1)):
            return None
        copy = self.new_path()
        with (
            inner.path.open("rb") as source,
            copy.open("wb") as file,
            _COMPRESSORS[start](file) as target,
        ):
            shutil.copyfileobj(source, target)
        return CleanCopy(copy, inner.left_out)

    def _clean_tar(self, path: Path, depth: int) -> CleanCopy | None:
        members: list[tarfile.TarInfo] = []
        try:
            archive = tarfile.open(path, "r:", ignore_zeros=True)  # noqa: SIM115
        except DAMAGE:
            return None
        with archive:
            with suppress(*DAMAGE):  # the members before a cut can still be read
                for member in archive:
                    members.append(member)
            openers = [partial(archive.extractfile, m) if m.isfile() else None for m in members]
            named = [(m.name, opener) for m, opener in zip(members, openers, strict=True)]
            left_out, dropped, replaced = self._review(named, depth)
            if not left_out:
                return None
            copy = self.new_path()
            with _refusing_on_failure(left_out), tarfile.open(copy, "w") as target:
                for index, (member, opener) in enumerate(zip(members, openers, strict=True)):
                    if index in replaced:
                        member.size = replaced[index].stat().st_size
                        member.pax_headers = {}
                        with replaced[index].open("rb") as file:
                            target.addfile(member, file)
                    elif index not in dropped:
                        target.addfile(member, opener() if opener else None)
        return CleanCopy(copy, left_out)

    def _clean_zip(self, path: Path, depth: int) -> CleanCopy | None:
        try:
            archive = zipfile.ZipFile(path)
        except (*_UNOPENABLE, ValueError):
            if left_out := self._review([(name, None) for name in _local_names(path)], depth)[0]:
                raise _cannot_copy(left_out) from None
            return None
        with archive:
            members = archive.infolist()
            names, _ = zip_names(members)
            openers = [partial(archive.open, member) for member in members]
            left_out, dropped, replaced = self._review(
                list(zip(names, openers, strict=True)), depth
            )
            if not left_out:
                return None
            copy = self.new_path()
            with _refusing_on_failure(left_out), zipfile.ZipFile(copy, "w") as target:
                target.comment = archive.comment
                for index, member in enumerate(members):
                    if index in dropped:
                        continue
                    self._count(member.file_size)
                    entry = zipfile.ZipInfo(names[index], member.date_time)
                    entry.compress_type, entry.file_size = member.compress_type, member.file_size
                    entry.external_attr, entry.comment = member.external_attr, member.comment
                    source = replaced[index].open("rb") if index in replaced else openers[index]()
                    with source, target.open(entry, "w") as file:
                        shutil.copyfileobj(source, file)
        return CleanCopy(copy, left_out)

    def _clean_seven_zip(self, path: Path, depth: int) -> CleanCopy | None:
        import py7zr

        from gaia_agent.readers.archives.sevenzip import NumberedFiles

        try:
            with path.open("rb") as file, py7zr.SevenZipFile(file) as archive:
                members = [member for member in archive.list() if not member.is_directory]
        except Exception:  # it is damaged, or even its names are encrypted
            return None
        self._count(sum(member.uncompressed for member in members))
        folder = self.new_path().resolve()
        folder.mkdir()
        unpacked = NumberedFiles(folder)
        try:
            with path.open("rb") as file, py7zr.SevenZipFile(file) as archive:
                archive.extract(folder, [m.filename for m in members], factory=unpacked)
        except Exception:  # a password or damage, which py7zr reports in many ways
            if left_out := self._review([(m.filename, None) for m in members], depth)[0]:
                raise _cannot_copy(left_out) from None
            return None
        named = [(name, partial(each.open, "rb")) for name, each in unpacked.files]
        left_out, dropped, replaced = self._review(named, depth)
        if not left_out:
            return None
        copy, quick = self.new_path(), [{"id": py7zr.FILTER_LZMA2, "preset": 0}]
        with py7zr.SevenZipFile(copy, "w", filters=quick) as target:
            for index, (name, each) in enumerate(unpacked.files):
                if index not in dropped:
                    target.write(replaced.get(index, each), name)
        return CleanCopy(copy, left_out)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD)


def _is_archive(head: bytes) -> bool:
    return bool(_SIGNATURE.match(head)) or _is_tar(head)


def _is_tar(head: bytes) -> bool:
    """By its checksum, since the oldest kind has no signature."""
    try:
        tarfile.TarInfo.frombuf(head, "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def _blocks(source: Any) -> Iterator[bytes]:
    with suppress(*_UNOPENABLE):
        yield from iter(partial(source.read1, 2**20), b"")


def _local_names(path: Path) -> list[str]:
    """The names in a zip that has lost its table of contents, as one that was cut off has."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        spans = [(m.end(), *struct.unpack("<H", m[1])) for m in _LOCAL_HEADER.finditer(data)]
        return [data[start : start + size].decode(errors="replace") for start, size in spans]


@contextmanager
def _refusing_on_failure(left_out: list[str]) -> Iterator[None]:
    try:
        yield
    except (*_UNOPENABLE, ValueError):
        raise _cannot_copy(left_out) from None


def _cannot_copy(left_out: list[str]) -> Unreadable:
    return Unreadable(
        f"holds hidden files or files of secrets ({listing(left_out)}), and is encrypted or "
        "damaged, so it cannot be copied without them"
    )
