"""arXiv's query API."""

import re
from contextlib import suppress
from typing import Any

from lxml import etree

from gaia_agent.errors import ToolError
from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest, Service
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.search import filters
from gaia_agent.web.search.hits import Hit, Results, with_total

_ID = re.compile(
    r"(?:(?:https?://)?(?:www\.)?arxiv\.org/(?:abs|pdf)/|arxiv:\s*|id:)?"
    r"((?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?)(?:\.pdf)?",
    re.I,
)
_OPERATORS = ("AND", "OR", "ANDNOT")
# The index leaves these out, so requiring one finds nothing.
_STOP_WORDS = {"a", "an", "and", "as", "at", "by", "for", "in", "is", "of", "on", "or", "the", "to"}


async def search(fetcher: Fetcher, query: str, page: int) -> Results:
    settings = fetcher.settings
    if not settings.arxiv_url:
        raise ToolError("arXiv is off (web.arxiv_url); use another scope.")
    pace = settings.service_pace_seconds.arxiv
    service = Service("arXiv", settings.arxiv_url, pace, concurrency=1, explain=_explain_error)
    start = (page - 1) * settings.results
    params: dict[str, str | int] = {"start": start, "max_results": settings.results}
    if found := _ID.fullmatch(query.strip()):
        params["id_list"] = found[1]
    else:
        params |= {"search_query": expression(query), "sortBy": "relevance"}
    request = FetchRequest(
        service.url, params, service=service, check=lambda reply: _feed(reply, start)
    )
    total, entries = _feed(await fetcher.fetch(request), start)
    hits = [_hit(entry) for entry in entries]
    return Results(hits) if found else with_total(hits, service.name, query, total, start)


def expression(query: str) -> str:
    """Translates to arXiv's syntax. Every word is required, unless the query says otherwise."""
    terms, dates = filters.split(query)
    pieces: list[str] = []
    for term in terms:
        if not (piece := _piece(term)):
            continue
        opens = not pieces or pieces[-1] in (*_OPERATORS, "(")
        pieces += [piece] if opens or piece in (*_OPERATORS, ")") else ["AND", piece]
    text = " ".join(pieces).replace("( ", "(").replace(" )", ")")
    if dates.first or dates.last:
        first = f"{dates.first:%Y%m%d%H%M}" if dates.first else "199101010000"
        last = f"{dates.last:%Y%m%d%H%M}" if dates.last else "209912312359"
        text = f"({text})" if "OR" in pieces else text
        text = " AND ".join(filter(None, [text, f"submittedDate:[{first} TO {last}]"]))
    if not text:
        raise ToolError("This query holds no word to search arXiv for.")
    return text


def _piece(term: filters.Term) -> str:
    if term.field:
        return f"{term.field}:{term.text}"
    if term.text in (*_OPERATORS, "(", ")") or term.text.startswith("submittedDate:["):
        return term.text
    word = " ".join(re.sub(r"[^\w.'-]+", " ", term.text).split()).strip(".'-")
    if not word or word.lower() in _STOP_WORDS:
        return ""
    return f"all:{word}" if word.isalnum() else f'all:"{word}"'


def _feed(page: Page, start: int = 0) -> tuple[int, list[Any]]:
    root: Any = None
    with suppress(etree.LxmlError):
        root = etree.fromstring(page.body.strip(), etree.XMLParser(resolve_entities=False))
    if root is None or not root.tag.endswith("feed"):
        raise FetchError("unavailable", "arXiv gave an error page in place of results.")
    entries = root.findall("{*}entry")
    if len(entries) == 1 and (
        "/api/errors" in _text(entries[0], "id") or _text(entries[0], "title") == "Error"
    ):
        raise FetchError("invalid", f"arXiv rejects the query: {_text(entries[0], 'summary')}")
    count = _text(root, "totalResults")
    total = int(count) if count.isdecimal() else len(entries)
    if not entries and total > start:
        raise FetchError("unavailable", f"arXiv has {total} matches but sent none; try again.")
    return total, [entry for entry in entries if _text(entry, "title")]


def _explain_error(error: FetchError) -> FetchError:
    if error.status == 406:
        message = "arXiv is throttling us (HTTP 406)."
        return FetchError("throttled", message, status=406, retry_after=error.retry_after)
    try:
        _feed(Page("", error.body))
    except FetchError as inside:
        if inside.kind == "invalid" and error.status == 400:
            return inside
    return error


def _hit(entry: Any) -> Hit:
    url, published = _text(entry, "id"), _text(entry, "published")[:10]
    links = entry.findall("{*}link")
    pdf = [n.get("href") for n in links if "pdf" in n.get("title", "") + n.get("type", "")]
    details = {
        "authors": ", ".join(_text(author, "name") for author in entry.findall("{*}author")),
        "categories": " ".join(node.get("term", "") for node in entry.findall("{*}category")),
        "revised": revised if (revised := _text(entry, "updated")[:10]) != published else "",
        "venue": _text(entry, "journal_ref"),
        "doi": _text(entry, "doi"),
        "comment": _text(entry, "comment"),
        "pdf": pdf[0] if pdf else url.replace("/abs/", "/pdf/"),
    }
    return Hit(_text(entry, "title"), url, _text(entry, "summary"), published, details)


def _text(element: Any, name: str) -> str:
    return " ".join((element.findtext(f"{{*}}{name}") or "").split())
