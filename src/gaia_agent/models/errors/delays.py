"""How long a service asked us to wait, in any of the ways that services say it."""

import math
import re
import time
from collections.abc import Mapping

from gaia_agent.util.retry_after import retry_after

DAY = 86_400
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": DAY}
_UNIT = r"milliseconds?|minutes?|mins?|seconds?|secs?|hours?|days?|ms|[smhd]"
_AMOUNT = rf"(\d{{1,12}}(?:\.\d{{1,12}})?) ?({_UNIT})(?![a-z])"
_PROSE = re.compile(rf"(?:again|retry|wait|resets?)(?: in| after| for)? ((?:{_AMOUNT},? ?)+)")
_FIELD = re.compile(r'"retry_?(?:delay|after)(?:_seconds|(_ms))?": "?(\d{1,12}(?:\.\d+)?)')
_RESET = re.compile(r'"x-ratelimit-reset": "?(\d{10}(?:\d{3})?)\b')


def stated_delay(headers: Mapping[str, str], body: str) -> float | None:
    """Seconds from now. `body` is in lower case, as are the names of the headers."""
    if (seconds := retry_after(headers)) is not None:
        return seconds
    if found := _FIELD.search(body):
        return float(found[2]) / (1000 if found[1] else 1)
    if found := _PROSE.search(body):
        return sum(float(n) * _seconds_in(unit) for n, unit in re.findall(_AMOUNT, found[1]))
    if found := _RESET.search(f'{body} "x-ratelimit-reset": {headers.get("x-ratelimit-reset")}'):
        return max(0.0, int(found[1]) / (1000 if len(found[1]) > 10 else 1) - time.time())
    return None


def until_midnight(utc_offset_hours: int) -> float:
    return DAY - (time.time() + utc_offset_hours * 3600) % DAY


def in_words(seconds: float) -> str:
    if seconds < 120:
        return f"{math.ceil(seconds)} s"
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def _seconds_in(unit: str) -> float:
    return 0.001 if unit == "ms" or unit.startswith("milli") else _UNITS[unit[0]]
