"""Whole questions, through the graph, while providers fail."""

import asyncio
import json
import random
import re
import threading
from collections import Counter
from contextlib import ExitStack

import pytest

from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from tests.models.refusals import QUOTA, claude, google, groq
from tests.support.providers import KEY, StandIn, error
from tests.support.scripted import (
    call,
    echo_answer,
    gaia,
    is_formatter,
    results,
    text_of,
    wants_notes,
)
from tests.support.server import Reply, Server


@pytest.fixture
def ran():
    return Counter()


@pytest.fixture
def double(ran):
    async def double(n: int) -> int:
        """Doubles a number."""
        ran[n] += 1
        return 2 * n

    return double


async def test_one_conversation_passes_through_four_providers(settings_for, double, ran):
    def pair(n):
        return [call("double", n=n), call("double", n=n + 1)]

    def total(body):
        return str(sum(int(re.search(r"\d+", text)[0]) for text in results(body)))

    broke = claude(400, "invalid_request_error", "Your credit balance is too low")
    with (
        StandIn("gemini", pair(1), google(429, QUOTA, "RequestsPerDay")) as gemini,
        StandIn("anthropic", pair(3), broke) as anthropic,
        StandIn("openai", pair(5), error(429, QUOTA, type="insufficient_quota")) as openai,
        StandIn("groq", pair(7), total, tpm=100_000) as last,
    ):
        servers = [gemini, anthropic, openai, last]
        settings = settings_for(*servers, GEMINI_MODELS="gemini-3.8-flash")
        async with Engine(settings, tools=[double]) as engine:
            answer = await engine.answer(Job("Double 1 to 8, and add them up."))
    assert (answer.status, answer.answer) == ("answered", "72")
    assert ran == dict.fromkeys(range(1, 9), 1)
    assert len(answer.models) == 4
    assert answer.usage.cost_usd > 0
    assert [server.refusals for server in servers] == [[]] * 4


@pytest.mark.slow
async def test_200_questions_survive_30_percent_of_requests_failing(settings_for, double, ran):
    over, counts = threading.Event(), Counter()
    faults = [
        error(429, "Slow down", {"retry-after-ms": 5}),
        groq("(TPM)", "3ms"),
        groq("(TPD)", "20ms"),
        error(402, "No credit"),
        error(401, "Invalid API Key"),
        error(404, "The model does not exist"),
        error(400, "Refused for no reason"),
        error(413, "request_too_large"),
        error(500, "Oops"),
        claude(529, "overloaded_error", "Overloaded"),
        Reply("<html>Bad Gateway</html>", 502),
        Reply({"error": {"code": 502, "message": "Upstream"}}),
        Reply(b'{"choices": [{"mess'),
        Reply(b"{", headers={"Content-Length": 99, "Connection": "close"}),
        "",
        lambda: str(over.wait(2)),
    ]

    def solve(body):
        if is_formatter(body):
            return echo_answer(body)
        if done := results(body):
            return re.search(r"\d+", done[-1])[0]
        return call("double", n=int(re.search(r"\d+", text_of(body["messages"][1]))[0]))

    def flaky(seed):
        dice = random.Random(seed)

        def step(body):
            counts["sent"] += 1
            if dice.random() >= 0.3:
                return solve(body)
            counts["failed"] += 1
            fault = dice.choice(faults)
            return fault() if callable(fault) else fault

        return step

    # Pauses are short, so that the failing endpoints keep being asked.
    quick = dict.fromkeys(["backoff_seconds", "backoff_seconds_at_most", "recheck_seconds"], 0.001)
    quick |= {name: {"timeout_seconds": 1.5} for name in ("gemini", "anthropic")}
    with ExitStack() as stack:
        steps = {"gemini": flaky(1), "anthropic": flaky(2), "custom": solve}
        servers = [
            stack.enter_context(StandIn(kind, always=step, formatter=None))
            for kind, step in steps.items()
        ]
        stack.callback(over.set)
        settings = settings_for(*servers, {"models": quick}, GEMINI_MODELS="m")
        workers = asyncio.Semaphore(8)
        async with Engine(settings, tools=[double]) as engine:

            async def answer(n):
                async with workers:
                    return await engine.answer(Job(f"Double {n}."))

            answers = await asyncio.gather(*map(answer, range(200)))
            # How many requests reach a failing endpoint between its pauses depends on timing.
            while counts["failed"] <= 100 and len(answers) < 400:
                answers.append(await answer(len(answers)))
    asked = range(len(answers))
    assert [(a.status, a.answer) for a in answers] == [("answered", str(2 * n)) for n in asked]
    assert ran == dict.fromkeys(asked, 1)
    assert counts["failed"] > 100
    assert [server.refusals for server in servers] == [[]] * 3
    print(f"{counts['failed']} of {counts['sent']} requests to the two endpoints failed")


@pytest.mark.parametrize("provider", ["groq", "ollama"])
async def test_a_tiny_budget_is_enough_to_read_a_long_text(provider, settings_for, clock, tmp_path):
    lines = [f"Line {n} of the log says nothing of note." for n in range(20_000)]
    (log := tmp_path / "log.txt").write_text("\n".join([*lines, "The password is quince."]))
    steps = [
        *(call("read", source="log.txt", page=page) for page in range(1, 7)),
        call("read", source="log.txt", find="password"),
        lambda body: re.search(r"password is (\w+)", results(body)[-1])[1],
    ]

    def step(body):
        is_a_step = body.get("tools") and not wants_notes(body)
        return steps.pop(0) if is_a_step else "Pages were read, to no avail."

    def solve(body):
        return made(body) if callable(made := step(body)) else made

    budget = {"tpm": 8000, "now": clock.now} if provider == "groq" else {}
    with StandIn(provider, always=solve, **budget) as server:
        async with Engine(settings_for(server)) as engine:
            engine.services.models.pool.clock = clock
            answer = await engine.answer(Job("What is the password?", [Attachment.of(log)]))
    assert (answer.status, answer.answer, answer.error) == ("answered", "quince", None)
    assert server.refusals == []


async def test_the_dollar_limit_ends_in_a_guess(settings_for, double):
    with StandIn("custom", call("double", n=1), "2") as server:
        prices = {"input_usd": 0, "output_usd": 1000, "output_tokens": 20}
        settings = settings_for(server, {"limits.usd": 0.07, "models.custom": prices})
        async with Engine(settings, tools=[double]) as engine:
            answer = await engine.answer(Job("Double 1."))
    assert (answer.status, answer.answer) == ("guessed", "2")


@pytest.mark.slow
def test_out_of_quota_exits_with_3_and_no_key_is_shown_or_stored(tmp_path):
    with StandIn("custom", error(402, f"No credit for {KEY}")) as server:
        done = gaia("ask", "Why?", "--json", environ=server.environ)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (3, "out_of_quota")
    assert KEY not in done.stdout + done.stderr
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]


@pytest.mark.parametrize("tracing", ["true", ""])
@pytest.mark.slow
def test_langsmith_is_sent_traces_only_when_asked(tracing, tmp_path):
    with StandIn("custom", "Because.") as server, Server(lambda request: {}) as langsmith:
        (tmp_path / ".env").write_text(
            f"LANGSMITH_TRACING={tracing}\nLANGSMITH_API_KEY=ls-key\n"
            f"LANGSMITH_ENDPOINT={langsmith.url}\n"
        )
        plain = {"LANGSMITH_DISABLE_RUN_COMPRESSION": "true"}
        done = gaia("ask", "Why is it so?", environ=server.environ | plain)
    assert done.stdout.strip() == "Because."
    uploaded = b"".join(request.body for request in langsmith.requests)
    assert bool(langsmith.requests) == (b"Why is it so?" in uploaded) == bool(tracing)
    assert KEY.encode() not in uploaded
