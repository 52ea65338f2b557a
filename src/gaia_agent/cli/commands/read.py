"""`gaia read`: a file or URL as the model sees it."""

import glob
import os
import re
import sys
import tempfile
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaia_agent.cli.common import Config, harmless, load_settings, run
from gaia_agent.errors import ToolError, UsageError

if TYPE_CHECKING:
    from gaia_agent.common.meter import Meter
    from gaia_agent.common.workspace import Workspace
    from gaia_agent.events import Listener
    from gaia_agent.settings import Settings

app = typer.Typer()

_REMEMBERED_LINKS = 5000


def _option(metavar: str, meaning: str) -> Any:
    return typer.Option(metavar=metavar, help=meaning)


@app.command()
def read(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE", help="A file, a folder, a glob or a URL.")
    ],
    everything: Annotated[bool, typer.Option("--all", help="Print every part.")] = False,
    page: Annotated[
        str | None, _option("N", "The page; in a PDF or slides also 7-9 or 'printed 5'.")
    ] = None,
    sheet: Annotated[str | None, _option("NAME", "Only this sheet of a workbook.")] = None,
    find: Annotated[str | None, _option("TEXT", "List every hit with its place.")] = None,
    about: Annotated[str | None, _option("QUESTION", "Print the passages that answer it.")] = None,
    as_of: Annotated[str | None, _option("DATE", "The URL as it was then.")] = None,
    password: Annotated[str | None, _option("P", "For an encrypted file.")] = None,
    config: Config = None,
) -> None:
    """Print a file or URL as the model sees it, or search a folder."""
    from gaia_agent.cli.display.terminal import Terminal

    if page is not None and re.fullmatch(r"0+|-\d+", page.strip()):
        raise UsageError("--page counts from 1.")
    if find is not None and not find.strip():
        raise UsageError("--find needs some text to look for.")
    settings = load_settings(config)
    if everything:
        settings = settings.changed({"readers.media_seconds": None})
    chars = None if everything else settings.context.result_chars
    find, about = _as_utf8(find), _as_utf8(about)
    arguments = {"page": page, "find": find, "about": about, "as_of": as_of, "password": password}
    arguments["sheet"] = sheet
    with Terminal(steps=False) as emit:
        text = run(_read(settings, sources, chars, arguments, emit))
    sys.stdout.buffer.writelines([harmless(text, sys.stdout).encode(errors="replace"), b"\n"])


def _as_utf8(words: str | None) -> str | None:
    """In an ASCII locale, Python gives an argument's other bytes as surrogates."""
    return words and words.encode(errors="surrogateescape").decode(errors="replace")


async def _read(
    settings: "Settings",
    sources: list[str],
    chars: int | None,
    arguments: dict[str, Any],
    emit: "Listener",
) -> str:
    from gaia_agent.common.meter import Meter
    from gaia_agent.common.workspace import Workspace
    from gaia_agent.readers.view.links import REFERENCE
    from gaia_agent.tools.builtin.read import read as tool
    from gaia_agent.tools.context import Services, ToolContext
    from gaia_agent.tools.handles import Handles
    from gaia_agent.tools.sources.downloads import is_address

    with tempfile.TemporaryDirectory(prefix="gaia-read-", ignore_cleanup_errors=True) as folder:
        workspace = Workspace(Path(folder))
        meter, handles = Meter(emit, usd_limit=settings.limits.usd), Handles(workspace.private)
        source = sources[0]
        if REFERENCE.fullmatch(source) and not Path(source).exists():
            source = _resolve_reference(source, settings)
        if len(sources) > 1 or (not is_address(source) and _names_several(source)):
            name = _attach_several(sources, workspace, settings, meter)
        else:
            name = source if is_address(source) else _attach(source, workspace, settings)
        context = ToolContext(Services(settings), workspace, meter, handles, chars)
        async with aclosing(context.services), aclosing(context.resources):
            text = (await tool.run(context, {"source": name, **arguments})).text
        _remember_links(workspace, settings)
        return text


def _resolve_reference(reference: str, settings: "Settings") -> str:
    from gaia_agent.tools.sources.links import load_links

    if address := load_links(settings.home).get(reference):
        return address
    raise UsageError(f"No page that was read lately has the link {reference}; read the page again.")


def _remember_links(workspace: "Workspace", settings: "Settings") -> None:
    """So that the next command can follow one."""
    from gaia_agent.tools.sources.links import load_links, save_links

    if new := load_links(workspace.private):
        old = load_links(settings.home)
        recent = [item for item in old.items() if item[0] not in new][-_REMEMBERED_LINKS:]
        save_links(settings.home, dict(recent) | new)


def _names_several(source: str) -> bool:
    from gaia_agent.common.globs import is_glob

    path = os.path.expanduser(re.sub(r"#page=\d+$", "", source))  # noqa: PTH111
    return os.path.isdir(path) or (is_glob(path) and not os.path.lexists(path))  # noqa: PTH112


def _attach_several(
    sources: list[str], workspace: "Workspace", settings: "Settings", meter: "Meter"
) -> str:
    """Copies in the files of folders and globs, or those that the shell made of a glob."""
    from gaia_agent.common.globs import Selection, describe_left_out, select_on_disk, split_glob

    paths = [Path(os.path.expanduser(source)) for source in sources]  # noqa: PTH111
    places = []
    for source, path in zip(sources, paths, strict=True):
        is_file = os.path.isfile(path)  # noqa: PTH113
        folder, pattern = (path.parent, glob.escape(path.name)) if is_file else split_glob(path)
        if not os.path.isdir(folder):  # noqa: PTH112
            raise UsageError(f"{source} does not exist. Give a file, a folder or a glob.")
        places.append((folder.resolve(), pattern))
    common = Path(os.path.commonpath([folder for folder, _ in places]))
    chosen = Selection([], [])
    for folder, pattern in places:
        found = select_on_disk(folder, pattern, settings.limits)
        chosen.names.extend((folder / name).relative_to(common).as_posix() for name in found.names)
        chosen.left_out.extend(found.left_out)
    for note in describe_left_out(chosen):
        meter.notice(note, warning=True)
    if not chosen.names:
        raise UsageError(f"There is no file to read in {' '.join(sources)}. Check the path.")
    for name in dict.fromkeys(chosen.names):
        try:
            workspace.save(name, common / name)
        except ToolError as error:
            raise UsageError(f"{error} Leave it out with a glob.") from None
    return "."


def _attach(source: str, workspace: "Workspace", settings: "Settings") -> str:
    """Copies the file in, unless it is one that the readers would refuse."""
    from gaia_agent.readers.opener import check_file

    location, mark, number = source.rpartition("#page=")
    if not (mark and number.isdigit()) or Path(source).exists():
        location, mark, number = source, "", ""
    path = Path(location).expanduser()
    try:
        if not path.is_file():
            cause = "is not a regular file" if path.exists() else "does not exist"
            raise UsageError(f"{location} {cause}. Give a file's path, or a URL with https://.")
        with path.open("rb") as file:
            check_file(file, path.name, settings.readers)
        return workspace.save(path.name, path) + mark + number
    except OSError as error:
        raise UsageError(f"Cannot read {location}: {error.strerror}.") from None
