"""Turns a parsed reply into clean text and calls, whatever form the model wrote them in."""

import json
import re
from dataclasses import replace

from gaia_agent.models.clients import Reply, constrained
from gaia_agent.models.clients.completions import REASONING_KEYS
from gaia_agent.models.clients.text_calls import as_written, recover
from gaia_agent.models.clients.thinking import thinking_in, without_thinking
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.prompt import Call, Prompt

_ANNOUNCEMENT = re.compile(
    r"(?:\A|[.!\n]\s*)(?:(?:ok(?:ay)?|now|next|first|so),? )*"
    r"(?:i['’]ll|i will|let me|let['’]s|i['’]m going to|i am going to|i need to) (?:now |first )?"
    r"(?:use|call|run|search|read|look|open|fetch|check|calculate|compute)\b"
    r"(?:[^.:=\n]|\.(?=\w))*[.:…]*\Z",
    re.IGNORECASE,
)


def from_reasoning(
    reply: Reply, endpoint: Endpoint, prompt: Prompt, earlier: Reply | None
) -> Reply:
    """With the wrong reasoning parser, a user's own server returns a whole reply as reasoning.

    A model may also just stop while it thinks, so the reasoning is used as the reply only the
    second time.
    """
    reasoning = next((reply.unsigned[k] for k in REASONING_KEYS if k in reply.unsigned), "")
    if reply.text or reply.calls or reply.cut_off or endpoint.provider != "custom":
        return reply
    if reasoning and earlier and not earlier.text:
        endpoint.quirks.add("reply_in_reasoning")
    if "reply_in_reasoning" in endpoint.quirks or recover(reasoning, prompt.callable_tools)[1]:
        return replace(reply, text=reasoning, unsigned={})
    return reply


def clean_up(reply: Reply, endpoint: Endpoint, prompt: Prompt) -> Reply:
    thinking = _storable(reply.thinking_text or thinking_in(str(reply.text)))
    reply = replace(reply, text=without_thinking(str(reply.text)), thinking_text=thinking)
    if endpoint.is_constrained:
        reply = constrained.unpack(reply, prompt)
    text, calls = reply.text, reply.calls
    if prompt.callable_tools and not calls:
        text, calls = recover(text, prompt.callable_tools)
    calls = [_storable_call(as_written(call, prompt.callable_tools)) for call in calls]
    unsigned = {key: _storable(str(value)) for key, value in reply.unsigned.items()}
    return replace(reply, text=_storable(text), calls=calls, unsigned=unsigned)


def announces(reply: Reply, prompt: Prompt) -> bool:
    """Whether the reply announces a tool call and holds none."""
    if reply.calls or not prompt.callable_tools:
        return False
    return reply.meant_a_call or bool(_ANNOUNCEMENT.search(reply.text[-300:]))


def _storable(text: str) -> str:
    """Without the half of an emoji that a reply can hold, which JSON and SQLite refuse."""
    return text.encode(errors="replace").decode()


def _storable_call(call: Call) -> Call:
    arguments, broken = json.loads(_storable(call.json)), call.broken and _storable(call.broken)
    return replace(call, name=_storable(call.name), arguments=arguments, broken=broken)
