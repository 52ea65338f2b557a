"""Settings of the practice set."""

from typing import Annotated

from pydantic import Field

from gaia_agent.settings.section import Section


class PracticeSettings(Section):
    seed: int
    port: Annotated[int, Field(ge=0, le=65535)]
