"""The providers' chat formats, and the HTTP client that sends them."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Protocol, cast

from gaia_agent.models.endpoint import OPENAI, Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.prices import Tokens
from gaia_agent.models.prompt import Call, Json, Prompt


@dataclass
class Reply:
    """A parsed reply. `thinking` is whatever the endpoint wants back in later requests.

    `thinking_text` is the part of it that a person can read.
    """

    text: str = ""
    calls: list[Call] = field(default_factory=list)
    tokens: Tokens = field(default_factory=Tokens)
    # Fields that are sent back with the reply, even if earlier turns have changed.
    unsigned: Json = field(default_factory=dict)
    thinking: Any = None
    cut_off: bool = False
    meant_a_call: bool = False
    unparsed: bool = False  # the service refused the model's output, and we found no call in it
    served_by: str = ""
    thinking_text: str = ""


class ChatFormat(Protocol):
    """A module that builds one API's request bodies and parses its replies. It does no I/O."""

    ROUTE: str

    def build_body(self, endpoint: Endpoint, prompt: Prompt, cap: int | None) -> Json: ...

    def parse_reply(self, endpoint: Endpoint, events: list[Json]) -> Reply:
        """Raises `Failure` for an error that the reply reports."""


def chat_format(endpoint: Endpoint, prompt: Prompt) -> ChatFormat:
    name = "completions"
    if endpoint.provider == "anthropic":
        name = "anthropic"
    elif "ollama_route" in endpoint.quirks:
        name = "ollama"
    elif endpoint.provider in OPENAI and "responses" not in endpoint.quirks:
        name = "completions" if prompt.count("audio") or prompt.reply_schema else "responses"
    return cast(ChatFormat, import_module(f"{__name__}.{name}"))


def declined_failure(reason: object, tokens: Tokens) -> Failure:
    """For a reply that a filter stopped, or in which the model refused."""
    return Failure(FailureKind.FILTERED, " ".join(str(reason).split()), paid=tokens)


def count(source: object, *path: str) -> int:
    """A figure from a usage report, or 0 when it is absent or not a number."""
    for key in path:
        source = source.get(key) if isinstance(source, dict) else None
    return max(0, int(source)) if isinstance(source, int | float) else 0
