"""One row of `gaia doctor`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str = ""
    fix: str = ""
    skipped: bool = False  # it is off or not set up, which is no failure
