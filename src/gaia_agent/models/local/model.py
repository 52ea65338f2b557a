"""Fetches the embedded model's weights, and keeps a server running behind its endpoint."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from gaia_agent.common.meter import Meter
from gaia_agent.models.endpoint import EMBEDDED, Endpoint
from gaia_agent.models.prompt import Prompt
from gaia_agent.models.rate_limit import RateLimiter
from gaia_agent.models.weights.fetch import Recipe, Weights, fetch, weights_folder
from gaia_agent.settings import Settings
from gaia_agent.settings.sections.models import ModelSpec

if TYPE_CHECKING:
    from gaia_agent.models.local.prefix_cache import PrefixCache
    from gaia_agent.models.local.server import LlamaServer


class LocalModel:
    """Nothing is downloaded or loaded before `start`."""

    def __init__(self, settings: Settings) -> None:
        self._settings, embedded = settings, settings.embedded
        spec = ModelSpec(
            window=embedded.window,
            output_tokens=embedded.reply_tokens,
            parameters={"temperature": 0},
            sees=False,
            input_usd=0,
            output_usd=0,
            concurrency=1,
            profile=embedded.profile or "compact",
        )
        name = _short_name(embedded.models[0])
        self.endpoint = Endpoint(EMBEDDED, name, spec, RateLimiter(None, None))
        self._server: LlamaServer | None = None
        self._prefixes: PrefixCache | None = None
        self._starting = asyncio.Lock()

    async def start(self, meter: Meter) -> None:
        """Starts the server unless it is running, and sets the endpoint's name and spec."""
        with meter.waiting() if self._starting.locked() else nullcontext():
            async with self._starting:
                if not (self._server and self._server.is_running):
                    await self._start(meter)
        meter.notice(
            f"Using a small local model, {self.endpoint.model}. For a stronger one, put a key such "
            "as GEMINI_API_KEY or GROQ_API_KEY in .env, or set LLM_API_BASE.",
            warning=True,
        )

    async def load_prefix(self, prompt_asking: Callable[[str], Prompt], meter: Meter) -> None:
        """Loads the cached start of the prompt. This time does not count toward any limit."""
        if self._prefixes:
            with meter.waiting():
                await self._prefixes.load(self.endpoint, prompt_asking)

    async def aclose(self) -> None:
        if server := self._server:
            self._server = None
            await server.aclose()

    async def _start(self, meter: Meter) -> None:
        from gaia_agent.models.local.prefix_cache import PrefixCache
        from gaia_agent.models.local.server import LlamaServer

        await self.aclose()
        embedded, endpoint = self._settings.embedded, self.endpoint
        weights = await fetch_weights(self._settings, meter)
        folder = weights_folder(self._settings) / "prompts"
        server = await LlamaServer.start(embedded, weights.files[0], folder)
        self._server, endpoint.client = server, server.client
        self._prefixes = PrefixCache(
            server.client, weights.files[0], folder, embedded.saved_prompts
        )
        endpoint.model = _short_name(weights.name)
        profile, dialect = ("full", "native") if server.calls_tools else ("compact", "constrained")
        chosen = {"profile": embedded.profile or profile, "dialect": embedded.dialect or dialect}
        endpoint.spec = endpoint.spec.model_copy(update=chosen)


async def fetch_weights(settings: Settings, meter: Meter) -> Weights:
    recipes = [
        Recipe("*.gguf"),
        Recipe("model*.safetensors", ["config.json", "tokenizer*.json", "*.jinja"], _convert),
    ]
    return await fetch(settings, "embedded.models", settings.embedded.models, recipes, meter)


def _convert(source: Path, target: Path) -> None:
    from gaia_agent.models.local.convert import convert

    convert(source, target)


def _short_name(name: str) -> str:
    return Path(name.rpartition(":")[2]).name.removesuffix(".gguf")
