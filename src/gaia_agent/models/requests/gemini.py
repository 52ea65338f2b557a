"""Gemini's native route, on its own API or on Vertex: for grounded search, video and speech."""

from contextlib import suppress
from typing import TYPE_CHECKING

from gaia_agent.models.clients import addresses, count
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.failover.request import ModelRequest
from gaia_agent.models.prices import Tokens
from gaia_agent.models.prompt import Json

if TYPE_CHECKING:
    from gaia_agent.models.clients.http import Http

_TEXT_TOKENS = 2000  # more than any question or search that is sent alone


class GeminiRequest(ModelRequest[Json]):
    def __init__(self, http: "Http", body: Json) -> None:
        self._http = http
        # Vertex demands the role that the Gemini API assumes.
        self._body = body | {"contents": [{"role": "user"} | turn for turn in body["contents"]]}
        self._asked_again = False
        parts = (part for turn in body["contents"] for part in turn["parts"])
        self._size = _TEXT_TOKENS if all("text" in part for part in parts) else None

    def most_tokens(self, endpoint: Endpoint) -> Tokens:
        """A video that could not be counted may fill the window."""
        size = self._size or endpoint.window
        return Tokens(size, endpoint.billed_reply_cap(size))

    async def measure(self, endpoint: Endpoint) -> None:
        """Only Gemini knows how long a YouTube video is. Counting is free."""
        if self._size is None:
            url = self._url(endpoint, "countTokens")
            with suppress(Failure):
                replies = await self._http.post(endpoint, url, {"contents": self._body["contents"]})
                self._size = count(replies[-1], "totalTokens") or None

    def _url(self, endpoint: Endpoint, method: str) -> str:
        settings = self._http.settings
        return addresses.gemini_method(settings, endpoint.provider, endpoint.model, method)

    async def send(self, endpoint: Endpoint) -> tuple[Json | None, Tokens]:
        url, body = self._url(endpoint, "generateContent"), self._body
        if self.paid_reply_tokens:
            body = body | {"generationConfig": {"maxOutputTokens": self.paid_reply_tokens}}
        try:
            reply = (await self._http.post(endpoint, url, body))[-1]
        except Failure as failure:
            is_bare = (failure.kind, failure.status, failure.delay) == (FailureKind.BUSY, 429, None)
            if endpoint.for_search and endpoint.provider == "gemini" and is_bare:
                detail = "free Gemini keys have no grounded search"
                raise Failure(FailureKind.NO_MONEY, detail, 429, account_wide=True) from None
            raise
        try:
            text = gemini_text(reply)
            blocked = reply.get("promptFeedback", {}).get("blockReason")
            finish = None if blocked else reply["candidates"][0].get("finishReason", "STOP")
        except (KeyError, IndexError, TypeError, AttributeError):
            raise Failure(FailureKind.MALFORMED, "the reply holds no candidates") from None
        if blocked:
            raise Failure(FailureKind.FILTERED, f"the prompt was blocked: {blocked}")
        usage = reply.get("usageMetadata")
        tokens = Tokens(
            count(usage, "promptTokenCount") + count(usage, "toolUsePromptTokenCount"),
            count(usage, "candidatesTokenCount") + count(usage, "thoughtsTokenCount"),
            count(usage, "cachedContentTokenCount"),
        )
        if not text and finish != "STOP" and not self._asked_again:
            self._asked_again = True
            return None, tokens
        return reply, tokens


def gemini_text(reply: Json) -> str:
    """The text of a `generateContent` reply, without its thoughts."""
    content = (reply.get("candidates") or [{}])[0].get("content") or {}
    parts = content.get("parts") or []
    return "".join(part.get("text", "") for part in parts if not part.get("thought")).strip()
