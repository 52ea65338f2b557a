"""No paid call takes a question or a run past its cap."""

import asyncio
import json
from pathlib import Path

import pytest
from PIL import Image

from gaia_agent import Agent
from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.common.cap import Cap
from gaia_agent.errors import ToolError
from gaia_agent.media.times import TimeRange
from tests.support.providers import StandIn
from tests.support.scripted import (
    Scripted,
    call,
    gaia,
    is_formatter,
    offered,
    results,
    settings_for,
)

PRICES = {"models.custom.input_usd": 2, "models.custom.output_usd": 10}
PRICED = {
    "GAIA_MODELS__CUSTOM__INPUT_USD": "2",
    "GAIA_MODELS__CUSTOM__OUTPUT_USD": "10",
    "GAIA_EXAMPLES__ENABLED": "false",
    "GAIA_RETRIEVAL__DENSE": "false",
    "GAIA_RETRIEVAL__RERANK": "false",
}


class Billing(Scripted):
    """Keeps its own bill. With `thinks`, each reply uses up all the tokens that it is allowed."""

    def __init__(self, *steps, thinks=False, **options):
        super().__init__(*steps, **options)
        self.thinks = thinks
        self.usd = 0.0

    def _completion(self, request, step):
        reply = super()._completion(request, step)
        usage = reply["usage"]
        if self.thinks:
            usage["completion_tokens"] = request.json.get("max_tokens", 100_000)
        self.usd += (usage["prompt_tokens"] * 2 + usage["completion_tokens"] * 10) / 1e6
        return reply


def never_done(body):
    return call("calculate", expression=f"{len(results(body))}+1") if offered(body) else "7"


@pytest.mark.slow
def test_the_reader_of_a_long_document_keeps_within_the_cap():
    Path("log.txt").write_text("".join(f"Entry {n} is about the tide.\n" for n in range(70_000)))

    def model(body):
        if "<document>" in str(body["messages"][-1]):
            return "NONE"
        about = f"Which tide, {len(results(body))}?"
        return call("read", source="log.txt", about=about) if offered(body) else "7"

    with Billing(always=model) as server:
        limits = {"GAIA_LIMITS__USD": "0.20", "GAIA_MODELS__ROLES__READER": "custom:scripted"}
        limits |= {"GAIA_FORMATTER__MODE": "always"}
        done = gaia(
            "ask", "Q?", "-f", "log.txt", "--json", environ=server.environ | PRICED | limits
        )

    answer = json.loads(done.stdout)
    assert (answer["answer"], answer["status"]) == ("7", "guessed"), done.stderr
    assert any("<document>" in str(body) for body in server.bodies)
    assert is_formatter(server.bodies[-1])
    assert answer["usage"]["cost_usd"] == pytest.approx(server.usd)
    assert server.usd <= 0.20


@pytest.mark.parametrize("effort", ["normal", "thorough"])
@pytest.mark.parametrize("usd", [0.15, 0.4, 2])
def test_a_model_that_thinks_as_long_as_it_may_still_ends_in_a_guess_within_the_cap(effort, usd):
    with (
        Billing(always=never_done, thinks=True) as server,
        Agent(settings_for(server, PRICES | {"limits.usd": usd})) as agent,
    ):
        answer = agent.ask("Q?", effort=effort)
    assert (answer.answer, answer.status) == ("7", "guessed")
    assert server.usd <= usd


def test_a_long_last_result_is_cut_to_pay_for_the_guess(scripted):
    def ledger() -> str:
        """The whole ledger."""
        return "A line of the ledger.\n" * 1000

    settings = PRICES | {"limits.usd": 0.02, "models.custom.output_usd": 0}
    agent, server = scripted(call("ledger"), "7", settings=settings, tools=[ledger])
    answer = agent.ask("Q?")
    assert (answer.answer, answer.status) == ("7", "guessed")
    assert "[Shortened: the start of" in results(server.bodies[1])[0]
    assert answer.usage.cost_usd <= 0.02


def test_a_cap_that_pays_for_no_call_sends_nothing(scripted):
    agent, server = scripted(settings=PRICES | {"limits.usd": 0.001})
    answer = agent.ask("Q?")
    assert (answer.status, server.bodies) == ("failed", [])
    assert "Raise limits.usd" in answer.error


def test_a_free_model_works_under_a_cap_of_nothing(scripted):
    free = dict.fromkeys(PRICES, 0) | {"limits.usd": 0}
    agent, server = scripted(call("calculate", expression="3+4"), "7", settings=free)
    assert agent.ask("Q?").status == "answered"
    assert "max_tokens" not in server.bodies[0]


async def test_tasks_that_share_a_cap_pause_before_it_and_go_on_under_a_higher_one(tmp_path):
    def model(body):
        return "7" if len(results(body)) == 3 else never_done(body)

    async def statuses(cap):
        jobs = [Job("Q?", folder=tmp_path / str(n), shared_cap=cap) for n in range(4)]
        return [answer.status for answer in await asyncio.gather(*map(engine.answer, jobs))]

    with Billing(always=model, thinks=True) as server:
        async with Engine(settings_for(server, PRICES)) as engine:
            assert await statuses(Cap(0.5, is_shared=True)) == ["out_of_quota"] * 4
            assert 0.4 < server.usd <= 0.5
            assert await statuses(Cap(9, server.usd, is_shared=True)) == ["answered"] * 4


@pytest.mark.slow
def test_under_a_cap_a_model_of_unknown_price_is_left_out_or_nothing_starts():
    with Scripted("7") as server:
        capped = server.environ | {"GAIA_LIMITS__USD": "1", "GAIA_EXAMPLES__ENABLED": "false"}
        refused = gaia("ask", "Q?", environ=capped)
        assert (refused.returncode, server.bodies) == (2, [])
        assert "models.custom.input_usd" in refused.stderr

        catalog = json.dumps({"priced": {"input_usd": 1, "output_usd": 1}})
        both = {"MODEL_ID": "scripted,priced", "GAIA_MODELS__CUSTOM__CATALOG": catalog}
        done = gaia("ask", "Q?", environ=capped | both)
    assert done.stdout == "7\n"
    assert "The price of custom:scripted is unknown" in " ".join(done.stderr.split())
    assert {body["model"] for body in server.bodies} == {"priced"}


@pytest.mark.parametrize(("tokens", "is_sent"), [(5_000, True), (900_000, False)])
async def test_a_video_is_counted_before_it_is_paid_for(make_context, monkeypatch, tokens, is_sent):
    with StandIn("gemini", always=lambda body: "A heron.") as gemini:
        gemini.counted_tokens = tokens
        for name, value in gemini.environ.items():
            monkeypatch.setenv(name, value)
        context = make_context({"limits.usd": 0.1})
        address = "https://www.youtube.com/watch?v=aaaaaaaaaaa"
        asking = context.services.media.video.ask_gemini(address, "Q?", TimeRange(), context.meter)
        if is_sent:
            assert await asking == "A heron."
            assert gemini.bodies[-1]["generationConfig"]["maxOutputTokens"] < 16_000
        else:
            with pytest.raises(ToolError, match=r"limits\.usd"):
                await asking
    assert any(":generateContent" in request.path for request in gemini.requests) is is_sent


@pytest.mark.parametrize(
    ("attempt", "status"),
    [
        (call("look", source="a.png", question="Colour?"), "out_of_quota"),
        (call("read", source="a.txt", about="When?"), "answered"),
    ],
)
async def test_a_tool_that_the_runs_cap_refuses_pauses_its_task_unless_it_has_another_way(
    tmp_path, attempt, status
):
    Path("a.txt").write_text("The tide turns at noon.")
    Image.new("RGB", (9, 9)).save("a.png")
    catalog = {
        "scripted": {"input_usd": 0, "output_usd": 0, "sees": False},
        "dear": {"input_usd": 0, "output_usd": 5000, "sees": True},
    }
    settings = {"models.custom.catalog": catalog, "media.ocr.enabled": False}
    settings |= {"models.roles": {"reader": ["custom:dear"], "vision": ["custom:dear"]}}
    settings |= {"retrieval.dense": False, "retrieval.rerank": False}
    files = [Attachment.of(Path(name)) for name in ("a.txt", "a.png")]
    with Scripted(always=lambda body: "7" if results(body) else attempt) as server:
        async with Engine(settings_for(server, settings)) as engine:
            job = Job("Q?", files, folder=tmp_path / "a", shared_cap=Cap(1, is_shared=True))
            assert (await engine.answer(job)).status == status
    assert {body["model"] for body in server.bodies} == {"scripted"}


def test_a_cap_that_pays_for_one_call_gives_an_answer(scripted):
    agent, _ = scripted("7", settings=PRICES | {"limits.usd": 0.014})
    assert agent.ask("Q?").answer == "7"
