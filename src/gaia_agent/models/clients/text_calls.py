"""Tool calls that a model wrote into its text, and tools offered as text."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from gaia_agent.models.clients.call_formats import normalise
from gaia_agent.models.prompt import Call, Json, Prompt, Turn

_TOKENS = re.compile(r"<\|start\|>assistant|<\|(?:end|return|call|im_end|eot_id|python_tag)\|>")

_TAGGED = re.compile(r"<tool_call>(.*?)(?:</tool_call>|(?=<tool_call>)|\Z)", re.DOTALL)
_FUNCTION = re.compile(r"<function=([\w.-]+)>?(.*?)(?:</function>|\Z)", re.DOTALL)
_PARAMETER = re.compile(
    r"<parameter=([\w-]+)>\n?((?:(?!<parameter=).)*?)\n?</parameter>", re.DOTALL
)
_MISTRAL = re.compile(r"\[TOOL_CALLS\](.*?)(?=\[TOOL_CALLS\]|\Z)", re.DOTALL)
_HARMONY = re.compile(
    r"(?:<\|channel\|>\w+ )?to=functions\.([\w-]+).{0,80}?<\|message\|>(.*?)(?=<\||\Z)", re.DOTALL
)
_OPENING = re.compile(r'(?:```\w*\s*)?((?:\[\s*)?\{\s*"(?:name|tool|type|id|function|arguments)")')
_NAME = re.compile(r'"name"\s*:\s*"([\w.-]+)"')
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
# Models put real line breaks into strings, and NaN could not be sent back as JSON.
_DECODER = json.JSONDecoder(strict=False, parse_constant=str)


def parse_call(name: object, arguments: object) -> Call:
    """Arguments may be an object, JSON text (even encoded twice), empty, or broken."""
    value = arguments
    try:
        for _ in range(2):
            if isinstance(value, str):
                value = _DECODER.decode(value) if value.strip() else None
    except (ValueError, RecursionError):
        value = arguments
    name = str(name or "").removeprefix("functions.").partition("<|")[0].strip()
    written = arguments if isinstance(arguments, str) else ""
    if value is None or isinstance(value, dict):
        return Call("", name, value or {}, written=written)
    return Call("", name, {}, value if isinstance(value, str) else json.dumps(value))


def as_written(call: Call, tools: Sequence[Json]) -> Call:
    """A number given where text is wanted keeps its digits: 0.50 must not become 0.5."""
    properties = _properties(tools).get(call.name, {})
    numbers = [
        key
        for key, value in call.arguments.items()
        if isinstance(value, float) and properties.get(key, {}).get("type") == "string"
    ]
    if not numbers or not call.written.lstrip().startswith("{"):
        return call
    literals = json.loads(call.written, strict=False, parse_float=str)
    return replace(call, arguments=call.arguments | {key: literals[key] for key in numbers})


def recover(text: str, tools: Sequence[Json]) -> tuple[str, list[Call]]:
    """The calls written in a text, and what is left of it."""
    schemas = _properties(tools)
    calls: list[Call] = []

    def take(found: re.Match[str]) -> str:
        if found.re is _HARMONY:
            new = [parse_call(found[1], found[2])]
        else:
            new = _parse_tagged_calls(
                found[0] if found.re is _FUNCTION else found[1].strip(), schemas
            )
        calls.extend(new)
        return "" if new else found[0]

    rest = normalise(text, set(schemas))
    for pattern in (_TAGGED, _FUNCTION, _MISTRAL, _HARMONY):
        rest = pattern.sub(take, rest)
    text = _TOKENS.sub("", rest if calls else text)
    if not calls:
        text, calls = _parse_bare_json(text, schemas)
    return text.strip(), calls


def tools_as_text(prompt: Prompt) -> Prompt:
    """The same conversation for a server that takes no tools."""
    system = prompt.system
    if tools := prompt.callable_tools:
        system += (
            "\n\n# Tools\n"
            + "\n".join(json.dumps(tool, ensure_ascii=False) for tool in tools)
            + '\nTo call one, write <tool_call>{"name": "…", "arguments": {…}}</tool_call>.'
        )
    turns = []
    for turn in prompt.turns:
        if turn.answers:
            turn = Turn("user", [f"<tool_response>\n{turn.text}\n</tool_response>"])
        elif turn.calls:
            written = [
                f'<tool_call>{{"name": "{call.name}", "arguments": {call.json}}}</tool_call>'
                for call in turn.calls
            ]
            turn = Turn("assistant", [*turn.parts, *written])
        turns.append(turn)
    return replace(prompt, system=system.strip(), turns=(), tools=(), choice=None).then(*turns)


def _properties(tools: Sequence[Json]) -> dict[str, Json]:
    return {tool["name"]: tool.get("parameters", {}).get("properties", {}) for tool in tools}


def _parse_tagged_calls(inner: str, schemas: dict[str, Json]) -> list[Call]:
    """The calls inside a tag, which leaves no doubt that a call was meant."""
    if functions := _FUNCTION.findall(inner):
        return [_from_tags(name, body, schemas.get(name, {})) for name, body in functions]
    if named := re.match(r"([\w.-]+)(?:\[CALL_ID\]\w+)?\s*(?:\[ARGS\])?(\{.*)", inner, re.DOTALL):
        return [parse_call(named[1], named[2])]
    try:
        return list(_from_json(_DECODER.raw_decode(inner)[0]))
    except (ValueError, RecursionError):
        name = _NAME.search(inner)
        return [Call("", name[1], {}, inner)] if name else []


def _from_tags(name: str, body: str, properties: Json) -> Call:
    if "<parameter=" not in body:
        return parse_call(name, body)
    pairs = _PARAMETER.findall(body)
    if len(pairs) != body.count("<parameter="):
        return Call("", name, {}, body)
    return Call(
        "", name, {key: _parse_value(value, properties.get(key, {})) for key, value in pairs}
    )


def _parse_value(value: str, schema: Json) -> Any:
    """Tags carry no types, so the schema says whether `007` is a text."""
    if any("string" in option.get("type", "") for option in schema.get("anyOf", [schema])):
        return value
    try:
        return _DECODER.decode(value)
    except (ValueError, RecursionError):
        return value


def _from_json(value: object) -> Iterator[Call]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and isinstance(item.get("function"), dict):
            item = item["function"]
        if isinstance(item, dict) and isinstance(name := item.get("name", item.get("tool")), str):
            yield parse_call(name, next((item[key] for key in _ARGUMENT_KEYS if key in item), None))


def _parse_bare_json(text: str, schemas: dict[str, Json]) -> tuple[str, list[Call]]:
    """Bare or fenced JSON is a call only if it names an offered tool and nothing follows it.

    Otherwise it may be data, or a page's words that the model is quoting.
    """
    calls: list[Call] = []
    start = end = 0
    while found := _OPENING.search(text, end):
        try:
            value, stop = _DECODER.raw_decode(text, found.start(1))
        except (ValueError, RecursionError):
            name = _NAME.search(text)
            if not text[: found.start()].strip() and name and name[1] in schemas:
                return "", [Call("", name[1], {}, text)]
            break
        if not calls or text[end : found.start()].strip("`;, \n"):
            start, calls = found.start(), []
        has_arguments = any(f'"{key}"' in text[found.start() : stop] for key in _ARGUMENT_KEYS)
        calls += [call for call in _from_json(value) if has_arguments and call.name in schemas]
        end = stop
    if not calls or text[end:].strip("`; \n"):
        return text, []
    return text[:start], calls
