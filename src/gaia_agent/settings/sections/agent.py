"""Settings of the reasoning loop."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from gaia_agent.settings.section import Names, Section

Effort = Literal["quick", "normal", "thorough", "auto"]
File = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class ProjectSettings(Section):
    prompt: File | None
    playbook: File | None
    tools: File | None
    skills: File | None


class LimitsSettings(Section):
    steps: PositiveInt
    seconds: PositiveFloat
    usd: NonNegativeFloat | None
    paid_searches: NonNegativeInt
    tool_seconds: PositiveFloat
    closing_seconds: PositiveFloat
    attachment_mb: PositiveFloat
    attachments: PositiveInt


class FormatterSettings(Section):
    mode: Literal["always", "auto", "inline"]
    saves_calls: bool
    evidence_seconds: PositiveFloat


class ContextSettings(Section):
    fold: bool
    fold_tokens: PositiveInt | None
    fold_tokens_at_most: PositiveInt
    keep_turns: PositiveInt
    result_chars: PositiveInt
    preview_chars: PositiveInt


class CompactSettings(Section):
    steps: PositiveInt
    result_chars: Annotated[int, Field(ge=500)]
    hidden_tools: Names


class EffortSettings(Section):
    default: Effort
    quick_steps: PositiveInt
    thorough_steps: PositiveInt
    thorough_seconds: PositiveFloat
    attempts: PositiveInt
    judge: bool
    judge_steps: PositiveInt


class ToolsSettings(Section):
    disabled: Names
    from_code: bool


class SpecialistsSettings(Section):
    enabled: bool
    steps: PositiveInt
