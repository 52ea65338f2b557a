"""Faults that the services' docs, SDKs and users report on ordinary paths."""

import json
import socket
import threading
from contextlib import suppress

import pytest
from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage

from gaia_agent.errors import ModelError, ModelsUnusable, OutOfQuota, PromptTooLong
from gaia_agent.models.clients import addresses
from gaia_agent.models.failover import pool, tries
from gaia_agent.models.prices import Tokens, price
from tests.models.helpers import (
    ADD,
    PICTURE,
    QUESTION,
    answered,
    completion,
    message,
    prompt_of,
    response,
)
from tests.models.refusals import NO_CREDIT, groq
from tests.support.providers import KEY, StandIn, error
from tests.support.providers_free import FreeGemini, FreeGroq
from tests.support.scripted import Scripted, call
from tests.support.server import Reply, Server, _Handler

UNFINISHED = "Probably 3. Search Wikipedia."


@pytest.mark.parametrize(
    ("provider", "slip"),
    [
        ("groq", error(400, "Failed", code="output_parse_failed", failed_generation=UNFINISHED)),
        ("groq", error(400, "Failed", code="tool_use_failed", failed_generation="print(3)")),
        ("groq", error(400, "Failed", code="output_parse_failed", failed_generation="")),
        ("ollama", error(500, f"error parsing tool call: raw='{UNFINISHED}', err=invalid")),
    ],
)
@pytest.mark.parametrize("choice", [None, "none", "add"])
async def test_output_that_the_service_could_not_parse_is_never_the_reply(
    provider, slip, choice, connect, ask
):
    with StandIn(provider, slip, slip, slip, "5") as server:
        assert (await ask(connect(server), choice=choice)).content == "5"


async def test_groq_s_limit_on_output_lowers_the_cap_and_not_the_window(connect, ask, clock):
    with FreeGroq("2", "2", now=clock.now) as server:
        models = connect(server)
        for _ in range(2):
            await ask(models, [HumanMessage([PICTURE, "What is 1+1?"])], [], role="vision")
    assert [body["max_completion_tokens"] for body in server.bodies][:2] == [1600, 1000]
    assert server.bodies[-1]["max_completion_tokens"] == 1000
    assert models.window("vision") > 5000


async def test_groq_s_limit_on_input_lowers_the_window(connect, ask):
    said = "Request too large on input tokens per minute (ITPM): Limit 3000, Requested 4000"
    with StandIn("groq", error(413, said)) as server, pytest.raises(PromptTooLong) as caught:
        await ask(connect(server, GROQ_MODELS="m"), prompt_of(4000))
    assert caught.value.window == 3000


async def test_a_free_gemini_key_is_asked_to_search_once_and_the_solver_goes_on(
    connect, ask, clock, meter
):
    search = {"contents": [{"parts": [{"text": "q"}]}], "tools": [{"googleSearch": {}}]}
    with FreeGemini("a", now=clock.now) as server:
        models = connect(server)
        for _ in range(3):
            with pytest.raises(OutOfQuota, match="no grounded search"):
                await models.gemini(search, meter)
        reply = await ask(models)
    assert (server.refusals, clock.slept) == (["grounding"], 0)
    assert reply.response_metadata["model_name"] == "gemini-3.8-flash"


@pytest.mark.parametrize(
    ("reply", "solver"),
    [
        (NO_CREDIT, "embedded"),
        (error(403, "This token may not call Inference Providers"), "embedded"),
        (error(402, "You have used your monthly included credits"), "huggingface"),
        (error(429, "Slow down"), "huggingface"),
        (call("emit_final_answer", answer="2"), "huggingface"),
    ],
)
async def test_a_token_with_no_credit_leaves_the_embedded_model_to_serve(
    reply, solver, connect, meter, notices, monkeypatch
):
    async def start(self, meter):
        pass

    monkeypatch.setattr("gaia_agent.models.local.LocalModel.start", start)
    with StandIn("huggingface", reply, formatter=None) as server:
        models = connect(HF_TOKEN=KEY, HUGGINGFACE_API_BASE=server.url)
        for _ in range(2):
            await models.prepare("solver", meter)
    assert models.names("solver")[0].startswith(solver)
    assert ("Using the embedded model" in notices()) == (solver == "embedded")


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_reasoning_goes_back_in_its_field_to_its_model_even_after_a_change(
    field, connect, ask
):
    with Scripted(completion(ADD | {field: "Hm."}), "a", "b") as server:
        models = connect(server, MODEL_ID="issuer,other")
        history = [SystemMessage("Changed."), QUESTION[1], *answered(await ask(models))]
        await ask(models, history)
        await ask(models, history, start=1)
    assert server.bodies[1]["messages"][2][field] == "Hm."
    assert "Hm." not in json.dumps(server.bodies[2])


async def test_reasoning_is_dropped_oldest_first_to_fit_and_for_a_server_that_refuses_it(
    connect, ask
):
    steps = [completion(ADD | {"reasoning": word * 800}) for word in ("old ", "new ")]
    refusal = error(400, "property 'reasoning' is unsupported")
    with Scripted(*steps, refusal, "a") as server:
        models, history = connect(server, {"models.custom.window": 2000}), list(QUESTION)
        for _ in range(3):
            history += answered(await ask(models, history))
    sent = [("old " in text, "new " in text) for text in map(json.dumps, server.bodies[1:])]
    assert sent == [(True, False), (False, True), (False, False)]


async def test_openai_s_phase_goes_back_and_commentary_is_no_answer(connect, ask):
    calling = response(message("Adding.", "commentary"), {"type": "function_call"} | call("add"))
    steps = [
        calling,
        response(message("Nearly.", "commentary")),
        response(message("3", "final_answer")),
    ]
    with StandIn("openai", *steps, "b") as server:
        models = connect(server)
        history = [*QUESTION, *answered(await ask(models))]
        history += [await ask(models, history), HumanMessage("And then?")]
        await ask(models, history)
    said = [item for item in server.bodies[-1]["input"] if item.get("role") == "assistant"]
    assert [(i["content"], i["phase"]) for i in said] == [
        ("Adding.", "commentary"),
        ("3", "final_answer"),
    ]


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        (
            "anthropic",
            Reply({"content": [{"type": "text", "text": "It is 4"}], "stop_reason": "refusal"}),
        ),
        ("anthropic", Reply({"content": [], "stop_reason": "refusal", "stop_details": None})),
        (
            "openai",
            response({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}),
        ),
        ("azure", response(message("It"), incomplete_details={"reason": "content_filter"})),
        ("custom", completion({"content": "It is 4"}, "content_filter")),
        (
            "custom",
            Reply(b'data: {"choices": [{"delta": {"refusal": "No."}, "finish_reason": "stop"}]}'),
        ),
    ],
)
async def test_a_model_s_refusal_is_neither_resent_nor_taken_as_a_reply(
    provider, reply, connect, ask
):
    history = [*QUESTION, ToolMessage("A page.", tool_call_id="x")]
    with StandIn(provider, reply, reply) as first, StandIn("ollama", "b") as second:
        one = {f"{provider.upper()}_MODELS": "m"}
        assert (await ask(connect(first, second, **one), history)).content == "b"
        with pytest.raises(ModelError, match=r"^A content filter or the model itself declined"):
            await ask(connect(first, **one), history)


async def test_a_server_that_files_its_replies_as_reasoning_is_understood(connect, ask):
    written = '<tool_call>{"name": "add", "arguments": {"a": 1}}</tool_call>'
    texts = [written, "Still thinking", "It is 3.", "It is 4."]
    with Scripted(
        *(completion({"content": None, "reasoning_content": t}) for t in texts)
    ) as server:
        models = connect(server)
        assert (await ask(models)).tool_calls[0]["args"] == {"a": 1}
        assert [(await ask(models)).content for _ in range(2)] == ["It is 3.", "It is 4."]


@pytest.mark.parametrize("status", [400, 500])
async def test_mistral_s_template_takes_the_request_for_a_last_guess(status, connect, ask):
    def template(body):
        counted = [
            m["role"] for m in body["messages"][1:] if m["role"] != "tool" and "tool_calls" not in m
        ]
        if counted != (["user", "assistant"] * len(counted))[: len(counted)]:
            return error(
                status, "After the optional system message, conversation roles must alternate"
            )
        return "a" if len(counted) > 1 else call("add")

    with Scripted(always=template) as server:
        models = connect(server)
        history = [*QUESTION, *answered(await ask(models)), HumanMessage("Guess.")]
        assert (await ask(models, history, choice="none")).content == "a"


async def test_only_the_result_that_azure_s_filter_refuses_is_withheld(connect, ask, notices):
    def filtered(step):
        refusal = error(400, "The response was filtered", code="content_filter", param="prompt")
        return lambda body: refusal if "Gore" in json.dumps(body) else step

    steps = [[call("add"), call("find")], *[filtered(call("add"))] * 3, filtered("a")]
    with StandIn("azure", *steps) as server:
        first = await ask(connect(server))
        pairs = zip(first.tool_calls, ["Fine", "Gore"], strict=True)
        history = [
            *QUESTION,
            first,
            *(ToolMessage(text, tool_call_id=c["id"]) for c, text in pairs),
        ]
        history += answered(await ask(connect(server), history))
        assert (await ask(connect(server), history)).content == "a"  # as after a resume
    last = json.dumps(server.bodies[-1])
    assert ("Fine" in last, last.count("content filter refused it")) == (True, 1)
    assert notices() == "The content filter of azure:gpt-6-sol refused a result of find; withheld."
    assert server.refusals == []


@pytest.mark.parametrize(
    "path",
    ["", "/openai/v1/", "/openai/deployments/d/chat/completions?api-version=2025-01-01-preview"],
)
def test_azure_s_address_is_taken_as_the_portal_shows_it(path, settings_for):
    settings = settings_for(AZURE_OPENAI_ENDPOINT=f"https://r.openai.azure.com{path}").models
    url = addresses.route(settings, "azure", "/responses")
    assert url == "https://r.openai.azure.com/openai/v1/responses"


async def test_an_unexplained_400_on_a_large_prompt_asks_once_for_a_smaller_one(connect, ask):
    with StandIn("custom", *[error(400, "Bad request")] * 2) as server:
        models = connect(server)
        with pytest.raises(PromptTooLong) as caught:
            await ask(models, prompt_of(20_000))
        with pytest.raises(ModelError, match=r"^The request was refused. No model"):
            await ask(models, prompt_of(caught.value.window))
    assert 10_000 <= caught.value.window < 10_100
    assert models.window("solver") == 120_000


async def test_an_endless_reply_is_cut_off(connect, ask):
    def pour():
        with listener.accept()[0] as client, suppress(OSError):
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while True:
                client.sendall(b" " * 2**20)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=pour, daemon=True).start()
        base = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        with pytest.raises(ModelError, match="over 32 MB"):
            await ask(connect({"models.tries": 1}, LLM_API_BASE=base, MODEL_ID="m"))


async def test_a_proxy_that_wants_a_login_is_named(connect, ask, monkeypatch):
    monkeypatch.setattr("tests.support.server._Handler.do_CONNECT", _Handler.serve, raising=False)
    with Server(lambda request: Reply(b"", 407)) as proxy:
        for name in ("no_proxy", "NO_PROXY", "https_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        with pytest.raises(ModelsUnusable, match=r"^The proxy refused.*407.*HTTPS_PROXY"):
            await ask(connect(GROQ_API_KEY=KEY, GROQ_API_BASE="https://provider.test/v1"))
    assert len(proxy.requests) == 1


async def test_a_hung_model_is_announced_and_a_long_hang_is_not_repeated(
    connect, ask, notices, monkeypatch
):
    monkeypatch.setattr(pool, "_SLOW_REPLY_SECONDS", 0.05)
    monkeypatch.setattr(tries, "_LONG_TIMEOUT_SECONDS", 0.5)
    release = threading.Event()
    with StandIn("custom", always=lambda _: str(release.wait(60))) as server:
        with pytest.raises(ModelError, match=r"^The model did not reply"):
            await ask(connect(server, {"models.custom.timeout_seconds": 1}))
        release.set()
    assert notices() == "Waiting for custom:scripted to reply, for up to 1 s."
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "refusal", [error(401, "No"), error(402, "No"), error(404, "No model"), groq("(TPD)", "11m")]
)
async def test_each_new_question_tries_a_refused_endpoint_once(refusal, connect, ask):
    with StandIn("groq", refusal, refusal, "a") as server:
        models = connect(server, GROQ_MODELS="m")
        for _ in range(2):
            for _ in range(2):
                with pytest.raises(OutOfQuota):
                    await ask(models)
            models.pool.begin_question()
        assert (await ask(models)).content == "a"


async def test_a_new_command_tries_once_after_a_delay_of_over_ten_minutes(connect, ask):
    with StandIn("groq", groq("(TPD)", "11m"), "a") as server:
        with pytest.raises(OutOfQuota):
            await ask(connect(server, GROQ_MODELS="m"))
        assert (await ask(connect(server, GROQ_MODELS="m"))).content == "a"


@pytest.mark.parametrize(("starts", "usd"), [("2020-01-01", 7), ("2999-01-01", 3)])
def test_a_price_applies_from_its_start_date(starts, usd, settings_for):
    prices = {
        "input_usd": 1,
        "output_usd": 2,
        "price_changes": [{"starts": starts, "input_usd": 5}],
    }
    spec = settings_for({"models.groq.catalog": {"m": prices}}).models.spec("groq", "m")
    assert price(Tokens(10**6, 10**6), "m", spec) == usd
