"""Settings of saved conversations."""

from pydantic import PositiveFloat

from gaia_agent.settings.section import Section


class HistorySettings(Section):
    save: bool
    disk_mb: PositiveFloat
