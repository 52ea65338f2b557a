"""The embedded chat model, and where local models' weights come from."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr

from gaia_agent.settings.section import Names, Section
from gaia_agent.settings.sections.models import Dialect, Profile

VARIABLES: dict[str, str] = {"HF_TOKEN": "weights.token"}


class EmbeddedSettings(Section):
    models: Annotated[Names, Field(min_length=1)]
    window: Annotated[int, Field(ge=2048)]
    reply_tokens: Annotated[int, Field(ge=16)]
    profile: Profile | None
    dialect: Dialect | None
    saved_prompts: NonNegativeInt
    threads: PositiveInt | None


class WeightsSettings(Section):
    folder: Path | None
    hub_url: str | None
    token: SecretStr | None
    timeout_seconds: PositiveFloat
    refusal_hours: NonNegativeFloat
