"""`gaia read`: a file or URL as the model sees it."""

import sys
import tempfile
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaia_agent.cli.common import Config, harmless, load_settings, run
from gaia_agent.errors import UsageError

if TYPE_CHECKING:
    from gaia_agent.common.workspace import Workspace
    from gaia_agent.events import Listener
    from gaia_agent.settings import Settings

app = typer.Typer()

_REMEMBERED_LINKS = 5000


def _option(metavar: str, meaning: str) -> Any:
    return typer.Option(metavar=metavar, help=meaning)


@app.command()
def read(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A path or a URL.")],
    everything: Annotated[bool, typer.Option("--all", help="Print every part.")] = False,
    page: Annotated[int | None, _option("N", "The page; in a PDF or slides, their own.")] = None,
    sheet: Annotated[str | None, _option("NAME", "Only this sheet of a workbook.")] = None,
    find: Annotated[str | None, _option("TEXT", "List every hit with its place.")] = None,
    about: Annotated[str | None, _option("QUESTION", "Print the passages that answer it.")] = None,
    as_of: Annotated[str | None, _option("DATE", "The URL as it was then.")] = None,
    password: Annotated[str | None, _option("P", "For an encrypted file.")] = None,
    config: Config = None,
) -> None:
    """Print a file or URL as the model sees it."""
    from gaia_agent.cli.display.terminal import Terminal

    if page is not None and page < 1:
        raise UsageError("--page counts from 1.")
    if find is not None and not find.strip():
        raise UsageError("--find needs some text to look for.")
    settings = load_settings(config)
    if everything:
        settings = settings.changed({"readers.media_seconds": None})
    chars = None if everything else settings.context.result_chars
    arguments = {"page": page, "find": find, "about": about, "as_of": as_of, "password": password}
    arguments["sheet"] = sheet
    with Terminal(steps=False) as emit:
        text = run(_read(settings, source, chars, arguments, emit))
    sys.stdout.buffer.writelines([harmless(text, sys.stdout).encode(errors="replace"), b"\n"])


async def _read(
    settings: "Settings",
    source: str,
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
        if REFERENCE.fullmatch(source) and not Path(source).exists():
            source = _followed(source, settings)
        name = source if is_address(source) else _attach(source, workspace, settings)
        meter, handles = Meter(emit, usd_limit=settings.limits.usd), Handles(workspace.private)
        context = ToolContext(Services(settings), workspace, meter, handles, chars)
        async with aclosing(context.services), aclosing(context.resources):
            text = (await tool.run(context, {"source": name, **arguments})).text
        _remember_links(workspace, settings)
        return text


def _followed(reference: str, settings: "Settings") -> str:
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
