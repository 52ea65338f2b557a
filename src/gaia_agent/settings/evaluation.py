"""Settings of evaluation."""

from gaia_agent.settings.section import Section

VARIABLES: dict[str, str] = {}


class CourseSettings(Section):
    pass


class DatasetSettings(Section):
    pass


class RunsSettings(Section):
    pass
