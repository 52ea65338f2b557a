"""Where model-written code runs, and how much it may use."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, NonNegativeInt, PositiveFloat, PositiveInt

from gaia_agent.settings.section import Section, _split

VARIABLES: dict[str, str] = {"ALLOW_RUN_ATTACHED_PYTHON": "sandbox.run_attached"}

Isolation = Literal["bubblewrap", "landlock", "sandbox-exec"]


class SandboxSettings(Section):
    mode: Literal["isolated", "process"]
    kinds: Annotated[list[Isolation], BeforeValidator(_split)]
    run_attached: bool
    memory_mb: PositiveInt
    processes: PositiveInt
    threads: PositiveInt
    file_mb: PositiveInt
    files: PositiveInt
    disk_mb: PositiveInt
    output_kb: PositiveInt
    message_mb: PositiveInt
    pictures: NonNegativeInt
    start_seconds: PositiveFloat
    interrupt_seconds: PositiveFloat
    calculate_digits: PositiveInt
    calculate_chars: PositiveInt
