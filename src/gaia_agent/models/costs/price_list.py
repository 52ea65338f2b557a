"""Prices and windows from the list inside pydantic's `genai-prices`, by exact names only."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from gaia_agent.settings.sections.models import ModelSpec
from gaia_agent.util.state_files import read_state, write_state

_LISTED_AS = {
    "openai": "openai",
    "azure": "openai",
    "anthropic": "anthropic",
    "groq": "groq",
    "openrouter": "openrouter",
    "gemini": "google",
    "vertex": "google",
}
_PRICES = {
    "input_usd": "input_mtok",
    "cached_usd": "cache_read_mtok",
    "cache_write_usd": "cache_write_mtok",
    "output_usd": "output_mtok",
}


def listed_spec(provider: str, model: str, home: Path) -> ModelSpec | None:
    """Loading the list would slow every start, so a day's look-ups are kept in the home."""
    if provider == "huggingface" and ":" in model:  # the price is that of the backend
        model, _, backend = model.partition(":")
        seller = f"huggingface_{backend}"
    elif provider in _LISTED_AS:
        seller = _LISTED_AS[provider]
        model = model.removeprefix("google/") if provider == "vertex" else model
    else:
        return None
    path, name = home / "prices.json", f"{seller} {model}"
    edition = f"{version('genai-prices')} {datetime.now(UTC).date()}"
    saved = read_state(path)
    known = saved.get("models", {}) if saved.get("edition") == edition else {}
    with suppress(LookupError, TypeError, ValueError):
        return ModelSpec(**known[name])
    found = _look_up(seller, model.lower())
    write_state(path, edition=edition, models={**known, name: found})
    return ModelSpec(**found)


def _look_up(seller: str, model: str) -> dict[str, Any]:
    from genai_prices.data import providers

    entries = (entry for each in providers if each.id == seller for entry in each.models)
    entry = next((e for e in entries if model in (e.id.lower(), *_exact_names(e.match))), None)
    if not entry:
        return {}
    prices = vars(entry.get_prices(datetime.now(UTC)))
    found: dict[str, Any] = {"window": entry.context_window}
    tiers: dict[int, dict[str, float]] = {}
    for ours, theirs in _PRICES.items():
        if (price := prices.get(theirs)) is not None:
            found[ours] = float(getattr(price, "base", price))
            for tier in getattr(price, "tiers", ()):
                tiers.setdefault(tier.start, {})[ours] = float(tier.price)
    found["price_changes"] = [{"over_tokens": start} | tier for start, tier in tiers.items()]
    if hourly := prices.get("audio_hours"):
        found["minute_usd"] = float(hourly) / 60
    return found


def _exact_names(rule: Any) -> Iterator[str]:
    """The list also matches by prefix, which would give a new model an older one's price."""
    if name := getattr(rule, "equals", None):
        yield name.lower()
    for inner in getattr(rule, "or_", ()):
        yield from _exact_names(inner)
