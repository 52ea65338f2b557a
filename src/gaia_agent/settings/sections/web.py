"""Settings for fetching, search services and the browser."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
)

from gaia_agent.settings.section import Names, Section

VARIABLES: dict[str, str] = {
    "TAVILY_API_KEY": "web.tavily_api_key",
    "SERPER_API_KEY": "web.serper_api_key",
    "BRAVE_API_KEY": "web.brave_api_key",
    "OPENALEX_API_KEY": "web.openalex_api_key",
}


def _address(value: str | None) -> str | None:
    if not value:
        return None
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address that starts with http:// or https://, or null")
    return value.rstrip("/")


def _as_list(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Address = Annotated[str | None, AfterValidator(_address)]
SearchBackend = Literal["searxng", "serper", "brave", "tavily", "ddgs", "gemini"]
Listed = BeforeValidator(_as_list)


class ServicePace(Section):
    wikipedia: NonNegativeFloat
    wayback: NonNegativeFloat
    arxiv: NonNegativeFloat
    crossref: NonNegativeFloat
    brave: NonNegativeFloat
    openalex: NonNegativeFloat


class WebSettings(Section):
    allow_hosts: Names
    addresses: Literal["given", "any"]
    contact: str | None
    timeout_seconds: PositiveFloat
    total_seconds: PositiveFloat
    max_mb: PositiveFloat
    redirects: NonNegativeInt
    retries: NonNegativeInt
    retry_seconds: NonNegativeFloat
    max_wait_seconds: NonNegativeFloat
    pace_seconds: NonNegativeFloat
    service_pace_seconds: ServicePace
    per_host: PositiveInt
    cache_hours: NonNegativeFloat
    cache_mb: NonNegativeFloat
    fallbacks: Annotated[list[Literal["browser", "tavily"]], Listed]

    search_backends: Annotated[list[SearchBackend], Listed]
    scholar_backends: Annotated[list[Literal["openalex", "crossref"]], Listed]
    grounded: bool
    results: PositiveInt
    queries: PositiveInt
    rest_seconds: NonNegativeFloat
    ddgs_engines: Names
    searxng_url: Address
    serper_url: Address
    serper_api_key: SecretStr | None
    brave_url: Address
    brave_api_key: SecretStr | None
    tavily_url: Address
    tavily_api_key: SecretStr | None
    tavily_depth: Literal["basic", "advanced", "fast", "ultra-fast"]
    wikipedia_url: Address
    history_rows: PositiveInt
    wayback_url: Address
    arxiv_url: Address
    openalex_url: Address
    openalex_api_key: SecretStr | None
    crossref_url: Address

    browser: bool
    browser_path: str | None
    browser_settle_seconds: PositiveFloat
    browser_action_seconds: PositiveFloat
    browser_options: PositiveInt
