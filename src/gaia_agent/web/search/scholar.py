"""Searches the scholarly catalogues OpenAlex and Crossref."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from gaia_agent.web import api_keys, markup
from gaia_agent.web.dates import DateRange
from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest, Service
from gaia_agent.web.json_fields import at, rows, words
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.search import filters
from gaia_agent.web.search.hits import Hit, Results, with_total

_DOI = re.compile(r"(?:(?:https?://)?(?:dx\.)?doi\.org/|doi:\s*)?(10\.\d+/\S+)", re.I)
_SPENT_SECONDS = 3600
_SEARCH_CREDITS = 10


async def openalex(fetcher: Fetcher, query: str, page: int) -> Results:
    settings, key = fetcher.settings, fetcher.settings.openalex_api_key
    assert settings.openalex_url
    secret = key.get_secret_value().strip() if key else ""
    doi = doi_of(query)
    service = Service(
        "OpenAlex's DOI look-up" if doi else "OpenAlex",  # paused apart, since look-ups are free
        settings.openalex_url,
        settings.service_pace_seconds.openalex,
        explain=lambda error: _openalex_error(error, secret),
        secret_params={"api_key": secret} if secret else {},
    )
    if doi:
        request = FetchRequest(f"{_works(service)}/doi:{doi}", service=service)
        work = await _one(fetcher, request, "OpenAlex")
        return Results([_openalex_hit(work)] if work else [])
    text, authors, dates = _split(query)
    # Wildcards and bars are operators here, and a comma ends a filter.
    text, authors = (" ".join(re.sub(r"[?*|!,]", " ", s).split()) for s in (text, authors))
    limits = _limits(dates, "from_publication_date", "to_publication_date")
    params = {
        "search": text,
        "per_page": str(settings.results),
        "page": str(page) if page > 1 else "",
        "filter": ",".join(limits + ([f"raw_author_name.search:{authors}"] if authors else [])),
    }
    works, reply = await _many(fetcher, service, params, "results")
    hits, total = [_openalex_hit(work) for work in works], at(reply, "meta", "count")
    return with_total(hits, service.name, query, total, (page - 1) * settings.results)


async def crossref(fetcher: Fetcher, query: str, page: int) -> Results:
    settings = fetcher.settings
    assert settings.crossref_url
    email = re.search(r"(?<![\w.+-])[\w.+-]+@[\w.-]+", settings.contact or "")
    polite = {"mailto": email[0]} if email else {}
    pace = settings.service_pace_seconds.crossref
    service = Service(
        "Crossref", settings.crossref_url, pace, concurrency=1, explain=_crossref_error
    )
    if doi := doi_of(query):
        request = FetchRequest(f"{_works(service)}/{doi}", polite, service=service)
        work = await _one(fetcher, request, "Crossref", "message")
        return Results([_crossref_hit(work)] if work else [])
    text, authors, dates = _split(query)
    params = {
        "query.bibliographic": text,
        "query.author": authors,
        "rows": str(settings.results),
        "offset": str((page - 1) * settings.results) if page > 1 else "",
        "filter": ",".join(_limits(dates, "from-pub-date", "until-pub-date")),
    }
    works, reply = await _many(fetcher, service, params | polite, "message", "items")
    hits, total = [_crossref_hit(work) for work in works], at(reply, "message", "total-results")
    return with_total(hits, service.name, query, total, (page - 1) * settings.results)


def _works(service: Service) -> str:
    return service.url.removesuffix("/works") + "/works"


def doi_of(query: str) -> str:
    found = _DOI.fullmatch(query.strip())
    return quote(unquote(found[1]).rstrip("."), safe="/()", errors="replace") if found else ""


def _split(query: str) -> tuple[str, str, DateRange]:
    terms, dates = filters.split(query)
    text = [term.text for term in terms if term.field not in ("au", "cat")]
    authors = [term.text.strip('"') for term in terms if term.field == "au"]
    return " ".join(word for word in text if word not in "()"), " ".join(authors), dates


def _limits(dates: DateRange, first: str, last: str) -> list[str]:
    return [
        f"{name}:{end.date()}" for name, end in ((first, dates.first), (last, dates.last)) if end
    ]


async def _one(fetcher: Fetcher, request: FetchRequest, name: str, *path: str) -> Any:
    """The work that the reply has at `path`, or None for an unknown DOI."""

    def work(page: Page) -> Any:
        found = at(page.json(), *path)
        if not any(words(found, key) for key in ("id", "doi", "DOI")):
            raise FetchError("invalid", f"{name} gave an error in place of the work.")
        return found

    try:
        return work(await fetcher.fetch(replace(request, check=work)))
    except FetchError as error:
        if error.status == 404:
            return None
        raise


async def _many(
    fetcher: Fetcher, service: Service, params: dict[str, str], *path: str
) -> tuple[list[Any], Any]:
    """The works that the reply has at `path`, and the whole reply."""

    def works(page: Page) -> list[Any]:
        if not isinstance(found := at(page.json(), *path), list):
            raise FetchError("invalid", f"{service.name} gave an error in place of results.")
        return [work for work in found if isinstance(work, dict)]

    given = {name: value for name, value in params.items() if value}
    reply = await fetcher.fetch(FetchRequest(_works(service), given, service=service, check=works))
    return works(reply), reply.json()


def _openalex_error(error: FetchError, key: str) -> FetchError:
    """Its 403 means a bad query or throttling, and its 429 throttling or a spent budget."""
    if error.status == 400 or words(error.json(), "error").startswith("Invalid query"):
        return api_keys.query_rejected("OpenAlex", words(error.json(), "message"), key)
    if error.status == 401:
        return api_keys.key_rejected("OpenAlex", error)
    left = error.headers.get("x-ratelimit-remaining", "")
    has_budget = left.isdecimal() and int(left) >= _SEARCH_CREDITS
    if error.status == 429 and not has_budget:
        fix = "." if key else "; a free OPENALEX_API_KEY raises it."
        message = f"OpenAlex's budget for today is spent{fix}"
        return FetchError("blocked", message, retry_after=error.retry_after or _SPENT_SECONDS)
    if error.status in (403, 429):
        return FetchError("throttled", "OpenAlex is throttling us.", retry_after=error.retry_after)
    return error


def _crossref_error(error: FetchError) -> FetchError:
    if error.status == 400:
        return api_keys.query_rejected("Crossref", words(error.json(), "message", 0, "message"))
    return error


def _openalex_hit(work: Any) -> Hit:
    doi = re.sub(r"^https?://(dx\.)?doi\.org/", "", words(work, "doi"))
    index = at(work, "abstract_inverted_index")
    places = (
        {n: word for word in index for n in rows(index, word)} if isinstance(index, dict) else {}
    )
    authors = (words(row, "author", "display_name") for row in rows(work, "authorships"))
    has_more_authors = at(work, "is_authors_truncated")
    details = {
        "authors": ", ".join(filter(None, authors)),
        "more authors": "search for its DOI to see all" if has_more_authors else "",
        "year": words(work, "publication_year"),
        "venue": words(work, "primary_location", "source", "display_name"),
        "doi": doi,
        "cited by": words(work, "cited_by_count"),
        "pdf": words(work, "best_oa_location", "pdf_url") or words(work, "open_access", "oa_url"),
    }
    return Hit(
        markup.plain(words(work, "title") or words(work, "display_name")),
        f"https://doi.org/{doi}" if doi else words(work, "id"),
        " ".join(places[n] for n in sorted(places)),
        words(work, "publication_date") or details["year"],
        details,
    )


def _crossref_hit(work: Any) -> Hit:
    doi = words(work, "DOI")
    date = [f"{n}".zfill(2) for n in rows(work, "issued", "date-parts", 0) if n]
    authors = (
        f"{words(row, 'given')} {words(row, 'family')}".strip() or words(row, "name")
        for row in rows(work, "author")
    )
    links = [words(row, "URL") for row in rows(work, "link") if "pdf" in words(row, "content-type")]
    is_open = any("creativecommons" in words(row, "URL") for row in rows(work, "license"))
    details = {
        "authors": ", ".join(filter(None, authors)),
        "year": "".join(date[:1]),
        "venue": markup.plain(words(work, "container-title")) or words(work, "publisher"),
        "doi": doi,
        "pdf" if is_open else "publisher's pdf": words(links),
    }
    return Hit(
        markup.plain(": ".join(filter(None, [words(work, "title"), words(work, "subtitle")]))),
        f"https://doi.org/{doi}" if doi else words(work, "URL"),
        markup.plain(re.sub(r"</?jats:(p|title|sec)\b[^<>]*>", " ", words(work, "abstract"))),
        "-".join(date),
        details,
    )
