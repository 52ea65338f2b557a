"""Settings of media."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class MediaSettings(Section):
    pass
