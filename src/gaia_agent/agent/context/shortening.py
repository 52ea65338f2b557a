"""Shorter forms of the history's messages. Each says what it leaves out."""

import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from gaia_agent.models.prompt import estimate_tokens

_STUB_CHARS = 120


def stub(message: BaseMessage) -> BaseMessage:
    """A long result as its start and its handle. Any other message is returned as it is."""
    return _cut_result(message, _STUB_CHARS, "Folded")


def shorten(messages: Sequence[BaseMessage], room: int) -> Sequence[BaseMessage]:
    """Cuts the longest results and replies to the same length, just enough to fit."""
    shown, chars = messages, 4 * room
    while estimate_tokens(shown) > room and chars > _STUB_CHARS:
        chars = int(chars * 0.85)
        shown = [_cut_reply(_cut_result(each, chars, "Shortened"), chars) for each in messages]
    return shown


def _cut_result(message: BaseMessage, chars: int, how: str) -> BaseMessage:
    if not isinstance(message, ToolMessage) or not message.artifact:
        return message
    text, has_pictures = message.text, not isinstance(message.content, str)
    if len(text) <= chars + _STUB_CHARS:
        if has_pictures and chars <= _STUB_CHARS:
            return message.model_copy(update={"content": f"{text}\n[Its picture is left out.]"})
        return message
    closing = "\n</material>" if "<material" in text[:chars] else ""
    advice = ""
    if message.artifact.get("reopens", True):
        advice = f' read(source="{message.artifact["handle"]}") reopens it.'
    note = f"[{how}: the start of {len(text):,} characters.{advice}]"
    return message.model_copy(update={"content": f"{text[:chars]}…{closing}\n{note}"})


def _cut_reply(message: BaseMessage, chars: int) -> BaseMessage:
    if not isinstance(message, AIMessage):
        return message
    calls = [call | {"args": _cut_arguments(call["args"], chars)} for call in message.tool_calls]
    return message.model_copy(update={"content": _cut(message.text, chars), "tool_calls": calls})


def _cut_arguments(arguments: dict[str, Any], chars: int) -> dict[str, Any]:
    cut = {name: _cut(value, chars) for name, value in arguments.items()}
    is_short = len(str(cut)) <= 4 * (chars + _STUB_CHARS)
    return cut if is_short else {"arguments": _cut(arguments, chars)}


def _cut(value: Any, chars: int) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if len(text) <= chars + _STUB_CHARS:
        return value
    return f"{text[:chars]}… [Shortened here only: you sent all {len(text):,} characters.]"
