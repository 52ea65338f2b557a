"""Settings that follow from the ones a user sets, so that no default overrides their choice."""

from collections.abc import Mapping
from typing import Any


def add_implied(source: Mapping[str, Any]) -> dict[str, Any]:
    """One source of settings plus the values that it implies. Its own values win."""
    return _turn_off_defaults(_apply_limits_to_thorough(dict(source)))


def _apply_limits_to_thorough(values: dict[str, Any]) -> dict[str, Any]:
    """`limits.steps` and `limits.seconds` also limit the effort `thorough`."""
    limits, effort = values.get("limits"), values.get("effort") or {}
    if not isinstance(limits, Mapping) or not isinstance(effort, Mapping):
        return values
    same = {f"thorough_{key}": limits[key] for key in ("steps", "seconds") if key in limits}
    return values | {"effort": same | dict(effort)}


def _turn_off_defaults(values: Mapping[str, Any], path: tuple[str, ...] = ()) -> dict[str, Any]:
    """A chosen formatter mode is never skipped, and a chosen model is never replaced."""
    implied: dict[str, Any] = {}
    match path:
        case ("formatter",) if "mode" in values:
            implied = {"saves_calls": False}
        case ("models", _) if "models" in values:
            implied = {"preferred": []}
    return implied | {
        key: _turn_off_defaults(value, (*path, key)) if isinstance(value, Mapping) else value
        for key, value in values.items()
    }
