import json

import pytest
from langchain_core.messages import HumanMessage

from gaia_agent.errors import OutOfQuota, UsageError
from gaia_agent.models.clients import addresses
from tests.models.helpers import PICTURE, QUESTION, answered, completion
from tests.support.providers import BASES, KEY, StandIn, error
from tests.support.scripted import call, offered, results
from tests.support.server import Reply


def stream(*events):
    lines = [": keep-alive", *(f"data: {json.dumps(event)}" for event in events), "data: [DONE]"]
    return Reply("\r\n\r\n".join(lines).encode(), headers={"Content-Type": "text/event-stream"})


@pytest.mark.parametrize("provider", BASES)
async def test_a_whole_conversation_is_accepted(provider, connect, ask, meter):
    def conclude(body):
        assert results(body) == ["3", "3"]
        assert not offered(body)
        return "Thrée."

    steps = [["Adding.", call("add", a=1, b=2), call("find", text="é")], conclude, call("add")]
    with StandIn(provider, *steps) as server:
        models = connect(server)
        first = await ask(models)
        last = await ask(models, [*QUESTION, *answered(first)], choice="none")
        forced = await ask(models, choice="add")
    assert server.refusals == []
    assert (first.content, last.content) == ("Adding.", "Thrée.")
    assert [made["args"] for made in first.tool_calls] == [{"a": 1, "b": 2}, {"text": "é"}]
    assert forced.tool_calls[0]["name"] == "add"
    assert meter.output_tokens == 60
    assert meter.models == [first.response_metadata["model_name"]]


@pytest.mark.parametrize("provider", ["custom", "openai", "anthropic", "gemini"])
async def test_pictures_reach_a_model_that_sees(provider, connect, ask):
    with StandIn(provider, "A cat.") as server:
        await ask(connect(server), [HumanMessage([PICTURE, "What is it?"])], [], role="vision")
    assert "AAAA" in json.dumps(server.bodies[0])


async def test_sound_goes_to_openais_audio_model_by_chat_completions(connect, ask):
    sound = {"type": "audio", "base64": "AAAA", "mime_type": "audio/mpeg"}
    with StandIn("openai", "A wren.") as server:
        await ask(connect(server), [HumanMessage([sound])], [], role="audio")
    [body] = server.bodies
    assert body["model"] == "gpt-audio-1.5"
    assert body["messages"][0]["content"][0]["input_audio"] == {"data": "AAAA", "format": "mp3"}


async def test_a_streamed_reply_is_joined_and_its_running_count_taken_once(connect, ask, meter):
    pieces = [
        {"content": "On "},
        {"content": "it.", "tool_calls": [{"index": 0, "function": {"name": "add"}}]},
        {"tool_calls": [{"index": 0, "function": {"arguments": '{"a":'}}]},
        {"tool_calls": [{"index": 0, "function": {"arguments": "1}"}}]},
        {"tool_calls": [{"index": 0, "function": {"name": "find", "arguments": "{}"}}]},
    ]
    events = [
        {"choices": [{"delta": piece}], "usage": {"prompt_tokens": 50, "completion_tokens": n}}
        for n, piece in enumerate(pieces, 1)
    ]
    end = {"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}
    with StandIn("custom", stream(*events[:3]), stream(*events, end)) as server:
        reply = await ask(connect(server))
    assert reply.content == "On it."
    assert [(c["name"], c["args"]) for c in reply.tool_calls] == [("add", {"a": 1}), ("find", {})]
    assert (meter.input_tokens, meter.output_tokens) == (50, 5)


async def test_anthropics_stream_is_joined(connect, ask, meter):
    block = {"type": "tool_use", "id": "toolu_1", "name": "add", "input": {}}
    events = [
        {"type": "message_start", "message": {"usage": {"input_tokens": 7, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": {"partial_json": '{"a": '}},
        {"type": "content_block_delta", "index": 0, "delta": {"partial_json": "1}"}},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use"},
            "usage": {"output_tokens": 9},
        },
    ]
    with StandIn("anthropic", stream(*events)) as server:
        assert (await ask(connect(server))).tool_calls[0]["args"] == {"a": 1}
    assert (meter.input_tokens, meter.output_tokens) == (7, 9)


async def test_anthropic_is_asked_to_cache_and_cached_tokens_have_their_own_price(
    connect, ask, meter
):
    usage = {
        "input_tokens": 1000,
        "cache_read_input_tokens": 20_000,
        "cache_creation_input_tokens": 3000,
        "output_tokens": 500,
    }
    prices = {"input_usd": 2, "cached_usd": 0.2, "cache_write_usd": 4, "output_usd": 10}
    reply = Reply({"content": [{"type": "text", "text": "3"}], "usage": usage})
    with StandIn("anthropic", reply) as server:
        await ask(connect(server, {"models.anthropic": prices}, ANTHROPIC_MODELS="m"))
    [body] = server.bodies
    assert "cache_control" in body["system"][-1]
    assert "cache_control" in body["messages"][-1]["content"][-1]
    assert meter.input_tokens == 24_000
    assert meter.usage.cost_usd == pytest.approx(0.002 + 0.004 + 0.012 + 0.005)


@pytest.mark.parametrize(
    ("provider", "overrides", "usd"),
    [
        ("custom", {}, None),
        ("custom", {"models.custom": {"input_usd": 1, "cached_usd": 0, "output_usd": 10}}, 0.0009),
        ("openrouter", {}, 0.25),
        ("ollama", {}, 0),
    ],
)
async def test_cost(provider, overrides, usd, connect, ask, meter):
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1050, "cost": 0.25}
    usage["prompt_tokens_details"] = {"cached_tokens": 600}
    with StandIn(provider, completion({"content": "3"}, usage=usage)) as server:
        await ask(connect(server, overrides))
    assert meter.usage.cost_usd == pytest.approx(usd)


async def test_an_unusable_proxy_variable_gets_one_line(connect, ask, monkeypatch):
    monkeypatch.setenv("https_proxy", "gopher://127.0.0.1:1")
    monkeypatch.delenv("no_proxy", raising=False)
    with StandIn("custom") as server, pytest.raises(UsageError, match="HTTPS_PROXY"):
        await ask(connect(server))


async def test_tokens_are_estimated_when_the_server_counts_none(connect, ask, meter):
    with StandIn("custom", completion({"content": [{"type": "text", "text": "3"}]})) as server:
        assert (await ask(connect(server))).content == "3"
    assert meter.input_tokens > meter.output_tokens > 0


@pytest.mark.parametrize(("token_seconds", "tokens"), [(3600, 1), (100, 3)])
async def test_vertex_renews_its_token_only_when_it_is_about_to_expire(
    token_seconds, tokens, connect, ask
):
    with StandIn("vertex", "a", "b", "c", token_seconds=token_seconds) as server:
        models = connect(server)
        for _ in range(3):
            await ask(models)
    assert (len(server.tokens), len(server.bodies)) == (tokens, 3)


async def test_vertex_renews_a_revoked_token_once(connect, ask, notices):
    with StandIn("vertex", "a", "b") as server:
        models = connect(server)
        await ask(models)
        server.tokens.append("another")
        assert (await ask(models)).content == "b"
    assert not notices()


async def test_vertex_takes_the_default_credentials(connect, ask, monkeypatch, tmp_path):
    with StandIn("vertex", "a") as server:
        (file := tmp_path / "adc.json").write_text(server.environ["GOOGLE_CLOUD_CREDENTIALS_JSON"])
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(file))
        assert (await ask(connect(server, GOOGLE_CLOUD_CREDENTIALS_JSON=""))).content == "a"


@pytest.mark.parametrize("text", ['{"private_key": "hush-hush"', '{"private_key": "hush-hush"}'])
async def test_broken_vertex_credentials_are_named_and_not_shown(text, connect, ask):
    with StandIn("vertex") as server, pytest.raises(OutOfQuota) as caught:
        await ask(connect(server, GOOGLE_CLOUD_CREDENTIALS_JSON=text))
    assert "GOOGLE_CLOUD_CREDENTIALS_JSON" in str(caught.value)
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
async def test_a_custom_address_is_taken_as_people_write_it(path, connect, ask):
    with StandIn("custom", "a", "b") as server:
        models = connect(server, LLM_API_BASE=server.url + path)
        assert [(await ask(models)).content for _ in range(2)] == ["a", "b"]
    assert len(server.requests) <= 3


@pytest.mark.parametrize("provider", sorted(set(BASES) - {"custom"}))
async def test_a_bare_host_gets_the_providers_usual_path(provider, connect, ask):
    with StandIn(provider, "a") as server:
        reply = await ask(connect(server, **{f"{provider.upper()}_API_BASE": server.url}))
    assert reply.text == "a"


@pytest.mark.parametrize(
    ("location", "host"),
    [
        ("global", "aiplatform.googleapis.com"),
        ("europe-west4", "europe-west4-aiplatform.googleapis.com"),
        ("eu", "aiplatform.eu.rep.googleapis.com"),
    ],
)
def test_vertex_addresses(location, host, settings_for):
    settings = settings_for(GOOGLE_CLOUD_PROJECT="p", GOOGLE_CLOUD_LOCATION=location).models
    place = f"projects/p/locations/{location}"
    assert addresses.route(settings, "vertex", "/x") == (
        f"https://{host}/v1beta1/{place}/endpoints/openapi/x"
    )
    assert addresses.gemini_method(settings, "vertex", "google/m", "generateContent") == (
        f"https://{host}/v1/{place}/publishers/google/models/m:generateContent"
    )


async def test_a_proxy_without_the_responses_route_is_asked_by_chat_completions(connect, ask):
    with StandIn("custom", "a") as server:
        variables = {"OPENAI_API_BASE": f"{server.url}/v1", "OPENAI_API_KEY": KEY}
        assert (await ask(connect(**variables))).content == "a"


async def test_half_a_surrogate_pair_is_still_sent(connect, ask):
    with StandIn("custom", "a") as server:
        await ask(connect(server), [HumanMessage("x\ud83dy")])
    assert server.bodies[0]["messages"][0]["content"] == "x?y"


@pytest.mark.parametrize("key", ["sk-wrong-secret-123", "sk-secret\n123", "sk-secret“123"])
async def test_a_wrong_key_is_never_shown(key, connect, ask, notices):
    with StandIn("groq") as server, pytest.raises(OutOfQuota, match="GROQ_API_KEY") as caught:
        await ask(connect(server, GROQ_API_KEY=key))
    assert "secret" not in str(caught.value) + notices()
    assert len(server.requests) <= 1


async def test_a_remembered_failure_holds_no_key(connect, ask):
    with StandIn("custom", error(402, f"No credit for {KEY}")) as server:
        models = connect(server)
        with pytest.raises(OutOfQuota):
            await ask(models)
    [file] = (models.settings.home / "cooldowns").iterdir()
    assert "No credit for [key]" in file.read_text()
