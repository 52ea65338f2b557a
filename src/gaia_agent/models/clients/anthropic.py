"""Anthropic's Messages API, with prompt caching."""

from gaia_agent.models.clients import Reply, count, declined_failure
from gaia_agent.models.clients.text_calls import parse_call
from gaia_agent.models.clients.thinking import readable_thinking
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.prices import Tokens
from gaia_agent.models.prompt import Json, MediaPart, Prompt, Turn

_CACHED = {"cache_control": {"type": "ephemeral"}}
_SAFE_CAP = 4096  # every model allows this much
ROUTE = "/messages"


def build_body(endpoint: Endpoint, prompt: Prompt, cap: int | None) -> Json:
    cached = {} if "cache_control" in endpoint.quirks else _CACHED
    messages = _messages(prompt)
    # The mark on the newest block lets the next step read all of this one from the cache.
    messages[-1]["content"][-1] |= cached
    body: Json = {"model": endpoint.model, "messages": messages}
    body |= endpoint.effort_field(prompt.more_reasoning, "output_config")
    # The newer models hide their thinking unless asked. A forced call allows none.
    if "thinking" not in (endpoint.spec.parameters or {}) and not prompt.forced:
        body["thinking"] = {"type": "adaptive", "display": "summarized"}
    if prompt.system:
        body["system"] = [{"type": "text", "text": prompt.system} | cached]
    if prompt.tools:
        # They stay even when none may be called: the cache and the thinking depend on them.
        body["tools"] = [
            {
                "name": tool["name"],
                "description": tool.get("description", ""),
                "input_schema": tool.get("parameters") or {"type": "object"},
            }
            for tool in prompt.tools
        ]
        if choice := prompt.choice:
            kind = {"none": "none", "required": "any"}.get(choice)
            body["tool_choice"] = {"type": kind} if kind else {"type": "tool", "name": choice}
    return {"max_tokens": _SAFE_CAP} | endpoint.finish_body(body | {"max_tokens": cap or _SAFE_CAP})


def parse_reply(endpoint: Endpoint, events: list[Json]) -> Reply:
    message = _join_stream(events) if events[0].get("type") == "message_start" else events[0]
    blocks, usage = message["content"], message.get("usage")
    read = count(usage, "cache_read_input_tokens")
    written = count(usage, "cache_creation_input_tokens")
    sent = count(usage, "input_tokens") + read + written
    tokens = Tokens(sent, count(usage, "output_tokens"), read, written)
    if message.get("stop_reason") == "refusal":
        details = message.get("stop_details") or {}
        raise declined_failure(
            details.get("explanation") or details.get("category") or "refusal", tokens
        )
    calls = [
        parse_call(block["name"], block.get("input"))
        for block in blocks
        if block["type"] == "tool_use"
    ]
    signed = any("thinking" in block["type"] for block in blocks)
    return Reply(
        text="".join(block["text"] for block in blocks if block["type"] == "text"),
        calls=calls,
        tokens=tokens,
        # A turn that holds thinking must come back as it was, block for block.
        thinking=blocks if signed and all(call.broken is None for call in calls) else None,
        thinking_text=readable_thinking(blocks),
        cut_off=message.get("stop_reason") in ("max_tokens", "model_context_window_exceeded"),
        meant_a_call=message.get("stop_reason") == "tool_use",
        served_by=str(message.get("model") or ""),
    )


def _messages(prompt: Prompt) -> list[Json]:
    messages: list[Json] = []
    ids: dict[str, str] = {}
    for turn in prompt.turns:
        role = "assistant" if turn.role == "assistant" else "user"
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"] += _blocks(turn, ids)
    return messages


def _blocks(turn: Turn, ids: dict[str, str]) -> list[Json]:
    """A turn's content blocks. `ids` collects Anthropic's own id for each call sent back."""
    if call := turn.answers:
        result = {"type": "tool_result", "tool_use_id": ids.get(call.id, call.id)}
        return [result | {"content": turn.text} | ({"is_error": True} if turn.failed else {})]
    if original := turn.issued.get("thinking"):
        theirs = [block["id"] for block in original if block["type"] == "tool_use"]
        unique = len({*theirs, *ids.values()}) == len(theirs) + len(ids)
        if unique and len(theirs) == len(turn.calls):
            ids.update(zip((call.id for call in turn.calls), theirs, strict=True))
            return [block for block in original if block.get("text", "x").strip()]
    return [
        *(block for block in original or [] if "thinking" in block["type"]),
        *map(_part, turn.parts),
        *(
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
            for call in turn.calls
        ),
    ]


def _part(part: str | MediaPart) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if part.kind == "audio":
        raise Failure(FailureKind.REFUSED, "Anthropic's models take no sound")
    source = {"type": "base64", "media_type": part.mime_type, "data": part.base64}
    return {"type": "image", "source": source}


def _join_stream(events: list[Json]) -> Json:
    """One message from the events of a streamed reply."""
    message: Json = events[0]["message"] | {"content": []}
    for event in events[1:]:
        delta = event.get("delta", {})
        if event["type"] == "content_block_start":
            message["content"].append(event["content_block"])
        elif event["type"] == "content_block_delta":
            block = message["content"][event["index"]]
            for key in {"text", "thinking", "signature", "partial_json"} & delta.keys():
                block[key] = block.get(key, "") + delta[key]
        elif event["type"] == "message_delta":
            message |= delta | {"usage": message.get("usage", {}) | event.get("usage", {})}
    if not message.get("stop_reason"):
        raise Failure(FailureKind.MALFORMED, "the streamed reply broke off")
    for block in message["content"]:
        if text := block.pop("partial_json", ""):
            call = parse_call("", text)
            block["input"] = call.arguments if call.broken is None else text
    return message
