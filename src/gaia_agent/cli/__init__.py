"""The `gaia` command. It parses, calls and shows, and decides nothing."""

import gc
import io
import sys

import typer

from gaia_agent.cli.commands import (
    ask,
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
from gaia_agent.errors import GaiaError

app = typer.Typer(
    name="gaia",
    help="One exact answer to a hard question, with its evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (ask, init, read, doctor, runs, results, ui, mcp):
    app.add_typer(module.app)
app.add_typer(history.app, name="history")
app.add_typer(examples.app, name="examples")


def main() -> None:
    if sys.argv[1:2] in (["ask"], ["history"]):  # short-lived, and collecting slows them by a tenth
        gc.set_threshold(1_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows pipes default to a narrow code page
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(args=_config_last(sys.argv[1:]), prog_name="gaia")
    except GaiaError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        _fail(f"{error.strerror or error}{where}. Check the path, its permissions and the disk.", 1)


def _config_last(words: list[str]) -> list[str]:
    """Lets `--config FILE` come before the command too."""
    taken = 2 if words[:1] == ["--config"] else int("".join(words[:1]).startswith("--config="))
    return words[taken:] + words[:taken]


def _fail(message: str, exit_code: int) -> None:
    print(f"gaia: {harmless(message, sys.stderr)}", file=sys.stderr)
    sys.exit(exit_code)
