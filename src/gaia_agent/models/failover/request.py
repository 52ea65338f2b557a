"""What the pool needs of a request, whatever its kind."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.failures import Failure
from gaia_agent.models.prices import Tokens

T = TypeVar("T")


class ModelRequest(ABC, Generic[T]):
    """A request that any of several endpoints could answer."""

    paid_reply_tokens: int | None = None  # under a cap, the longest reply that `send` may ask for

    @abstractmethod
    def most_tokens(self, endpoint: Endpoint) -> Tokens:
        """The most tokens that it can be billed for, with the longest reply that it asks for."""

    async def measure(self, endpoint: Endpoint) -> None:
        """Finds out what `most_tokens` needs to know. Called only under a cap."""
        return

    @abstractmethod
    async def send(self, endpoint: Endpoint) -> tuple[T | None, Tokens]:
        """Raises `Failure`. A result of None was paid for, but must be asked for again."""

    def prompt_tokens(self, endpoint: Endpoint) -> int:
        return 0

    def rate_limited_tokens(self, endpoint: Endpoint) -> int:
        """What it counts for in a per-minute budget: the prompt and the longest reply."""
        size = self.prompt_tokens(endpoint)
        if not size:
            return 0
        return endpoint.most_tokens(size) + (endpoint.reply_cap(size) or 0)

    def adapt(self, endpoint: Endpoint, failure: Failure) -> bool:
        """Changes the request so that this endpoint may accept it; False if nothing would help."""
        return False
