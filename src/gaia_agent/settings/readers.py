"""Settings of readers."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class ReadersSettings(Section):
    pass
