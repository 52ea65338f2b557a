"""Settings of the web UI."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, SecretStr

from gaia_agent.settings.section import Names, Section

VARIABLES: dict[str, str] = {"SUBMISSION_MODE_ON": "ui.course_first"}


class UiSettings(Section):
    host: str
    port: Annotated[int, Field(ge=0, le=65535)]
    password: SecretStr | None
    course_first: bool
    runs_folder: Path
    upload_mb: PositiveFloat
    keep_hours: PositiveFloat
    refresh_seconds: PositiveFloat
    owners: Names
    open_to: Literal["owner", "signed_in", "everyone"]
