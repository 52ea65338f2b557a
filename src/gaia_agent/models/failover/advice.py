"""What the user can do about an endpoint's failure."""

from collections.abc import Iterable, Mapping

from gaia_agent.models.endpoint import EMBEDDED, OWN, Endpoint
from gaia_agent.models.errors.delays import in_words
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.roles import SET_UP_BY, models_variable

# Failures that waiting or paying can fix.
QUOTA_KINDS = (FailureKind.BUSY, FailureKind.DAILY_QUOTA, FailureKind.NO_MONEY)


def cause_of(failures: Iterable[Failure]) -> str:
    """A first sentence that names the kinds of failure."""
    causes = "; ".join(dict.fromkeys(failure.kind.value for failure in failures))
    return f"{causes[:1].upper()}{causes[1:]}."


def report_on(failures: Mapping[Endpoint, Failure]) -> str:
    """What each endpoint answered and its fix, with endpoints that failed alike listed together."""
    names: dict[str, list[str]] = {}
    for endpoint, failure in failures.items():
        names.setdefault(f"{failure}; {fix_for(endpoint, failure)}.", []).append(endpoint.name)
    return " ".join(f"{', '.join(alike)}: {said}" for said, alike in names.items())


def fix_for(endpoint: Endpoint, failure: Failure) -> str:
    provider = endpoint.provider
    if provider in (OWN, EMBEDDED):
        local = "if memory ran out, lower embedded.window; or set a provider's key"
        return "check the model that you passed in" if provider == OWN else local
    usual_base = f"{provider.upper()}_API_BASE"
    base = {"custom": "LLM_API_BASE", "azure": "AZURE_OPENAI_ENDPOINT"}.get(provider, usual_base)
    key = {
        "custom": "LLM_API_KEY",
        "huggingface": "HF_TOKEN, and that it may call Inference Providers",
        "vertex": "GOOGLE_CLOUD_CREDENTIALS_JSON, or run `gcloud auth application-default login`",
    }.get(provider, SET_UP_BY[provider])
    later = f"try again in {in_words(failure.delay)}" if failure.delay else "try again later"
    other_model = f"name another model in {models_variable(provider)}"
    return {
        FailureKind.BUSY: later,
        FailureKind.DAILY_QUOTA: f"{later}, or set another provider's key",
        FailureKind.UNREACHABLE: f"check {base}, your network, and that the server is running",
        FailureKind.NO_MONEY: (
            "free accounts have none, so buy credit or set another provider's key"
            if provider == "huggingface"
            else "add credit or turn billing on there, or set another provider's key"
        ),
        FailureKind.BAD_KEY: f"check {key}",
        FailureKind.GONE: f"{other_model}, or check {base}"
        + (f" (or run `ollama pull {endpoint.model}`)" if provider == "ollama" else ""),
        FailureKind.TOO_BIG: (
            "raise OLLAMA_CONTEXT_LENGTH"
            if provider == "ollama"
            else "use a model or a plan that takes more tokens"
        ),
        FailureKind.REFUSED: other_model,
        FailureKind.MALFORMED: f"{later}, or check {base}",
        FailureKind.HANG: f"check its server, or raise models.{provider}.timeout_seconds",
        FailureKind.FILTERED: "reword the question, or use another provider",
        FailureKind.PROXY: "check the proxy's address and login in HTTPS_PROXY and HTTP_PROXY",
    }[failure.kind]
