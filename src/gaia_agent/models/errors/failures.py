"""A failed model request, and its kinds."""

from dataclasses import dataclass
from enum import Enum

from gaia_agent.models.prices import Tokens


class FailureKind(Enum):
    BUSY = "busy or over its rate limit"
    UNREACHABLE = "not reachable"
    DAILY_QUOTA = "out of quota for today"
    NO_MONEY = "out of credit"
    BAD_KEY = "the key was refused"
    GONE = "no such model"
    TOO_BIG = "the request is too big"
    REFUSED = "the request was refused"
    MALFORMED = "a server error or an unreadable reply"
    HANG = "the model did not reply"
    FILTERED = "a content filter or the model itself declined the request"
    PROXY = "the proxy refused the connection"


@dataclass(eq=False)
class Failure(Exception):
    """A failed request. `detail` is the service's own message, without keys."""

    kind: FailureKind
    detail: str = ""
    status: int | None = None
    delay: float | None = None
    account_wide: bool = False  # the provider's other models would say the same
    param: str = ""  # the field that a refusal names
    generation: str | None = None  # model output that the service could not parse
    paid: Tokens | None = None  # for a reply that was billed and is of no use
    window: int | None = None  # the rest are tokens, as a TOO_BIG states them
    tpm: int | None = None
    prompt_limit: int | None = None
    reply_limit: int | None = None
    requested: int | None = None

    def __str__(self) -> str:
        said = f"HTTP {self.status} {self.summary}".strip() if self.status else self.summary
        return f"{self.kind.value} ({said})" if said else self.kind.value

    @property
    def summary(self) -> str:
        return self.detail if len(self.detail) <= 240 else f"{self.detail[:240]}…"
