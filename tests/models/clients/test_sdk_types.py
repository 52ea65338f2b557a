"""Our request bodies, checked against the types of the providers' own SDKs."""

import json
from collections.abc import Mapping
from importlib import import_module
from types import UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

import pytest
from langchain_core.messages import HumanMessage
from typing_extensions import get_type_hints, is_typeddict

from gaia_agent.tools.builtin.search import search
from tests.models.helpers import ADD, PICTURE, QUESTION, answered, completion, message, response
from tests.support.providers import StandIn
from tests.support.scripted import Scripted, call
from tests.support.web import OFFLINE

pytestmark = pytest.mark.slow  # the SDKs take seconds to import

SOUND = {"type": "audio", "base64": "AAAA", "mime_type": "audio/wav"}
PARAMS = {
    "responses": ("openai.types.responses.response_create_params", "ResponseCreateParams"),
    "completions": ("openai.types.chat.completion_create_params", "CompletionCreateParams"),
    "anthropic": ("anthropic.types.message_create_params", "MessageCreateParams"),
    "groq": ("groq.types.chat.completion_create_params", "CompletionCreateParams"),
}


def problems(value, kind, path="body"):
    """How a value departs from an SDK's type. Unlike pydantic, it refuses unknown keys."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (Required, NotRequired, Annotated):
        return problems(value, inner[0], path)
    if origin in (Union, UnionType):
        found = [problems(value, option, path) for option in inner]
        return [] if [] in found else max(found, key=lambda each: len(each[0].split()[0]))
    if is_typeddict(kind) and isinstance(value, dict):
        fields = get_type_hints(kind, include_extras=True)
        needed = [key for key, field in fields.items() if get_origin(field) is Required]
        return [
            *(f"{path}.{key} is unknown" for key in value if key not in fields),
            *(f"{path}.{key} is missing" for key in needed if key not in value),
            *(
                p
                for k in value
                if k in fields
                for p in problems(value[k], fields[k], f"{path}.{k}")
            ),
        ]
    if origin is Literal:
        is_right = value in inner
    elif isinstance(origin, type) and issubclass(origin, Mapping):
        is_right = isinstance(value, dict)
    elif origin and isinstance(value, list):
        return [p for n, item in enumerate(value) for p in problems(item, inner[0], f"{path}[{n}]")]
    else:
        is_plain = not origin and not is_typeddict(kind) and isinstance(kind, type)
        is_right = kind is Any or (is_plain and isinstance(value, kind))
    return [] if is_right else [f"{path} is not {kind}"]


def checked(body, api):
    module, name = PARAMS[api]
    return problems(body, getattr(import_module(module), name))


@pytest.mark.parametrize(
    ("provider", "api", "first"),
    [
        ("openai", "responses", ["Adding.", call("add"), call("find")]),
        (
            "azure",
            "responses",
            response(message("Hm.", "commentary"), {"type": "function_call"} | call("add")),
        ),
        ("anthropic", "anthropic", ["Adding.", call("add"), call("find")]),
        ("groq", "groq", completion(ADD | {"reasoning": "Hm."})),
        *(
            (name, "completions", ["Adding.", call("add")])
            for name in ("custom", "huggingface", "nvidia", "openrouter", "ollama")
        ),
    ],
)
async def test_a_conversation_fits_the_sdk_s_types(provider, api, first, connect, ask):
    with StandIn(provider, first, "a", "b", "c") as server:
        own = {"models": ["m"], "sees": True, "output_tokens": 500}
        models = connect(server, {f"models.{provider}": own})
        history = [*QUESTION, HumanMessage([PICTURE])]
        history += answered(await ask(models, history))
        for choice in ("add", "required", "none"):
            await ask(models, history, choice=choice)
    assert [checked(body, api) for body in server.bodies] == [[]] * 4


async def test_sound_a_stream_and_a_reply_schema_fit_openai_s_types(connect, ask):
    with Scripted("a") as server:
        models = connect(server, {"models.custom": {"hears": True, "dialect": "constrained"}})
        models.roles.endpoints[0].quirks.add("streamed")
        await ask(models, [HumanMessage([SOUND, "What is it?"])])
    [body] = server.bodies
    assert body.keys() >= {"stream_options", "response_format"}
    assert checked(body, "completions") == []


@pytest.mark.parametrize("provider", ["gemini", "vertex"])
async def test_gemini_s_native_requests_fit_its_sdk(provider, make_context, monkeypatch):
    from google.genai import types

    with StandIn(provider, "[0:01] Hello.", "An answer.") as server:
        for name, value in server.environ.items():
            monkeypatch.setenv(name, value)
        context = make_context(OFFLINE)
        await context.services.models.transcribe(b"sound", "a.mp3", 2, context.meter)
        await search.run(context, {"queries": ["q"], "scope": "grounded"})
    assert [sorted(body) for body in server.bodies] == [["contents"], ["contents", "tools"]]
    for body in server.bodies:
        for key, kind in (("contents", types.Content), ("tools", types.Tool)):
            for item in body.get(key, []):
                parsed = kind.model_validate_json(json.dumps(item))  # it forbids unknown keys
                assert parsed.model_dump(exclude_none=True)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"max_tokns": 1}, "body.max_tokns is unknown"),
        ({"messages": [{"role": "tool", "content": "a"}]}, "body.messages[0]"),
        ({"max_tokens": "many"}, "body.max_tokens is not"),
    ],
)
def test_the_check_itself_finds_faults(change, problem):
    body = {"model": "m", "messages": [{"role": "user", "content": "a"}]}
    assert checked(body, "groq") == []
    assert checked(body | change, "groq")[0].startswith(problem)
