import asyncio
import socket
import threading

import pytest

from gaia_agent.errors import ModelError, OutOfQuota, PromptTooLong
from gaia_agent.models.failover.pool import Clock
from tests.models.helpers import prompt_of
from tests.models.refusals import QUOTA, VLLM, google, groq
from tests.support.providers import StandIn, error

ONE_GROQ = {"models.groq.models": ["m"]}


async def test_a_delay_in_the_body_cools_one_endpoint_while_the_next_goes_on(
    connect, ask, clock, notices
):
    limited = google(429, QUOTA, "RequestsPerMinute")
    with StandIn("gemini", limited, "a") as first, StandIn("custom", "b", "b") as second:
        models = connect(first, second, GEMINI_MODELS="m")
        assert (await ask(models)).content == "b"
        assert clock.slept == 0
        clock.slept += 30
        assert (await ask(models)).content == "b"
        clock.slept += 11
        assert (await ask(models)).content == "a"
    assert "gemini:m: busy or over its rate limit (HTTP 429 You exceeded" in notices()
    assert "Switched from gemini:m to custom:scripted" in notices()


async def test_with_nothing_else_a_stated_delay_is_waited_out_with_a_countdown(
    connect, ask, clock, events, meter
):
    stopped = []
    meter.emit = lambda event: (events.append(event), stopped.append(meter._waits))
    with StandIn("groq", groq("(TPM)", "1m7.5s"), "a") as server:
        assert (await ask(connect(server, ONE_GROQ))).content == "a"
    assert 60 < clock.slept <= 67.5
    ticks = [event for event in events if event.kind == "progress"]
    assert len(ticks) > 60
    assert ticks[-1].done == ticks[-1].total
    assert all(stopped[1:])


async def test_past_the_allowed_wait_it_ends_at_once_and_says_what_each_answered(
    connect, ask, clock
):
    with (
        StandIn("groq", groq("(TPD)", "10m48s")) as first,
        StandIn("huggingface", error(402, "monthly included credits")) as second,
        pytest.raises(OutOfQuota) as caught,
    ):
        await ask(connect(first, second, ONE_GROQ))
    assert clock.slept == 0
    assert "try again in 11 min" in str(caught.value)
    assert str(caught.value).count("monthly included credits") == 1


async def test_endless_rate_limits_end_within_the_allowed_wait(connect, ask, clock):
    with (
        StandIn("custom", always=lambda _: error(429, "Slow down")) as server,
        pytest.raises(OutOfQuota),
    ):
        await ask(connect(server))
    assert 120 < clock.slept <= 180
    assert len(server.requests) < 15


async def test_a_stated_delay_is_remembered_between_commands_until_the_key_changes(connect, ask):
    with StandIn("groq", groq("(TPD)", "9m")) as server:
        for _ in range(2):
            with pytest.raises(OutOfQuota, match=r"TPD.*try again in [89] min"):
                await ask(connect(server, ONE_GROQ))
        with pytest.raises(OutOfQuota, match="key was refused"):
            await ask(connect(server, ONE_GROQ, GROQ_API_KEY="another-key"))


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 1}', '{"format_version": 2}'])
async def test_a_damaged_cooldown_file_is_ignored(text, connect, ask):
    with StandIn("groq", groq("(TPD)", "9m"), "a") as server:
        with pytest.raises(OutOfQuota):
            await ask(models := connect(server, ONE_GROQ))
        [file] = (models.settings.home / "cooldowns").iterdir()
        file.write_text(text)
        assert (await ask(connect(server, ONE_GROQ))).content == "a"


async def test_an_endpoint_out_of_money_is_tried_once_by_each_new_command(connect, ask):
    broke = error(402, "No credit")
    with (
        StandIn("custom", broke, broke, "paid") as first,
        StandIn("ollama", always=lambda _: "free") as second,
    ):
        await ask(connect(first, second))
        models = connect(first, second)
        assert {r.content for r in await asyncio.gather(*(ask(models) for _ in range(8)))} == {
            "free"
        }
        assert len(first.requests) == 2
        assert (await ask(connect(first, second))).content == "paid"
    assert not list((models.settings.home / "cooldowns").iterdir())


async def test_the_models_of_a_custom_server_fail_apart(connect, ask):
    with StandIn("custom", error(402, "No credit"), lambda body: body["model"]) as server:
        assert (await ask(connect(server, MODEL_ID="a, b"))).content == "b"


@pytest.mark.parametrize(("status", "tries"), [(400, 1), (500, 5)])
async def test_a_request_that_nothing_accepts_fails_alone(status, tries, connect, ask):
    with StandIn("custom", *[error(status, "No.")] * tries, "a") as server:
        models = connect(server)
        with pytest.raises(ModelError, match="No model could answer"):
            await ask(models)
        assert (await ask(models)).content == "a"


async def test_a_hang_moves_on_and_is_avoided_for_a_while(connect, ask, clock):
    release = threading.Event()
    with (
        StandIn("custom", always=lambda _: release.wait(60) and "a") as first,
        StandIn("ollama", "b", "b") as second,
    ):
        models = connect(first, second, {"models.custom.timeout_seconds": 1})
        clock.now = lambda: clock.slept
        assert (await ask(models)).content == "b"
        release.set()
        clock.slept += 0.9  # past the first backoff
        assert (await ask(models)).content == "b"
        clock.slept += 1
        models.roles.endpoints[0].spec = models.settings.models.assumed
        assert (await ask(models)).content == "a"


async def test_a_server_that_is_not_there_is_given_up_quickly(connect, ask, clock):
    with socket.socket() as unopened:
        unopened.bind(("127.0.0.1", 0))
        address = f"http://user:hush@127.0.0.1:{unopened.getsockname()[1]}/v1"
        with pytest.raises(OutOfQuota, match=r"not reachable.*check LLM_API_BASE") as caught:
            await ask(connect(LLM_API_BASE=address, MODEL_ID="m"))
    assert clock.slept < 2
    assert "hush" not in str(caught.value)


async def test_requests_are_paced_before_they_are_sent(connect, ask, clock):
    times = []
    with StandIn("nvidia", always=lambda _: times.append(clock.now()) or "a") as server:
        models = connect(server, NVIDIA_RPM="3")
        for _ in range(7):
            await ask(models)
    assert len(times) == 7
    assert all(later - earlier >= 55 for earlier, later in zip(times, times[3:], strict=False))
    assert clock.slept < 122


async def test_local_servers_are_not_paced(connect, ask, clock):
    meeting = threading.Barrier(40)
    with StandIn("custom", always=lambda _: str(meeting.wait(60))) as server:
        models = connect(server)
        await asyncio.gather(*(ask(models) for _ in range(80)))
    assert clock.slept == 0


async def test_a_concurrency_limit_is_kept(connect, ask):
    seen = []
    with StandIn("custom", always=lambda _: seen.append(endpoint.in_flight) or "a") as server:
        models = connect(server, {"models.custom.concurrency": 2})
        models.pool.clock, [endpoint] = Clock(), models.roles.endpoints
        await asyncio.gather(*(ask(models) for _ in range(6)))
    assert max(seen) == 2


async def test_tokens_are_paced_so_that_groq_never_has_to_refuse(connect, ask, clock):
    with StandIn("groq", always=lambda _: "a", tpm=8000, now=clock.now) as server:
        models = connect(server, ONE_GROQ)
        for tokens in (3000, 2000, 500, models.window("solver"), 3000):
            await ask(models, prompt_of(tokens))
    assert server.refusals == []
    assert clock.slept > 60


async def test_a_prompt_over_a_minutes_budget_skips_that_endpoint(connect, ask):
    with StandIn("groq", "small") as first, StandIn("custom", "big", error(402, "None")) as second:
        models = connect(first, second)
        assert models.window("solver") == 120_000
        assert (await ask(models, prompt_of(9000))).content == "big"
        assert (await ask(models)).content == "small"
        with pytest.raises(PromptTooLong) as caught:
            await ask(models, prompt_of(9000))
    assert caught.value.window == models.window("solver") == 6400


async def test_a_paid_groq_plan_is_read_from_its_headers(connect, ask):
    with StandIn("groq", "a", tpm=250_000) as server:
        await ask(models := connect(server, ONE_GROQ))
    assert models.window("solver") > 100_000


async def test_a_cap_that_alone_breaks_the_budget_is_lowered(connect, ask):
    with StandIn("groq", "a", tpm=6000) as server:
        await ask(connect(server, ONE_GROQ | {"models.groq.tpm": 100_000}))
    assert [body["max_completion_tokens"] for body in server.bodies] == [16_000, 1200]


async def test_a_window_and_a_token_density_are_learned_from_an_error(connect, ask):
    with StandIn("custom", error(400, VLLM)) as server:
        models = connect(server)
        for _ in range(2):
            with pytest.raises(PromptTooLong) as caught:
                await ask(models, prompt_of(6000))
    assert caught.value.window == models.window("solver")
    assert 4000 < caught.value.window < 8192 * 6000 / 9100


async def test_ollama_behind_a_proxy_with_only_v1_is_never_sent_more_than_its_window(connect, ask):
    with StandIn("ollama", "a") as server:
        with pytest.raises(PromptTooLong, match="OLLAMA_CONTEXT_LENGTH"):
            await ask(connect(server), prompt_of(5000))
        await ask(connect(server, OLLAMA_CONTEXT_LENGTH="32768"), prompt_of(5000))


async def test_a_cancelled_call_frees_its_place(connect, ask):
    arrived, release = threading.Event(), threading.Event()
    with StandIn("custom", lambda _: arrived.set() or str(release.wait(60)), "a") as server:
        models = connect(server, {"models.custom.concurrency": 1})
        task = asyncio.ensure_future(ask(models))
        await asyncio.to_thread(arrived.wait)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
        assert (await ask(models)).content == "a"
        release.set()
