"""Google's search, through Gemini's grounding."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from gaia_agent.errors import GaiaError
from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest
from gaia_agent.web.json_fields import at, rows, words
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.search.hits import Hit, Results

# Sends a `generateContent` body and gives the reply.
Gemini = Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]

_PROMPT = "Search the web for this, and say briefly what the sources found say:\n{query}"


async def search_grounded(fetcher: Fetcher, gemini: Gemini, query: str) -> Results:
    """Gemini's answer, with each source's address after the words that it supports."""
    candidate = await _generate(fetcher, gemini, query)
    hits = await _sources(fetcher, candidate)
    answer = _add_citations(candidate, hits)
    if not answer.strip():
        raise FetchError("missing", "Gemini gave no answer; reword the query.")
    notes = [] if hits else ["Gemini did not search, so its answer has no source: check it."]
    if (reason := words(candidate, "finishReason")) not in ("", "STOP"):
        notes.append(f"Gemini stopped early ({reason}), so its answer may be incomplete.")
    return Results([Hit(hit.title, hit.url) for hit in hits.values()], notes, answer)


async def search(fetcher: Fetcher, gemini: Gemini, query: str, page: int) -> Results:
    if page > 1:
        raise FetchError("missing", "Gemini has no further pages.")
    hits = list((await _sources(fetcher, await _generate(fetcher, gemini, query))).values())
    if not hits:
        raise FetchError("missing", "Gemini did not search.")
    if not fetcher.settings.grounded:
        return Results([Hit(hit.title, hit.url) for hit in hits])
    return Results(hits, ["These snippets are Gemini's words, not quotations: read the page."])


async def _generate(fetcher: Fetcher, gemini: Gemini, query: str) -> Any:
    async def produce() -> Page:
        fetcher.count_paid_search()
        content = {"role": "user", "parts": [{"text": _PROMPT.format(query=query)}]}
        try:
            reply = await gemini({"contents": [content], "tools": [{"googleSearch": {}}]})
        except FetchError:
            raise
        except GaiaError as error:
            raise FetchError("unavailable", f"Gemini failed: {error}") from None
        return Page("", json.dumps(at(reply, "candidates", 0)).encode())

    def has_sources(page: Page) -> bool:
        return bool(rows(page.json(), "groundingMetadata", "groundingChunks"))

    return (await fetcher.cache.load(fetcher.key("gemini", query), produce, has_sources)).json()


async def _sources(fetcher: Fetcher, candidate: Any) -> dict[int, Hit]:
    supports = rows(candidate, "groundingMetadata", "groundingSupports")
    chunks = rows(candidate, "groundingMetadata", "groundingChunks")
    urls = await asyncio.gather(*(_final_address(fetcher, words(c, "web", "uri")) for c in chunks))
    hits = {}
    for index, (chunk, url) in enumerate(zip(chunks, urls, strict=True)):
        own = (s for s in supports if index in rows(s, "groundingChunkIndices"))
        snippet = " ".join(dict.fromkeys(_segment(candidate, at(s, "segment")) for s in own))
        if url:
            hits[index] = Hit(words(chunk, "web", "title"), url, snippet)
    return hits


async def _final_address(fetcher: Fetcher, url: str) -> str:
    if "grounding-api-redirect" in url:
        with suppress(FetchError):
            return (
                await fetcher.fetch(FetchRequest(url, follow=False, check=lambda page: None))
            ).url
    return url


def _parts(candidate: Any) -> dict[int, bytes]:
    """The answer's parts by index, as bytes, since Gemini's offsets count bytes."""
    return {
        index: str(at(part, "text") or "").encode(errors="replace")
        for index, part in enumerate(rows(candidate, "content", "parts"))
        if not at(part, "thought")
    }


def _place(parts: dict[int, bytes], segment: Any) -> tuple[int, int, int]:
    index = at(segment, "partIndex")
    index = index if index in parts else min(parts, default=0)
    return index, at(segment, "startIndex") or 0, at(segment, "endIndex") or 0


def _segment(candidate: Any, segment: Any) -> str:
    index, start, end = _place(parts := _parts(candidate), segment)
    return words(segment, "text") or parts.get(index, b"")[start:end].decode(errors="ignore")


def _add_citations(candidate: Any, hits: dict[int, Hit]) -> str:
    parts = _parts(candidate)
    supports = rows(candidate, "groundingMetadata", "groundingSupports")
    for support in sorted(supports, key=lambda s: at(s, "segment", "endIndex") or 0, reverse=True):
        index, _, end = _place(parts, at(support, "segment"))
        urls = [hits[n].url for n in rows(support, "groundingChunkIndices") if n in hits]
        if urls and end and index in parts:
            mark = f" [{', '.join(urls)}]".encode(errors="replace")
            parts[index] = parts[index][:end] + mark + parts[index][end:]
    return b"".join(parts.values()).decode(errors="ignore")
