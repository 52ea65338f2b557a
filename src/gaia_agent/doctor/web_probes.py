"""`gaia doctor --web`: one small request to each service, checked against a known fact."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import get_args

from gaia_agent.common.meter import Meter
from gaia_agent.doctor.check import Check
from gaia_agent.doctor.web import FIXES
from gaia_agent.errors import GaiaError, installed
from gaia_agent.models import Models
from gaia_agent.settings import Settings
from gaia_agent.settings.sections.web import SearchBackend
from gaia_agent.web import dates
from gaia_agent.web.client import Web
from gaia_agent.web.search import arxiv, scholar
from gaia_agent.web.search.hits import Results
from gaia_agent.web.video.videos import Videos
from gaia_agent.web.wayback import Wayback
from gaia_agent.web.wikipedia import articles
from gaia_agent.web.wikipedia.api import ArticleLink, Wiki

_SECONDS = 45
_PAPER = "Molecular structure of nucleic acids au:Watson date:1953"
_REPORT = "the service may have changed; please report this table"


@dataclass(frozen=True)
class Probe:
    """`request` returns text that must hold `fact`. It is None for a service that is off."""

    name: str
    request: Callable[[], Awaitable[str]] | None
    subject: str
    fact: str
    fix: str

    async def run(self) -> Check:
        if not self.request:
            return Check(self.name, True, "off, or not set up", skipped=True)
        began = time.monotonic()
        try:
            async with asyncio.timeout(_SECONDS):
                text = await self.request()
        except TimeoutError:
            return Check(self.name, False, f"no reply in {_SECONDS} s", self.fix)
        except GaiaError as error:
            return Check(self.name, False, str(error), self.fix)
        except Exception as error:  # a changed reply must not hide the other rows
            return Check(self.name, False, f"the client raised {type(error).__name__}", _REPORT)
        if self.fact.casefold() not in text.casefold():
            return Check(self.name, False, f"{self.subject} lacks {self.fact!r}", _REPORT)
        seconds = time.monotonic() - began
        return Check(self.name, True, f"{self.subject} has {self.fact!r} ({seconds:.1f} s)")


async def check(settings: Settings) -> list[Check]:
    uncached = settings.changed(
        {
            "web.cache_mb": 0,
            "web.retries": 0,
            "media.youtube.pause_seconds": 1,  # how long an earlier bot check is remembered
            "media.youtube.languages": ["en"],
        }
    )
    async with aclosing(Web(uncached)) as web, aclosing(Models(settings, None)) as models:
        probes = [*_search_probes(web, models), *_source_probes(web, uncached)]
        return list(await asyncio.gather(*(probe.run() for probe in probes)))


def _search_probes(web: Web, models: Models) -> list[Probe]:
    ready = web.searcher.backends(has_gemini=models.has("gemini"))
    gemini = partial(models.gemini, meter=Meter(), wait=False)

    async def search(name: str) -> str:
        found = await web.searcher.backend(name, gemini)("Ardea cinerea common name", 1)
        return _text(found)

    return [
        Probe(
            f"search: {name}",
            partial(search, name) if name in ready else None,
            "a search for Ardea cinerea",
            "heron",
            FIXES[name],
        )
        for name in get_args(SearchBackend)
    ]


def _source_probes(web: Web, settings: Settings) -> list[Probe]:
    fetcher, own = web.fetcher, settings.web

    async def wikipedia() -> str:
        link, then = ArticleLink("Python (programming language)"), dates.end_of("2005")
        article = await articles.article(Wiki(fetcher), link, then, backdate=False)
        return article.page.text if " of 2005-" in article.remarks[0] else ""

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
            "Wikipedia",
            wikipedia if own.wikipedia_url else None,
            "Python as of 2005",
            "Guido van Rossum",
            FIXES["wikipedia"],
        ),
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
