import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, SystemMessage

from gaia_agent.errors import ModelError
from tests.models.helpers import QUESTION, answered
from tests.support.providers import KEY, StandIn, error
from tests.support.scripted import call


class Recording(GenericFakeChatModel):
    seen: list

    def bind_tools(self, tools):
        return self

    def _generate(self, messages, *rest, **options):
        self.seen.append(messages)
        return super()._generate(messages, *rest, **options)


@pytest.mark.slow
async def test_a_real_langchain_model_is_waited_for_after_a_rate_limit(connect, ask, clock, meter):
    from langchain_openai import ChatOpenAI

    limited = error(429, "Slow down", {"retry-after": 20})
    with StandIn("custom", limited, call("add", a=1), "3") as server:
        own = ChatOpenAI(model="mine", base_url=f"{server.url}/v1", api_key=KEY, max_retries=0)
        models = connect(model=own, GROQ_API_KEY="unused")
        first = await ask(models)
        last = await ask(models, [*QUESTION, *answered(first)], choice="none")
        await own.root_async_client.close()
    assert (first.tool_calls[0]["args"], last.content) == ({"a": 1}, "3")
    assert 15 < clock.slept <= 20
    assert models.names("formatter") == meter.models == ["mine"]


async def test_its_thinking_is_hidden_and_returned_while_the_history_is_unchanged(connect, ask):
    blocks = [
        {"type": "thinking", "thinking": "Hm", "signature": "s"},
        {"type": "text", "text": "Go"},
    ]
    made = AIMessage(blocks, tool_calls=[{"id": "its_own", "name": "add", "args": {}}])
    own = Recording(messages=iter([made, "a", "b"]), seen=[])
    models = connect(model=own)
    first = await ask(models, choice="add")
    await ask(models, [*QUESTION, *answered(first)])
    await ask(models, [SystemMessage("Changed."), QUESTION[1], *answered(first)])
    assert first.content == "Go"
    assert [messages[2].content for messages in own.seen[1:]] == [blocks, "Go"]
    assert own.seen[1][3].tool_call_id == "its_own"


async def test_a_model_without_tool_calling_can_still_call_tools(connect, ask):
    own = GenericFakeChatModel(messages=iter(['{"name": "add", "arguments": {"a": 1}}']))
    assert (await ask(connect(model=own))).tool_calls[0]["args"] == {"a": 1}


async def test_its_exception_is_one_line_without_keys(connect, ask, monkeypatch):
    def broken():
        raise RuntimeError(f"It broke,\nwith {KEY}")
        yield

    monkeypatch.setenv("SOME_API_KEY", KEY)
    with pytest.raises(ModelError, match=r"RuntimeError: It broke, with \[key\]"):
        await ask(connect(model=GenericFakeChatModel(messages=broken())))
