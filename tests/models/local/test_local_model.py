"""Real weights on llama.cpp. The smallest model shows the workings, and the default one answers."""

import asyncio
import os
from contextlib import AsyncExitStack, aclosing

import gguf
import httpx
import psutil
import pytest
from langchain_core.messages import HumanMessage, SystemMessage

from gaia_agent import Agent
from gaia_agent.errors import ModelError, PromptTooLong
from gaia_agent.models import Models
from gaia_agent.models.local import convert
from gaia_agent.settings import Settings
from tests.support.needs import PROJECT, WEIGHTS

pytestmark = pytest.mark.slow

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FRANCE = [HumanMessage("What is the capital of France?")]
PROPERTIES = {"n": {"type": "integer"}, 'ü"': {"enum": ["é\\", 2]}}
PICK = {
    "type": "function",
    "function": {
        "name": "pick",
        "parameters": {"properties": PROPERTIES, "required": [*PROPERTIES]},
    },
}
# ChatML with tool calls in the form that Qwen's models write.
TOOL_TEMPLATE = """
{%- if tools %}<|im_start|>system
Tools: {{ tools | tojson }}<|im_end|>
{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or "" }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>
{%- endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


@pytest.fixture
async def local():
    async with AsyncExitStack() as stack:

        async def make(folder=WEIGHTS, **embedded):
            tiny = {"models": [TINY], "threads": 1, "window": 2048, "reply_tokens": 60}
            settings = Settings.load({"embedded": tiny | embedded, "weights.folder": folder})
            return await stack.enter_async_context(aclosing(Models(settings)))

        yield make


def workers():
    children = psutil.Process().children()
    return [one for one in children if "local/worker.py" in " ".join(one.cmdline())]


async def test_it_answers_callers_in_turn_quietly_and_with_no_port(local, ask, notices, capfd):
    models = await local()
    france, japan = await asyncio.gather(
        ask(models, FRANCE, []), ask(models, [HumanMessage("What is the capital of Japan?")], [])
    )

    assert "Paris" in france.text
    assert "Tokyo" in japan.text
    assert france.response_metadata["model_name"] == "SmolLM2-135M-Instruct"
    assert notices().count("small local model") == 1
    [worker] = workers()
    assert os.name != "posix" or not worker.net_connections("inet")
    await models.aclose()
    assert not workers()
    assert capfd.readouterr() == ("", "")


async def test_a_new_process_starts_from_the_saved_prefix(local, ask, monkeypatch):
    messages = [SystemMessage("You are a patient teacher of geography. " * 20), *FRANCE]
    await ask(await local(), messages, [])

    monkeypatch.delattr("gaia_agent.models.local.prefix_cache.PrefixCache._save")
    again = await ask(await local(), messages, [])
    assert "Paris" in again.text
    usage = again.usage_metadata
    assert usage["input_tokens"] - usage["input_token_details"]["cache_read"] < 30


async def test_a_prefix_is_not_processed_again_after_another(local, ask):
    models, fresh = await local(), []
    for subject in ("geography", "history", "geography"):
        messages = [SystemMessage(f"You are a patient teacher of {subject}. " * 20), *FRANCE]
        usage = (await ask(models, messages, [])).usage_metadata
        fresh.append(usage["input_tokens"] - usage["input_token_details"]["cache_read"])
    assert max(fresh) < 30


async def test_a_model_with_no_form_for_calls_is_held_to_the_schema(local, ask):
    models = await local()
    [call] = (await ask(models, [HumanMessage("Pick 7.")], [PICK], "pick")).tool_calls

    assert isinstance(call["args"]["n"], int)
    assert call["args"]['ü"'] in ("é\\", 2)
    assert models.is_compact("solver")


async def test_a_model_whose_template_has_calls_gets_them_natively(
    local, ask, meter, monkeypatch, tmp_path
):
    monkeypatch.setattr(convert, "_chat_template", lambda _: TOOL_TEMPLATE)
    models = await local(tmp_path / "weights")
    await models.prepare("solver", meter)
    [endpoint] = models.roles.endpoints
    assert (endpoint.spec.profile, endpoint.spec.dialect) == ("full", "native")

    reply = await ask(models, FRANCE, [PICK])
    assert reply.text or reply.tool_calls
    [file] = tmp_path.rglob("model.gguf")
    assert gguf.GGUFReader(file).fields["tokenizer.chat_template"].contents() == TOOL_TEMPLATE

    chosen = await local(tmp_path / "weights", profile="compact")
    await chosen.prepare("solver", meter)
    assert chosen.is_compact("solver")


async def test_it_goes_on_after_a_long_prompt_a_cancellation_and_a_crash(local, ask):
    models = await local()
    assert "Paris" in (await ask(models, FRANCE, [])).text
    with pytest.raises(PromptTooLong, match="embedded"):
        await ask(models, [HumanMessage("7 " * 3000)], [])

    with pytest.raises(TimeoutError):
        await asyncio.wait_for(ask(models, [HumanMessage("7 " * 600)], []), 0.1)
    assert "Paris" in (await ask(models, FRANCE, [])).text

    [first] = workers()
    first.kill()
    assert "Paris" in (await ask(models, FRANCE, [])).text
    assert workers() != [first]


async def test_where_no_socket_file_fits_it_listens_on_loopback_with_a_key(local, ask, monkeypatch):
    monkeypatch.setattr("gaia_agent.models.local.server._LONGEST_SOCKET_PATH", 0)
    assert "Paris" in (await ask(await local(), FRANCE, [])).text

    [address] = [one.laddr for one in workers()[0].net_connections() if one.status == "LISTEN"]
    assert address.ip == "127.0.0.1"
    async with httpx.AsyncClient(trust_env=False) as client:
        refusal = await client.post(f"http://127.0.0.1:{address.port}/completion", json={})
    assert refusal.status_code == 401


async def test_a_damaged_model_file_gives_one_line(local, ask, tmp_path):
    (tmp_path / "bad.gguf").write_bytes(b"<html>")
    with pytest.raises(ModelError, match=r"^The local model .*bad.gguf did not load.*\.$"):
        await ask(await local(models=["bad.gguf"]))
    assert not workers()


@pytest.mark.timeout(1200)  # it downloads and converts the model
def test_the_demo_question_is_answered_by_running_code():
    fallback = Settings.load().embedded.models[-1:]
    settings = {"embedded.models": fallback, "limits.closing_seconds": 600}  # other tests slow it
    with Agent(settings | {"weights.folder": WEIGHTS}) as agent:
        question = "How many crates of Bramley were picked in total?"
        answer = agent.ask(question, [PROJECT / "samples" / "orchard.csv"])

    assert (answer.answer, answer.status) == ("214", "answered")
    assert ("python", "214") in [(one.source, one.quote) for one in answer.evidence]
