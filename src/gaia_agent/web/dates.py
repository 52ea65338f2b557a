"""Parses dates and ranges in tool arguments. A year or month means the whole period, in UTC."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from gaia_agent.errors import ToolError

_MONTHS = "january february march april may june july august september october november december"
_NUMERIC = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)?(?:(\d\d)(\d\d)(\d\d))?")
_WRITTEN = re.compile(r"(?:(\d\d?) (?:of )?)?([a-z]{3,9})\.? (?:(\d\d?) )?(\d{4})")
_BETWEEN = re.compile(
    r"(?<!\s)\s*(?:\.\.+|\bto\b|–| - |,(?=\s*\d{4}-))\s*|(?<=^\d{4})[-/](?=\d{4}$)"
)


@dataclass(frozen=True)
class DateRange:
    """Both ends are inclusive. A missing end is open."""

    first: datetime | None = None
    last: datetime | None = None


def end_of(text: str) -> datetime:
    return _period(text)[1]


def span(text: str) -> DateRange:
    """`2019`, `2019..2020-06`, `2019..` or `..2019`."""
    ends = _BETWEEN.split(text.strip().removeprefix("from "), maxsplit=1)
    first, last = ends[0], ends[-1]
    found = DateRange(_period(first)[0] if first else None, end_of(last) if last else None)
    if found.first and found.last and found.first > found.last:
        raise ToolError(f"The range {text!r} ends before it starts; give the earlier date first.")
    return found


def iso(moment: datetime) -> str:
    return f"{moment.year:04}-{moment:%m-%dT%H:%M:%S}Z"


def _period(text: str) -> tuple[datetime, datetime]:
    if text.strip().lower() in ("now", "today", "latest"):
        text = datetime.now(UTC).date().isoformat()
    with suppress(ValueError, OverflowError):
        if numbers := _numbers(text.strip().lower()):
            return _covering(*numbers)
        if ":" in text:
            moment = datetime.fromisoformat(text.strip().removesuffix(" UTC"))
            moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
            return moment, moment
    raise ToolError(f"{text[:80]!r} is not a date; write 2019, 2019-05 or 2019-05-31.")


def _numbers(text: str) -> list[int]:
    if found := _NUMERIC.fullmatch(text) or _COMPACT.fullmatch(text):
        return [int(number) for number in found.groups() if number]
    words = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)\b|,", " ", text).split())
    if found := _WRITTEN.fullmatch(words):
        day = found[1] or found[3]
        for month, name in enumerate(_MONTHS.split(), 1):
            if name.startswith(found[2]):
                return [int(found[4]), month, *([int(day)] if day else [])]
    return []


def _covering(year: int, *rest: int) -> tuple[datetime, datetime]:
    month, day, hour, minute, second = (*rest, *(1, 1, 0, 0, 0)[len(rest) :])
    first = datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    if len(rest) > 2:
        return first, first
    days = (365 + calendar.isleap(year), calendar.monthrange(year, month)[1], 1)[len(rest)]
    return first, first + timedelta(days=days, seconds=-1)
