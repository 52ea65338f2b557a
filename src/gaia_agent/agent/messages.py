"""Between LangChain's messages and the events that record them."""

import hashlib
from collections.abc import Iterable
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from gaia_agent.events import Replied, ToolCall, ToolFinished
from gaia_agent.tools.handles import handle_of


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


def storable(reply: AIMessage) -> AIMessage:
    """The reply, with any call whose arguments `ToolCall` refuses as a broken call."""
    calls = calls_of(reply)
    if sum(isinstance(call.arguments, dict) for call in calls.values()) == len(reply.tool_calls):
        return reply
    return _reply(reply.text, calls, reply.response_metadata)


def as_message(replied: Replied) -> AIMessage:
    calls = {f"{replied.step:05}{index:04}": call for index, call in enumerate(replied.calls)}
    return _reply(replied.text, calls, {"model_name": replied.model})


def _reply(text: str, calls: dict[str, ToolCall], metadata: dict[str, Any]) -> AIMessage:
    made = [{"id": key, "name": call.name, "args": call.arguments} for key, call in calls.items()]
    return AIMessage(
        text,
        tool_calls=[call for call in made if isinstance(call["args"], dict)],
        invalid_tool_calls=[call for call in made if isinstance(call["args"], str)],
        response_metadata=metadata,
    )


def as_result(
    call_id: str, finished: ToolFinished, *, reopens: bool, is_hits: bool = False
) -> ToolMessage:
    text, picture = {"type": "text", "text": finished.text}, finished.shown_picture
    return ToolMessage(
        [text, _picture_reference(picture)] if picture else finished.text,
        tool_call_id=call_id,
        status="success" if finished.outcome == "ok" else "error",
        artifact={"handle": handle_of(finished.key), "reopens": reopens, "is_hits": is_hits},
    )


def lists_hits(message: BaseMessage) -> bool:
    """Whether it is a search's result."""
    return isinstance(message, ToolMessage) and bool((message.artifact or {}).get("is_hits"))


def with_more_text(message: BaseMessage, more: str) -> BaseMessage:
    """A user's message with a paragraph added, and its pictures kept."""
    text = f"{message.text}\n\n{more}"
    if isinstance(message.content, str):
        return HumanMessage(text)
    return HumanMessage([{"type": "text", "text": text}, *message.content[1:]])


def _picture_reference(file: str) -> dict[str, Any]:
    """An empty image block, so that token estimates and folding take it for a picture."""
    return {"type": "image", "base64": "", "mime_type": "", "extras": {"file": file}}


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]
