"""The web checks of `gaia doctor`. Each sends a real request and bypasses the cache."""

import asyncio
from collections.abc import Awaitable
from contextlib import aclosing

from gaia_agent.doctor.check import Check
from gaia_agent.errors import GaiaError
from gaia_agent.models import Models
from gaia_agent.settings import Settings
from gaia_agent.web import contact
from gaia_agent.web.browser.program import find_chromium, why_unavailable
from gaia_agent.web.client import Web
from gaia_agent.web.search.hits import Results

_QUERY = "wikipedia"
FIXES = {
    "searxng": "check web.searxng_url, and that json is in the instance's search.formats",
    "serper": "check SERPER_API_KEY and its credits",
    "brave": "check BRAVE_API_KEY and its plan",
    "tavily": "check TAVILY_API_KEY and its credits",
    "ddgs": "check the connection; for steadier search set SERPER_API_KEY or TAVILY_API_KEY",
    "gemini": "grounding needs a Gemini key with billing; other backends do not",
    "wikipedia": "check the connection, web.contact and web.wikipedia_url",
}


async def check(settings: Settings) -> list[Check]:
    seconds = min(settings.web.timeout_seconds, 10)
    quick = settings.changed({"web.cache_mb": 0, "web.retries": 0, "web.timeout_seconds": seconds})
    async with aclosing(Web(quick)) as web, aclosing(Models(settings, None)) as models:
        names = web.searcher.backends(has_gemini=models.has("gemini"))
        checks = [_backend(web, name) for name in names]
        if settings.web.wikipedia_url:
            checks.append(_searched("wikipedia", web.searcher.search(_QUERY, "wikipedia")))
        rows = await asyncio.gather(*checks, _browser(web))
    if settings.web.search_backends and not names:
        fix = "add ddgs to web.search_backends, or set a search service's key"
        rows.insert(0, Check("search", False, "no listed backend has its address or key", fix))
    return rows + contact_checks(settings)


def contact_checks(settings: Settings) -> list[Check]:
    if not contact.is_missing(settings.web):
        return []
    cause, _, fix = contact.ADVICE.partition(". ")
    return [Check("contact", False, cause, fix.rstrip("."))]


async def _backend(web: Web, name: str) -> Check:
    if name == "gemini":
        return Check("search: gemini", True, "set up; not asked, to spare its daily quota")
    return await _searched(name, web.searcher.backend(name)(_QUERY, 1))


async def _searched(name: str, search: Awaitable[Results]) -> Check:
    try:
        return Check(f"search: {name}", True, f"{len((await search).hits)} results")
    except GaiaError as error:
        return Check(f"search: {name}", False, str(error), FIXES[name])


async def _browser(web: Web) -> Check:
    settings = web.fetcher.settings
    if not settings.browser:
        return Check("browser", True, "off (web.browser)")
    if problem := why_unavailable(settings):
        return Check("browser", False, *problem)
    try:
        async with aclosing(web.session()) as session:
            version = await session.version()
    except GaiaError as error:
        return Check("browser", False, str(error), "reinstall Chromium, or set web.browser_path")
    return Check("browser", True, f"{find_chromium(settings)} {version}")
