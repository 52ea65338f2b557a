"""Settings of embedded."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class EmbeddedSettings(Section):
    pass


class WeightsSettings(Section):
    pass
