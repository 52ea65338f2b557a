"""The web checks of `gaia doctor`. Each sends a real request, with no cache and no retry."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import get_args

from gaia_agent.common.meter import Meter
from gaia_agent.doctor.check import Check
from gaia_agent.doctor.probe import Probe
from gaia_agent.errors import GaiaError, installed
from gaia_agent.evaluation.sources.course import Course
from gaia_agent.evaluation.sources.dataset import Dataset
from gaia_agent.models import Models
from gaia_agent.settings import Settings
from gaia_agent.settings.sections.web import SearchBackend
from gaia_agent.web import contact, dates
from gaia_agent.web.browser.program import find_chromium, why_unavailable
from gaia_agent.web.client import Web
from gaia_agent.web.search import arxiv, scholar
from gaia_agent.web.search.hits import Results
from gaia_agent.web.video.videos import Videos
from gaia_agent.web.wayback import Wayback
from gaia_agent.web.wikipedia import articles
from gaia_agent.web.wikipedia.api import ArticleLink, Wiki

_ONE_FRESH_TRY = {
    "web.cache_mb": 0,
    "web.retries": 0,
    "course.tries": 1,
    "dataset.tries": 1,
    "media.youtube.pause_seconds": 1,  # how long an earlier bot check is remembered
    "media.youtube.languages": ["en"],
}
_QUICK_SECONDS = 10
_PAPER = "Molecular structure of nucleic acids au:Watson date:1953"
_FIXES = {
    "searxng": "check web.searxng_url, and that json is in the instance's search.formats",
    "serper": "check SERPER_API_KEY and its credits",
    "brave": "check BRAVE_API_KEY and its plan",
    "tavily": "check TAVILY_API_KEY and its credits",
    "ddgs": "check the connection; for steadier search set SERPER_API_KEY or TAVILY_API_KEY",
    "gemini": "grounding needs a Gemini key with billing; other backends do not",
    "wikipedia": "check the connection, web.contact and web.wikipedia_url",
}


async def check(settings: Settings) -> list[Check]:
    """The search backends that are set up, Wikipedia and the browser."""
    seconds = min(settings.web.timeout_seconds, _QUICK_SECONDS)
    settings = settings.changed(_ONE_FRESH_TRY | {"web.timeout_seconds": seconds})
    async with aclosing(Web(settings)) as web, aclosing(Models(settings)) as models:
        names = web.searcher.backends(has_gemini=models.has("gemini"))
        probes = [_search_probe(name, web, models) for name in names if name != "gemini"]
        if settings.web.wikipedia_url:
            probes.append(_wikipedia_probe(web))
        rows = await asyncio.gather(*(probe.run() for probe in probes), _check_browser(web))
    if "gemini" in names:
        rows.insert(0, Check("search: gemini", True, "set up; not asked, to spare its daily quota"))
    if settings.web.search_backends and not names:
        fix = "add ddgs to web.search_backends, or set a search service's key"
        rows.insert(0, Check("search", False, "no listed backend has its address or key", fix))
    return rows + check_contact(settings)


async def check_every_service(settings: Settings) -> list[Check]:
    """For `gaia doctor --web`. It shows no task, and downloads no expected answer."""
    settings = settings.changed(_ONE_FRESH_TRY)
    async with (
        aclosing(Web(settings)) as web,
        aclosing(Models(settings)) as models,
        aclosing(Course(settings)) as course,
        aclosing(Dataset(settings)) as dataset,
    ):
        probes = [
            *(_search_probe(name, web, models) for name in get_args(SearchBackend)),
            _wikipedia_probe(web),
            *_source_probes(web, settings),
            *_task_probes(course, dataset),
        ]
        return await asyncio.gather(*(probe.run() for probe in probes))


def check_contact(settings: Settings) -> list[Check]:
    if not contact.is_missing(settings.web):
        return []
    cause, _, fix = contact.ADVICE.partition(". ")
    return [Check("contact", False, cause, fix.rstrip("."))]


async def _check_browser(web: Web) -> Check:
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


def _search_probe(name: str, web: Web, models: Models) -> Probe:
    async def search() -> str:
        gemini = partial(models.gemini, meter=Meter(), wait=False)
        return _text(await web.searcher.backend(name, gemini)("Ardea cinerea common name", 1))

    is_set_up = name in web.searcher.backends(has_gemini=models.has("gemini"))
    request = search if is_set_up else None
    return Probe(f"search: {name}", request, "a search for Ardea cinerea", "heron", _FIXES[name])


def _wikipedia_probe(web: Web) -> Probe:
    async def old_article() -> str:
        link, then = ArticleLink("Python (programming language)"), dates.end_of("2005")
        article = await articles.article(Wiki(web.fetcher), link, then, backdate=False)
        return article.page.text if " of 2005-" in article.remarks[0] else ""

    request = old_article if web.fetcher.settings.wikipedia_url else None
    return Probe("Wikipedia", request, "Python as of 2005", "Guido van Rossum", _FIXES["wikipedia"])


def _task_probes(course: Course, dataset: Dataset) -> list[Probe]:
    async def questions() -> str:
        return f"the {len(await course.questions())} questions"

    async def table() -> str:
        return (await dataset.first_bytes("validation", 4)).decode(errors="replace")

    return [
        Probe("course API", questions, "its list", "the 20 questions", ""),
        Probe("GAIA dataset", table if dataset.has_token else None, "its Parquet file", "PAR1", ""),
    ]


def _source_probes(web: Web, settings: Settings) -> list[Probe]:
    fetcher, own = web.fetcher, settings.web

    async def archive() -> str:
        capture = await Wayback(fetcher).last_capture("http://archive.org/", dates.end_of("1997"))
        return capture.timestamp[:4]

    async def found(search: Callable[..., Awaitable[Results]], query: str) -> str:
        return _text(await search(fetcher, query, 1))

    async def captions() -> str:
        video = await Videos(web, settings).captions("https://youtu.be/jNQXAC9IVRw")
        return " ".join(text for _, _, text in video.lines)

    def paper(name: str, search: Callable[..., Awaitable[Results]], url: str | None) -> Probe:
        request = partial(found, search, _PAPER) if url else None
        fix = f"check the connection and web.{name.lower()}_url"
        return Probe(name, request, "a search for Watson 1953", "10.1038/171737a0", fix)

    return [
        Probe(
            "Wayback Machine",
            archive if own.wayback_url else None,
            "the capture date of archive.org as of 1997",
            "1997",
            "try again, as it is often busy; or check web.wayback_url",
        ),
        Probe(
            "arXiv",
            partial(found, arxiv.search, "1706.03762") if own.arxiv_url else None,
            "1706.03762",
            "Attention Is All You Need",
            "try again in a minute, or check web.arxiv_url",
        ),
        paper("OpenAlex", scholar.openalex, own.openalex_url),
        paper("Crossref", scholar.crossref, own.crossref_url),
        Probe(
            "YouTube captions",
            captions if installed("youtube_transcript_api") else None,
            "Me at the zoo",
            "elephants",
            "YouTube blocks most cloud addresses; set media.youtube.proxy",
        ),
    ]


def _text(found: Results) -> str:
    return " ".join(map(str, found.hits))
