"""Settings of the hosted models: providers, roles and failover."""

from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
)

from gaia_agent.settings.section import Names, Section

Provider = Literal[
    "custom",
    "openai",
    "anthropic",
    "azure",
    "huggingface",
    "nvidia",
    "groq",
    "openrouter",
    "gemini",
    "vertex",
    "ollama",
]
PROVIDERS: tuple[Provider, ...] = get_args(Provider)
Profile = Literal["full", "compact"]
Dialect = Literal["native", "constrained"]

VARIABLES: dict[str, str] = {
    "PROVIDER_ORDER": "models.order",
    "MAX_WAIT_SECONDS": "models.max_wait_seconds",
    "LLM_API_BASE": "models.custom.api_base",
    "LLM_API_KEY": "models.custom.api_key",
    "MODEL_ID": "models.custom.models",
    "CUSTOM_RPM": "models.custom.rpm",
    "HF_TOKEN": "models.huggingface.api_key",
    "AZURE_OPENAI_API_KEY": "models.azure.api_key",
    "AZURE_OPENAI_ENDPOINT": "models.azure.api_base",
    "AZURE_OPENAI_DEPLOYMENT": "models.azure.models",
    "GOOGLE_CLOUD_PROJECT": "models.vertex.project",
    "GOOGLE_CLOUD_LOCATION": "models.vertex.location",
    "GOOGLE_CLOUD_CREDENTIALS_JSON": "models.vertex.credentials_json",
    "VERTEX_GEMINI_RPM": "models.vertex.rpm",
    "OLLAMA_CONTEXT_LENGTH": "models.ollama.window",
    "OLLAMA_HOST": "models.ollama.api_base",
    "OPENAI_BASE_URL": "models.openai.api_base",
    "ANTHROPIC_BASE_URL": "models.anthropic.api_base",
    "GROQ_BASE_URL": "models.groq.api_base",
} | {
    f"{provider}_{key}".upper(): f"models.{provider}.{key}"
    for provider in PROVIDERS
    for key in ("api_key", "api_base", "models", "rpm")
    if provider != "custom"
}
VARIABLES["OLLAMA_MODEL_ID"] = "models.ollama.models"


def _known_providers(names: list[str]) -> list[str]:
    known = [*PROVIDERS, "embedded"]
    names = [name.lower() for name in names]
    for name in names:
        if name not in known:
            nearest = get_close_matches(name, known, n=1)
            advice = f"did you mean {nearest[0]}" if nearest else f"choose from {', '.join(known)}"
            raise ValueError(f"PROVIDER_ORDER names an unknown provider; {advice}")
    return names


def _web_address(address: str) -> str:
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError("give a whole address, such as http://localhost:8000/v1")
    return address


class PriceChange(Section):
    """Prices that replace a model's from a date on, or for a prompt of over so many tokens."""

    starts: date = date.min
    over_tokens: NonNegativeInt = 0
    input_usd: NonNegativeFloat | None = None
    cached_usd: NonNegativeFloat | None = None
    cache_write_usd: NonNegativeFloat | None = None
    output_usd: NonNegativeFloat | None = None


class ModelSpec(Section):
    """A model's capabilities, prices and rate limits. Each value comes from the first that has it:
    its `catalog` entry, its provider, the public price list, or `models.assumed`."""

    window: PositiveInt | None = None
    output_tokens: PositiveInt | None = None
    sees: bool | None = None
    hears: bool | None = None
    forced_tools: bool | None = None
    profile: Profile | None = None
    dialect: Dialect | None = None
    thorough_effort: str | None = None
    parameters: dict[str, Any] | None = None
    input_usd: NonNegativeFloat | None = None
    cached_usd: NonNegativeFloat | None = None
    cache_write_usd: NonNegativeFloat | None = None
    output_usd: NonNegativeFloat | None = None
    minute_usd: NonNegativeFloat | None = None
    price_changes: list[PriceChange] | None = None
    rpm: NonNegativeFloat | None = None
    tpm: NonNegativeInt | None = None
    rpd: NonNegativeInt | None = None
    tpd: NonNegativeInt | None = None
    shared_rates: bool | None = None
    concurrency: NonNegativeInt | None = None
    timeout_seconds: PositiveFloat | None = None
    upload_mb: PositiveFloat | None = None


class ProviderSettings(ModelSpec):
    api_key: SecretStr | None
    api_base: Annotated[str, AfterValidator(_web_address)] | None
    models: Names
    readers: Names = Field(default_factory=list)
    preferred: Names = Field(default_factory=list)
    listeners: Names = Field(default_factory=list)
    transcribers: Names = Field(default_factory=list)
    catalog: dict[str, ModelSpec] = Field(default_factory=dict)


class AnthropicSettings(ProviderSettings):
    workspace_id: str | None


class VertexSettings(ProviderSettings):
    project: str | None
    location: Annotated[str, Field(pattern=r"^[a-z0-9-]+$")]  # it becomes part of a host name
    credentials_json: SecretStr | None


class RolesSettings(Section):
    solver: Names
    formatter: Names
    judge: Names
    math: Names
    reader: Names
    grader: Names
    vision: Names
    audio: Names
    transcriber: Names


class ModelsSettings(Section):
    order: Annotated[Names, AfterValidator(_known_providers)]
    roles: RolesSettings
    max_wait_seconds: NonNegativeFloat
    backoff_seconds: PositiveFloat
    backoff_seconds_at_most: PositiveFloat
    tries: PositiveInt
    recheck_seconds: PositiveFloat
    doctor_seconds: PositiveFloat
    assumed: ModelSpec
    custom: ProviderSettings
    openai: ProviderSettings
    anthropic: AnthropicSettings
    azure: ProviderSettings
    huggingface: ProviderSettings
    nvidia: ProviderSettings
    groq: ProviderSettings
    openrouter: ProviderSettings
    gemini: ProviderSettings
    vertex: VertexSettings
    ollama: ProviderSettings

    def provider(self, name: str) -> ProviderSettings:
        found: ProviderSettings = getattr(self, name)
        return found

    def spec(self, provider: str, model: str, listed: ModelSpec | None = None) -> ModelSpec:
        """`listed` is what the public price list says. The user's settings win over it."""
        own = self.provider(provider)
        maker = {"vertex": self.gemini, "azure": self.openai}.get(provider, own)
        catalog = maker.catalog | own.catalog
        # A router's suffix, such as `:cheapest`, names no other model.
        entry = catalog.get(model) or catalog.get(model.removeprefix("google/").partition(":")[0])
        values = _given(own) | _given(entry)
        public = _given(listed)
        if values.keys() & {"input_usd", "output_usd"}:  # the list's variants of them do not apply
            for name in ("cached_usd", "cache_write_usd", "price_changes"):
                public.pop(name, None)
        return self.assumed.model_copy(update=public | values)


def _given(level: ModelSpec | None) -> dict[str, Any]:
    values = {name: getattr(level, name) for name in ModelSpec.model_fields} if level else {}
    return {name: value for name, value in values.items() if value is not None}
