"""A reader's input (`InputFile`) and its result (`Parsed`)."""

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple

from gaia_agent.common.document import PageFigure, Part
from gaia_agent.common.private_files import is_private
from gaia_agent.errors import ToolError
from gaia_agent.readers.tables import DocumentTables

if TYPE_CHECKING:
    from gaia_agent.settings.sections.readers import ReadersSettings

MB = 1_000_000
PAGE_SECONDS = 10  # to lay out one page of a PDF
_SHORT_DOCUMENT = 4000  # characters
_SHORT_ASIDE = 200  # characters; a line in the index would save little


class Unreadable(ToolError):
    """A cause in words that follow the file's name, such as `is encrypted`."""


class PageStep(NamedTuple):
    """The page that a worker is busy with, and the time that it has. The default is no page."""

    name: str = ""
    number: int = 0
    seconds: float = 0


class PageFailed(ToolError):
    """One page ended the worker."""

    def __init__(self, step: PageStep) -> None:
        super().__init__(
            f"page {step.number} of {step.name} took over {step.seconds:g} s or crashed its reader."
        )
        self.step = step


FormulaResults = dict[str, dict[tuple[int, int], str]]  # by sheet, then by row and column


class Computed(NamedTuple):
    """A copy of a workbook in which LibreOffice has computed the formulas."""

    path: Path
    results: FormulaResults


@dataclass
class Parsed:
    """A reader's result. The first five fields become the `Document`'s."""

    parts: Sequence[Part]
    notes: Sequence[str] = ()
    overview: str = ""
    unit: str = ""
    sources: Sequence[Part] = ()
    kind: str = ""  # set by the dispatcher
    members: Sequence[str] = ()  # unpacked files, to be read as part of this one
    page_count: int = 0  # for a reader that gives only `InputFile.pages`, or the first of them
    partial: bool = False  # only a big table's start; `InputFile.complete` asks for the rest
    uncomputed: bool = False  # whether a workbook has formulas without results
    conditional: bool = False  # whether a workbook has colours that depend on its values
    scans: Sequence[int] = ()  # numbers of the pages whose text is in a picture
    poor_layers: dict[int, str] = field(default_factory=dict)  # a scan's text until ours is read
    scan_figures: dict[int, list[PageFigure]] = field(default_factory=dict)
    carried: dict[int, bytes] = field(default_factory=dict)  # by page, what the next one needs
    files: dict[str, Path] = field(default_factory=dict)  # set by the dispatcher
    withheld: dict[str, str] = field(default_factory=dict)  # why code may not have some of them
    unpacked: int = 0  # the size of the files in bytes


@dataclass
class InputFile:
    """One file to read. Whatever is written to `new_file` goes to the workspace afterwards."""

    path: Path
    name: str
    settings: "ReadersSettings"
    scratch: Path
    password: str | None = None
    url: str = ""
    pages: Sequence[int] = (1,)
    complete: bool = False
    computed: Computed | None = None
    carried: dict[int, bytes] = field(default_factory=dict)  # from the parse of earlier pages
    page_seconds: float = PAGE_SECONDS
    # How often a page has ended the worker, by the name of its file, which may lie inside this one.
    failures: dict[tuple[str, int], int] = field(default_factory=dict)
    watch: Callable[[PageStep], AbstractContextManager[object]] = nullcontext  # set by the worker
    saved_before: int = 0  # files from its other pages
    files: dict[str, Path] = field(default_factory=dict)
    members: list[str] = field(default_factory=list)  # saved files that `find` must search too
    parse: Callable[["InputFile"], Parsed] | None = None  # for files inside; set by the dispatcher
    tables: DocumentTables = field(default_factory=DocumentTables)  # set anew by the dispatcher
    wanted_table: str | int | None = None  # `load_table`'s `sheet`
    rendering: Path | None = None  # a workbook as LibreOffice draws it, in HTML
    depth: int = 0  # how many files it lies inside
    _saved: dict[bytes, str] = field(default_factory=dict)  # names, by the content's digest

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        """The workspace name without its extension."""
        return self.name[: len(self.name) - len(self.suffix)]

    @property
    def takes_pictures(self) -> bool:
        return self.saved_before + len(self.files) < self.settings.pictures

    def head(self, size: int) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def new_file(self, name: str) -> Path:
        self.files[name] = self.scratch / str(len(self.files))
        return self.files[name]

    def picture(self, leaf: str, content: bytes, description: str = "") -> str:
        """Saves an embedded picture, and returns its placeholder text."""
        said = f": {' '.join(description.split())}" if description.strip() else ""
        if not self.takes_pictures:
            return f"[picture, not saved (past readers.pictures){said}]"
        return f"[picture {self.save_embedded(leaf, content)}{said}]"

    def save_embedded(self, leaf: str, content: bytes) -> str:
        """Saves an embedded file, and returns its name in the workspace."""
        digest = hashlib.sha256(content).digest()
        if digest not in self._saved:
            leaf = leaf.replace("\\", "/").rpartition("/")[2].strip(". ") or "file"
            name = f"{self.stem}_files/{leaf}"
            if name in self.files:
                name = f"{self.stem}_files/{len(self.files)}-{leaf}"
            self.new_file(name).write_bytes(content)
            self._saved[digest] = name
        return self._saved[digest]

    def has(self, content: bytes) -> bool:
        """Whether it has been saved."""
        return hashlib.sha256(content).digest() in self._saved

    def embedded_document(self, leaf: str, content: bytes) -> str:
        """Saves a document that lies inside this one. Returns its name, and its text if short."""
        if is_private(PureWindowsPath(leaf).name):
            return f"[embedded file {leaf}, which is left out as hidden or for secrets]"
        name = self.save_embedded(leaf, content)
        if len(content) < MB and (text := self._text_of(name, _SHORT_DOCUMENT)):
            return f"[embedded file {name}]\n{text}\n[end of {name}]"
        if name not in self.members:
            self.members.append(name)
        return f"[embedded file {name}; read it by that name]"

    def read_included(self, leaf: str, content: bytes) -> str:
        """The text of a file that is shown as part of this one."""
        text = self._text_of(self.save_embedded(leaf, content), self.settings.text_mb * MB)
        return text or self.embedded_document(leaf, content)

    def _text_of(self, name: str, limit: float) -> str:
        """A saved file's text; empty unless one parse gives all of it within `limit` characters."""
        if not self.parse or self.depth >= self.settings.nesting:
            return ""
        scratch = Path(tempfile.mkdtemp(dir=self.scratch))
        inner = InputFile(
            self.files[name],
            name,
            self.settings,
            scratch,
            page_seconds=self.page_seconds,
            failures=self.failures,
            watch=self.watch,
            depth=self.depth + 1,
        )
        try:
            parsed = self.parse(inner)
        except Exception:  # reading it by its name gives the cause
            return ""
        shown = (part for part in parsed.parts if part.place != "file properties")
        text = "\n\n".join([*parsed.notes, *(part.labelled for part in shown)])
        if parsed.members or parsed.scans or parsed.page_count > 1 or len(text) > limit:
            return ""
        self.files.update(inner.files)
        return text

    def check_text_size(self, characters: int) -> None:
        if characters > self.settings.text_mb * MB:
            raise Unreadable(
                f"holds over {self.settings.text_mb:g} MB of text; "
                "load it with `python`; the user can raise readers.text_mb"
            )

    def check_unpacked_size(self, size: int) -> None:
        if size > (limit := self.settings.unpacked_mb) * MB:
            raise Unreadable(f"unpacks to over {limit:g} MB; raise readers.unpacked_mb to read it")


def with_asides(main: Sequence[Part], asides: Sequence[Part]) -> list[Part]:
    """The main parts, the asides that are short enough to show with them, and the other asides."""
    short = [part for part in asides if 0 < len(part.text) <= _SHORT_ASIDE]
    long = [replace(part, aside=True) for part in asides if len(part.text) > _SHORT_ASIDE]
    return [*main, *short, *long]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
