"""Settings of the MCP server, and of the MCP servers whose tools the agent uses."""

from pathlib import Path
from typing import Self

from pydantic import PositiveFloat, SecretStr, model_validator

from gaia_agent.settings.section import Section


class McpServerSettings(Section):
    """A program to start, or the address of a server that is running."""

    command: str | None = None
    args: list[str] = []  # noqa: RUF012
    env: dict[str, SecretStr] = {}  # noqa: RUF012
    url: SecretStr | None = None
    headers: dict[str, SecretStr] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        return self


class McpSettings(Section):
    folders: list[Path]
    servers: dict[str, McpServerSettings]
    ask_seconds: PositiveFloat | None
    start_seconds: PositiveFloat
