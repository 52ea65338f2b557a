"""Google's results, through Serper."""

from gaia_agent.web import api_keys
from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest
from gaia_agent.web.json_fields import at, rows, words
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.search.hits import Hit, Results, fetch_page, hit_from
from gaia_agent.web.search.operators import PlainQuery

_FREE_ACCOUNT = "not allowed for free accounts"
_FILTERED = (
    "Serper's free plan takes no operators, so it searched for {!r} and the hits were filtered."
)
_NO_PHRASE = "No snippet shows the quoted words, so these pages may lack them."


async def search(fetcher: Fetcher, query: str, page: int) -> Results:
    try:
        return Results(await _search(fetcher, query, page))
    except FetchError as error:
        plain = PlainQuery.of(query)
        if _FREE_ACCOUNT not in str(error) or plain.words in ("", query):
            raise
    note = _FILTERED.format(plain.words)
    hits = [hit for hit in await _search(fetcher, plain.words, page) if plain.allows(hit)]
    if not hits:  # another backend may take the operators
        raise FetchError("missing", f"{note} None was left.", status=400)
    exact = [hit for hit in hits if plain.shows_phrases(hit)]
    return Results(exact, [note]) if exact else Results(hits, [note, _NO_PHRASE])


async def _search(fetcher: Fetcher, query: str, page: int) -> list[Hit]:
    """Takes Serper's pages of ten: more costs double, and free accounts may be refused it."""
    settings = fetcher.settings
    service = api_keys.keyed_service(settings, "Serper", {"X-API-KEY": "{}"}, _explain_error)
    url = f"{service.url}/search"

    async def fetch(number: int) -> list[Hit]:
        body = {"q": query, "page": number}
        request = FetchRequest(url, json=body, service=service, check=_hits)
        return _hits(await fetcher.fetch(request))

    return await fetch_page(fetch, page, settings.results)


def _explain_error(key: str, error: FetchError) -> FetchError:
    detail = words(error.json(), "message")
    if error.status in (401, 403) and detail:
        return api_keys.key_rejected("Serper", error)
    if "credits" in detail.lower():  # it comes as a 400, like a bad query
        return api_keys.credits_spent("Serper", error)
    return api_keys.query_rejected("Serper", detail, key) if error.status == 400 else error


def _hits(page: Page) -> list[Hit]:
    """The featured snippet and the knowledge panel count only where they name their source."""
    data = page.json()
    if not isinstance(at(data, "organic"), list):
        raise FetchError("unavailable", "Serper gave an error in place of results.")
    hits = [
        hit_from(at(data, "answerBox"), "link", "snippet", "date"),
        *(hit_from(row, "link", "snippet", "date") for row in rows(data, "organic")),
        hit_from(at(data, "knowledgeGraph"), "descriptionLink", "description", "date"),
    ]
    return [hit for hit in hits if hit.url]
