"""How long a reply may be reused, by its cache headers (RFC 9111)."""

from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import time

_HEURISTIC_SHARE = 0.1  # of the time since the last change, as browsers take it


def fresh_seconds(headers: Mapping[str, str]) -> float | None:
    """None if the headers say nothing about it."""
    parts = (part.partition("=") for part in headers.get("cache-control", "").lower().split(","))
    rules = {name.strip(): value.strip(' "') for name, _, value in parts}
    is_forbidden = "no-cache" in headers.get("pragma", "") or headers.get("vary") == "*"
    if is_forbidden or rules.keys() & {"no-store", "no-cache"}:
        return 0.0
    now = _time(headers.get("date", "")) or time()
    if "max-age" in rules:
        lifetime = _seconds(rules["max-age"])
    elif "expires" in headers:
        lifetime = _time(headers["expires"]) - now  # an invalid date counts as expired
    elif changed := _time(headers.get("last-modified", "")):
        lifetime = (now - changed) * _HEURISTIC_SHARE
    else:
        return None
    return max(lifetime - _seconds(headers.get("age", "")), 0.0)


def _seconds(text: str) -> float:
    return float(text[:12]) if text.isascii() and text.isdecimal() else 0.0


def _time(text: str) -> float:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).timestamp()
    return 0.0
