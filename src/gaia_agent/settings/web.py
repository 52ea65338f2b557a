"""Settings of web."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class WebSettings(Section):
    pass
