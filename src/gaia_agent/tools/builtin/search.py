"""The `search` tool: several queries at once, merged."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator

from gaia_agent.common.excerpt import Excerpt
from gaia_agent.errors import ToolError
from gaia_agent.tools.context import Services, ToolContext
from gaia_agent.tools.tool import ToolResult, tool
from gaia_agent.web.search.hits import Results, identity, merge

if TYPE_CHECKING:
    from gaia_agent.web.search.gemini import Gemini
Scope = Literal["web", "wikipedia", "arxiv", "scholar", "grounded"]


def _as_list(queries: object) -> object:
    """Small models send one query bare, or the list as JSON text."""
    if not isinstance(queries, str):
        return queries
    with suppress(ValueError):
        if isinstance(listed := json.loads(queries), list):
            return listed
    return [queries]


def _scopes(services: Services) -> list[str]:
    """The scopes that are enabled, apart from `grounded`."""
    web = services.settings.web
    catalogues = {"openalex": web.openalex_url, "crossref": web.crossref_url}
    on = {
        "web": web.search_backends,
        "wikipedia": web.wikipedia_url,
        "arxiv": web.arxiv_url,
        "scholar": any(catalogues[name] for name in web.scholar_backends),
    }
    return [scope for scope in on if on[scope]]


@tool(
    signature="search(queries) the web",
    lists_hits=True,
    offered=lambda services: bool(_scopes(services)),
)
async def search(
    context: ToolContext,
    queries: Annotated[
        list[str], BeforeValidator(_as_list), "One or more, run together; site:x.org works"
    ],
    scope: Annotated[
        Scope,
        'arxiv and scholar take an id, a DOI, or words with au:"Name" cat:cs.AI date:2019..2020. '
        "grounded is Gemini's cited answer",
    ] = "web",
    page: Annotated[int, "2 for the next results"] = 1,
) -> ToolResult:
    """Search for pages or papers. Snippets are only leads: read the source."""
    queries = _check_queries(queries, page, context.settings.web.queries)
    searcher = context.web.searcher
    gemini = _gemini(context, wait=scope == "grounded") if scope in ("web", "grounded") else None

    async def one(query: str) -> Results | ToolError:
        try:
            return await searcher.search(query, scope, page, gemini)
        except ToolError as error:
            return error

    outcomes = dict(zip(queries, await asyncio.gather(*map(one, queries)), strict=True))
    context.web.advise(context.meter)
    failed = {query: error for query, error in outcomes.items() if isinstance(error, ToolError)}
    found = {query: each for query, each in outcomes.items() if not isinstance(each, ToolError)}
    if not found:
        raise ToolError(str(failed[queries[0]]))
    notes = [f"The query {query!r} failed: {error}" for query, error in failed.items()]
    empty = [query for query, each in found.items() if not each.hits and not each.answer]
    where = f"in scope {scope}" + (f" on page {page}" if page > 1 else "")
    notes += [f"No results for {query!r} {where}." for query in empty]
    if len(empty) == len(found) and page == 1:
        notes.append(_next_try(context.services, scope))
    kept, withheld = await asyncio.to_thread(_screen_results, context, list(found.values()))
    # Not the snippets, which may be a model's words.
    hits = [hit for each in kept for hit in each.hits]
    context.note_given("\n".join(f"{hit.url} {' '.join(hit.details.values())}" for hit in hits))
    if withheld:
        notes.append(f"Results withheld, as they may hold the task's answer: {withheld}.")
    return _shown(kept, notes, empty if page == 1 else [])


def _check_queries(queries: list[str], page: int, most: int) -> list[str]:
    tidy = (" ".join(query.encode(errors="replace").decode().split()) for query in queries)
    if not (queries := list(dict.fromkeys(filter(None, tidy)))):
        raise ToolError('Give at least one query, as in queries=["first words", "other words"].')
    if len(queries) > most:
        raise ToolError(f"One call takes {most} queries at most; send the rest in another.")
    if page < 1:
        raise ToolError("Pages are numbered from 1.")
    return queries


def _next_try(services: Services, scope: str) -> str:
    is_grounded = services.settings.web.grounded and services.models.has("gemini")
    grounded = ["grounded"] if is_grounded else []
    others = [name for name in _scopes(services) + grounded if name != scope]
    if not services.web.searcher.backends(has_gemini=services.models.has("gemini")):
        others = [name for name in others if name != "web"]
    advice = "Try fewer or other words, without quotation marks or filters"
    return advice + (f", or another scope: {', '.join(others)}." if others else ".")


def _gemini(context: ToolContext, *, wait: bool) -> "Gemini | None":
    """A Gemini client, if configured. Without `wait`, it does not wait for quota."""
    models = context.services.models

    async def generate(body: dict[str, Any]) -> dict[str, Any]:
        return await models.gemini(body, context.meter, wait=wait)

    return generate if models.has("gemini") else None


def _screen_results(context: ToolContext, found: list[Results]) -> tuple[list[Results], int]:
    """Removes hits that may leak the answer, from every query, and any answer built on them."""
    hits = [hit for each in found for hit in each.hits]
    barred = {identity(hit.url) for hit in hits if context.withholds(hit.url, str(hit))}
    kept, answers = [], 0
    for each in found:
        clean = [hit for hit in each.hits if identity(hit.url) not in barred]
        if each.answer and (len(clean) < len(each.hits) or context.withholds("", each.answer)):
            each, answers = replace(each, answer=""), answers + 1
        kept.append(replace(each, hits=clean))
    return kept, len(barred) + answers


def _shown(found: list[Results], notes: list[str], without_hits: list[str]) -> ToolResult:
    hits = merge(each.hits for each in found)
    remarks = "\n".join(dict.fromkeys([*notes, *(note for each in found for note in each.notes)]))
    answers = [f"Gemini's answer: {each.answer}" for each in found if each.answer]
    listed = [
        f"{number}. {hit.brief() if len(hits) > 1 else hit}" for number, hit in enumerate(hits, 1)
    ]
    text = "\n\n".join(filter(None, [remarks, *answers, *listed]))
    excerpts = [Excerpt(str(hit), url=hit.url) for hit in hits]
    excerpts += [Excerpt(query, kind="absent") for query in without_hits]
    return ToolResult(text, material=True, excerpts=excerpts)
