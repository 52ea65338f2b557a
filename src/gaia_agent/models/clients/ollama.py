"""Ollama's own chat route. Unlike `/v1`, it lets us set the window and forbid truncation."""

from gaia_agent.models.clients import Reply, count
from gaia_agent.models.clients.text_calls import parse_call
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.prices import Tokens
from gaia_agent.models.prompt import Json, Prompt, Turn

ROUTE = "/api/chat"
# Of the user's `parameters`. Any other, such as `temperature`, is one of the model's options.
_TOP_LEVEL = ("think", "keep_alive")


def build_body(endpoint: Endpoint, prompt: Prompt, cap: int | None) -> Json:
    system = [{"role": "system", "content": prompt.system}] if prompt.system else []
    options = (endpoint.spec.parameters or {}) | endpoint.effort_field(
        prompt.more_reasoning, "reasoning_effort"
    )
    body = load_body(endpoint.model, endpoint.spec.window)
    body["messages"] = [*system, *map(_message, prompt.turns)]
    if effort := options.pop("reasoning_effort", None):
        body["think"] = False if effort == "none" else effort
    body |= {name: options.pop(name) for name in _TOP_LEVEL if name in options}
    if reply_tokens := cap or options.get("max_tokens"):
        options["num_predict"] = reply_tokens
    options.pop("max_tokens", None)
    body["options"] = options.pop("options", {}) | options | body["options"]
    if prompt.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in prompt.tools]
    if prompt.reply_schema:
        body["format"] = prompt.reply_schema
    return {key: value for key, value in body.items() if key not in endpoint.quirks}


def load_body(model: str, window: int | None) -> Json:
    """A request without messages only loads the model."""
    options = {"num_ctx": window} if window else {}
    # By default it drops what does not fit, from the prompt and while it replies.
    whole = {"truncate": False, "shift": False}
    return {"model": model, "messages": [], "stream": False, "options": options} | whole


def parse_reply(endpoint: Endpoint, events: list[Json]) -> Reply:
    reply = events[-1]
    message = reply["message"]
    functions = [call["function"] for call in message.get("tool_calls") or []]
    thinking = message.get("thinking") or ""
    return Reply(
        text=message.get("content") or "",
        calls=[parse_call(each.get("name"), each.get("arguments")) for each in functions],
        tokens=Tokens(count(reply, "prompt_eval_count"), count(reply, "eval_count")),
        unsigned={"reasoning": thinking} if thinking else {},
        thinking_text=thinking,
        cut_off=reply.get("done_reason") == "length",
        served_by=str(reply.get("model") or ""),
    )


def _message(turn: Turn) -> Json:
    message: Json = {"role": turn.role, "content": turn.text}
    if turn.answers:
        message |= {"tool_name": turn.answers.name, "tool_call_id": turn.answers.id}
    if any(part.kind == "audio" for part in turn.media):
        raise Failure(FailureKind.REFUSED, "Ollama's chat route takes no sound")
    if turn.media:
        message["images"] = [part.base64 for part in turn.media]
    if turn.calls:
        message["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": call.arguments}}
            for call in turn.calls
        ]
    if thinking := turn.issued.get("unsigned", {}).get("reasoning"):
        message["thinking"] = thinking
    return message
