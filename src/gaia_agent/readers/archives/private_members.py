"""Looks through an archive or a mail for hidden files and files of secrets, at any depth.

`read` leaves those out, but the model's code could unpack the file itself.
"""

import bz2
import gzip
import io
import lzma
import mmap
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, TYPE_CHECKING, Any

from gaia_agent.readers.archives.read import (
    COMPRESSED,
    MACOS_METADATA,
    private_start,
    zip_names,
    zstd,
)
from gaia_agent.readers.detect import (
    COMPRESSED_SIGNATURE,
    HEAD_BYTES,
    OLE_SIGNATURE,
    looks_like_mail,
    unsupported_archive,
)
from gaia_agent.readers.input_file import MB, InputFile, Unreadable
from gaia_agent.util.listing import listing

if TYPE_CHECKING:
    from gaia_agent.settings.sections.readers import ReadersSettings

_ZIP, _SEVEN_ZIP = (b"PK\x03\x04", b"PK\x07\x08"), b"7z\xbc\xaf"
_OFFICE_PART = re.compile(r"(^|/)_rels/\.rels$")  # every Office file has one
# Quick, and the same bytes each time, so that the history stores the copy once.
_COMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile("", "wb", 1, file, mtime=0),
    b"BZ": lambda file: bz2.BZ2File(file, "wb"),
    b"\xfd7": lambda file: lzma.LZMAFile(file, "wb", preset=0),  # noqa: SIM115
    b"\x28\xb5": lambda file: zstd.ZstdFile(file, "wb"),
    b"P*": lambda file: zstd.ZstdFile(file, "wb"),
}
_OUTLOOK_STREAM = "__properties_version1.0".encode("utf-16-le")
_CANNOT_CHECK = "cannot be checked for secrets"
_LOCKED = f"is encrypted or damaged, and so {_CANNOT_CHECK}"

Opener = Callable[[], Any]


@dataclass(frozen=True)
class CleanCopy:
    path: Path
    left_out: list[str]


@contextmanager
def without_private_members(
    content: Path | bytes, name: str, settings: "ReadersSettings"
) -> Iterator[CleanCopy | None]:
    """A temporary copy, or None if there is nothing to leave out.

    Raises `Unreadable` if any part cannot be looked through, or no such copy can be made.
    """
    head = content[:HEAD_BYTES] if isinstance(content, bytes) else _head(content)
    if not _may_hold_files(head, name):
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="gaia-archive-") as scratch:
        cleaner = _Cleaner(Path(scratch), settings)
        if isinstance(content, bytes):
            path = cleaner.new_path()
            path.write_bytes(content)
        else:
            path = content
        yield cleaner.clean(path, name, depth=0)


def find_files_to_withhold(source: InputFile) -> dict[str, str]:
    """Of the files that a reader unpacked, those that code may not have, each with the cause."""
    cleaner = _Cleaner(Path(tempfile.mkdtemp(dir=source.scratch)), source.settings)
    causes = {}
    for name, path in source.files.items():
        try:
            if clean := cleaner.clean(path, name, depth=0):
                causes[name] = _holds_private(clean.left_out)
        except Unreadable as cause:
            causes[name] = str(cause)
    return causes


class _Cleaner:
    def __init__(self, scratch: Path, settings: "ReadersSettings") -> None:
        self._scratch = scratch
        self._settings = settings
        self._files = 0
        self._unpacked = 0  # bytes

    def new_path(self) -> Path:
        self._files += 1
        return self._scratch / str(self._files)

    def clean(self, path: Path, name: str, depth: int) -> CleanCopy | None:
        head = _head(path)
        if not _may_hold_files(head, name):
            return None
        if head.startswith(OLE_SIGNATURE) and not _is_outlook_mail(path):
            return None
        if depth > self._settings.nesting:
            raise Unreadable(f"is over {self._settings.nesting} archives deep (readers.nesting)")
        if kind := unsupported_archive(head):
            raise Unreadable(f"is {kind}, which {_CANNOT_CHECK}")
        try:
            if _is_tar(head):
                return self._clean_tar(path, depth)
            if head.startswith(_ZIP):
                return self._clean_zip(path, depth)
            if head.startswith(_SEVEN_ZIP):
                return self._clean_seven_zip(path, depth)
            if re.match(COMPRESSED_SIGNATURE, head):
                return self._clean_compressed(path, name, head[:2], depth)
            self._check_mail(path, depth)
        except Unreadable:
            raise
        except Exception:  # the libraries report a password or damage in many ways
            raise Unreadable(_LOCKED) from None
        return None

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
            elif opener and (inner := self._clean_member(opener, name, depth + 1)):
                left_out |= {f"{name}/{each}": None for each in inner.left_out}
                replaced[index] = inner.path
        return list(left_out), dropped, replaced

    def _clean_member(self, opener: Opener, name: str, depth: int) -> CleanCopy | None:
        """A member that holds files itself, without its own private members."""
        with opener() as member:
            head = member.read(HEAD_BYTES)
            if not _may_hold_files(head, name):
                return None
            path = self.new_path()
            with path.open("wb") as target:
                self._count(target.write(head))
                while block := member.read(2**20):
                    self._count(target.write(block))
        try:
            return self.clean(path, name, depth)
        except Unreadable as cause:
            raise Unreadable(f"holds {name or 'an attachment'}, which {cause}") from None

    def _count(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > (limit := self._settings.unpacked_mb) * MB:
            raise Unreadable(f"unpacks to over {limit:g} MB (readers.unpacked_mb)")

    def _clean_compressed(
        self, path: Path, name: str, start: bytes, depth: int
    ) -> CleanCopy | None:
        inner_name = PureWindowsPath(name).stem
        inner = self._clean_member(partial(COMPRESSED[start], path), inner_name, depth + 1)
        if not inner:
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
        with tarfile.open(path, "r:", ignore_zeros=True) as archive:
            members = archive.getmembers()
            openers = [partial(archive.extractfile, m) if m.isfile() else None for m in members]
            named = [(m.name, opener) for m, opener in zip(members, openers, strict=True)]
            left_out, dropped, replaced = self._review(named, depth)
            if not left_out:
                return None
            copy = self.new_path()
            with tarfile.open(copy, "w") as target:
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
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            names, _ = zip_names(members)
            openers = [partial(archive.open, member) for member in members]
            left_out, dropped, replaced = self._review(
                list(zip(names, openers, strict=True)), depth
            )
            if not left_out:
                return None
            copy = self.new_path()
            with zipfile.ZipFile(copy, "w") as target:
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

        folder = self.new_path().resolve()
        folder.mkdir()
        unpacked = NumberedFiles(folder)
        with path.open("rb") as file, py7zr.SevenZipFile(file) as archive:
            members = [member for member in archive.list() if not member.is_directory]
            self._count(sum(member.uncompressed for member in members))
            archive.extract(folder, [member.filename for member in members], factory=unpacked)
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

    def _check_mail(self, path: Path, depth: int) -> None:
        """A mail is never rewritten, so one with anything to leave out is refused."""
        from gaia_agent.readers.mail.attachments import list_attachments

        if path.stat().st_size > (limit := self._settings.text_mb) * MB:
            raise Unreadable(
                f"is over {limit:g} MB of mail (readers.text_mb), and so {_CANNOT_CHECK}"
            )
        left_out = []
        for name, content in list_attachments(path):
            left_out += self._review([(name, partial(io.BytesIO, content))], depth)[0]
        if left_out:
            raise Unreadable(_holds_private(left_out))


def _holds_private(left_out: Sequence[str]) -> str:
    return f"holds hidden files or files of secrets ({listing(left_out)})"


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _may_hold_files(head: bytes, name: str) -> bool:
    return bool(
        head.startswith((*_ZIP, _SEVEN_ZIP, OLE_SIGNATURE))
        or re.match(COMPRESSED_SIGNATURE, head)
        or _is_tar(head)
        or unsupported_archive(head)
        or looks_like_mail(head, name)
    )


def _is_tar(head: bytes) -> bool:
    """By its checksum, since the oldest kind has no signature."""
    try:
        tarfile.TarInfo.frombuf(head[: tarfile.BLOCKSIZE], "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def _is_outlook_mail(path: Path) -> bool:
    """Word, Excel and PowerPoint files of the old formats start alike. This needs no parsing."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(_OUTLOOK_STREAM) >= 0
