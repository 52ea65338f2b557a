"""Search through a SearXNG instance."""

import re

from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest, Service
from gaia_agent.web.json_fields import at, rows, words
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.search.hits import Hit, Results, fetch_page, hit_from

# At the start of a word these are commands: an engine, a redirect, a language or a time limit.
_COMMAND = re.compile(r"(?<!\S)[!:<]+")


async def search(fetcher: Fetcher, query: str, page: int) -> Results:
    settings = fetcher.settings
    assert settings.searxng_url
    service = Service(
        "SearXNG",
        settings.searxng_url,
        settings.pace_seconds,
        may_wait=False,
        explain=_explain_error,
    )
    url = service.url.removesuffix("/search") + "/search"
    text = _COMMAND.sub(lambda signs: " ".join(signs[0]) + " ", query)

    async def fetch(number: int) -> list[Hit]:
        params = {"q": text, "format": "json"} | ({"pageno": str(number)} if number > 1 else {})
        return _hits(await fetcher.fetch(FetchRequest(url, params, service=service, check=_hits)))

    return Results(await fetch_page(fetch, page, settings.results))


def _explain_error(error: FetchError) -> FetchError:
    if error.status == 403:
        return FetchError("blocked", "SearXNG answered HTTP 403; add json to its search.formats.")
    if error.status == 429:
        error.args = (f"{error} SearXNG's limiter refuses programs; turn server.limiter off.",)
    return error


def _hits(page: Page) -> list[Hit]:
    data = page.json()
    if not isinstance(at(data, "results"), list):
        raise FetchError("unavailable", "SearXNG gave an error in place of results.")
    hits = [hit_from(row, "url", "content", "publishedDate") for row in data["results"]]
    for box in rows(data, "infoboxes"):
        url = words(box, "id") or words(box, "urls", 0, "url")
        hits.append(Hit(words(box, "infobox"), url, words(box, "content")))
    hits = [hit for hit in hits if hit.url]
    if not hits and rows(data, "unresponsive_engines"):
        raise FetchError("throttled", "SearXNG's engines are throttled or blocked.")
    return hits
