"""Finds the window with which Ollama really runs a model, and raises one that is too small."""

from contextlib import suppress
from typing import TYPE_CHECKING

from gaia_agent.common.meter import Meter
from gaia_agent.models.clients import addresses, count
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind

if TYPE_CHECKING:
    from gaia_agent.models.clients.http import Http

_SMALLEST_DEFAULT = 4096  # Ollama's, with little video memory
_LEAST_USEFUL = 16_384  # the instructions, and pages of several thousand characters


async def learn_window(endpoint: Endpoint, http: "Http", meter: Meter) -> None:
    """Sets the endpoint's window, once. Behind a `/v1`-only proxy, Ollama cannot be asked."""
    async with endpoint.learning:
        if endpoint.quirks & {"ollama_route", "no_ollama_route"}:
            return
        # Loading a model can take minutes, like a first download.
        with meter.waiting():
            window = await _window(endpoint, http)
        endpoint.spec = endpoint.spec.model_copy(update={"window": window})


async def _window(endpoint: Endpoint, http: "Http") -> int | None:
    is_chosen = endpoint.spec.window != http.settings.assumed.window
    try:
        running = await _running_window(endpoint, http)
    except Failure as failure:
        if failure.kind in (FailureKind.UNREACHABLE, FailureKind.BUSY, FailureKind.HANG):
            raise
        endpoint.quirks.add("no_ollama_route")
        is_known = is_chosen or endpoint.provider == "custom"
        return endpoint.spec.window if is_known else _SMALLEST_DEFAULT
    if is_chosen:
        window = await _load(endpoint, http, endpoint.spec.window) or endpoint.spec.window
    else:
        window = running or await _load(endpoint, http, None)
        if window < _LEAST_USEFUL:
            with suppress(Failure):  # too little memory, so the smaller one stands
                window = await _load(endpoint, http, _LEAST_USEFUL) or _LEAST_USEFUL
    endpoint.quirks.add("ollama_route")
    return window or _SMALLEST_DEFAULT


async def _load(endpoint: Endpoint, http: "Http", window: int | None) -> int:
    """Loads the model and returns its window, which may be less than was asked for."""
    from gaia_agent.models.clients import ollama

    url = addresses.beside_v1(http.settings, endpoint.provider, ollama.ROUTE)
    await http.post(endpoint, url, ollama.load_body(endpoint.model, window))
    return await _running_window(endpoint, http)


async def _running_window(endpoint: Endpoint, http: "Http") -> int:
    """0 if the model is not loaded here, or the server is too old to say."""
    url = addresses.beside_v1(http.settings, endpoint.provider, "/api/ps")
    models = (await http.send(endpoint, url, None, method="GET"))[-1].get("models")
    if not isinstance(models, list):
        raise Failure(FailureKind.MALFORMED, "it lists no running models")
    own = (
        each for each in models if _without_tag(each.get("name")) == _without_tag(endpoint.model)
    )
    return count(next(own, None), "context_length")


def _without_tag(name: object) -> str:
    return str(name).lower().removesuffix(":latest")
