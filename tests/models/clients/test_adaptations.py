import json

import pytest
from langchain_core.messages import HumanMessage

from gaia_agent.errors import ModelError
from gaia_agent.tools.builtin.look import look
from tests.models.helpers import PICTURE, QUESTION, TOOLS, answered, completion
from tests.support.providers import KEY, StandIn, error
from tests.support.scripted import Scripted, call, text_of


def refusing(field, reply):
    return lambda body: reply if field in json.dumps(body) else "a"


@pytest.mark.parametrize(
    ("field", "reply"),
    [
        ("temperature", error(400, "Only the default is allowed.", param="temperature")),
        ("temperature", error(422, "Extra inputs are not permitted: body.temperature")),
        ("tool_choice", error(400, "Thinking mode does not support this tool_choice")),
        ("tool_choice", error(400, "Forced tool use is not available")),
        ("max_tokens", error(400, "'max_tokens' is unsupported. Use 'max_completion_tokens'.")),
    ],
)
async def test_a_refused_parameter_is_dropped_and_remembered(field, reply, connect, ask, notices):
    extras = {"parameters": {"temperature": 0, "seed": 1}, "output_tokens": 900}
    with Scripted(always=refusing(field, reply)) as server:
        models = connect(server, {"models.custom": extras})
        for _ in range(2):
            assert (await ask(models, choice="add")).content == "a"
    assert len(server.bodies) == 3
    assert server.bodies[-1]["seed"] == 1
    assert 900 in server.bodies[-1].values()
    assert not notices()


async def test_gpt_6_behind_a_custom_address_gets_the_effort_that_allows_tools(connect, ask):
    with StandIn("openai", "a") as server:
        await ask(connect(LLM_API_BASE=f"{server.url}/v1", LLM_API_KEY=KEY, MODEL_ID="gpt-6-sol"))
    assert server.bodies[-1]["reasoning_effort"] == "none"


async def test_a_server_without_tools_is_given_them_as_text(connect, ask):
    refusal = error(400, '"auto" tool choice requires --enable-auto-tool-choice to be set')
    written = '<tool_call>{"name": "add", "arguments": {"a": 1}}</tool_call>'
    with Scripted(refusal, written, "3") as server:
        models = connect(server)
        first = await ask(models)
        await ask(models, [*QUESTION, *answered(first)])
    assert first.tool_calls[0]["args"] == {"a": 1}
    last = server.bodies[-1]
    assert "tools" not in last
    assert [m["role"] for m in last["messages"]] == ["system", "user", "assistant", "user"]
    assert '"find"' in last["messages"][0]["content"]


@pytest.mark.parametrize(
    ("said", "shows"),
    [
        ("The reasoning_content in thinking mode must be passed back", '"reasoning_content": ""'),
        (
            "Unsupported value: 'messages[0].role' does not support 'system' with it",
            "exact.\\n\\nWhat",
        ),
        ("Requests ending with a model turn are not supported", "I have the results."),
        ("Function call is missing a thought_signature", "skip_thought_signature_validator"),
        ("Unexpected role 'user' after role 'tool'", "I have the results."),
        ("System role not supported", "Be exact.\\n\\nWhat is it?"),
        ("This model only supports stream mode", '"stream": true'),
    ],
)
async def test_what_a_server_demands_is_given(said, shows, connect, ask):
    thought = completion({"tool_calls": [{"function": call("add")}]})
    with Scripted(thought, error(400, said), "a") as server:
        models = connect(server)
        await ask(models, [*QUESTION, *answered(await ask(models)), HumanMessage("Go on.")])
    assert [shows in json.dumps(body) for body in server.bodies[1:]] == [False, True]


async def test_a_refusal_that_goes_on_is_not_tried_for_ever(connect, ask):
    with (
        Scripted(always=lambda _: error(400, "System role not supported")) as server,
        pytest.raises(ModelError),
    ):
        await ask(connect(server))
    assert len(server.bodies) == 2


async def test_a_model_that_turns_out_blind_is_pointed_to_look(connect, ask):
    blind = error(500, "image input is not supported - hint: provide the mmproj")
    with Scripted(always=refusing("image_url", blind)) as server:
        models = connect(server)
        assert models.sees("solver")
        for tools in (TOOLS, [look.schema]):
            await ask(models, [HumanMessage([PICTURE, "What is it?"])], tools)
    without, with_look = (text_of(body["messages"][0]) for body in server.bodies[-2:])
    assert ("a.png" in without, "`look`" in without, "`look`" in with_look) == (True, False, True)
    assert not models.sees("solver")
    assert not models.has("vision")


async def test_the_vision_role_never_answers_without_the_picture(connect, ask):
    with (
        Scripted(error(400, "m is not a multimodal model")) as server,
        pytest.raises(ModelError, match="multimodal"),
    ):
        await ask(connect(server), [HumanMessage([PICTURE])], [], role="vision")


@pytest.mark.parametrize(
    "poor",
    [
        "",
        "<think>Hm, so",
        "The file is long. Let me read the rest of notes.txt.",
        "I'll use the calculator:",
        completion({"content": "Right away"}, "tool_calls"),
        completion({"content": None}, "function_call_filter: MALFORMED_FUNCTION_CALL"),
    ],
)
async def test_an_empty_or_merely_announcing_reply_is_asked_for_again(poor, connect, ask, meter):
    with StandIn("custom", poor, call("add")) as server:
        assert (await ask(connect(server))).tool_calls
    assert meter.output_tokens > 20


@pytest.mark.parametrize("poor", ["", "Let me check."])
async def test_it_is_asked_for_again_only_once(poor, connect, ask, meter):
    with StandIn("custom", poor, poor) as server:
        assert (await ask(connect(server))).content == poor
    assert meter.output_tokens == 40


async def test_a_second_empty_reply_moves_on(connect, ask):
    with StandIn("custom", "", "", "a") as server:
        reply = await ask(connect(server, MODEL_ID="a,b"))
    assert reply.response_metadata["model_name"] == "b"


@pytest.mark.parametrize(
    "text", ["Let me calculate: 6 * 7 = 42", "I'll check it.\n42", "Let Me In"]
)
async def test_an_answer_is_not_taken_for_an_announcement(text, connect, ask):
    with StandIn("custom", text) as server:
        assert (await ask(connect(server))).content == text


async def test_a_reply_cut_off_by_a_thrifty_cap_gets_more_room(connect, ask, notices):
    cut = completion({"content": "The total is 1"}, "length")
    with StandIn("groq", cut, cut) as server:
        await ask(connect(server))
    first, second = (body["max_completion_tokens"] for body in server.bodies)
    assert first == 1600 < second < 8000
    assert "cut off" in notices()


async def test_a_number_given_for_a_text_keeps_its_digits(connect, ask):
    with StandIn("custom", [call("find", '{"text": 0.50}'), call("add", '{"a": 0.50}')]) as server:
        reply = await ask(connect(server))
    assert [made["args"] for made in reply.tool_calls] == [{"text": "0.50"}, {"a": 0.5}]


def slip(generation):
    return error(400, "Failed to call", code="tool_use_failed", failed_generation=generation)


async def test_what_groq_could_not_parse_is_salvaged(connect, ask):
    written = slip('{"name": "add", "arguments": {"a": 1}}')
    with StandIn(
        "groq", slip('<function=add{"a": 1}</function>'), slip("2"), "3", written, "3"
    ) as server:
        models = connect(server)
        assert (await ask(models)).tool_calls[0]["args"] == {"a": 1}
        assert (await ask(models, choice="add")).content == "3"
        assert (await ask(models, choice="none")).content == "3"
    assert "Call no tool" in json.dumps(server.bodies[-1])
