"""Search through Tavily, ddgs and Wikipedia's own search."""

import asyncio
import json
import re
from typing import Any

from gaia_agent.web import markup, tavily
from gaia_agent.web.fetch.fetcher import Fetcher
from gaia_agent.web.fetch.guard import parse
from gaia_agent.web.fetch.transport import proxy_for
from gaia_agent.web.json_fields import at, rows, words
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.search.hits import Hit, Results, cut_at_word, hit_from, with_total
from gaia_agent.web.wikipedia.api import Wiki

_DDGS_HOME = "https://duckduckgo.com"
_LANGUAGE = re.compile(r"(?<!\S)lang:([\w-]+)")


async def tavily_search(fetcher: Fetcher, query: str, page: int) -> Results:
    count, notes = fetcher.settings.results, []
    if len(query) > tavily.QUERY_CHARS:
        query = cut_at_word(query, tavily.QUERY_CHARS - 2).removesuffix(" …")
        notes.append(f"Tavily takes {tavily.QUERY_CHARS} characters, so the query was cut there.")
    if page * count > tavily.MOST_RESULTS:
        notes.append(f"Tavily gives only the first {tavily.MOST_RESULTS} results.")
    found = await tavily.search(fetcher, query, min(page * count, tavily.MOST_RESULTS))
    hits = [
        hit_from(row, "url", "content", "published_date") for row in found[(page - 1) * count :]
    ]
    return Results([hit for hit in hits if hit.url], notes)


async def ddgs(fetcher: Fetcher, query: str, page: int) -> Results:
    """ddgs has its own transport and fixed public hosts. We add rate limiting and caching."""
    settings, home = fetcher.settings, parse(_DDGS_HOME)
    options = {
        "max_results": settings.results,
        "page": page,
        "backend": ",".join(settings.ddgs_engines) or "auto",
    }

    def run_search() -> Any:
        from ddgs import DDGS

        proxy = proxy_for(home)
        seconds = max(round(settings.timeout_seconds / 3), 1)
        return DDGS(proxy=str(proxy) if proxy else None, timeout=seconds).text(query, **options)

    async def produce() -> Page:
        async with fetcher.limiter(home).slot(wait=False):
            try:
                found = await asyncio.to_thread(run_search)
            except Exception as error:  # its transport's errors come through as they are
                raise _ddgs_error(error) from None
        if not found:
            raise _ddgs_error(LookupError("No results"))
        return Page("", json.dumps(found).encode())

    reply = await fetcher.cache.load(fetcher.key("ddgs", query, options), produce)
    hits = [hit_from(row, "href", "body", "date") for row in rows(reply.json())]
    return Results([hit for hit in hits if hit.url])


def _ddgs_error(error: Exception) -> FetchError:
    name, text = type(error).__name__, str(error).lower()
    if "no results" in text:
        return FetchError("missing", "ddgs found nothing, or was blocked: it cannot tell which.")
    if "ratelimit" in name.lower() + text or "429" in text:
        return FetchError("throttled", "ddgs is being throttled.")
    if "Timeout" in name:
        return FetchError("unreachable", "The engines of ddgs did not answer in time.")
    return FetchError("unreachable", f"ddgs could not reach its engines ({name}).")


async def wikipedia(fetcher: Fetcher, query: str, page: int) -> Results:
    language = _LANGUAGE.search(query)
    wiki = Wiki(fetcher, language[1] if language else None)
    found = await find_articles(wiki, _LANGUAGE.sub("", query).strip(), page)
    return Results(found.hits, [*found.notes, *wiki.notes])


def on_wikipedia(query: str) -> str:
    """The same query for a web search engine."""
    language = _LANGUAGE.search(query)
    site = f"{language[1] if language else 'en'}.wikipedia.org"
    return f"{_LANGUAGE.sub('', query).strip()} site:{site}"


async def find_articles(wiki: Wiki, query: str, page: int = 1) -> Results:
    """Searches articles and project pages."""
    count = wiki.fetcher.settings.results
    # Without `srwhat`, a wiki that lacks Wikimedia's search engine looks only at titles.
    where: dict[str, Any] = {"srwhat": "text", "srnamespace": "0|4", "sroffset": (page - 1) * count}
    reply = await wiki.call("query", list="search", srsearch=query, srlimit=count, **where)
    hits = [
        Hit(
            words(row, "title"),
            wiki.address(words(row, "title")),
            _fragment(markup.plain(words(row, "snippet"))),
            words(row, "timestamp")[:10],
        )
        for row in rows(reply, "query", "search")
    ]
    total = at(reply, "query", "searchinfo", "totalhits")
    return with_total(hits, "Wikipedia", query, total, (page - 1) * count)


def _fragment(snippet: str) -> str:
    """MediaWiki cuts a snippet anywhere, and does not mark the cuts."""
    before = "… " if snippet[:1].islower() else ""
    after = "…" if snippet and not snippet.endswith((".", "!", "?", "。", "…")) else ""
    return f"{before}{snippet}{after}"
