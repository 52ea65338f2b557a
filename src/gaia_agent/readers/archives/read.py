"""Zip, 7z, tar and single compressed files, unpacked into the workspace."""

import bz2
import gzip
import lzma
import os
import re
import stat
import struct
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath, PureWindowsPath
from typing import IO, Any

from gaia_agent.common.document import Part
from gaia_agent.common.private_files import describe_left_out, is_private
from gaia_agent.readers.archives import xz
from gaia_agent.readers.input_file import InputFile, Parsed, Unreadable, counted
from gaia_agent.tabular.encoding import DOS, decode, decode_exactly

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

# By a file's first two bytes.
COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
    b"\x28\xb5": zstd.open,
    b"P*": zstd.open,  # as pzstd writes it
}
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    EOFError,
    gzip.BadGzipFile,
)
MACOS_METADATA = re.compile(r"(^|/)(__MACOSX/|\.DS_Store$|\._)")
_GREATEST_RATIO = 1032  # of deflate
_UTF8_NAME, _ENCRYPTED, _UNICODE_PATH = 0x800, 0x1, 0x7075


def read(source: InputFile) -> Parsed:
    head = source.head(4)
    start = head[:2]
    extractor = _Extractor(source)
    try:
        extractor.check_stated_size(start)
        if start == b"PK":
            kind = extractor.zip()
        elif head == b"7z\xbc\xaf":
            kind = extractor.seven_zip()
        elif start not in COMPRESSED or source.head(262)[257:] == b"ustar":
            kind = extractor.tar(open)
        elif _holds_a_tar(source, COMPRESSED[start]):
            kind = extractor.tar(COMPRESSED[start])
        else:
            kind = extractor.single(COMPRESSED[start])
    except DAMAGE as error:
        raise Unreadable(f"is a damaged or cut-off archive ({error}); get it again") from None
    members = list(source.files)
    notes = []
    if extractor.left_out:
        notes.append(describe_left_out(source.name, list(extractor.left_out)))
    elif not extractor.lines:
        raise Unreadable("is empty: the archive holds no files")
    title = f"{counted(len(members), 'file')} unpacked into the workspace; read each by its name:"
    contents = Part("", "\n".join([title, *extractor.lines]))
    return Parsed([contents], notes, kind=kind, members=members)


def _holds_a_tar(source: InputFile, decompress: Callable[..., Any]) -> bool:
    with decompress(source.path) as file:
        return bool(file.read(262)[257:] == b"ustar")


class _Extractor:
    def __init__(self, source: InputFile) -> None:
        self._source = source
        self._folder = source.stem.removesuffix(".tar") if source.suffix else f"{source.name}_files"
        self._size = 0
        self.lines: list[str] = []
        self.left_out: dict[str, None] = {}  # in order, and a hidden folder once

    def check_stated_size(self, start: bytes) -> None:
        """gzip and xz files end with their size, which allows a quick refusal."""
        path = self._source.path
        if start == b"\xfd7":
            self._check(0, xz.stated_size(path))
        elif start == b"\x1f\x8b":
            with path.open("rb") as file:
                file.seek(-min(4, path.stat().st_size), os.SEEK_END)
                stated = int.from_bytes(file.read(), "little")
            if stated < path.stat().st_size * _GREATEST_RATIO:  # else it is cut off
                self._check(0, stated)

    def zip(self) -> str:
        password = self._source.password
        with zipfile.ZipFile(self._source.path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            self._check(len(members), sum(member.file_size for member in members))
            names, guess = zip_names(members)
            if guess:
                self.lines.append(f"The names were read as {guess}.")
            for member, name in zip(members, names, strict=True):
                opening = partial(archive.open, member, pwd=password.encode() if password else None)
                try:
                    self._add(name, opening, stat.S_ISLNK(member.external_attr >> 16))
                except (RuntimeError, *DAMAGE) as error:
                    if member.flag_bits & _ENCRYPTED:
                        raise Unreadable(_password_error(member, password)) from None
                    self.lines.append(f"Skipped {name!r}: {error}")
            if archive.comment:
                self.lines.append(f"Archive comment: {decode(archive.comment).text}")
        return "zip"

    def seven_zip(self) -> str:
        import py7zr

        from gaia_agent.readers.archives.sevenzip import NumberedFiles

        source = self._source
        folder = source.scratch.resolve()
        unpacked = NumberedFiles(folder)
        try:
            with (
                source.path.open("rb") as file,
                py7zr.SevenZipFile(file, password=source.password) as archive,
            ):
                members = [member for member in archive.list() if not member.is_directory]
                self._check(len(members), sum(member.uncompressed for member in members))
                wanted = [m.filename for m in members if self._is_safe(m.filename, m.is_symlink)]
                archive.extract(folder, wanted, factory=unpacked)
        except Unreadable:
            raise
        except py7zr.PasswordRequired:
            raise Unreadable("is encrypted; give its password") from None
        except Exception as error:  # a wrong password shows only as damage, of any kind
            cause = "has another password, or is" if source.password else "is"
            raise Unreadable(f"{cause} a damaged or unsupported 7z archive ({error})") from None
        for name, path in unpacked.files:
            self._add(name, partial(path.open, "rb"), is_link=False)
            path.unlink()
        return "7z"

    def tar(self, decompress: Callable[..., Any]) -> str:
        with (
            decompress(self._source.path, "rb") as file,
            tarfile.open(fileobj=file, mode="r:", errors="replace") as archive,
        ):
            size = 0
            for count, member in enumerate(archive, 1):
                size += member.size
                self._check(count, size)
                if not member.isdir():
                    self._add(
                        member.name, partial(archive.extractfile, member), not member.isfile()
                    )
            archive.fileobj.seek(archive.offset)  # tarfile stops quietly at a damaged header
            if len(end := archive.fileobj.read(2**20)) < 512 or end.strip(b"\0"):
                self.lines.append("The archive is damaged or cut off here; later files are lost.")
        return "tar"

    def single(self, decompress: Callable[..., Any]) -> str:
        source = self._source
        named = source.suffix in (".gz", ".bz2", ".xz", ".zst")
        self._write(source.stem if named else f"{source.name}.unpacked", decompress(source.path))
        return "gz"

    def _is_safe(self, name: str, is_link: bool) -> bool:
        """Lists a member as skipped unless it is a regular file inside the folder."""
        path = PureWindowsPath(name)  # it takes either slash
        if path.anchor or ".." in path.parts or not path.parts:
            self.lines.append(f"Skipped {name!r}: its path leaves the folder")
        elif is_link:
            self.lines.append(f"Skipped {name!r}: it is a link or a device, not a file")
        else:
            return True
        return False

    def _add(self, name: str, opening: Callable[[], Any], is_link: bool) -> None:
        path = PureWindowsPath(name)
        if not self._is_safe(name, is_link) or MACOS_METADATA.search(path.as_posix()):
            return
        inner = re.sub(r"[\x00-\x1f]", "_", path.as_posix())
        if private := private_start(inner):
            self.left_out[private] = None
        else:
            # Most archives hold one folder of their own name, which need not be doubled.
            inner = inner.removeprefix(f"{PurePosixPath(self._folder).name}/")
            self._write(f"{self._folder}/{inner}", opening())

    def _write(self, name: str, content: IO[bytes]) -> None:
        if name in self._source.files:
            path = PurePosixPath(name)
            name = path.with_stem(f"{path.stem}-{len(self._source.files) + 1}").as_posix()
        start = self._size
        try:
            with content, self._source.new_file(name).open("wb") as target:
                while block := content.read(2**20):
                    self._size += target.write(block)
                    self._check(0, self._size)
        except DAMAGE:
            del self._source.files[name]
            raise
        self.lines.append(f"- {name} ({counted(self._size - start, 'byte')})")

    def _check(self, members: int, size: int) -> None:
        limits = self._source.settings
        if members > limits.members:
            raise Unreadable(
                f"has over {limits.members:,} members; raise readers.members to read it"
            )
        self._source.check_unpacked_size(size)


def private_start(name: str) -> str | None:
    """The member's path, as far as its first folder or file that is hidden or for secrets."""
    steps = name.split("/")
    for count, step in enumerate(steps, 1):
        if step not in (".", "..") and is_private(step):
            return "/".join(steps[:count])
    return None


def zip_names(members: list[zipfile.ZipInfo]) -> tuple[list[str], str]:
    """The members' names, and their encoding if it had to be guessed.

    Names that state no encoding are in UTF-8 or in the code page of whoever zipped them.
    """
    stated = [_stated_name(member) for member in members]
    pairs = list(zip(stated, members, strict=True))
    raw = [b"" if name else member.orig_filename.encode("cp437") for name, member in pairs]
    decoded = decode_exactly(b"\n".join(raw), among=DOS)
    names = [n or b.decode(decoded.encoding, "replace") for n, b in zip(stated, raw, strict=True)]
    return names, decoded.encoding if decoded.guessed else ""


def _stated_name(member: zipfile.ZipInfo) -> str:
    """The name, if it is marked as UTF-8 or has a copy in UTF-8 among the extra fields."""
    extra = member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and size > 5:
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    return member.filename if member.flag_bits & _UTF8_NAME else ""


def _password_error(member: zipfile.ZipInfo, password: str | None) -> str:
    if member.compress_type == 99:
        return "is encrypted with AES, which is not read; unpack it first"
    return (
        "is encrypted, and that password is wrong"
        if password
        else "is encrypted; give its password"
    )
