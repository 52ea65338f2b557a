"""Settings of models."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class ModelsSettings(Section):
    pass
