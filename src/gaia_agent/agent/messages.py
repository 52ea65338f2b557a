"""Between LangChain's messages and the events that record them."""

import hashlib
from collections.abc import Iterable
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from gaia_agent.events import Replied, ToolCall


def calls_of(message: BaseMessage) -> dict[str, ToolCall]:
    """A reply's tool calls by id, those with broken arguments too."""
    if not isinstance(message, AIMessage):
        return {}
    made: list[Any] = [*message.tool_calls, *message.invalid_tool_calls]
    return {
        call["id"]: ToolCall(
            name=call["name"] or "", arguments="" if call["args"] is None else call["args"]
        )
        for call in made
    }


def as_message(replied: Replied) -> AIMessage:
    calls = [
        {"id": f"{replied.step:05}{index:04}", "name": call.name, "args": call.arguments}
        for index, call in enumerate(replied.calls)
    ]
    return AIMessage(
        replied.text,
        tool_calls=[call for call in calls if isinstance(call["args"], dict)],
        invalid_tool_calls=[call for call in calls if isinstance(call["args"], str)],
        response_metadata={"model_name": replied.model},
    )


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]
