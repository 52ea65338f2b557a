"""The `gaia` command. It only parses arguments, calls the other layers and prints."""

import gc
import io
import sys
from typing import Annotated

import typer

from gaia_agent.cli.commands import (
    ask,
    chat,
    doctor,
    examples,
    history,
    init,
    mcp,
    read,
    results,
    runs,
    ui,
)
from gaia_agent.cli.common import harmless
from gaia_agent.cli.help import GroupedCommands
from gaia_agent.errors import GaiaError

app = typer.Typer(
    name="gaia",
    cls=GroupedCommands,
    help="One exact answer to a hard question, with its evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (ask, chat, init, read, doctor, runs, results, ui, mcp):
    app.add_typer(module.app)
app.add_typer(history.app, name="history")
app.add_typer(examples.app, name="examples")


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"gaia-agent {version('gaia-agent')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if sys.argv[1:2] in (["ask"], ["history"]):  # garbage collection slows these by a tenth
        gc.set_threshold(1_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows pipes default to a narrow code page
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(args=_move_config_last(sys.argv[1:]), prog_name="gaia")
    except GaiaError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        _fail(f"{error.strerror or error}{where}. Check the path, its permissions and the disk.", 1)


def _move_config_last(words: list[str]) -> list[str]:
    """Lets `--config FILE` come before the command too."""
    if words[:1] == ["--config"]:
        return words[2:] + words[:2]
    if words and words[0].startswith("--config="):
        return words[1:] + words[:1]
    return words


def _fail(message: str, exit_code: int) -> None:
    print(f"gaia: {harmless(message, sys.stderr)}", file=sys.stderr)
    sys.exit(exit_code)
