"""Settings of mcp."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class McpSettings(Section):
    pass
