"""Replaces a provider's default models once they are retired, from the provider's own list."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from datetime import date
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaia_agent.common.meter import Meter
from gaia_agent.models.clients import addresses
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.failover.cooldowns import account_file
from gaia_agent.models.roles import Roles, models_variable
from gaia_agent.settings import Settings
from gaia_agent.settings.sections.models import PROVIDERS
from gaia_agent.util.listing import listing
from gaia_agent.util.state_files import read_state, write_state

if TYPE_CHECKING:
    from gaia_agent.models.clients.http import Http

_REMEMBERED_SECONDS = 30 * 86_400
_MOST_TRIALS = 4
_MOST_IDS_SHOWN = 12
_LIST_SECONDS = 15
# Azure lists base models, not deployments, and Vertex has no such route.
_WITHOUT_A_LIST = ("azure", "vertex")
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|guard|safety|reward|moderation|whisper|transcri|audio|tts|realtime|live|image|ocr"
)


def remembered_replacements(settings: Settings) -> dict[str, list[str]]:
    """The successors that earlier commands found, by provider."""
    found: dict[str, list[str]] = {}
    for provider in PROVIDERS:
        own = settings.models.provider(provider)
        saved = read_state(_file(settings, provider)) if own.preferred and own.api_key else {}
        with suppress(KeyError, TypeError):
            if time.time() < saved["until"]:
                found[provider] = [str(saved["model"])]
    return found


def _file(settings: Settings, provider: str) -> Path:
    """Where a replacement is saved. It depends on the key, address and default models."""
    defaults = " ".join([provider, *settings.models.provider(provider).models])
    return account_file(settings.home / "replacements", settings.models, provider, defaults)


class Retirement:
    def __init__(
        self,
        settings: Settings,
        roles: Roles,
        http: Callable[[], "Http"],
        trial: Callable[[Endpoint, Meter], Awaitable[bool]],
    ) -> None:
        self._settings = settings.models
        self._roles = roles
        self._file = partial(_file, settings)
        self._http = http
        self._trial = trial
        self._lock = asyncio.Lock()
        self._lists: dict[str, list[str]] = {}
        self._searched: set[str] = set()

    def begin_question(self) -> None:
        """A search that failed, perhaps for a rate limit, is made again."""
        self._lists.clear()
        self._searched.clear()

    async def replace_retired(self, endpoints: Iterable[Endpoint], meter: Meter) -> bool:
        """Returns whether any of these endpoints is gone."""
        providers = dict.fromkeys(each.provider for each in endpoints if _is_gone(each))
        for provider in providers:
            await self.replace(provider, meter)
        return bool(providers)

    async def replace(self, provider: str, meter: Meter) -> Endpoint | None:
        """The successor, if all of this provider's default models are gone and one is found."""
        if provider not in PROVIDERS or not self._settings.provider(provider).preferred:
            return None
        async with self._lock:
            retired = self._roles.of(provider)
            all_gone = {each.model for each in retired} <= self._gone_at(provider)
            if provider in self._searched or not all_gone:
                return None
            successor = await self._first_that_works(retired, meter)
            self._searched.add(provider)
            if successor:
                self._roles.replace_models(provider, [successor.model])
                until = time.time() + _REMEMBERED_SECONDS
                write_state(self._file(provider), model=successor.model, until=until)
                meter.notice(
                    f"{provider} no longer serves {' or '.join(each.model for each in retired)}; "
                    f"using {successor.model} from now on ({models_variable(provider)} names "
                    "another).",
                    warning=True,
                )
            return successor

    async def live_ids(self, endpoints: Iterable[Endpoint]) -> str:
        """Text for an error message: the models still offered where a chat model is gone."""
        sentences = ""
        chat = (each for each in endpoints if not _NOT_FOR_CHAT.search(each.model.lower()))
        for provider, gone in {each.provider: each for each in chat if _is_gone(each)}.items():
            if ids := await self._list(gone):
                sentences += f" {provider} lists {listing(ids, _MOST_IDS_SHOWN)}."
        return sentences

    async def _first_that_works(self, retired: list[Endpoint], meter: Meter) -> Endpoint | None:
        provider = retired[0].provider
        patterns = self._settings.provider(provider).preferred
        ids = [id for id in await self._list(retired[0]) if _rank(id, patterns) < len(patterns)]
        for model in ids[:_MOST_TRIALS]:
            candidate = self._roles.endpoint(provider, model)
            try:
                if await self._trial(candidate, meter):
                    return candidate
            except Failure as failure:
                if failure.account_wide:
                    break
        return None

    async def _list(self, asking: Endpoint) -> list[str]:
        """The provider's chat models, best first, without those known to be gone."""
        provider = asking.provider
        if provider not in PROVIDERS or provider in _WITHOUT_A_LIST:
            return []
        if provider not in self._lists:
            url, entries = addresses.chat_url(self._settings, asking, "/models"), []
            with suppress(Failure, TimeoutError, KeyError, TypeError):
                async with asyncio.timeout(_LIST_SECONDS):
                    entries = list((await self._http().send(asking, url, None, "GET"))[-1]["data"])
            ids = [entry["id"].removeprefix("models/") for entry in entries if _is_usable(entry)]
            self._lists[provider] = sorted(ids, key=_version, reverse=True)
        gone = self._gone_at(provider)
        patterns = self._settings.provider(provider).preferred
        live = [id for id in self._lists[provider] if id not in gone]
        return sorted(live, key=lambda id: _rank(id, patterns))

    def _gone_at(self, provider: str) -> set[str]:
        """The retired models' names. Grounded search has a second endpoint for each model."""
        return {e.model for e in self._roles.endpoints if e.provider == provider and _is_gone(e)}


def _is_gone(endpoint: Endpoint) -> bool:
    return bool(endpoint.last_failure and endpoint.last_failure.kind is FailureKind.GONE)


def _is_usable(entry: Any) -> bool:
    """Whether an entry of a provider's model list is a live chat model that calls tools."""
    if not isinstance(entry, dict) or not re.fullmatch(r"[\w./:@-]+", str(entry.get("id") or "")):
        return False
    backends = entry.get("providers") or [{}]
    return (
        isinstance(entry["id"], str)
        and not _NOT_FOR_CHAT.search(entry["id"].lower())
        and entry.get("active") is not False
        and str(entry.get("shutdown_date") or date.max) > str(date.today())
        and "tools" in (entry.get("supported_parameters") or ["tools"])
        and any(each.get("supports_tools", True) for each in backends if isinstance(each, dict))
    )


def _rank(model: str, patterns: list[str]) -> int:
    matches = (n for n, pattern in enumerate(patterns) if fnmatch(model.lower(), pattern.lower()))
    return next(matches, len(patterns))


def _version(model: str) -> list[float]:
    """Its version and then its size, as in `qwen3.8-27b`, without a date."""
    numbers = re.findall(r"\d+(?:\.\d+)?", re.sub(r"-?20\d\d-?\d\d-?\d\d", "", model))
    return [float(number) for number in numbers]
