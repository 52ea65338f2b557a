"""Whole questions and runs on free plans, and with endpoints that refuse."""

import json
import re

import pytest
from PIL import Image

from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.evaluation import RunRequest, run_tasks
from tests.models.refusals import LM_STUDIO
from tests.support.providers import StandIn, error
from tests.support.providers_free import FreeGemini, FreeGroq
from tests.support.scripted import call, offered, results, wants_notes
from tests.support.server import Reply
from tests.support.web import OFFLINE, Site

PLAIN = OFFLINE | {"examples.enabled": False}


@pytest.mark.parametrize("plan", [FreeGroq, FreeGemini])
async def test_a_question_reads_a_long_page_and_looks_at_a_picture(
    plan, settings_for, clock, tmp_path
):
    lines = [f"<p>Entry {n} of the survey records nothing of note.</p>" for n in range(4000)]
    Image.new("RGB", (640, 480), "red").save(picture := tmp_path / "flag.png")
    site = Site({"/": "".join([*lines, "<p>The password is quince.</p>"])})

    def solve(body):
        if not offered(body) or wants_notes(body):
            return "Red." if "image_url" in json.dumps(body) else "Nothing of note so far."
        return step(body) if callable(step := steps.pop(0)) else step

    with site, plan(always=solve, now=clock.now) as server:
        steps = [
            call("search", queries=["survey"], scope="grounded"),
            *(call("read", source=site.url, page=page) for page in range(1, 5)),
            call("look", source="flag.png", question="Which colour is it?"),
            call("read", source=site.url, find="password"),
            lambda body: "FINAL ANSWER: " + re.search(r"password is (\w+)", results(body)[-1])[1],
        ]
        async with Engine(settings_for(server, PLAIN)) as engine:
            engine.services.models.pool.clock = clock
            events = []
            job = Job(f"What is the password at {site.url}?", [Attachment.of(picture)])
            answer = await engine.answer(job, events.append)
    assert (answer.status, answer.answer, answer.error) == ("answered", "quince", None)
    failed = [e.call.name for e in events if e.kind == "tool_finished" and e.outcome != "ok"]
    assert failed == ["search"]
    assert any("image_url" in json.dumps(body) for body in server.bodies)
    assert "emit_final_answer" not in json.dumps(server.bodies)
    print(f"{len(server.bodies)} requests, {clock.slept:.0f} s of waiting, {server.refusals}")


@pytest.mark.parametrize(
    ("provider", "changes", "reply", "is_formatted"),
    [
        ("gemini", {}, "42", False),
        ("gemini", {}, "The sum is 42", True),
        ("gemini", {"formatter.mode": "always"}, "42", True),
        ("gemini", {"models.gemini.rpd": 0}, "42", True),
        ("openai", {}, "42", True),
    ],
)
async def test_a_bare_answer_skips_the_formatter_to_save_a_daily_allowance(
    provider, changes, reply, is_formatted, settings_for
):
    with StandIn(provider, reply) as server:
        async with Engine(settings_for(server, PLAIN | changes)) as engine:
            await engine.answer(Job("What is 40 + 2?", is_benchmark=True))
    assert len(server.bodies) == 1 + is_formatted


async def test_a_paid_groq_plan_has_no_daily_allowance(connect, ask):
    with StandIn("groq", "a", tpm=250_000) as server:
        models = connect(server)
        assert models.is_rationed("solver")
        await ask(models)
    assert not models.is_rationed("solver")


async def test_an_engine_that_lives_on_tries_a_refused_key_again(settings_for):
    with StandIn("custom", error(401, "Invalid API Key"), "42") as server:
        async with Engine(settings_for(server, PLAIN)) as engine:
            first, second = [await engine.answer(Job("What is 40 + 2?")) for _ in range(2)]
    assert (first.status, second.status) == ("failed", "answered")
    assert first.error.startswith("The key was refused.")


@pytest.mark.parametrize("said", [LM_STUDIO[0], "Bad request"])
async def test_a_refusal_for_size_folds_the_history_in_known_words_or_not(said, settings_for):
    def page(n: int) -> str:
        """A page."""
        return f"Page {n}. " + "Nothing here. " * 500

    def solve(body):
        if len(json.dumps(body)) // 4 > 8192:
            refused.append(said)
            return Reply({"error": said}, 400)
        return "Nothing." if wants_notes(body) or not offered(body) else steps.pop(0)

    refused = []
    steps = [*(call("page", n=n) for n in range(6)), "42"]
    with StandIn("custom", always=solve) as server:
        async with Engine(settings_for(server, PLAIN), tools=[page]) as engine:
            answer = await engine.answer(Job("What is it?"))
    assert (answer.status, answer.answer, len(refused)) == ("answered", "42", 1)


@pytest.fixture
def run(tmp_path, settings_for):
    rows = [{"task_id": f"t{n}", "question": f"What is {n} + 0?"} for n in range(6)]
    (tasks := tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))

    async def start(*servers, out="run", replay=None):
        said = []
        settings = settings_for(*servers, {"examples.enabled": False, "runs.workers": 1})
        request = RunRequest(str(tasks), tmp_path / out, replay=replay and tmp_path / replay)
        outcome = await run_tasks(settings, request, said.append)
        events = (getattr(update, "event", None) for update in said)
        return outcome, [event.text for event in events if event and event.kind == "notice"]

    return start


async def test_a_run_first_says_what_it_needs_and_replays_without_the_formatter(run):
    with StandIn("gemini", always=lambda body: "1") as server:
        _, notices = await run(server)
    assert notices[0] == (
        "6 tasks may need roughly 60 requests and 480,000 tokens, at 10 requests a task and 8,000 "
        "tokens a request. Free allowances a day: gemini:gemini-3.8-flash 20 requests; "
        "gemini:gemini-3.5-flash-lite 20 requests. Free plans cover about 4 of the tasks a day; "
        "the run then stops, and the same command resumes it. If your Gemini key has billing, set "
        "models.gemini.rpd: 0."
    )
    assert "GAIA_WEB__CONTACT" in notices[1]
    replayed, _ = await run(out="again", replay="run")
    assert [result.status for result in replayed.results] == ["answered"] * 6


async def test_a_run_stops_at_a_refused_key(run):
    with StandIn("custom", error(401, "Invalid API Key")) as server:
        outcome, _ = await run(server)
    assert ([result.status for result in outcome.results], outcome.exit_code) == (["failed"], 1)
    assert outcome.stop.message.startswith("The key was refused.")
