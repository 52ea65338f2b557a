"""What the real services refuse. Each check raises `Refusal` with the service's kind of message."""

import hashlib
import json
import re

PLACEHOLDER = "skip_thought_signature_validator"

_CHAT_FIELDS = {
    *("model", "messages", "tools", "tool_choice", "max_tokens", "max_completion_tokens"),
    *("temperature", "reasoning_effort", "stream", "stream_options"),
}
_MESSAGE_KEYS = {"role", "content", "tool_calls", "tool_call_id", "name"}


class Refusal(Exception):
    def __init__(self, message, param=None):
        super().__init__(message)
        self.param = param


def demand(condition, message, param=None):
    if not condition:
        raise Refusal(message, param)


def parts_of(message):
    return message["content"] if isinstance(message.get("content"), list) else []


def check_chat(kind, body, signatures):
    """`signatures` are those that this server has issued."""
    for key, value in body.items():
        is_known = key in _CHAT_FIELDS or (key, kind) == ("cache_control", "openrouter")
        demand(is_known and value is not None, f"property '{key}' is unsupported")
    demand(body.get("tools") != [], "'tools' must not be empty")
    demand("tools" in body or "tool_choice" not in body, "'tool_choice' needs 'tools'")
    if kind == "ollama":
        for key in ("tool_choice", "max_completion_tokens"):
            demand(key not in body, f"{key} is not supported")
    if kind == "vertex":
        demand(body["model"].startswith("google/"), "Malformed publisher model")
    if kind == "openai":
        demand("max_tokens" not in body, "Unsupported parameter", "max_tokens")
        reasons = "tools" in body and body.get("reasoning_effort") != "none"
        said = "Function tools with reasoning_effort are not supported"
        demand(not reasons, said, "reasoning_effort")

    messages = body["messages"]
    roles = [message["role"] for message in messages]
    demand("system" not in roles[1:], "System message must be at the beginning")
    demand("user" in roles, "No user query found in messages")
    demand(roles[-1] in ("user", "tool"), "The last message must be a user or tool message")
    check_pairs(messages)
    for message in messages:
        for key in message:
            known = key in _MESSAGE_KEYS or (key == "reasoning" and kind in ("groq", "ollama"))
            known |= (key, kind) == ("reasoning_details", "openrouter")
            demand(known, f"property '{key}' is unsupported")
        if kind == "openrouter" and message.get("tool_calls"):
            demand(message["content"] != "", "text content blocks must be non-empty")
        if message["role"] != "user" or "gpt-oss" in body["model"]:
            demand(not parts_of(message), "messages[].content must be a string")
        for place, call in enumerate(message.get("tool_calls", [])):
            _check_signature(kind, call, place, signatures)


def _check_signature(kind, call, place, signatures):
    if kind not in ("gemini", "vertex"):
        demand(set(call) == {"id", "type", "function"}, "a tool call has an unsupported property")
        return
    signature = call.get("extra_content", {}).get("google", {}).get("thought_signature")
    demand(signature or place, "Function call is missing a thought_signature")
    demand(signature in (None, PLACEHOLDER, *signatures), "Corrupted thought signature.")


def check_pairs(messages):
    seen, waiting = set(), []
    for message in messages:
        if message["role"] == "tool":
            demand(waiting[:1] == [message["tool_call_id"]], "a tool message answers no call")
            waiting.pop(0)
            continue
        demand(not waiting, "'tool_calls' must be followed by tool messages")
        for call in message.get("tool_calls", []):
            theirs = call["id"].startswith("toolu_")
            demand(theirs or re.fullmatch("[A-Za-z0-9]{9}", call["id"]), "bad tool call id")
            demand(call["id"] not in seen, "tool call ids must be unique")
            demand(_is_object(call["function"]["arguments"]), "arguments must be a JSON object")
            seen.add(call["id"])
            waiting.append(call["id"])
    demand(not waiting, "'tool_calls' must be followed by tool messages")


def _is_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, TypeError):
        return False


def _as_call(id, name, arguments):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


def responses_as_chat(body, signatures):
    """Checks a Responses request, and gives it in the chat form that steps expect."""
    for key in ("temperature", "max_tokens", "messages"):
        demand(key not in body, f"Unsupported parameter: '{key}'", key)
    for tool in body.get("tools", []):
        demand("name" in tool, "Missing required parameter: 'tools[0].name'")
    messages = [{"role": "system", "content": body.get("instructions", "")}]
    for item in body["input"]:
        if item["type"] == "reasoning":
            known = item.get("encrypted_content") in signatures
            demand(known and "summary" in item, "The encrypted content could not be verified.")
        elif item["type"] == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": ""})
            demand(not item["call_id"].startswith("toolu_"), "string_above_max_length")
            made = _as_call(item["call_id"], item["name"], item["arguments"])
            messages[-1].setdefault("tool_calls", []).append(made)
        elif item["type"] == "function_call_output":
            result = {"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]}
            messages.append(result)
        else:
            for part in parts_of(item):
                demand(part["type"] in ("input_text", "input_image"), "Invalid value for 'type'")
            messages.append({"role": item["role"], "content": item["content"]})
    check_pairs(messages)
    callable_tools = [] if body.get("tool_choice") == "none" else body.get("tools", [])
    tools = [{"type": "function", "function": tool} for tool in callable_tools]
    return {"model": body["model"], "messages": messages, "tools": tools}


def prefix_signature(body, turns):
    """Anthropic binds thinking to the system prompt, the tools and every earlier turn."""
    prefix = json.dumps([body.get("system"), body.get("tools"), body["messages"][:turns]])
    unmarked = prefix.replace(', "cache_control": {"type": "ephemeral"}', "")
    return hashlib.sha256(unmarked.encode()).hexdigest()


def anthropic_as_chat(body):
    """Checks a Messages request, and gives it in the chat form that steps expect."""
    demand("max_tokens" in body, "max_tokens: Field required")
    for key in ("temperature", "top_p", "top_k"):
        demand(key not in body, f"`{key}` is deprecated for this model.")
    choice = body.get("tool_choice", {}).get("type")
    demand(choice not in ("tool", "any"), "tool_choice: forced tool use is not supported")
    demand(json.dumps(body).count('"cache_control"') <= 4, "At most 4 blocks with cache_control")
    demand(body["messages"][-1]["role"] == "user", "The conversation must end with a user message.")
    messages = [{"role": "system", "content": body.get("system", "")}]
    for index, message in enumerate(body["messages"]):
        demand(message["role"] == ("user", "assistant")[index % 2], "roles must alternate")
        plain = {"role": message["role"], "content": []}
        for block in message["content"]:
            if block["type"] == "thinking":
                valid = block["signature"] == prefix_signature(body, index)
                demand(valid, "Invalid `signature` in `thinking` block")
            elif block["type"] == "tool_use":
                made = _as_call(block["id"], block["name"], json.dumps(block["input"]))
                plain.setdefault("tool_calls", []).append(made)
            elif block["type"] == "tool_result":
                demand(not plain["content"], "tool_result blocks must come first")
                messages.append(block | {"role": "tool", "tool_call_id": block["tool_use_id"]})
            else:
                demand(block["type"] == "image" or block["text"].strip(), "text must be non-empty")
                plain["content"].append(block)
        if plain["content"] or "tool_calls" in plain:
            messages.append(plain)
    check_pairs(messages)
    for tool in body.get("tools", []):
        demand("input_schema" in tool, "tools.0.input_schema: Field required")
    tools = [] if choice == "none" else [{"function": tool} for tool in body.get("tools", [])]
    return {"model": body["model"], "messages": messages, "tools": tools}
