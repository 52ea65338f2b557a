"""Learns from a refusal what an endpoint does not take, or demands.

Each quirk is a word in `Endpoint.quirks`: the name of a request field to leave out, or one of
the words in `_PATTERNS`. The clients read them when they build the next request.
"""

import re

from gaia_agent.models.clients import addresses
from gaia_agent.models.clients.completions import REASONING_KEYS
from gaia_agent.models.endpoint import OPENAI, Endpoint
from gaia_agent.models.errors.classify import refuses_pictures, refuses_tools
from gaia_agent.models.errors.failures import Failure
from gaia_agent.models.prompt import Json, Prompt
from gaia_agent.settings.sections.models import ModelsSettings

_ESSENTIAL = {
    "model",
    "messages",
    "input",
    "instructions",
    "system",
    "tools",
    "options",
    "truncate",
}
_PATTERNS = {
    "effort_none": "tools with reasoning_effort",
    "placeholder_signatures": "missing a thought.signature",
    "echo_reasoning": "reasoning_content.{0,60}must be passed back|missing .?reasoning_content",
    "assistant_after_tool": "role .user. after role .tool.|roles must alternate"
    "|ending with a model turn",
    "streamed": "only supports? stream|stream.{0,20} must be (?:set to )?true",
    "no_system": "system (?:role|instruction|message)s? (?:is |are )?not (?:supported|enabled)"
    "|does not support .system. with",
    "summary": r"reasoning[. ]summar",
    "thinking": r"adaptive|thinking\.(?:type|display)",
    "responses": "requested operation is unsupported",
}
_BAD_SIGNATURE = re.compile(
    "(?:invalid|corrupted).{0,3}(?:thought.)?signature|signature is not valid"
    "|thinking.{0,60}(?:modified|bound to|signature)|encrypted.content|edits? to earlier turns"
    "|of type .reasoning. was provided without"
)


def rejects_signatures(failure: Failure) -> bool:
    return bool(_BAD_SIGNATURE.search(failure.detail.lower()))


def learn(endpoint: Endpoint, failure: Failure, sent: Prompt, body: Json) -> str | None:
    """Notes the quirk that the refusal of this request shows, if any, and returns it."""
    said = failure.detail.lower()
    quirk = next((quirk for quirk, sign in _PATTERNS.items() if re.search(sign, said)), None)
    if not quirk and endpoint.effort_field(sent.more_reasoning, "effort") and "effort" in said:
        quirk = "effort"
    if not quirk and _refuses_reasoning(said, body):
        quirk = "no_reasoning"
    if not quirk and sent.count("image") and refuses_pictures(said):
        quirk = "pictures"
    if not quirk and "tools" in body and (refuses_tools(said) or failure.param == "tools"):
        quirk = "tool_choice" if "tool_choice" in body else "tools"
    if quirk := quirk or _named_field(failure, body):
        endpoint.quirks.add(quirk)
    return quirk


def learn_picture_limit(endpoint: Endpoint, failure: Failure, sent: Prompt) -> bool:
    """Notes the limit that a refusal states for pictures in one request, or else halves them."""
    said, count = failure.detail.lower(), sent.count("image")
    stated = re.search(r"(?:at most|up to|maximum of) ([1-9]\d*) image", said)
    if count < 2 or not (stated or "too many images" in said):
        return False
    endpoint.most_pictures = int(stated[1]) if stated else count // 2
    return True


def _refuses_reasoning(said: str, body: Json) -> bool:
    messages = [message for message in body.get("messages", []) if isinstance(message, dict)]
    sent = (key for key in REASONING_KEYS if any(key in message for message in messages))
    return any(re.search(rf"\b{key}\b", said) for key in sent)


def learn_route(endpoint: Endpoint, failure: Failure, settings: ModelsSettings) -> str | None:
    """After a 404, switches from the Responses route to chat completions, or adds `/v1`."""
    if failure.status not in (404, 405) or re.search("model|deployment", failure.detail, re.I):
        return None
    if endpoint.provider in OPENAI:
        quirk = "responses"
    elif addresses.may_lack_v1(settings, endpoint.provider):
        quirk = "v1"
    else:
        return None
    endpoint.quirks.add(quirk)
    return quirk


def _named_field(failure: Failure, body: Json) -> str | None:
    optional = [key for key in body if key not in _ESSENTIAL]
    if (param := failure.param.partition(".")[0]) in optional:
        return param
    said = failure.detail.lower()
    if "cache_control" in said:
        return "cache_control"
    if "tool_choice" in body and re.search("forced tool|forces tool|function.calling.mode", said):
        return "tool_choice"
    # These two are also plain words, so they count only in quotes.
    said = re.sub(r"(?<!['\"`])\b(?:include|store)\b", "", said)
    places = {
        key: found.start()
        for key in optional
        if (found := re.search(rf"\b{re.escape(key).replace('_', '[_ ]')}\b", said))
    }
    return min(places, key=places.__getitem__, default=None)
