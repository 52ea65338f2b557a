"""Unpacks a 7z archive's members to numbered files, so that their names never reach the disk."""

from pathlib import Path

from py7zr.io import NullIO, Py7zIO, WriterFactory


class NumberedFiles(WriterFactory):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files: list[tuple[str, Path]] = []  # each member's name, and where it is

    def create(self, filename: str) -> Py7zIO:
        path = self._folder / f"7z-{len(self.files)}"
        path.touch()
        self.files.append((Path(filename).relative_to(self._folder).as_posix(), path))
        return _Appender(path)


class _Appender(NullIO):
    """Opens its file for each block, because py7zr does not close what it has written."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def write(self, s: bytes | bytearray) -> int:
        with self._path.open("ab") as file:
            return file.write(s)

    def size(self) -> int:
        return self._path.stat().st_size
