"""Defaults that must not override what the user chose, and so go off when the user chooses."""

from collections.abc import Mapping
from typing import Any


def with_implied(values: Mapping[str, Any], path: tuple[str, ...] = ()) -> dict[str, Any]:
    """One source of the user's settings, with what its keys imply. Its own values win."""
    implied: dict[str, Any] = {}
    match path:
        case ("formatter",) if "mode" in values:
            implied = {"saves_calls": False}
        case ("models", _) if "models" in values:
            implied = {"preferred": []}
    return implied | {
        key: with_implied(value, (*path, key)) if isinstance(value, Mapping) else value
        for key, value in values.items()
    }
