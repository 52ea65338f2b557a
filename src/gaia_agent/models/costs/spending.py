"""Checks every paid model call against the spending caps before it is sent."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from gaia_agent.common.cap import Cap
from gaia_agent.common.meter import Meter
from gaia_agent.errors import OverBudget
from gaia_agent.models.endpoint import OWN, Endpoint
from gaia_agent.models.prices import Tokens, price

SHORT_REPLY = 500  # tokens; with fewer, a reasoning model is cut off before it says anything
_PROMPT_MARGIN = 1.25  # a prompt's size is an estimate


@dataclass(frozen=True)
class Allowance:
    """What one call may cost, and the longest reply that this pays for."""

    usd: float = 0.0
    reply_tokens: int | None = None


def most_usd(tokens: Tokens, endpoint: Endpoint) -> float | None:
    """The cost if nothing is found in the provider's cache. None if the price is unknown."""
    sent = int(tokens.input * _PROMPT_MARGIN)
    return price(replace(tokens, input=sent, cache_written=sent), endpoint.model, endpoint.spec)


def allowance(wanted: Tokens, endpoint: Endpoint, caps: Sequence[Cap]) -> Allowance | None:
    """What a call may spend, or None if it must wait for calls in flight to free money.

    Raises if even a short reply would pass a cap.
    """
    whole = most_usd(wanted, endpoint)
    if whole is None:
        raise OverBudget(unknown_price(endpoint, caps[0].setting))
    if whole == 0:
        return Allowance()
    tightest = min(caps, key=lambda cap: cap.left)
    prompt = most_usd(replace(wanted, output=0), endpoint) or 0.0
    if whole <= tightest.left:
        return Allowance(whole, wanted.output if whole > prompt else None)
    if tightest.holds:
        return None
    least = most_usd(replace(wanted, output=min(wanted.output, SHORT_REPLY)), endpoint) or 0.0
    if least > tightest.left:
        raise tightest.refusal(endpoint.name, least)
    share = (tightest.left - prompt) / (whole - prompt)
    return Allowance(tightest.left, int(wanted.output * share))


@contextmanager
def holding(usd: float, caps: Sequence[Cap]) -> Iterator[None]:
    call = object()
    for cap in caps if usd else ():
        cap.holds[call] = usd
    try:
        yield
    finally:
        for cap in caps:
            cap.holds.pop(call, None)


def keep_priced(
    endpoints: Sequence[Endpoint], unpriced: Sequence[Endpoint], meter: Meter
) -> Sequence[Endpoint]:
    """Leaves out the models of unknown price, since a cap cannot limit them."""
    priced = [endpoint for endpoint in endpoints if endpoint not in unpriced]
    if not priced:
        raise OverBudget(unknown_price(unpriced[0], meter.caps[0].setting))
    for endpoint in unpriced:
        meter.notice(f"Leaving out a model. {unknown_price(endpoint, meter.caps[0].setting)}")
    return priced


def unknown_price(endpoint: Endpoint, cap_setting: str) -> str:
    section = "assumed" if endpoint.provider == OWN else endpoint.provider
    return (
        f"The price of {endpoint.name} is unknown, so {cap_setting} could not limit it. Set "
        f"models.{section}.input_usd and output_usd (minute_usd for a transcriber), to 0 if it is "
        "free."
    )
