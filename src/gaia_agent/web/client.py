"""`Web` owns the fetcher, the search backends and the browser that all questions share."""

import copy
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gaia_agent.common.meter import Meter
from gaia_agent.settings import Settings
from gaia_agent.web import contact, tavily
from gaia_agent.web.browser.program import why_unavailable
from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest
from gaia_agent.web.fetch.guard import Guard, host_of, parse, port_of
from gaia_agent.web.fetch.proxy import GuardedProxy
from gaia_agent.web.fetch.transport import as_proxy
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.search.searcher import Searcher

if TYPE_CHECKING:
    from gaia_agent.web.browser.chromium import Chromium
    from gaia_agent.web.browser.session import Session


class Web:
    def __init__(self, settings: Settings) -> None:
        self.fetcher = Fetcher(settings)
        self.searcher = Searcher(self.fetcher)
        self._shared = self
        self._chromium: Chromium | None = None

    def for_question(self, meter: Meter, folder: Path, *, is_in_a_run: bool) -> Self:
        """The same services, under the question's cache rules and its limit of paid searches."""
        view = copy.copy(self)
        view.fetcher = self.fetcher.for_question(meter, folder, is_in_a_run=is_in_a_run)
        view.searcher = self.searcher.using(view.fetcher)
        return view

    async def get(self, url: str) -> Page:
        return await self.fetcher.fetch(FetchRequest(url))

    def advise(self, meter: Meter) -> None:
        """Tells the user to set a contact, once Wikipedia has refused a request without one."""
        if self.fetcher.contact_refused:
            meter.notice(contact.ADVICE, warning=True)

    @property
    def can_extract(self) -> bool:
        return tavily.is_set_up(self.fetcher.settings)

    async def extract(self, url: str) -> str:
        """A page's text as Tavily reads it."""
        return (await tavily.extract(self.fetcher, url)).text

    def session(self) -> "Session":
        """A browser context of its own, which the caller closes. Chromium starts on first use."""
        if problem := why_unavailable(self.fetcher.settings):
            raise FetchError("invalid", "; ".join(problem))
        from gaia_agent.web.browser.chromium import Chromium
        from gaia_agent.web.browser.session import Session

        shared = self._shared
        shared._chromium = shared._chromium or Chromium(shared.fetcher)
        return Session(self.fetcher, shared._chromium)

    @asynccontextmanager
    async def guarded_proxy(
        self, url: str, *, via: str | None = None, service: bool = False
    ) -> AsyncIterator[str]:
        """Takes a rate-limit slot, and yields a guarded proxy for a library's own HTTP client.

        `via` replaces the environment's proxy. A `service` address may be private.
        """
        address, settings = parse(url), self.fetcher.settings
        own = [str(address.copy_with(raw_path=b"/"))] if service else []
        guard = Guard([*settings.allow_hosts, *own])
        await guard.check(host_of(address), port_of(address))
        proxy = GuardedProxy(guard, settings.timeout_seconds, via=as_proxy(via) if via else None)
        async with self.fetcher.limiter(address).slot(), proxy:
            yield proxy.url

    async def aclose(self) -> None:
        try:
            if self._chromium:
                await self._chromium.aclose()
        finally:
            await self.fetcher.aclose()
