"""What single services need for their caches, bills and limits."""

import pytest
from langchain_core.messages import HumanMessage

from gaia_agent import Settings
from gaia_agent.errors import OutOfQuota
from gaia_agent.models.costs.price_list import listed_spec
from gaia_agent.models.prices import Tokens, price
from tests.models.helpers import ADD, QUESTION, answered, completion
from tests.support.providers import BASES, GOOGLE_KEY, KEY, StandIn, error
from tests.support.scripted import call
from tests.support.server import Reply

CLAUDE = {"OPENROUTER_MODELS": "anthropic/claude-sonnet-5.6"}


@pytest.mark.parametrize(("provider", "path"), [("openai", "/v1"), ("anthropic", ""), ("groq", "")])
async def test_the_address_that_the_makers_sdk_reads_is_used(connect, ask, provider, path):
    with StandIn(provider, "a") as gateway:
        name = provider.upper()
        variables = {f"{name}_BASE_URL": gateway.url + path, f"{name}_API_KEY": KEY}
        models = connect(PROVIDER_ORDER=provider, **variables)
        assert models.settings.models.provider(provider).api_base.startswith(gateway.url)
        assert (await ask(models)).text == "a"
    assert gateway.requests[0].path.startswith(BASES[provider])


def test_our_own_variable_wins_over_the_sdks():
    both = {"OPENAI_API_BASE": "http://localhost:1/v1", "OPENAI_BASE_URL": "http://localhost:2/v1"}
    assert Settings.load(environ=both).models.openai.api_base == both["OPENAI_API_BASE"]


async def test_openrouter_is_asked_to_cache_claude_alone(connect, ask):
    with StandIn("openrouter", "a", "b") as server:
        await ask(connect(server, **CLAUDE))
        await ask(connect(server))
    assert [body.get("cache_control") for body in server.bodies] == [{"type": "ephemeral"}, None]


async def test_openrouter_gets_a_cap_that_its_credit_covers(connect, ask):
    said = (
        "This request requires more credits, or fewer max_tokens. You requested up to 65536 tokens"
    )
    with StandIn("openrouter", error(402, f"{said}, but can only afford 8068"), "a") as server:
        assert (await ask(connect(server, **CLAUDE))).text == "a"
    assert [body.get("max_tokens") for body in server.bodies] == [None, 8068]

    spent = error(402, f"{said}, but can only afford 12")
    with StandIn("openrouter", spent) as server, pytest.raises(OutOfQuota, match="credit"):
        await ask(connect(server, **CLAUDE))


async def test_openrouter_gets_its_message_back_as_it_wants_it(connect, ask):
    first = completion(ADD | {"content": None, "reasoning_details": []})
    with StandIn("openrouter", first, "3") as server:
        models = connect(server)
        await ask(models, [*QUESTION, *answered(await ask(models))])
    made = server.bodies[1]["messages"][2]
    assert (made["content"], made["reasoning_details"]) == (None, [])


@pytest.mark.parametrize(("own_key", "usd"), [(True, 0.21), (False, 0.01)])
async def test_the_makers_bill_counts_where_openrouter_uses_the_users_key(
    connect, ask, meter, own_key, usd
):
    usage = {"prompt_tokens": 9, "cost": 0.01, "is_byok": own_key}
    usage["cost_details"] = {"upstream_inference_cost": 0.2 if own_key else 0.01}
    with StandIn("openrouter", completion({"content": "a"}, usage=usage)) as server:
        await ask(connect(server))
    assert meter.usage.cost_usd == pytest.approx(usd)


@pytest.mark.parametrize(("provider", "variables"), [("openai", {}), ("openrouter", CLAUDE)])
async def test_the_closing_guess_keeps_the_cached_prefix(connect, ask, provider, variables):
    with StandIn(provider, call("add"), "3") as server:
        models = connect(server, **variables)
        await ask(models, [*QUESTION, *answered(await ask(models))], choice="none")
    step, guess = server.bodies
    assert (guess["tools"], guess["tool_choice"]) == (step["tools"], "none")


async def test_openai_gets_one_cache_key_for_each_question(connect, ask):
    with StandIn("openai", call("add"), "3", "4") as server:
        models = connect(server)
        await ask(models, [*QUESTION, *answered(await ask(models))])
        await ask(models, [QUESTION[0], HumanMessage("Another?")])
    first, second, other = (body["prompt_cache_key"] for body in server.bodies)
    assert first == second != other


@pytest.mark.parametrize(
    ("provider", "refusal"),
    [
        ("openai", "Your organization must be verified to generate reasoning summaries."),
        ("anthropic", "adaptive thinking is not supported on this model"),
    ],
)
async def test_the_reasoning_is_asked_for_unless_that_is_refused(connect, ask, provider, refusal):
    with StandIn(provider, "a", error(400, refusal), "b") as server:
        models = connect(server)
        replies = [await ask(models), await ask(models)]
    assert [reply.response_metadata["thinking"] for reply in replies] == ["Musing.", ""]


async def test_vertex_gets_an_api_key_only_where_it_takes_one(connect, ask, meter):
    with StandIn("vertex", "a", "b") as server:
        models = connect(server, VERTEX_API_KEY=GOOGLE_KEY)
        await ask(models)
        await models.gemini({"contents": [{"parts": [{"text": "Q?"}]}]}, meter)
        keys = [request.headers["x-goog-api-key"] for request in server.requests[-2:]]
        assert keys == [None, GOOGLE_KEY]
        alone = connect(
            server, VERTEX_API_KEY=GOOGLE_KEY, GOOGLE_CLOUD_CREDENTIALS_JSON="none.json"
        )
        with pytest.raises(OutOfQuota, match="takes no API key"):
            await ask(alone)


async def test_hugging_faces_stated_wait_is_kept(connect, ask, clock):
    limited = Reply({"error": "Too many requests"}, 429, {"RateLimit": '"api";r=0;t=55'})
    with StandIn("huggingface", limited, "a") as server:
        await ask(connect(server, HUGGINGFACE_MODELS="m"))
    assert 54 < clock.slept < 57


@pytest.mark.parametrize(
    ("provider", "model", "is_listed"),
    [
        ("anthropic", "claude-opus-5-6", True),
        ("vertex", "google/gemini-3.8-flash", True),
        ("huggingface", "openai/gpt-oss-120b:groq", True),
        ("openai", "gpt-6-sol-but-another", False),
        ("custom", "gpt-6-sol", False),
    ],
)
def test_prices_come_from_the_list_by_exact_names(tmp_path, provider, model, is_listed):
    fresh, kept = (listed_spec(provider, model, tmp_path) for _ in range(2))
    assert bool(fresh and fresh.input_usd) is is_listed
    assert fresh == kept


@pytest.mark.parametrize("provider", ["openai", "anthropic", "groq", "gemini"])
async def test_every_default_model_of_a_seller_has_a_price_and_its_own_window(connect, provider):
    models = connect(PROVIDER_ORDER=provider, **{f"{provider.upper()}_API_KEY": KEY})
    for endpoint in models.roles.endpoints:
        spec = endpoint.spec
        assert spec.minute_usd or (spec.output_usd and spec.window), endpoint.name
    assert models.roles.endpoints[0].spec.window > models.settings.models.assumed.window


async def test_a_long_prompt_costs_its_tier_and_the_users_price_wins(connect):
    def usd(tokens, **own):
        models = connect({"models.openai": own}, PROVIDER_ORDER="openai", OPENAI_API_KEY=KEY)
        spec = models.roles.endpoint("openai", "gpt-6-sol").spec
        return price(Tokens(tokens, cached=tokens // 2), "gpt-6-sol", spec) / tokens

    assert usd(300_000) == pytest.approx(2 * usd(100_000))
    assert usd(300_000, input_usd=0, output_usd=0) == 0
