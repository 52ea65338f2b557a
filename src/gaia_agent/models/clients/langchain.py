"""Calls a LangChain chat model that the user passed in."""

import asyncio
import json
import os
import re
from dataclasses import replace
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from gaia_agent.errors import OutOfQuota, PromptTooLong
from gaia_agent.models.clients import Reply, count
from gaia_agent.models.clients.thinking import readable_thinking
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.classify import classify
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.prices import Tokens
from gaia_agent.models.prompt import Call, Json, MediaPart, Prompt, Turn
from gaia_agent.settings.secrets import SHORTEST_ELSEWHERE, Redactor, secret_variables


async def send(model: BaseChatModel, endpoint: Endpoint, request: Json) -> Reply:
    try:
        async with asyncio.timeout(endpoint.spec.timeout_seconds):
            message = await _invoke(_bind_tools(model, request), request["messages"])
    except (Failure, OutOfQuota, PromptTooLong):
        raise
    except Exception as error:  # it is the user's code, and may raise anything
        raise _failure(model, error, [str(m.text) for m in request["messages"]]) from None
    reply = _reply(message)
    # Its own provider may want blocks or signatures back, under the ids that it gave.
    extras = any(message.additional_kwargs.values()) or not isinstance(message.content, str)
    if reply.calls and extras:
        kept = message.model_dump(include={"content", "additional_kwargs", "response_metadata"})
        reply.thinking = json.loads(json.dumps(kept, default=str))
        reply.calls = [replace(call, extras={"id": call.id}) for call in reply.calls]
    return reply


def _bind_tools(model: BaseChatModel, request: Json) -> Any:
    if not request.get("tools"):
        return model
    choice = {"tool_choice": request["tool_choice"]} if "tool_choice" in request else {}
    try:
        return model.bind_tools(request["tools"], **choice)
    except (NotImplementedError, AttributeError):
        raise Failure(FailureKind.REFUSED, "this model does not support tools") from None
    except (TypeError, ValueError):
        if choice:
            raise Failure(FailureKind.REFUSED, "tool_choice is not supported") from None
        raise


def _failure(model: BaseChatModel, error: Exception, sent: list[str]) -> Failure:
    text = _redact(model, f"{type(error).__name__}: {error}")
    if isinstance(error, TimeoutError) or "Timeout" in type(error).__name__:
        return Failure(FailureKind.HANG, text)
    if isinstance(error, ConnectionError) or "Connect" in type(error).__name__:
        return Failure(FailureKind.UNREACHABLE, text)
    response = getattr(error, "response", None)
    found = [getattr(error, "status_code", None), getattr(response, "status_code", None)]
    found += [getattr(error, "code", None), *map(int, re.findall(r"\b(429|503)\b", text))]
    status = next((code for code in found if isinstance(code, int) and code >= 400), None)
    headers = getattr(response, "headers", None) or {}
    failure = classify(status or 400, headers, json.dumps({"message": text}), sent)
    return replace(failure, status=status)


def _redact(model: BaseChatModel, text: str) -> str:
    held = [v.get_secret_value() for v in vars(model).values() if hasattr(v, "get_secret_value")]
    return Redactor([*held, *secret_variables(os.environ)], SHORTEST_ELSEWHERE)(text)


async def _invoke(model: Any, messages: list[BaseMessage]) -> Any:
    try:
        return await model.ainvoke(messages)
    except RuntimeError as error:
        if not re.search("loop is closed|different (event )?loop", str(error)):
            raise
    # Its async client holds connections of another event loop, such as an earlier agent's.
    return await asyncio.to_thread(model.invoke, messages)


def build_request(endpoint: Endpoint, prompt: Prompt) -> Json:
    messages: list[BaseMessage] = [SystemMessage(prompt.system)] if prompt.system else []
    request: Json = {"messages": [*messages, *map(_message, prompt.turns)]}
    if prompt.tools:
        request["tools"] = [{"type": "function", "function": tool} for tool in prompt.tools]
        if prompt.choice:
            request["tool_choice"] = prompt.choice
    return endpoint.finish_body(request)


def _message(turn: Turn) -> BaseMessage:
    if call := turn.answers:
        status = "error" if turn.failed else "success"
        return ToolMessage(turn.text, tool_call_id=_id(call), name=call.name, status=status)
    if turn.role == "user":
        return HumanMessage([*map(_block, turn.parts)] if turn.media else turn.text)
    calls = [{"id": _id(call), "name": call.name, "args": call.arguments} for call in turn.calls]
    return AIMessage(**(turn.issued.get("thinking") or {"content": turn.text}), tool_calls=calls)


def _id(call: Call) -> str:
    return call.extras.get("id") or call.id


def _block(part: str | MediaPart) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": part.kind, "base64": part.base64, "mime_type": part.mime_type}


def _reply(message: BaseMessage) -> Reply:
    usage = getattr(message, "usage_metadata", None)
    calls = [Call(c["id"] or "", c["name"], c["args"]) for c in getattr(message, "tool_calls", [])]
    calls += [
        Call(call["id"] or "", call["name"] or "", {}, call["args"] or "")
        for call in getattr(message, "invalid_tool_calls", [])
    ]
    tokens = Tokens(
        count(usage, "input_tokens"),
        count(usage, "output_tokens"),
        count(usage, "input_token_details", "cache_read"),
        count(usage, "input_token_details", "cache_creation"),
    )
    thinking = readable_thinking([message.content, message.additional_kwargs])
    return Reply(str(message.text), calls, tokens, thinking_text=thinking)
