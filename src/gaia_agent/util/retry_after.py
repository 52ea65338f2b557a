"""Reads the wait that a reply asks for: `Retry-After`, or Hugging Face's `RateLimit`."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

# Such as `"api";r=0;t=55`: no request remains, and more come in 55 seconds.
_SPENT = re.compile(r"; ?r=0; ?t=(\d{1,9})")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a reply asks us to wait, or None. Header names are in lower case."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(amount := float(headers.get(name, ""))):
                return max(0.0, amount / per_second)
    if spent := _SPENT.findall(headers.get("ratelimit", "")[:1000]):
        return max(map(float, spent))
    try:
        date = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
