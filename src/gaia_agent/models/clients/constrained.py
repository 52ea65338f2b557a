"""The constrained dialect: tools are described in text, and each reply is one JSON object.

The server decodes the reply under a JSON schema made from the tools on offer, so a model that was
never trained to call tools can write only well-formed calls.
"""

import json
from dataclasses import replace

from gaia_agent.models.clients import Reply
from gaia_agent.models.clients.text_calls import parse_call
from gaia_agent.models.prompt import Json, Prompt, Turn

_ANSWER_LABEL = "\nAnswer: "
_TEXT = {"type": "string"}
# Given the room, a small model goes through a table row by row, or repeats itself, without end.
_CALL_THOUGHT, _LAST_THOUGHT = (_TEXT | {"maxLength": chars} for chars in (320, 640))
_REPLY_FORMS = (
    'Reply with one JSON object: {"thought": …, "tool": …, "arguments": {…}} to call a tool, '
    'or {"thought": …, "answer": …} to finish.'
)


def constrain(prompt: Prompt) -> Prompt:
    """The same prompt with no tools, and with the schema of its reply."""
    if not prompt.tools:
        return prompt
    if forced := _forced_tool(prompt):
        system = (
            f"Reply with the arguments of {_describe_tool(forced)}\nWrite them as one JSON object."
        )
        schema = _arguments(forced)
    else:
        system = "\n".join(["Tools:", *map(_describe_tool, prompt.tools), "", _REPLY_FORMS])
        forms = [
            _object(thought=_CALL_THOUGHT, tool={"const": tool["name"]}, arguments=_arguments(tool))
            for tool in prompt.callable_tools
        ]
        answer = [] if prompt.forced else [_object(thought=_LAST_THOUGHT, answer=_TEXT)]
        schema = {"anyOf": forms + answer}
    # References in a tool's parameters point to the root of the schema.
    shared = {k: v for tool in prompt.tools for k, v in _parameters(tool).get("$defs", {}).items()}
    schema |= {"$defs": shared} if shared else {}
    system = f"{prompt.system}\n\n{system}".strip()
    plain = replace(prompt, system=system, turns=(), tools=(), choice=None, reply_schema=schema)
    return plain.then(*(_as_text(turn, bare=bool(forced)) for turn in prompt.turns))


def unpack(reply: Reply, prompt: Prompt) -> Reply:
    """A reply to `constrain(prompt)` as ordinary text and calls."""
    if not prompt.tools or reply.calls or not reply.text.startswith("{"):
        return reply  # from a server that ignored the schema
    if forced := _forced_tool(prompt):
        return replace(reply, text="", calls=[parse_call(forced["name"], reply.text)])
    whole = parse_call("", reply.text)
    said, thought = whole.arguments, str(whole.arguments.get("thought", ""))
    if "answer" in said:
        return replace(reply, text=f"{thought}{_ANSWER_LABEL}{said['answer']}".strip())
    if "tool" in said:
        return replace(reply, text=thought, calls=[parse_call(said["tool"], said.get("arguments"))])
    return replace(reply, text="", meant_a_call=True)  # cut off before its end


def _forced_tool(prompt: Prompt) -> Json | None:
    return next((tool for tool in prompt.tools if tool["name"] == prompt.choice), None)


def _parameters(tool: Json) -> Json:
    return tool.get("parameters") or {}


def _describe_tool(tool: Json) -> str:
    parameters = _parameters(tool)
    lines = [f"{tool['name']}: {tool.get('description', '')}"]
    for name, schema in parameters.get("properties", {}).items():
        optional = "" if name in parameters.get("required", ()) else " (optional)"
        meaning = schema.get("description") or schema.get("enum") or schema.get("type", "")
        lines.append(f"- {name}{optional}: {meaning}")
    return "\n".join(lines)


def _arguments(tool: Json) -> Json:
    closed = {"type": "object", "properties": {}, "additionalProperties": False}
    return closed | {key: value for key, value in _parameters(tool).items() if key != "$defs"}


def _object(**properties: Json) -> Json:
    return _arguments({"parameters": {"properties": properties, "required": list(properties)}})


def _as_text(turn: Turn, *, bare: bool) -> Turn:
    """An earlier turn as the model wrote or read it. `bare` calls are their arguments alone."""
    if turn.answers:
        return Turn("user", [f"Result of {turn.answers.name}:\n{turn.text}"])
    if turn.role == "user":
        return turn
    objects = [
        call.arguments
        if bare
        else {"thought": turn.text, "tool": call.name, "arguments": call.arguments}
        for call in turn.calls
    ]
    thought, _, answer = f"\n{turn.text}".rpartition(_ANSWER_LABEL)
    objects = objects or [{"thought": thought.strip(), "answer": answer.strip()}]
    return Turn("assistant", [json.dumps(each, ensure_ascii=False) for each in objects])
