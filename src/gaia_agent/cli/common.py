"""What the commands share. Like them, it imports nothing heavy until it is called."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from gaia_agent.settings import Settings

Config = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="Settings in place of config.yaml.")
]
Files = Annotated[
    list[Path] | None,
    typer.Option("--file", "-f", metavar="FILE", help="Attach a file; repeatable."),
]


def load_settings(config: Path | None, overrides: dict[str, Any] | None = None) -> "Settings":
    """An override that is None stands for a flag that was not given."""
    from gaia_agent.settings import Settings

    flags = {key: value for key, value in (overrides or {}).items() if value is not None}
    return Settings.load(flags, config=config)
