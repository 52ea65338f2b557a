"""Settings of retrieval."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class ExamplesSettings(Section):
    pass


class RetrievalSettings(Section):
    pass
