"""Settings of ui."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class UiSettings(Section):
    pass
