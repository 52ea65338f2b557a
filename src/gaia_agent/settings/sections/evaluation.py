"""Settings of benchmark runs and of the services that hold their tasks."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, SecretStr

from gaia_agent.settings.section import Names, Section

VARIABLES: dict[str, str] = {
    "AGENT_CODE_URL": "course.code_url",
    "SPACE_ID": "course.space_id",
    "HF_ENDPOINT": "dataset.url",
    "HF_TOKEN": "dataset.hub_token",
    "GAIA_HF_TOKEN": "dataset.token",
}

PositiveShare = Annotated[float, Field(gt=0, le=1)]


class CourseSettings(Section):
    url: str
    code_url: str | None
    space_id: str | None
    seconds: PositiveFloat
    tries: PositiveInt
    pause_seconds: NonNegativeFloat
    pass_percent: NonNegativeFloat


class DatasetSettings(Section):
    url: str
    repo: str
    revision: str
    year: str
    token: SecretStr | None
    hub_token: SecretStr | None
    seconds: PositiveFloat
    tries: PositiveInt
    pause_seconds: NonNegativeFloat
    cache_days: NonNegativeFloat
    test_tasks: PositiveInt


class LeaksSettings(Section):
    blocked: Names
    phrase_words: PositiveInt
    share: PositiveShare
    short_words: PositiveInt
    short_share: PositiveShare


class RunsSettings(Section):
    workers: PositiveInt | None
    usd: NonNegativeFloat | None
    grounded: bool
    not_found: bool
    task_file_mb: PositiveFloat
    least_free_mb: NonNegativeFloat
    leaks: LeaksSettings
