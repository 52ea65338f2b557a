"""Builds each provider's URLs from its base address, in any form that users write it."""

import re
from urllib.parse import urlsplit, urlunsplit

from gaia_agent.models.endpoint import Endpoint
from gaia_agent.settings.sections.models import ModelsSettings, VertexSettings

_ROUTE = re.compile(r"/(?:chat/completions|responses|messages)$")
_USUAL_PATHS = {"groq": "/openai/v1", "openrouter": "/api/v1", "gemini": "/v1beta"}


def route(settings: ModelsSettings, provider: str, path: str, *, bare: str = "") -> str:
    """A route of the provider's main API. `bare` is the path for a custom address with none."""
    address = _address(settings, provider)
    base = _base_path(address)
    if provider == "azure":  # the portal also shows addresses with a deployment and a version
        address = address.partition("?")[0]
        base = re.sub(r"/(?:openai|api/projects)(?:/.*)?$", "", base) + "/openai/v1"
    if provider == "vertex":
        base = base or f"/v1beta1/{_place(settings.vertex)}/endpoints/openapi"
    base = base or (bare if provider == "custom" else _USUAL_PATHS.get(provider, "/v1"))
    if provider == "gemini" and base.endswith("/v1beta"):
        base += "/openai"
    if provider == "anthropic" and not base.endswith("/v1"):
        base += "/v1"
    return _with_path(address, base + path)


def chat_url(settings: ModelsSettings, endpoint: Endpoint, path: str) -> str:
    """A custom address with no path is taken as it is, or with `/v1` once that has failed."""
    if endpoint.client:
        return f"/v1{path}"
    if "ollama_route" in endpoint.quirks:
        return beside_v1(settings, endpoint.provider, path)
    return route(settings, endpoint.provider, path, bare="/v1" if "v1" in endpoint.quirks else "")


def may_lack_v1(settings: ModelsSettings, provider: str) -> bool:
    return provider == "custom" and not _base_path(_address(settings, provider))


def gemini_method(settings: ModelsSettings, provider: str, model: str, method: str) -> str:
    address = _address(settings, provider)
    base = _base_path(address)
    model = model.removeprefix("google/").removeprefix("models/")
    if provider == "vertex":
        root = re.sub(r"/v1(?:beta1)?(?:/projects/.*)?$", "", base)
        base = f"{root}/v1/{_place(settings.vertex)}/publishers/google"
    else:
        base = base.removesuffix("/openai") or "/v1beta"
    return _with_path(address, f"{base}/models/{model}:{method}")


def beside_v1(settings: ModelsSettings, provider: str, path: str) -> str:
    """A route outside the chat API, such as Hugging Face's for speech."""
    address = _address(settings, provider)
    return _with_path(address, _base_path(address).removesuffix("/v1") + path)


def _address(settings: ModelsSettings, provider: str) -> str:
    if address := settings.provider(provider).api_base:
        return address
    location = settings.vertex.location
    if location == "global":
        return "https://aiplatform.googleapis.com"
    if "-" in location:
        return f"https://{location}-aiplatform.googleapis.com"
    return f"https://aiplatform.{location}.rep.googleapis.com"


def _place(vertex: VertexSettings) -> str:
    return f"projects/{vertex.project}/locations/{vertex.location}"


def _base_path(address: str) -> str:
    return _ROUTE.sub("", urlsplit(address).path.rstrip("/"))


def _with_path(address: str, path: str) -> str:
    return urlunsplit(urlsplit(address)._replace(path=path))
