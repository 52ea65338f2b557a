"""Upgrades the settings that earlier releases stored in settings files and run manifests."""

from typing import Any

# None stands for a setting that no longer exists.
RENAMED = {
    "embedded.result_chars": "compact.result_chars",
    "embedded.hidden_tools": "compact.hidden_tools",
    "embedded.tool_calls": "compact.steps",
    "embedded.history_tokens": None,
    "embedded.retry_temperature": None,
}


def migrate(values: dict[str, Any]) -> None:
    """Renames the old keys of nested settings in place. A value under the new name wins."""
    for old, new in RENAMED.items():
        section, key = old.split(".")
        if not isinstance(values.get(section), dict) or key not in values[section]:
            continue
        value = values[section].pop(key)
        if new:
            section, key = new.split(".")
            values[section] = values.get(section) or {}
            if isinstance(values[section], dict):
                values[section].setdefault(key, value)
