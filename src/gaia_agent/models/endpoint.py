"""One model at one provider, and what this process has learned about it."""

import asyncio
import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gaia_agent.models.errors.failures import Failure
from gaia_agent.models.rate_limit import RateLimiter
from gaia_agent.settings.sections.models import ModelSpec

if TYPE_CHECKING:
    import httpx

OWN = "own"  # the provider of a chat model that the user passed in
EMBEDDED = "embedded"
OPENAI = ("openai", "azure")

_REPLY_SHARE = 5  # a fifth of a small window is kept for the reply
_USUAL_REPLY = 8000
# What is asked for under a spending cap, where the service would set no limit itself.
_BILLED_REPLY, _LONG_BILLED_REPLY = 16_000, 64_000
_SHORTEST_REPLY = 256
_SMALLEST_WINDOW = 2048
_MAX_TOKEN_RATIO = 3.0
_UNLIMITED = 1_000_000_000


@dataclass(eq=False)
class Endpoint:
    provider: str
    model: str
    spec: ModelSpec
    limiter: RateLimiter
    # For a server that this process started: the connection to it.
    client: "httpx.AsyncClient | None" = None
    # What it has refused or asked for; see `requests/quirks.py`.
    quirks: set[str] = field(default_factory=set)
    learning: asyncio.Lock = field(default_factory=asyncio.Lock)  # held while its window is found
    stated_window: int | None = None
    most_pictures: int | None = None  # in one request
    # Separate limits on the prompt and the reply, as Groq has.
    prompt_limit: int = _UNLIMITED
    reply_limit: int = _UNLIMITED
    # A copy for grounded search, which has a quota of its own and must not cool the model's.
    for_search: bool = False
    # The tokens that it counts for each token that we estimate.
    token_ratio: float = 1.0

    last_failure: Failure | None = None
    failures_in_a_row: int = 0
    answered_at: float | None = None
    cool_until: float = 0.0
    worth_waiting: bool = True
    avoided_until: float = 0.0  # used only when no other endpoint is ready
    on_probation: bool = False  # takes one request at a time, until one is answered
    in_flight: int = 0

    @property
    def name(self) -> str:
        name = self.model if self.provider == OWN else f"{self.provider}:{self.model}"
        return f"{name} (search)" if self.for_search else name

    @property
    def account(self) -> str:
        """Endpoints of one account share a key and its credit. A custom server may front many."""
        if self.for_search:
            return f"{self.provider}:search"
        if self.provider == "custom":
            return self.name
        return f"{self.provider}:free" if self.model.endswith("free") else self.provider

    @property
    def daily_allowance(self) -> tuple[int | None, int | None]:
        """Requests and tokens. Only free plans have them, so a paid plan gives None."""
        is_paid = (self.limiter.tpm or 0) > (self.spec.tpm or math.inf) or (
            self.provider == "openrouter" and not self.model.endswith("free")
        )
        return (None, None) if is_paid else (self.spec.rpd or None, self.spec.tpd or None)

    @property
    def is_ollama(self) -> bool:
        """True also for a `custom` server that was recognised as Ollama by its reply."""
        return self.provider == "ollama" or "is_ollama" in self.quirks

    @property
    def is_routed_claude(self) -> bool:
        return self.provider == "openrouter" and "anthropic/" in self.model

    @property
    def keeps_unused_tools(self) -> bool:
        """Whether to forbid calls by `tool_choice` and still send the tools, to keep the cache."""
        has_the_field = self.provider in OPENAI or self.is_routed_claude
        return self.provider == "anthropic" or (has_the_field and "tool_choice" not in self.quirks)

    @property
    def sees(self) -> bool:
        return self.spec.sees is not False and "pictures" not in self.quirks

    @property
    def is_full(self) -> bool:
        return self.in_flight >= (1 if self.on_probation else self.spec.concurrency or math.inf)

    @property
    def _limit(self) -> int:
        """The most tokens that one request and its reply may come to."""
        limits = filter(None, [self.stated_window or self.spec.window, self.limiter.tpm])
        return min(limits, default=_UNLIMITED)

    @property
    def _reply_room(self) -> int:
        return min(self.spec.output_tokens or _USUAL_REPLY, self._limit // _REPLY_SHARE)

    @property
    def is_constrained(self) -> bool:
        """Whether replies follow a JSON schema. Anthropic and LangChain models get none."""
        return self.spec.dialect == "constrained" and self.provider not in ("anthropic", OWN)

    @property
    def window(self) -> int:
        """The longest prompt, in estimated tokens, that leaves room for a full reply."""
        return int(min(self._limit - self._reply_room, self.prompt_limit) / self.token_ratio)

    def finish_body(self, body: dict[str, Any]) -> dict[str, Any]:
        """A request body with the user's `parameters`, less the fields that were refused."""
        fields = (self.spec.parameters or {}) | body
        return {key: value for key, value in fields.items() if key not in self.quirks}

    def effort_field(self, more_reasoning: bool, name: str) -> dict[str, Any]:
        """The field that asks for more reasoning, unless the user set it or it was refused."""
        effort = (
            self.spec.thorough_effort if more_reasoning and "effort" not in self.quirks else None
        )
        if not effort or {name, "reasoning"} & (self.spec.parameters or {}).keys():
            return {}
        return {name: effort if name == "reasoning_effort" else {"effort": effort}}

    def most_tokens(self, size: int) -> int:
        """What the provider may count for a prompt of that estimated size, with a margin."""
        return math.ceil(size * self.token_ratio * 1.05)

    def fits(self, size: int) -> bool:
        room = self._limit - min(_SHORTEST_REPLY, self._reply_room)
        return size * self.token_ratio <= min(room, self.prompt_limit)

    def reply_cap(self, size: int, *, generous: bool = False) -> int | None:
        if not self.spec.output_tokens:
            return None if self.reply_limit == _UNLIMITED else self.reply_limit
        wanted = self.spec.output_tokens if generous else self._reply_room
        return self._reply_within(wanted, size)

    def billed_reply_cap(self, size: int, *, generous: bool = False) -> int:
        """The reply limit under a spending cap, where every call needs one to be priced."""
        usual = self._reply_within(_LONG_BILLED_REPLY if generous else _BILLED_REPLY, size)
        return self.reply_cap(size, generous=generous) or usual

    def _reply_within(self, wanted: int, size: int) -> int:
        left = self._limit - self.most_tokens(size)
        return min(wanted, self.reply_limit, max(left, _SHORTEST_REPLY))

    def calibrate(self, estimated: int, counted: int) -> None:
        if estimated > 500 and (token_ratio := counted / estimated) <= _MAX_TOKEN_RATIO:
            self.token_ratio = max(1.0, token_ratio)

    def learn_size(self, failure: Failure, size: int) -> None:
        """Records the limits that a refusal for size states, or implies."""
        if failure.requested:
            cap = self.reply_cap(size) if failure.tpm else None
            self.calibrate(size, failure.requested - (cap or 0))
        if failure.reply_limit:
            self.reply_limit = failure.reply_limit
        elif failure.prompt_limit:
            self.prompt_limit = failure.prompt_limit
        elif failure.tpm:
            self.limiter.tpm = failure.tpm
        elif failure.window:
            self.stated_window = failure.window
        elif failure.status != 413 and size > _SMALLEST_WINDOW:  # a 413 is about bytes
            self.stated_window = min(self._limit, int(size * self.token_ratio * 0.9))
