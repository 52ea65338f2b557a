"""Turns what a user attaches into named files: paths, folders, addresses and data frames."""

import asyncio
import io
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from gaia_agent.common.private_files import is_private
from gaia_agent.errors import ToolError, UsageError
from gaia_agent.settings import Settings
from gaia_agent.tools.context import Services
from gaia_agent.tools.sources.downloads import is_address
from gaia_agent.util.listing import listing

_KINDS = "paths, folders, http(s) addresses, and pandas or polars data frames"


@dataclass(frozen=True)
class Attachment:
    """`name` is what the model knows the file by. An address has none until it is downloaded.

    In a conversation, it replaces an earlier file of the same `source`: its path, its address or
    an upload's name. `folder` is the path of the attached folder that it lies in.
    """

    content: Path | bytes
    name: str
    url: str = ""
    source: str = ""
    folder: str = ""

    @classmethod
    def of(cls, path: Path, name: str = "", folder: Path | str = "") -> Self:
        name, source, folder = map(_as_text, (name or path.name, path.absolute(), folder))
        return cls(path, name, source=source, folder=folder)

    def check(self, settings: Settings) -> None:
        if isinstance(path := self.content, Path):
            if not os.path.isfile(path):  # noqa: PTH113, which raises for a name that is too long
                raise UsageError(f"There is no file {path}. Check the path.")
            if not os.access(path, os.R_OK):
                raise UsageError(f"{path} cannot be read. Check its permissions.")
        size = len(path) if isinstance(path, bytes) else path.stat().st_size
        _check_size(self.name, size, settings)


def attachments_of(
    files: object, settings: Settings, warn: Callable[[str], None]
) -> list[Attachment]:
    """`files` is one thing to attach, or several. `warn` is told of files that are skipped."""
    is_one = isinstance(files, str | bytes | io.IOBase) or _is_frame(files)
    given = list(files) if isinstance(files, Iterable) and not is_one else [files]
    sources = [] if files is None else [_source(each) for each in given]
    names = distinct_names([each for each in sources if isinstance(each, Path)])
    attachments = []
    for source in sources:
        if isinstance(source, Attachment):
            attachments.append(source)
        elif name := names.pop(source, ""):  # a path that is given twice is attached once
            is_folder = os.path.isdir(source)  # noqa: PTH112
            found = _in_folder(source, name, settings, warn) if is_folder else None
            attachments += found or [Attachment.of(source, name)]
    return attachments


def distinct_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each path's name, with as many of its folders as it takes to tell it from the others."""
    depths = dict.fromkeys(paths, 1)
    while True:
        names = {path: "/".join(path.parts[1:][-depth:]) for path, depth in depths.items()}
        uses = Counter(names.values())
        alike = [p for p in names if uses[names[p]] > 1 and depths[p] < len(p.parts) - 1]
        if not alike:
            return {path: name or "root" for path, name in names.items()}
        depths |= {path: depths[path] + 1 for path in alike}


async def download(attachment: Attachment, services: Services) -> Attachment:
    """Downloads an attached URL. The user chose it, so it may be private; a redirect may not."""
    if attachment.name:
        return attachment
    from gaia_agent.web.fetch.fetcher import FetchRequest, Service
    from gaia_agent.web.files import as_file

    trusted = Service("an attachment's site", attachment.url, pace=0)
    request = FetchRequest(attachment.url, service=trusted, keep=lambda page: False)
    try:
        page = await services.web.fetcher.fetch(request)
    except ToolError as error:
        raise UsageError(services.redact(f"An address cannot be attached: {error}")) from None
    name, content = await asyncio.to_thread(as_file, page)
    return Attachment(content, name, services.redact(page.url), services.redact(attachment.url))


def _as_text(path: Path | str) -> str:
    return str(path).encode(errors="replace").decode()


def _source(given: object) -> Path | Attachment:
    if _is_frame(given):
        return _of_frame(given)
    if isinstance(given, str) and is_address(given):
        return Attachment(b"", "", given.strip())
    text = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    if not isinstance(text, str) or not text or "\0" in text:
        raise UsageError(f"Cannot attach {given!r:.60}: files takes {_KINDS}.")
    path = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111, which raises for `~nobody`
    # Resolve only the parent, so that a symlink keeps its own name.
    return path.resolve() if path.name == ".." else path.parent.resolve() / path.name


def _in_folder(
    folder: Path, name: str, settings: Settings, warn: Callable[[str], None]
) -> list[Attachment]:
    files, left_out, size = [], [], 0
    for path, is_wanted in _walk(folder, folder.resolve()):
        relative = path.relative_to(folder).as_posix()
        if not is_wanted:
            left_out.append(relative)
            continue
        files.append(Attachment.of(path, f"{name}/{relative}", folder))
        size += path.stat().st_size
        _check_size(folder, size, settings)
        if len(files) > (most := settings.limits.attachments):
            raise UsageError(f"{folder} has over {most:,} files. Raise limits.attachments.")
    if not files:
        raise UsageError(f"The folder {folder} has no file to attach. Check the path.")
    if left_out:
        why = "as hidden, secret or linked from outside the folder"
        warn(f"Left out of {name}, {why}: {listing(left_out)}. Attach one by its name to send it.")
    return files


def _walk(folder: Path, root: Path) -> Iterator[tuple[Path, bool]]:
    """Each entry and whether to attach it."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise UsageError(f"{folder} cannot be read: {error.strerror}.") from None
    for path in paths:
        if is_private(path.name):
            yield path, False
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path, root)
        else:
            yield path, path.is_file() and _is_public(path, root)


def _is_public(path: Path, root: Path) -> bool:
    """Whether the path, with symlinks resolved, is inside `root` and is not private."""
    target = path.resolve()
    return target.is_relative_to(root) and not any(map(is_private, target.relative_to(root).parts))


def _check_size(name: object, size: int, settings: Settings) -> None:
    if size > (most := settings.limits.attachment_mb) * 1e6:
        raise UsageError(f"{name} is over {most:g} MB. Raise limits.attachment_mb.")


def _is_frame(given: object) -> bool:
    """Checks the class name, so that pandas and polars need not be imported."""
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(given).__mro__}
    return any(home in ("pandas", "polars") and name == "DataFrame" for home, name in kinds)


def _of_frame(frame: Any) -> Attachment:
    """Saves a data frame as Parquet, which keeps types, or as CSV if a column mixes types."""
    content = io.BytesIO()
    try:
        if hasattr(frame, "write_parquet"):
            frame.write_parquet(content)
            return Attachment(content.getvalue(), "table.parquet")
        index = frame.index
        has_labels = any(index.names) or index.tolist() != list(range(len(index)))
        flat = frame.reset_index(drop=not has_labels, allow_duplicates=True)
        flat.columns = [
            " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
            for name in flat.columns
        ]
        try:
            return Attachment(flat.to_parquet(index=False), "table.parquet")
        except (ValueError, TypeError, NotImplementedError, OverflowError):
            return Attachment(flat.to_csv(index=False).encode(), "table.csv")
    except Exception as error:
        raise UsageError(f"A data frame cannot be attached ({error}). Save it as a file.") from None
