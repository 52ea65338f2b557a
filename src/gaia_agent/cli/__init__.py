"""The `gaia` command. It parses, calls and shows, and decides nothing."""

import sys

import typer

from gaia_agent.cli import ask, doctor, examples, mcp, read, results, runs, ui
from gaia_agent.errors import GaiaError

app = typer.Typer(
    name="gaia",
    help="One exact answer to a hard question, with its evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (ask, read, doctor, runs, results, ui, mcp):
    app.add_typer(module.app)
app.add_typer(examples.app, name="examples")


def main() -> None:
    try:
        app()
    except GaiaError as error:
        print(f"gaia: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
