"""Search through Brave's Search API."""

from dataclasses import replace

from gaia_agent.web import api_keys, markup
from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest
from gaia_agent.web.json_fields import at, rows, words
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.search.hits import Results, cut_at_word, hit_from

_QUERY_CHARS = 400
_QUERY_WORDS = 50
_MOST_RESULTS = 20
_MOST_PAGES = 10


async def search(fetcher: Fetcher, query: str, page: int) -> Results:
    settings = fetcher.settings
    if page > _MOST_PAGES:
        return Results([], [f"Brave gives only the first {_MOST_PAGES} pages."])
    headers = {"X-Subscription-Token": "{}", "Accept": "application/json"}
    service = api_keys.keyed_service(settings, "Brave", headers, _explain_error)
    sent = cut_at_word(" ".join(query.split()[:_QUERY_WORDS]), _QUERY_CHARS).removesuffix(" …")
    params: dict[str, str | int] = {
        "q": sent,
        "count": min(settings.results, _MOST_RESULTS),
        "offset": page - 1,  # in pages, not results
        "result_filter": "web,query",
        "text_decorations": "false",
    }
    request = FetchRequest(f"{service.url}/web/search", params, service=service, check=_check)
    data = (await fetcher.fetch(request)).json()
    notes = []
    if sent != query:
        notes.append(f"Brave takes {_QUERY_WORDS} words or {_QUERY_CHARS} characters; it was cut.")
    if altered := words(data, "query", "altered"):
        notes.append(f"Brave searched for {altered!r} instead.")
    hits = [hit_from(row, "url", "description", "page_age") for row in rows(data, "web", "results")]
    plain = [replace(h, title=markup.plain(h.title), snippet=markup.plain(h.snippet)) for h in hits]
    return Results([hit for hit in plain if hit.url], notes)


def _check(page: Page) -> None:
    """A search with no results has no `web` field at all."""
    if at(page.json(), "type") != "search":
        raise FetchError("unavailable", "Brave gave an error in place of results.")


def _explain_error(key: str, error: FetchError) -> FetchError:
    """Goes by the error code, since Brave uses each of 422 and 429 for two different faults."""
    problem = at(error.json(), "error")
    match words(problem, "code"):
        case "SUBSCRIPTION_TOKEN_INVALID" | "SUBSCRIPTION_NOT_FOUND" | "OPTION_NOT_IN_PLAN":
            return api_keys.key_rejected("Brave", error)
        case "QUOTA_LIMITED" | "USAGE_LIMIT_EXCEEDED":
            return api_keys.credits_spent("Brave", error)
        case "RATE_LIMITED":
            return FetchError("throttled", "Brave is throttling us.", retry_after=1)
        case "VALIDATION":
            return api_keys.query_rejected("Brave", words(problem, "detail"), key)
    return error
