"""Archived pages from the Wayback Machine."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from gaia_agent.web.dates import iso
from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest, Service
from gaia_agent.web.fetch.guard import parse
from gaia_agent.web.json_fields import rows
from gaia_agent.web.page import FetchError, Page

_REPLAY = re.compile(r"/web/(\d{4,14})(?:[a-z]{2}_)?/(.+)")
# A capture whose bytes equal an earlier one's is listed with the status "-".
_PAGES = "statuscode:(200|-)"
_REDIRECTS = "statuscode:30."
_CANDIDATES = 5


@dataclass(frozen=True)
class Capture:
    page: Page
    timestamp: str
    original: str
    url: str
    notes: list[str]


def parse_capture_url(url: str) -> tuple[str, str] | None:
    """The timestamp and the original address in a capture's address."""
    if not (found := _REPLAY.search(url)):
        return None
    original = re.sub(r"^(https?):/*", r"\1://", found[2].replace("%3A", ":", 1))
    return found[1], original if "://" in original else f"http://{original}"


class Wayback:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher

    @property
    def _service(self) -> Service:
        settings = self._fetcher.settings
        if not settings.wayback_url:
            raise FetchError("invalid", "The archive is off (web.wayback_url); leave as_of out.")
        return Service("The archive", settings.wayback_url, settings.service_pace_seconds.wayback)

    def is_capture_url(self, url: str) -> bool:
        own = self._fetcher.settings.wayback_url
        hosts = ("web.archive.org", "archive.org", urlsplit(own).netloc) if own else ()
        return urlsplit(url).netloc in hosts and bool(_REPLAY.match(url, url.find("/web/")))

    async def last_capture(self, url: str, until: datetime) -> Capture:
        """The last capture up to `until` that can be replayed. Its notes name the next one."""
        url, limit = str(parse(url)), _timestamp(until)
        # With a limit of -1 the index reads backwards, and stops at the first row after `to`.
        last = {"to": limit, "limit": f"-{_CANDIDATES}"}
        found = await self._index(url, _PAGES, last) or await self._index(url, _REDIRECTS, last)
        earlier = sorted((row for row in found if row[0] <= limit), reverse=True)
        following = await self._next_after(url, until)
        if not earlier:
            message = f"The archive has no capture of {url} up to {until.date()}. {following}"
            raise FetchError("missing", message)
        capture, skipped = await self._replay_first(earlier, limit)
        if capture.timestamp > limit:
            capture.notes.append(
                f"Warning: the archive redirected to this capture, which is later than "
                f"{until.date()}. For an earlier one, give an as_of before {earlier[-1][0][:8]}."
            )
        elif skipped or capture.timestamp < earlier[0][0]:
            capture.notes.append(
                f"Warning: the last up to {iso(until)} is of {_readable(earlier[0][0])}, but the "
                f"archive could not replay it. {following}"
            )
        else:
            capture.notes.append(f"It is the last up to {iso(until)}. {following}")
        return capture

    async def _replay_first(self, rows: list[tuple[str, str]], limit: str) -> tuple[Capture, int]:
        """The first row whose replay is not after `limit`, and how many rows were skipped."""
        outcomes: list[Capture | FetchError] = []
        for row in rows:
            try:
                capture = await self.replay(*row)
            except FetchError as error:
                if error.kind in ("throttled", "unreachable", "forbidden"):
                    raise
                outcomes.append(error)
                continue
            if capture.timestamp <= limit:
                return capture, len(outcomes)
            outcomes.append(capture)
        best = next((each for each in outcomes if isinstance(each, Capture)), outcomes[0])
        if isinstance(best, FetchError):
            raise best
        return best, 0

    async def _next_after(self, url: str, until: datetime) -> str:
        """A sentence on the next capture, which shows how long the page went unrecorded."""
        if until >= datetime.now(UTC):
            return "There is no later one."
        start = _timestamp(until + timedelta(seconds=1))
        try:
            found = await self._index(url, _PAGES, {"from": start, "limit": "1"})
        except FetchError:
            return "The index did not say which is the next."
        if not found:
            return "There is no later one."
        return f"The next is of {_readable(found[0][0])} (as_of={found[0][0]})."

    async def replay(self, timestamp: str, original: str) -> Capture:
        service = self._service
        page = await self._fetcher.fetch(
            FetchRequest(f"{service.url}/web/{timestamp}id_/{original}", service=service)
        )
        if not (final := parse_capture_url(page.url)):
            raise FetchError("missing", "The archive redirected to the live web, not to a capture.")
        timestamp, original = final
        note = f"Wayback Machine capture of {original}, taken {_readable(timestamp)} ({timestamp})."
        return Capture(page, *final, f"{service.url}/web/{timestamp}/{original}", [note])

    async def _index(
        self, url: str, statuses: str, bounds: dict[str, str]
    ) -> list[tuple[str, str]]:
        service = self._service
        # Without `matchType`, an address that ends in * would match all below it.
        params = {"url": url, "matchType": "exact", "output": "json", "filter": statuses} | bounds
        request = FetchRequest(
            f"{service.url}/cdx/search/cdx", params, service=service, check=_captures
        )
        return _captures(await self._fetcher.fetch(request))


def _captures(page: Page) -> list[tuple[str, str]]:
    if not page.body.strip():
        return []
    try:
        if (table := page.json()) == []:
            return []
        header, *table = rows(table)
        when, what = header.index("timestamp"), header.index("original")
        return [(str(row[when]), str(row[what])) for row in table if len(row) == len(header)]
    except (FetchError, ValueError, TypeError, AttributeError):
        raise FetchError("unavailable", "The archive's index gave an error page.") from None


def _timestamp(moment: datetime) -> str:
    return f"{moment.year:04}{moment:%m%d%H%M%S}"


def _readable(timestamp: str) -> str:
    return re.sub(r"^(....)(..)(..)(..)(..)(..)$", r"\1-\2-\3 \4:\5:\6 UTC", timestamp)
