"""Settings of chess."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class ChessSettings(Section):
    pass
