"""Settings of sandbox."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class SandboxSettings(Section):
    pass
