import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from gaia_agent.models.clients import anthropic, completions, responses
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.prompt import Prompt
from gaia_agent.models.rate_limit import RateLimiter
from gaia_agent.settings.sections.models import ModelSpec
from tests.models.helpers import PICTURE, QUESTION, TOOLS, answered, completion
from tests.support import providers_rules as rules
from tests.support.providers import StandIn
from tests.support.scripted import Scripted, call

SIGNED = {"gemini": "gemini-signature", "anthropic": "Musing.", "openai": "openai-signature"}


def checkpointed(messages):
    serde = JsonPlusSerializer()
    return serde.loads_typed(serde.dumps_typed(messages))


@pytest.mark.parametrize("provider", SIGNED)
async def test_signatures_return_to_their_issuer_and_to_no_other(provider, connect, ask):
    with StandIn(provider, call("add"), call("add"), "a", "b") as server:
        models = connect(server, **{f"{provider.upper()}_MODELS": "issuer,other"})
        history = list(QUESTION)
        for _ in range(2):
            history = checkpointed([*history, *answered(await ask(models, history))])
        await ask(models, history)
        await ask(models, history, start=1)
    assert server.refusals == []
    assert [json.dumps(body).count(SIGNED[provider]) for body in server.bodies] == [0, 1, 2, 0]


async def test_any_opaque_key_of_a_call_returns_unchanged(connect, ask):
    made = {"id": "", "function": call("add"), "vendor_seal": {"x": "ü=="}}
    with Scripted(completion({"tool_calls": [made, made]}), "a", "b") as server:
        models = connect(server, MODEL_ID="issuer,other")
        history = [*QUESTION, *answered(await ask(models))]
        await ask(models, history)
        await ask(models, history, start=1)
    assert server.bodies[1]["messages"][2]["tool_calls"][0]["vendor_seal"] == {"x": "ü=="}
    assert "vendor_seal" not in json.dumps(server.bodies[2])


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
@pytest.mark.parametrize(("change", "kept"), [("system", 0), ("tools", 0), ("result", 1)])
async def test_thinking_after_a_change_is_dropped(provider, change, kept, connect, ask):
    with StandIn(provider, call("add"), call("add"), call("add"), "a") as server:
        models, history, tools = connect(server), list(QUESTION), TOOLS
        for _ in range(2):
            history += answered(await ask(models, history))
        if change == "system":
            history[0] = SystemMessage("Be brief.")
        elif change == "tools":
            tools = TOOLS[:1]
        else:
            history[3] = history[3].model_copy(update={"content": "[folded]"})
        history += answered(await ask(models, history, tools))
        await ask(models, history, tools)
    assert server.refusals == []
    counts = [json.dumps(body).count(SIGNED[provider]) for body in server.bodies]
    assert counts == [0, 1, kept, kept + 1]


@pytest.mark.parametrize("provider", ["gemini", "openai"])
async def test_rejected_signatures_are_given_up_for_good(provider, connect, ask):
    with StandIn(provider, call("add"), call("add"), "a") as server:
        models = connect(server)
        history = [*QUESTION, *answered(await ask(models))]
        server.signatures.clear()
        history += answered(await ask(models, history))
        await ask(models, history)
    assert len(server.refusals) == 1
    assert server.signatures[0] in json.dumps(server.bodies[-1])


async def test_broken_arguments_are_handed_on_and_sent_back_as_valid_json(connect, ask):
    with StandIn("gemini", [call("add", '{"a": 1, "b'), call("find", "")], "a") as server:
        models = connect(server)
        reply = await ask(models)
        await ask(models, [*QUESTION, *answered(reply)])
    assert reply.invalid_tool_calls[0]["args"] == '{"a": 1, "b'
    assert reply.tool_calls[0]["args"] == {}
    assert server.refusals == []
    assert rules.PLACEHOLDER not in json.dumps(server.bodies[-1])


IDS = st.sampled_from(["", "1", "functions.add:0", "abcdefghi", "x" * 70])
TEXTS = st.sampled_from(["", " ", "text"])
CALLS = st.lists(IDS.map(lambda id: {"id": id, "name": "a b", "args": {}}), max_size=3)
MESSAGES = st.one_of(
    TEXTS.map(SystemMessage),
    TEXTS.map(HumanMessage),
    st.builds(lambda text, calls: AIMessage(text, tool_calls=calls), TEXTS, CALLS),
    st.builds(lambda text, id: ToolMessage(text, tool_call_id=id), TEXTS | st.just([PICTURE]), IDS),
)


@given(st.lists(MESSAGES, max_size=10))
def test_any_history_is_rebuilt_into_one_that_every_provider_accepts(messages):
    conversation = Prompt.of(messages, TOOLS)
    endpoint = Endpoint("gemini", "m", ModelSpec(), RateLimiter(None, None))
    chat, claude, openai = (
        api.build_body(endpoint, conversation, None) for api in (completions, anthropic, responses)
    )
    rules.check_chat("gemini", chat, [])
    rules.anthropic_as_chat(claude)
    rules.responses_as_chat(openai, [])
    assert json.dumps(chat).count("AAAA") == str(messages).count("AAAA")
