"""Tavily's search and extract."""

import re
from typing import Any

from gaia_agent.settings.sections.web import WebSettings
from gaia_agent.web import api_keys
from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest
from gaia_agent.web.json_fields import at, rows, words
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.refusals import is_bot_check

QUERY_CHARS = 400
MOST_RESULTS = 20

_SITE = re.compile(r"(?<!\S)(-?)site:([\w.-]+)(?!\S)")


def is_set_up(settings: WebSettings) -> bool:
    return bool(settings.tavily_url and settings.tavily_api_key)


async def search(fetcher: Fetcher, query: str, count: int) -> list[Any]:
    body: dict[str, Any] = {"max_results": count, "search_depth": fetcher.settings.tavily_depth}
    for minus, site in _SITE.findall(query):
        body.setdefault("exclude_domains" if minus else "include_domains", []).append(site)
    body["query"] = " ".join(_SITE.sub("", query).split()) or query
    return _results(await fetcher.fetch(_request(fetcher, "search", body, _results)))


async def extract(fetcher: Fetcher, url: str) -> Page:
    body = {"urls": [url], "extract_depth": "basic", "format": "markdown"}
    reply = await fetcher.fetch(_request(fetcher, "extract", body, _parse_extract))
    final, text = _parse_extract(reply)
    content = text.encode(errors="replace")
    return Page(final or url, content, "text/markdown", "utf-8", hops=(url,), age=reply.age)


def _request(fetcher: Fetcher, route: str, body: dict[str, Any], check: Any) -> FetchRequest:
    headers = {"Authorization": "Bearer {}"}
    service = api_keys.keyed_service(fetcher.settings, "Tavily", headers, _explain_error)
    return FetchRequest(f"{service.url}/{route}", json=body, service=service, check=check)


def _explain_error(key: str, error: FetchError) -> FetchError:
    if error.status == 401:
        return api_keys.key_rejected("Tavily", error)
    if error.status in (432, 433):
        return api_keys.credits_spent("Tavily", error)
    if error.status == 400:
        return api_keys.query_rejected("Tavily", words(error.json(), "detail", "error"), key)
    return error


def _results(page: Page) -> list[Any]:
    if not isinstance(at(data := page.json(), "results"), list):
        raise FetchError("unavailable", "Tavily gave an error in place of results.")
    return rows(data, "results")


def _parse_extract(page: Page) -> tuple[str, str]:
    """The final address and the text. Tavily reports a failed page with HTTP 200."""
    result = at(page.json(), "results", 0)
    text = str(at(result, "raw_content") or "")
    if not text.strip() or is_bot_check(text):
        raise FetchError("missing", "Tavily could not extract the page.")
    return words(result, "url"), text
