"""Every model that a process can use, by role."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ModelError, UsageError
from gaia_agent.models.costs.allowances import choose_workers, estimate
from gaia_agent.models.costs.spending import SHORT_REPLY, most_usd, unknown_price
from gaia_agent.models.endpoint import EMBEDDED, Endpoint
from gaia_agent.models.errors.failures import Failure
from gaia_agent.models.failover.cooldowns import Cooldowns
from gaia_agent.models.failover.pool import EndpointPool
from gaia_agent.models.failover.retirement import Retirement, remembered_replacements
from gaia_agent.models.local import LocalModel
from gaia_agent.models.ollama_window import learn_window
from gaia_agent.models.prices import Tokens
from gaia_agent.models.prompt import Json, Prompt, Turn
from gaia_agent.models.requests.chat import Backends, ChatRequest
from gaia_agent.models.requests.gemini import GeminiRequest
from gaia_agent.models.requests.speech import Transcription, TranscriptionRequest, upload_limit
from gaia_agent.models.roles import Roles
from gaia_agent.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from gaia_agent.models.clients.http import Http

_NEEDS = {"vision": "image", "audio": "audio"}

# A tiny request that shows whether an endpoint can call a tool.
_TRIAL_TOOL = {
    "name": "emit_final_answer",
    "description": "Gives the answer that the reply holds.",
    "parameters": {
        "type": "object",
        "properties": {"answer": {"type": "string"}},
        "required": ["answer"],
    },
}
_TRIAL = Prompt(
    "Call emit_final_answer with the answer that the reply holds.",
    [Turn("user", ["<question>What is 1 + 1?</question>\n<reply>2</reply>"])],
    [_TRIAL_TOOL],
    "emit_final_answer",
)


class Models:
    """Roles are those of `models.roles`, and `gemini`.

    A `model` of the user's own serves the text roles in place of the providers.
    """

    def __init__(self, settings: Settings, model: "BaseChatModel | None" = None) -> None:
        self.settings = settings
        self._own = model
        self._local = LocalModel(settings)
        own = None if model is None else _describe_model(model)
        replacements = remembered_replacements(settings)
        self.roles = Roles(settings.models, own, self._local.endpoint, replacements, settings.home)
        self.retirement = Retirement(settings, self.roles, lambda: self._http, self.trial)
        self._router_lock = asyncio.Lock()
        self._has_checked_router = False
        cooldowns = Cooldowns(settings.models, self.roles.endpoints, settings.home / "cooldowns")
        self.pool = EndpointPool(settings.models, cooldowns, self.retirement)

    def has(self, role: str) -> bool:
        return bool(self._serving(role))

    def sees(self, role: str) -> bool:
        return any(endpoint.sees for endpoint in self._serving(role))

    def author_sees(self, role: str, metadata: Json) -> bool:
        """Whether the model that wrote a reply takes pictures, or is the best vision model."""
        author = metadata.get("provider"), metadata.get("model_name")
        return any(
            endpoint.sees and (endpoint.spec.sees or endpoint is self._reachable("vision")[0])
            for endpoint in self._serving(role)
            if (endpoint.provider, endpoint.model) == author and self.has("vision")
        )

    def names(self, role: str) -> list[str]:
        return [endpoint.name for endpoint in self._serving(role)]

    def is_rationed(self, role: str) -> bool:
        """Whether the endpoint that would answer has a daily allowance."""
        return any(self._reachable(role)[0].daily_allowance)

    def is_usable(self, role: str) -> bool:
        """False when every endpoint has failed in a way that only the user can fix."""
        return any(e.worth_waiting or not e.last_failure for e in self._serving(role))

    def may_be_rationed(self, role: str) -> bool:
        """Whether any of the role's endpoints has a daily allowance."""
        return any(any(endpoint.daily_allowance) for endpoint in self._serving(role))

    def workers(self, role: str = "solver") -> int:
        """How many questions to work on at once. It can change as replies show the plan."""
        return self.settings.runs.workers or choose_workers(self._require(role))

    def estimate(self, tasks: int, *, easy: bool = False) -> str:
        return estimate(self.settings, self._require("solver"), tasks, easy=easy)

    def check_priced(self, role: str, cap_setting: str) -> None:
        """Refuses to start under a cap that would leave the role without a model."""
        endpoints = self._require(role)
        if all(most_usd(Tokens(), endpoint) is None for endpoint in endpoints):
            raise UsageError(unknown_price(endpoints[0], cap_setting))

    def short_call_usd(self, role: str, prompt_tokens: int) -> float:
        """The most that a short reply to such a prompt costs, from the model that would answer."""
        for endpoint in self._reachable(role):
            reply = min(SHORT_REPLY, endpoint.billed_reply_cap(prompt_tokens))
            tokens = Tokens(int(prompt_tokens * endpoint.token_ratio), reply)
            if (usd := most_usd(tokens, endpoint)) is not None:
                return usd
        return 0.0

    def variety(self, role: str) -> int:
        """How many different models could each give an opinion."""
        return len(self._distinct_models(role))

    @property
    def local(self) -> bool:
        """Whether the embedded model is the one that would answer."""
        return self._reachable("solver")[0].provider == EMBEDDED

    def window(self, role: str) -> int:
        """The longest prompt that a usable endpoint takes, in tokens of four bytes."""
        return max(endpoint.window for endpoint in self._reachable(role))

    def is_compact(self, role: str) -> bool:
        """Whether the endpoint that would answer has the compact profile. Call `prepare` first."""
        return self._reachable(role)[0].spec.profile == "compact"

    async def prepare(self, role: str, meter: Meter) -> None:
        """Loads a local model if it would answer, since its profile is known only once loaded."""
        if self.roles.order == ["huggingface"] and self.roles.may_use_embedded:
            async with self._router_lock:
                await self._check_router(meter)
        if (first := self._reachable(role)[0]) is self._local.endpoint:
            await self._local.start(meter)
        elif first.is_ollama:
            with suppress(Failure):  # the request will fail the same way, and fail over
                await learn_window(first, self._http, meter)

    async def _check_router(self, meter: Meter) -> None:
        """HF_TOKEN may be set only for downloads, by an account with no credit for the router."""
        if self._has_checked_router:
            return
        try:
            await self.trial(self.roles.by_role["solver"][0], meter)
        except Failure as failure:
            # A spent monthly credit shows that the user wants the router, not a weak local model.
            never_had_credit = failure.status == 402 and "monthly" not in failure.detail.lower()
            if never_had_credit or failure.status in (401, 403):
                self.roles.leave_out("huggingface")
                meter.notice(
                    f"HF_TOKEN cannot use the Hugging Face router: {failure}. Using the embedded "
                    "model; docs/providers.md names stronger ones that are free.",
                    warning=True,
                )
        self._has_checked_router = True

    async def trial(self, endpoint: Endpoint, meter: Meter) -> bool:
        """Tests whether an endpoint can call a tool, with no waiting and no failover."""
        request = self.chat_request(_TRIAL, meter)
        while True:
            try:
                if response := await self.pool.send(request, endpoint, meter):
                    return bool(response.reply.calls)
            except Failure as failure:
                if not request.adapt(endpoint, failure):
                    raise

    @property
    def upload_limit(self) -> int:
        """The most bytes of sound that every transcriber takes."""
        return min(map(upload_limit, self._serving("transcriber")), default=0)

    def chat(
        self, role: str, meter: Meter, start: int = 0, *, more_reasoning: bool = False
    ) -> "BaseChatModel":
        """The pool for a role. `start` prefers its nth model, for an independent opinion.

        `more_reasoning` asks for each model's `thorough_effort` of reasoning.
        """
        from gaia_agent.models.chat import PoolChatModel

        return PoolChatModel(
            name=role,
            pool=self.pool,
            endpoints=partial(self._in_order, role, start),
            new_request=partial(self.chat_request, meter=meter, needs=_NEEDS.get(role)),
            meter=meter,
            more_reasoning=more_reasoning,
        )

    async def ask_now(self, role: str, system: str, text: str, meter: Meter) -> str:
        """One reply in text, without waiting for quota. For callers that have a fallback."""
        request = self.chat_request(Prompt(system, [Turn("user", [text])]), meter)
        response = await self.pool.run(request, lambda: self._require(role), meter, wait=False)
        return response.reply.text

    async def transcribe(
        self, data: bytes, filename: str, seconds: float, meter: Meter
    ) -> Transcription:
        request = TranscriptionRequest(self._http, data, filename, seconds)
        return await self.pool.run(request, lambda: self._require("transcriber"), meter)

    async def gemini(self, body: Json, meter: Meter, *, wait: bool = True) -> Json:
        """One `generateContent` call, for what only Gemini does: grounded search and video."""
        request = GeminiRequest(self._http, body)
        role = "search" if {"googleSearch": {}} in body.get("tools", []) else "gemini"
        return await self.pool.run(request, lambda: self._require(role), meter, wait=wait)

    def chat_request(self, prompt: Prompt, meter: Meter, needs: str | None = None) -> ChatRequest:
        return ChatRequest(prompt, Backends(self._http, self._local, self._own), meter, needs)

    async def aclose(self) -> None:
        await self._local.aclose()
        if http := vars(self).pop("_http", None):
            await http.aclose()

    @cached_property
    def _http(self) -> "Http":
        from gaia_agent.models.clients.http import Http

        return Http(self.settings.models)

    def _serving(self, role: str) -> Sequence[Endpoint]:
        endpoints = self.roles.by_role[role]
        return (
            [e for e in endpoints if "pictures" not in e.quirks] if role == "vision" else endpoints
        )

    def _require(self, role: str) -> Sequence[Endpoint]:
        if not (endpoints := self._serving(role)):
            raise ModelError(f"No {role} model is set up; a free GEMINI_API_KEY gives one.")
        return endpoints

    def _in_order(self, role: str, start: int) -> Sequence[Endpoint]:
        endpoints = self._require(role)
        if not start:
            return endpoints
        models = self._distinct_models(role)
        return sorted(endpoints, key=lambda e: _family(e) != models[start % len(models)])

    def _reachable(self, role: str) -> Sequence[Endpoint]:
        endpoints = self._require(role)
        return [*filter(self.pool.is_available, endpoints)] or endpoints

    def _distinct_models(self, role: str) -> list[str]:
        endpoints = self._serving(role)
        strong = [e for e in endpoints if e.provider != EMBEDDED and self.pool.is_available(e)]
        return list(dict.fromkeys(map(_family, strong or endpoints[:1])))


def _family(endpoint: Endpoint) -> str:
    """The model's name without its provider's prefix."""
    return endpoint.model.rpartition("/")[2].lower()


def _describe_model(model: "BaseChatModel") -> tuple[str, bool | None]:
    names = (getattr(model, key, None) for key in ("model_name", "model", "model_id"))
    name = next((name for name in names if name and isinstance(name, str)), type(model).__name__)
    return name, (getattr(model, "profile", None) or {}).get("image_inputs")
