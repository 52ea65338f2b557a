"""Ollama gets a window that is large enough, and never cuts a prompt without a word."""

import pytest
from langchain_core.messages import HumanMessage

from gaia_agent import Settings
from gaia_agent.errors import PromptTooLong
from tests.models.helpers import PICTURE, QUESTION, answered, prompt_of
from tests.support.ollama import Ollama
from tests.support.scripted import Scripted, call, gaia
from tests.support.server import Reply


@pytest.mark.parametrize(
    ("server", "variables", "window"),
    [
        ({}, {}, 16_384),
        ({"default": 32_768}, {}, 32_768),
        ({"trained": 8192}, {}, 8192),
        ({"memory": 8192}, {}, 4096),
        ({"default": 32_768}, {"OLLAMA_CONTEXT_LENGTH": "6000"}, 6000),
    ],
)
async def test_the_window_is_the_one_that_the_model_really_runs_with(
    connect, ask, meter, server, variables, window
):
    with Ollama("a", **server) as ollama:
        models = connect(ollama, **variables)
        await models.prepare("solver", meter)
        assert window * 0.75 < models.window("solver") < window
        await ask(models)
        with pytest.raises(PromptTooLong):
            await ask(models, prompt_of(window + 100))
    [sent] = ollama.chats
    assert (sent["options"]["num_ctx"], sent["truncate"], ollama.loaded) == (window, False, window)


async def test_calls_thinking_pictures_and_parameters_go_in_its_own_form(connect, ask, meter):
    parameters = {"temperature": 0.2, "reasoning_effort": "none", "keep_alive": "1h"}
    with Ollama(call("add", a=1), "3") as ollama:
        models = connect(ollama, {"models.ollama.parameters": parameters})
        history = [*QUESTION, HumanMessage([PICTURE])]
        reply = await ask(models, history)
        await ask(models, [*history, *answered(reply)])
    assert (reply.tool_calls[0]["args"], reply.response_metadata["thinking"]) == (
        {"a": 1},
        "Musing.",
    )
    sent = ollama.chats[1]
    _, question, made, result = sent["messages"]
    assert (question["images"], made["thinking"], result["tool_name"]) == (
        ["AAAA"],
        "Musing.",
        "add",
    )
    assert (sent["options"]["temperature"], sent["think"], sent["keep_alive"]) == (0.2, False, "1h")
    assert meter.usage.output_tokens == 40


async def test_behind_llm_api_base_a_reply_to_a_cut_prompt_is_not_used(connect, ask):
    with Ollama("from a part", "from the whole") as ollama:
        variables = {"LLM_API_BASE": f"{ollama.url}/v1", "MODEL_ID": "qwen3"}
        models = connect(PROVIDER_ORDER="custom", **variables)
        assert (await ask(models, prompt_of(9000))).text == "from the whole"
    assert ollama.cut == 1


async def test_a_template_that_lost_the_question_means_a_prompt_that_is_too_long(connect, ask):
    lost = Reply({"error": {"message": "no user query found in messages"}}, 500)
    with Scripted(lost) as server, pytest.raises(PromptTooLong):
        await ask(connect(server), prompt_of(9000))


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("gpu.example", "http://gpu.example:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("https://gpu.example/ollama", "https://gpu.example/ollama"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, address):
    assert Settings.load(environ={"OLLAMA_HOST": host}).models.ollama.api_base == address


@pytest.mark.parametrize(
    ("value", "models"),
    [
        ("/mnt/models", []),
        ("~/.ollama", []),
        (r"D:\models", []),
        ("hf.co/a/b:Q4", ["hf.co/a/b:Q4"]),
    ],
)
def test_ollamas_folder_of_weights_is_no_model(value, models):
    assert Settings.load(environ={"OLLAMA_MODELS": value}).models.ollama.models == models


@pytest.mark.slow
def test_the_command_finds_the_server_by_ollamas_own_variables():
    with Ollama(call("calculate", expression="6*7"), "42") as ollama:
        variables = {"OLLAMA_HOST": f"0.0.0.0:{ollama.port}", "OLLAMA_MODELS": "/mnt/models"}
        variables |= {"OLLAMA_MODEL_ID": "qwen3", "GAIA_EXAMPLES__ENABLED": "false"}
        done = gaia("ask", "Six sevens?", environ=variables)
    assert done.stdout == "42\n", done.stderr
    assert "Step 1  Musing." in done.stderr
