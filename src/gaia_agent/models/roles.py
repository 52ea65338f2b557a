"""Which endpoints serve each role, best first."""

import logging
from collections.abc import Iterable
from pathlib import Path

from gaia_agent.errors import UsageError
from gaia_agent.models.costs.price_list import listed_spec
from gaia_agent.models.endpoint import EMBEDDED, OWN, Endpoint
from gaia_agent.models.rate_limit import RateLimiter
from gaia_agent.settings.sections.models import PROVIDERS, ModelsSettings

_log = logging.getLogger(__name__)

GOOGLE = ("gemini", "vertex")

# The variable that sets each provider up.
SET_UP_BY = {provider: f"{provider.upper()}_API_KEY" for provider in PROVIDERS} | {
    "custom": "LLM_API_BASE",
    "azure": "AZURE_OPENAI_API_KEY",
    "huggingface": "HF_TOKEN",
    "vertex": "GOOGLE_CLOUD_PROJECT",
    "ollama": "OLLAMA_MODEL_ID",
}


def models_variable(provider: str) -> str:
    special = {
        "custom": "MODEL_ID",
        "azure": "AZURE_OPENAI_DEPLOYMENT",
        "ollama": "OLLAMA_MODEL_ID",
    }
    return special.get(provider, f"{provider.upper()}_MODELS")


class Roles:
    """`own` is the name of the user's own chat model, and whether it takes pictures.

    `replacements` are, by provider, the models that serve in place of its retired defaults.
    """

    def __init__(
        self,
        settings: ModelsSettings,
        own: tuple[str, bool | None] | None,
        local: Endpoint,
        replacements: dict[str, list[str]],
        home: Path,
    ) -> None:
        self._home = home
        self._settings = settings
        self._local = local
        self._made: dict[tuple[str, str], Endpoint] = {}
        self._limiters: dict[str, RateLimiter] = {}
        self._own_model = own
        self._replacements = replacements
        self.endpoints: list[Endpoint] = []  # all that were made; it grows with each replacement
        self.order = [
            name for name in map(self.resolve_provider, settings.order) if self.is_set_up(name)
        ]
        self._assign()

    def replace_models(self, provider: str, models: list[str]) -> None:
        self._replacements[provider] = models
        self._assign()

    def leave_out(self, provider: str) -> None:
        self.order.remove(provider)
        self._assign()

    @property
    def may_use_embedded(self) -> bool:
        """Whether no choice of providers or of a solver rules the embedded model out."""
        # An order written before Azure was added also names every provider.
        names_all = {*self._settings.order, "azure"} >= set(PROVIDERS)
        return names_all and not self._settings.roles.solver and not self._own_model

    def _assign(self) -> None:
        settings, own = self._settings, self._own_model
        named = {role: self._resolve_entries(role, entries) for role, entries in settings.roles}
        listed = [endpoint for name in self.order for endpoint in self.of(name)]
        mine = [self._own(*own)] if own else []
        solver = mine or named["solver"] or listed or self._last_resort()

        # Models known to take pictures come first: the others may silently ignore them.
        seeing = [endpoint for endpoint in (*solver, *listed) if endpoint.sees]
        seeing.sort(key=lambda endpoint: not endpoint.spec.sees)
        hearing = [endpoint for endpoint in listed if endpoint.spec.hears]
        google = [endpoint for endpoint in listed if endpoint.provider in GOOGLE]
        solving = [endpoint.provider for endpoint in solver if endpoint.provider != OWN]
        usual = {
            "reader": self._listed_as(solving, "readers"),
            "vision": seeing,
            "audio": hearing + self._listed_as(self.order, "listeners"),
            "transcriber": self._listed_as(self.order, "transcribers") + google,
        }
        self.by_role = {
            role: list(dict.fromkeys(first + usual.get(role, solver)))
            for role, first in named.items()
        } | {"solver": solver}
        # Only Gemini has grounded search and video, so it serves those even if not in the order.
        self.by_role["gemini"] = list(dict.fromkeys(google)) or [
            endpoint for name in GOOGLE if self.is_set_up(name) for endpoint in self.of(name)
        ]
        self.by_role["search"] = [self._for_search(each) for each in self.by_role["gemini"]]
        self.endpoints[:] = self._made.values()

    def resolve_provider(self, provider: str) -> str:
        """`gemini` means Vertex when only Vertex is set up."""
        on_vertex = self.is_set_up("vertex") and not self.is_set_up("gemini")
        return "vertex" if provider == "gemini" and on_vertex else provider

    def is_set_up(self, provider: str) -> bool:
        settings = self._settings
        match provider:
            case "embedded":
                return True
            case "custom":
                return bool(settings.custom.api_base)
            case "azure":
                return all([settings.azure.api_key, settings.azure.api_base]) and bool(
                    settings.azure.models or self._named_in_a_role(provider)
                )
            case "vertex":
                return bool(settings.vertex.project)
            case "ollama":
                return bool(settings.ollama.models)
        return bool(settings.provider(provider).api_key)

    def of(self, provider: str) -> list[Endpoint]:
        """The provider's chat models."""
        if provider == EMBEDDED:
            return [self._embedded()]
        models = self._replacements.get(provider) or self._settings.provider(provider).models
        if provider == "vertex":
            models = models or self._settings.gemini.models
        if not models and not self._named_in_a_role(provider):
            raise UsageError(
                f"{SET_UP_BY[provider]} is set but names no model; set {models_variable(provider)}."
            )
        return [self.endpoint(provider, model) for model in models]

    def _named_in_a_role(self, provider: str) -> bool:
        entries = (entry for _, entries in self._settings.roles for entry in entries)
        return any(entry.startswith(f"{provider}:") for entry in entries)

    def _listed_as(self, providers: Iterable[str], kind: str) -> list[Endpoint]:
        return [
            self.endpoint(provider, model)
            for provider in providers
            if provider != EMBEDDED
            for model in getattr(self._settings.provider(provider), kind)
        ]

    def _resolve_entries(self, role: str, entries: list[str]) -> list[Endpoint]:
        found = []
        for entry in entries:
            provider, _, model = entry.partition(":")
            if provider not in (*PROVIDERS, EMBEDDED):
                provider, model = self._provider_of(entry, role), entry
            if not self.is_set_up(provider := self.resolve_provider(provider)):
                raise UsageError(
                    f"models.roles.{role} names {provider}, which is not set up; "
                    f"set {SET_UP_BY[provider]}."
                )
            if model and provider != EMBEDDED:
                found.append(self.endpoint(provider, model))
            elif role == "transcriber" and provider not in GOOGLE:
                found += self._listed_as([provider], "transcribers")
            elif role == "audio" and provider not in GOOGLE:
                found += self._listed_as([provider], "listeners") or self.of(provider)
            else:
                found += self.of(provider)
        return found

    def _provider_of(self, model: str, role: str) -> str:
        for provider in self.order:
            retired = (
                self._settings.provider(provider).models if provider in self._replacements else []
            )
            if model in retired or any(endpoint.model == model for endpoint in self.of(provider)):
                return provider
        raise UsageError(
            f"models.roles.{role} names {model}, which no provider lists; "
            "write it as provider:model, such as groq:openai/gpt-oss-120b."
        )

    def _last_resort(self) -> list[Endpoint]:
        """The embedded model. Raises if the settings show a half-configured provider."""
        settings = self._settings
        if (settings.custom.models or settings.custom.api_key) and not settings.custom.api_base:
            raise UsageError("MODEL_ID and LLM_API_KEY need LLM_API_BASE: set it, or unset them.")
        if settings.vertex.credentials_json and not settings.vertex.project:
            raise UsageError("GOOGLE_CLOUD_CREDENTIALS_JSON needs GOOGLE_CLOUD_PROJECT; set it.")
        if settings.azure.api_key:  # only a warning, as it may be set for other programs
            _log.warning(
                "Azure OpenAI also needs AZURE_OPENAI_ENDPOINT and AZURE_OPENAI_DEPLOYMENT; "
                "using the embedded model."
            )
        if not self.may_use_embedded:
            fixes = " or ".join(SET_UP_BY[name] for name in settings.order) or "it to a provider"
            raise UsageError(f"No provider in PROVIDER_ORDER is set up; set {fixes}.")
        return [self._embedded()]

    def endpoint(self, provider: str, model: str) -> Endpoint:
        if (provider, model) not in self._made:
            listed = listed_spec(provider, model, self._home)
            spec = self._settings.spec(provider, model, listed)
            limiter = RateLimiter(spec.rpm, spec.tpm)
            if spec.shared_rates:
                limiter = self._limiters.setdefault(provider, limiter)
            self._made[provider, model] = Endpoint(provider, model, spec, limiter)
        return self._made[provider, model]

    def _for_search(self, endpoint: Endpoint) -> Endpoint:
        copy = Endpoint(
            endpoint.provider, endpoint.model, endpoint.spec, endpoint.limiter, for_search=True
        )
        return self._made.setdefault((copy.account, copy.model), copy)

    def _own(self, name: str, sees: bool | None) -> Endpoint:
        changes = {"sees": sees, "timeout_seconds": self._settings.custom.timeout_seconds}
        spec = self._settings.assumed.model_copy(update=changes)
        endpoint = Endpoint(OWN, name, spec, RateLimiter(spec.rpm, spec.tpm))
        return self._made.setdefault((OWN, name), endpoint)

    def _embedded(self) -> Endpoint:
        return self._made.setdefault((EMBEDDED, ""), self._local)
