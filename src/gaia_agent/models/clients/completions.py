"""The chat-completions format, which most providers and local servers speak."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gaia_agent.models.clients import Reply, count, declined_failure
from gaia_agent.models.clients.text_calls import parse_call
from gaia_agent.models.clients.thinking import readable_thinking
from gaia_agent.models.endpoint import OPENAI, Endpoint
from gaia_agent.models.errors.classify import failure_in
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.prices import Tokens
from gaia_agent.models.prompt import Call, Json, MediaPart, Prompt, Turn

_PLACEHOLDER = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_STANDARD_CALL_KEYS = {"id", "type", "function", "index", "name", "arguments"}
_SIGNED_KEYS = ("reasoning_details", "thinking_blocks", "extra_content")
REASONING_KEYS = ("reasoning_content", "reasoning")
ROUTE = "/chat/completions"


def build_body(endpoint: Endpoint, prompt: Prompt, cap: int | None) -> Json:
    model = endpoint.model
    if endpoint.provider == "vertex" and "/" not in model:
        model = f"google/{model}"
    body: Json = {"model": model, "messages": list(_messages(endpoint, prompt))}
    if tools := prompt.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in tools]
    if prompt.forced:
        named = {"type": "function", "function": {"name": prompt.choice}}
        body["tool_choice"] = "required" if prompt.choice == "required" else named
    elif tools and prompt.choice == "none":
        body["tool_choice"] = "none"
    if endpoint.is_routed_claude:  # OpenRouter puts the mark on the newest block
        body["cache_control"] = {"type": "ephemeral"}
    if prompt.reply_schema:
        named_schema = {"name": "reply", "schema": prompt.reply_schema}
        body["response_format"] = {"type": "json_schema", "json_schema": named_schema}
    if cap:
        newer = endpoint.provider in (*OPENAI, "groq") or "max_tokens" in endpoint.quirks
        older = "max_completion_tokens" in endpoint.quirks
        body["max_completion_tokens" if newer and not older else "max_tokens"] = cap
    body |= endpoint.effort_field(prompt.more_reasoning, "reasoning_effort")
    if tools and "effort_none" in endpoint.quirks:
        body["reasoning_effort"] = "none"
    if "streamed" in endpoint.quirks:
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    return endpoint.finish_body(body)


def parse_reply(endpoint: Endpoint, events: list[Json]) -> Reply:
    choices = [event["choices"][0] for event in events if event.get("choices")]
    if not choices:
        raise Failure(FailureKind.MALFORMED, "the reply holds no choices")
    finish = next((c["finish_reason"] for c in choices[::-1] if c.get("finish_reason")), "")
    if (error := choices[-1].get("error")) or finish == "error":
        raise failure_in(error or "the reply ended in an error")
    if "delta" in choices[0] and "message" not in choices[0]:
        if not finish:
            raise Failure(FailureKind.MALFORMED, "the streamed reply broke off")
        message = _join_stream([choice.get("delta") or {} for choice in choices])
    else:
        message = choices[-1]["message"]
    calls = [_call(call) for call in message.get("tool_calls") or []]
    if events[0].get("system_fingerprint") == "fp_ollama" and endpoint.provider == "custom":
        endpoint.quirks.add("is_ollama")
    # Some of OpenRouter's models want even an empty list back.
    signed = {key: message[key] for key in _SIGNED_KEYS if calls and message.get(key) is not None}
    # A server that gives both names means one text, and signed details hold it already.
    plain = [key for key in REASONING_KEYS if isinstance(message.get(key), str) and message[key]]
    reasoning = {key: message[key] for key in plain[:1] if not signed.get("reasoning_details")}
    # A stream may repeat its running count in every chunk: the last one is the total.
    usage: Json = next((event["usage"] for event in events[::-1] if event.get("usage")), {})
    tokens = _tokens(usage, priced=endpoint.provider == "openrouter")
    if message.get("refusal") or finish.startswith(("content_filter", "refusal")):
        raise declined_failure(message.get("refusal") or finish, tokens)
    return Reply(
        text=_text(message.get("content")),
        calls=calls,
        thinking_text=readable_thinking(message),
        tokens=tokens,
        unsigned=reasoning,
        thinking=signed,
        cut_off=finish == "length",
        meant_a_call=finish == "tool_calls" or "function_call" in finish.lower(),
        served_by=str(events[0].get("model") or ""),
    )


def _messages(endpoint: Endpoint, prompt: Prompt) -> Iterator[Json]:
    turns = list(prompt.turns)
    if prompt.system and "no_system" in endpoint.quirks:
        turns[0] = replace(turns[0], parts=[prompt.system, *turns[0].parts])
    elif prompt.system:
        yield {"role": "system", "content": prompt.system}
    for before, turn in zip([None, *turns], turns, strict=False):
        if turn.answers:
            yield {"role": "tool", "tool_call_id": turn.answers.id, "content": turn.text}
        elif turn.role == "assistant":
            yield _assistant(endpoint, turn)
        else:
            if before and before.answers and "assistant_after_tool" in endpoint.quirks:
                yield {"role": "assistant", "content": "I have the results."}
            yield {
                "role": "user",
                "content": [*map(_part, turn.parts)] if turn.media else turn.text,
            }


def _assistant(endpoint: Endpoint, turn: Turn) -> Json:
    message: Json = {"role": "assistant", "content": turn.text}
    if not turn.calls:
        return message
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.json}}
        | call.extras
        for call in turn.calls
    ]
    signs = endpoint.provider in ("gemini", "vertex") or "placeholder_signatures" in endpoint.quirks
    if signs:
        calls[0].setdefault("extra_content", _PLACEHOLDER)
    thinking = turn.issued.get("thinking") or {}
    message |= {key: thinking[key] for key in _SIGNED_KEYS if key in thinking}
    if "no_reasoning" not in endpoint.quirks:
        message |= turn.issued.get("unsigned", {})
    if "echo_reasoning" in endpoint.quirks:
        message.setdefault("reasoning_content", thinking.get("reasoning_content", ""))
    if signs and not turn.text:  # Gemini refuses an empty text
        del message["content"]
    elif endpoint.provider == "openrouter" and not turn.text:
        message["content"] = None
    return message | {"tool_calls": calls}


def _part(part: str | MediaPart) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if part.kind == "image":
        return {"type": "image_url", "image_url": {"url": part.url}}
    kind = "wav" if "wav" in part.mime_type else part.mime_type.partition("/")[2]
    sound = {"data": part.base64, "format": "mp3" if kind == "mpeg" else kind}
    return {"type": "input_audio", "input_audio": sound}


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type") == "text")
    return "" if content is None else str(content)


def _call(call: Json) -> Call:
    function = call.get("function") or call
    extras = {key: value for key, value in call.items() if value and key not in _STANDARD_CALL_KEYS}
    return replace(parse_call(function.get("name"), function.get("arguments")), extras=extras)


def _join_stream(deltas: list[Json]) -> Json:
    """One message from the pieces of a streamed reply."""
    calls: list[Json] = []
    by_index: dict[object, Json] = {}
    for piece in (piece for delta in deltas for piece in delta.get("tool_calls") or []):
        function = piece.get("function") or {}
        call = by_index.get(piece.get("index"))
        # Gemini gives every call the same index, and starts each with its name.
        if call is None or (function.get("name") and call["function"]["arguments"][-1:] == "}"):
            call = by_index[piece.get("index")] = {"function": {"name": "", "arguments": ""}}
            calls.append(call)
        call |= {key: value for key, value in piece.items() if value and key != "function"}
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        arguments = function.get("arguments") or ""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call["function"]["arguments"] += text
    return {
        key: "".join(_text(delta.get(key)) for delta in deltas)
        for key in ("content", "refusal", *REASONING_KEYS)
    } | {"tool_calls": calls}


def _tokens(usage: Json, *, priced: bool) -> Tokens:
    sent = count(usage, "prompt_tokens")
    return Tokens(
        input=sent,
        # Gemini leaves its thinking out of the completion tokens, but bills it.
        output=max(count(usage, "completion_tokens"), count(usage, "total_tokens") - sent),
        cached=count(usage, "prompt_tokens_details", "cached_tokens"),
        cache_written=count(usage, "prompt_tokens_details", "cache_write_tokens"),
        usd=_stated_cost(usage) if priced else None,
    )


def _stated_cost(usage: Json) -> float | None:
    """With the user's own key at the model's maker, `cost` is only OpenRouter's fee.

    Otherwise the upstream figure is the same money again.
    """
    cost, upstream = (
        usage.get("cost"),
        (usage.get("cost_details") or {}).get("upstream_inference_cost"),
    )
    if not isinstance(cost, int | float):
        return None
    return cost + upstream if usage.get("is_byok") and isinstance(upstream, int | float) else cost
