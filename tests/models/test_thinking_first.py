"""A small model is made to think before its first required call."""

import json

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from tests.support.scripted import Scripted
from tests.support.server import Reply

NOTE = {"type": "function", "function": {"name": "note", "parameters": {}}}
NOTING = json.dumps({"thought": "", "tool": "note", "arguments": {}})
ENDLESS = {"role": "assistant", "content": "", "reasoning_content": "Okay, wait, wait"}


@pytest.fixture
def requests_for(connect, ask, meter):
    async def send(choice, *steps, can_think=True, earlier=()):
        with Scripted(*steps) as server:
            models = connect(server, {"models.custom.dialect": "constrained"})
            await models.prepare("solver", meter)
            [endpoint] = models.roles.endpoints
            endpoint.can_think = can_think
            reply = await ask(models, [HumanMessage("Note it."), *earlier], [NOTE], choice)
        assert [call["name"] for call in reply.tool_calls] == ["note"]
        return [(is_switched_on(body), is_started(body)) for body in server.bodies]

    return send


def is_switched_on(body):
    return body.get("chat_template_kwargs") == {"enable_thinking": True}


def is_started(body):
    return "reasoning_content" in body["messages"][-1]


@pytest.mark.parametrize(
    ("choice", "reply", "expected"),
    [
        ("required", NOTING, (True, True)),
        (None, NOTING, (True, False)),
        ("note", "{}", (False, False)),
    ],
)
async def test_thinking_is_started_only_for_a_required_call(requests_for, choice, reply, expected):
    assert await requests_for(choice, reply) == [expected]


async def test_other_endpoints_get_neither_field(requests_for):
    assert await requests_for("required", NOTING, can_think=False) == [(False, False)]


async def test_thinking_that_is_cut_off_is_not_started_again(requests_for):
    cut_off = Reply({"choices": [{"finish_reason": "length", "message": ENDLESS}]})
    assert await requests_for("required", cut_off, NOTING) == [(True, True), (True, False)]


async def test_thinking_is_not_started_after_a_failed_call(requests_for):
    failed = [
        AIMessage("", tool_calls=[{"id": "1", "name": "note", "args": {}}]),
        ToolMessage("No room.", tool_call_id="1", status="error"),
    ]
    assert await requests_for("required", NOTING, earlier=failed) == [(True, False)]
