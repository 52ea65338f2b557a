"""`gaia mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from gaia_agent.cli.common import Config, load_settings, run
from gaia_agent.errors import require

app = typer.Typer()


@app.command()
def mcp(
    folders: Annotated[
        list[Path] | None,
        typer.Option("--folder", metavar="DIR", help="A folder that may be read; repeatable."),
    ] = None,
    config: Config = None,
) -> None:
    """Serve `ask` and the tools to an MCP client, over standard input and output."""
    require("mcp", "mcp")
    from gaia_agent.cli.display.terminal import Terminal
    from gaia_agent.mcp.folders import Folders
    from gaia_agent.mcp.server import serve

    settings = load_settings(config)
    with Terminal() as terminal:
        run(serve(settings, Folders([*settings.mcp.folders, *(folders or ())]), terminal))
