"""OpenAI's Responses API, the one route on which reasoning and tools work together."""

import hashlib
from collections.abc import Iterator

from gaia_agent.models.clients import Reply, count, declined_failure
from gaia_agent.models.clients.text_calls import parse_call
from gaia_agent.models.clients.thinking import readable_thinking
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.classify import failure_in
from gaia_agent.models.prices import Tokens
from gaia_agent.models.prompt import Json, MediaPart, Prompt, Turn

ROUTE = "/responses"
_KEYED_CHARS = 100  # of the question; notes are added to its end


def build_body(endpoint: Endpoint, prompt: Prompt, cap: int | None) -> Json:
    body: Json = {
        "model": endpoint.model,
        "input": [item for turn in prompt.turns for item in _items(turn)],
        # Nothing is kept at OpenAI, so the reasoning travels with the history, encrypted.
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    body["prompt_cache_key"] = _cache_key(prompt)
    if reasoning := _reasoning(endpoint, prompt):
        body["reasoning"] = reasoning
    if prompt.system:
        body["instructions"] = prompt.system
    if tools := prompt.tools:
        # Strict mode, the default here, would make every optional argument required.
        body["tools"] = [{"type": "function", **tool, "strict": False} for tool in tools]
    if prompt.forced:
        named = {"type": "function", "name": prompt.choice}
        body["tool_choice"] = "required" if prompt.choice == "required" else named
    elif tools and prompt.choice == "none":
        body["tool_choice"] = "none"
    return endpoint.finish_body(body | ({"max_output_tokens": cap} if cap else {}))


def _cache_key(prompt: Prompt) -> str:
    """The same for all steps of a question, so that they reach the machine that cached the last."""
    start = prompt.system + prompt.turns[0].text[:_KEYED_CHARS]
    return hashlib.sha256(start.encode(errors="replace")).hexdigest()[:32]


def _reasoning(endpoint: Endpoint, prompt: Prompt) -> Json:
    summary = {} if "summary" in endpoint.quirks else {"summary": "auto"}
    effort: Json = endpoint.effort_field(prompt.more_reasoning, "reasoning").get("reasoning", {})
    users: Json = (endpoint.spec.parameters or {}).get("reasoning") or {}
    return summary | effort | users


def parse_reply(endpoint: Endpoint, events: list[Json]) -> Reply:
    last = events[-1]
    response = last.get("response", last)  # a stream's last event holds the whole
    if response.get("error") or response.get("status") == "failed":
        raise failure_in(response.get("error") or "the response failed")
    output, usage = response["output"], response.get("usage")
    messages = [item for item in output if item["type"] == "message"]
    parts = [part for message in messages for part in message["content"]]
    tokens = Tokens(
        count(usage, "input_tokens"),
        count(usage, "output_tokens"),
        count(usage, "input_tokens_details", "cached_tokens"),
        count(usage, "input_tokens_details", "cache_write_tokens"),
    )
    refusal = next((part["refusal"] for part in parts if part.get("refusal")), None)
    if refusal or (response.get("incomplete_details") or {}).get("reason") == "content_filter":
        raise declined_failure(refusal or "content_filter", tokens)
    phase = messages[-1].get("phase") if messages else None
    return Reply(
        text="\n\n".join(part.get("text") or "" for part in parts),
        calls=[
            parse_call(item["name"], item.get("arguments"))
            for item in output
            if item["type"] == "function_call"
        ],
        tokens=tokens,
        unsigned={"phase": phase} if phase else {},
        thinking=[
            {key: item[key] for key in ("type", "id", "encrypted_content") if key in item}
            | {"summary": item.get("summary") or []}
            for item in output
            if item["type"] == "reasoning" and item.get("encrypted_content")
        ],
        thinking_text=readable_thinking(output),
        cut_off=response.get("status") == "incomplete",
        meant_a_call=phase == "commentary",
        served_by=str(response.get("model") or ""),
    )


def _items(turn: Turn) -> Iterator[Json]:
    if turn.answers:
        yield {"type": "function_call_output", "call_id": turn.answers.id, "output": turn.text}
    elif turn.role == "user":
        yield {"type": "message", "role": "user", "content": [*map(_part, turn.parts)]}
    else:
        yield from turn.issued.get("thinking", [])
        if turn.text:
            message = {"type": "message", "role": "assistant", "content": turn.text}
            yield message | turn.issued.get("unsigned", {})
        for call in turn.calls:
            yield {
                "type": "function_call",
                "call_id": call.id,
                "name": call.name,
                "arguments": call.json,
            }


def _part(part: str | MediaPart) -> Json:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    return {"type": "input_image", "image_url": part.url, "detail": "auto"}
