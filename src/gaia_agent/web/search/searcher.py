"""Chooses the backend for a query, and fails over. All workers share the cooldowns."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from gaia_agent.errors import ToolError
from gaia_agent.web import tavily
from gaia_agent.web.fetch.fetcher import Fetcher
from gaia_agent.web.page import FetchError
from gaia_agent.web.search import arxiv, brave, engines, scholar, searxng, serper
from gaia_agent.web.search import gemini as grounding
from gaia_agent.web.search.gemini import Gemini
from gaia_agent.web.search.hits import Results, merge
from gaia_agent.web.wikipedia.api import is_refusal

Backend = Callable[[str, int], Awaitable[Results]]

_BACKENDS = {
    "searxng": searxng.search,
    "serper": serper.search,
    "brave": brave.search,
    "tavily": engines.tavily_search,
    "ddgs": engines.ddgs,
}
# ddgs returns nothing when it is blocked, so this many empty replies in a row count as a block.
_EMPTY_STREAK = 4


@dataclass
class _BackendState:
    cooldown_until: float = 0.0
    cause: FetchError | None = None
    empty: int = 0

    @property
    def cooldown_left(self) -> float:
        return self.cooldown_until - time.monotonic()

    def cool_down(self, cause: FetchError, usual: float) -> None:
        """When several workers fail at once, the longest cooldown applies."""
        seconds = usual if cause.retry_after is None else cause.retry_after
        if seconds >= self.cooldown_left:
            self.cooldown_until, self.cause, self.empty = time.monotonic() + seconds, cause, 0


class Searcher:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._states: dict[str, _BackendState] = {}

    def using(self, fetcher: Fetcher) -> "Searcher":
        """A searcher that uses another fetcher and shares this one's cooldowns."""
        view = Searcher(fetcher)
        view._states = self._states
        return view

    def backends(self, *, has_gemini: bool) -> list[str]:
        """The configured backends, in the order in which they are tried."""
        settings = self._fetcher.settings
        ready = {
            "searxng": bool(settings.searxng_url),
            "serper": bool(settings.serper_url and settings.serper_api_key),
            "brave": bool(settings.brave_url and settings.brave_api_key),
            "tavily": tavily.is_set_up(settings),
            "gemini": has_gemini,
            "ddgs": True,
        }
        names: list[str] = [name for name in dict.fromkeys(settings.search_backends) if ready[name]]
        # Without its own text Gemini gives bare addresses, so any other backend is better.
        return sorted(names, key=lambda name: name == "gemini" and not settings.grounded)

    async def search(
        self, query: str, scope: str = "web", page: int = 1, gemini: Gemini | None = None
    ) -> Results:
        match scope:
            case "wikipedia":
                return await self._wikipedia(query, page, gemini)
            case "arxiv":
                return await arxiv.search(self._fetcher, query, page)
            case "scholar":
                return await self._scholar(query, page)
            case "grounded":
                if not self._fetcher.settings.grounded:
                    raise ToolError("The grounded scope is off (web.grounded); use scope web.")
                if not gemini:
                    raise ToolError("The grounded scope needs GEMINI_API_KEY; use scope web.")
                return await grounding.search_grounded(self._fetcher, gemini, query)
        return await self._web(query, page, gemini)

    async def _wikipedia(self, query: str, page: int, gemini: Gemini | None) -> Results:
        try:
            return await engines.wikipedia(self._fetcher, query, page)
        except FetchError as error:
            if is_refusal(error):
                with suppress(ToolError):
                    found = await self._web(engines.on_wikipedia(query), page, gemini)
                    note = f"{error} These are a web search's results instead."
                    return replace(found, notes=[note, *found.notes])
            raise

    async def _web(self, query: str, page: int, gemini: Gemini | None) -> Results:
        names = self.backends(has_gemini=bool(gemini))
        if not names:
            raise ToolError("No web search is set up (web.search_backends); use another scope.")
        failures: dict[str, FetchError] = {}
        for _ in range(self._fetcher.settings.retries + 1):
            for name in names:
                try:
                    found = await self._call(name, self.backend(name, gemini), query, page)
                except FetchError as error:
                    failures[name] = error
                else:
                    failures.pop(name, None)
                    passed = [f"{error} Asked {name} instead." for error in failures.values()]
                    return replace(found, notes=[*passed, *found.notes])
            if not (names := await self._wait_for_one(names)):
                break
        causes = " ".join(map(str, failures.values()))
        if all(error.kind == "missing" for error in failures.values()):
            return Results([], [causes])
        if any(error.kind == "spent" for error in failures.values()):
            raise ToolError(
                f"{causes} Read pages that you have, or use scope wikipedia or scholar."
            )
        raise ToolError(
            f"No search backend answered, which does not mean there are no results. {causes} "
            "Try again later, or use scope wikipedia or scholar."
        )

    async def _wait_for_one(self, names: list[str]) -> list[str]:
        """Waits for the backend with the shortest Retry-After, and returns its name, if any."""
        timed = [
            (state.cooldown_left, name)
            for name in names
            if (cause := (state := self._states[name]).cause)
            and cause.retry_after is not None
            and state.cooldown_left > -1
        ]
        if not timed or min(timed)[0] > self._fetcher.settings.max_wait_seconds:
            return []
        await asyncio.sleep(min(timed)[0] + 0.02)
        return [min(timed)[1]]

    def backend(self, name: str, gemini: Gemini | None = None) -> Backend:
        if name == "gemini" and gemini:
            return partial(grounding.search, self._fetcher, gemini)
        return partial(_BACKENDS[name], self._fetcher)

    async def _scholar(self, query: str, page: int) -> Results:
        settings = self._fetcher.settings
        known = {
            "openalex": (settings.openalex_url, scholar.openalex),
            "crossref": (settings.crossref_url, scholar.crossref),
        }

        failures: list[FetchError] = []

        async def search_one(name: str) -> Results:
            # OpenAlex looks up a DOI for free, even when the day's budget for searches is spent.
            label = f"{name}'s DOI look-up" if scholar.doi_of(query) else name
            try:
                return await self._call(label, partial(known[name][1], self._fetcher), query, page)
            except FetchError as error:
                failures.append(error)
                return Results([], [str(error)])

        if not (names := [name for name in settings.scholar_backends if known[name][0]]):
            raise ToolError("The scholar scope is off (web.scholar_backends); use another.")
        each = await asyncio.gather(*map(search_one, names))
        notes = [note for found in each for note in found.notes]
        if len(failures) == len(each):
            raise ToolError(f"No catalogue answered. {' '.join(notes)} Try scope web or arxiv.")
        return Results(merge(found.hits for found in each), notes)

    async def _call(self, name: str, backend: Backend, query: str, page: int) -> Results:
        state = self._states.setdefault(name, _BackendState())
        if state.cooldown_left > 0:
            raise FetchError("throttled", f"{name} is cooling down: {state.cause}")
        try:
            found = await backend(query, page)
        except FetchError as error:
            if error.kind == "spent":  # this question's limit, so the backend is not cooled down
                raise
            if error.kind == "missing" and error.status != 400 and page == 1:
                state.empty += 1
            about_the_query = error.status == 400 or (error.kind == "missing" and not error.status)
            if not about_the_query or state.empty >= _EMPTY_STREAK:
                state.cool_down(error, self._fetcher.settings.rest_seconds)
            raise
        state.empty = 0
        return found
