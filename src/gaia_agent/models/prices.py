"""What one request used, and what that costs."""

from dataclasses import dataclass
from datetime import UTC, datetime

from gaia_agent.settings.sections.models import ModelSpec


@dataclass(frozen=True)
class Tokens:
    """`input` includes the cached tokens, and `output` the thinking."""

    input: int = 0
    output: int = 0
    cached: int = 0
    cache_written: int = 0
    usd: float | None = None  # when the cost is known without a price for tokens


def price(tokens: Tokens, model: str, spec: ModelSpec) -> float | None:
    """Dollars, or None when the price is unknown."""
    if tokens.usd is not None:
        return tokens.usd
    if model.endswith(":free"):
        return 0.0
    for change in sorted(spec.price_changes or [], key=lambda c: (c.over_tokens, c.starts)):
        is_long_enough = not change.over_tokens or tokens.input > change.over_tokens
        if is_long_enough and change.starts <= datetime.now(UTC).date():
            prices = change.model_dump(exclude={"starts", "over_tokens"}, exclude_none=True)
            spec = spec.model_copy(update=prices)
    if spec.input_usd is None or spec.output_usd is None:
        return None
    read = spec.input_usd if spec.cached_usd is None else spec.cached_usd
    written = spec.input_usd if spec.cache_write_usd is None else spec.cache_write_usd
    fresh = max(0, tokens.input - tokens.cached - tokens.cache_written)
    return (
        fresh * spec.input_usd
        + tokens.cached * read
        + tokens.cache_written * written
        + tokens.output * spec.output_usd
    ) / 1e6
