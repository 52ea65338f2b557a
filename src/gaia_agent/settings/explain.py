"""Turns a failed validation into one line. Values are never echoed: one may be a key."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from gaia_agent.errors import UsageError


def explain(error: ValidationError, defaults: Mapping[str, Any]) -> UsageError:
    problems = error.errors()
    problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
    key = ".".join(str(step) for step in problem["loc"])
    if problem["type"] == "extra_forbidden":
        nearest = get_close_matches(key, list(_keys(defaults)), n=1, cutoff=0.5)
        if nearest == [key]:
            return UsageError(f"Write {key} with each of its parts on an indented line of its own.")
        advice = f"Did you mean {nearest[0]}?" if nearest else "See docs/settings.md."
        return UsageError(f"Unknown setting {key}. {advice}")
    if key == "format_version":
        return UsageError("These settings are in a newer format; upgrade gaia-agent.")
    if problem["type"] == "model_type":
        return UsageError(f"Setting {key} is a section: give it keys, not one value.")
    return UsageError(f"Setting {key} is wrong: {problem['msg'].removeprefix('Value error, ')}.")


def _keys(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in values.items():
        yield f"{prefix}{name}"
        if isinstance(value, Mapping):
            yield from _keys(value, f"{prefix}{name}.")
