"""What every section of the settings shares."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Section(BaseModel):
    """Fields have no defaults here: those are in `defaults.yaml`. Secrets are `SecretStr`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True
    )


def _split(value: object) -> object:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


# A list, which a variable may also give as `a, b`.
Names = Annotated[list[str], BeforeValidator(_split)]
