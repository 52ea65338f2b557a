import asyncio
import os
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing

import pytest

from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from tests.support.scripted import Scripted, call, results, settings_for, text_of
from tests.support.server import Reply

THOROUGH_JOB = """
import asyncio, pathlib
from gaia_agent import Settings
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job

async def main():
    async with Engine(Settings.load({"examples.enabled": False})) as engine:
        job = Job("How many?", effort="thorough", folder=pathlib.Path("job"))
        print((await engine.answer(job)).model_dump_json())

asyncio.run(main())
"""


@pytest.mark.slow
async def test_a_resume_repeats_only_the_call_in_flight_and_tells_of_lost_variables(tmp_path):
    runs, held = Counter(), asyncio.Event()

    async def fetch(name: str) -> str:
        """The first call for `slow` never ends."""
        runs[name] += 1
        if name == "slow" and runs[name] == 1:
            await asyncio.sleep(600)
        return name

    def listen(event):
        if event.kind == "tool_finished" and event.text == "fast":
            held.set()

    turn = [call("fetch", name="slow"), call("fetch", name="fast")]
    job = Job("Q?", folder=tmp_path / "job")
    with Scripted(call("python", code="x = 1"), turn, "done") as server:
        async with Engine(settings_for(server), tools=[fetch]) as engine:
            first = asyncio.create_task(engine.answer(job, listen))
            await held.wait()
            first.cancel()
            with pytest.raises(asyncio.CancelledError):
                await first
        async with Engine(settings_for(server), tools=[fetch]) as engine:
            answer = await engine.answer(job)
            again = await engine.answer(job)

    assert runs == {"slow": 2, "fast": 1}
    assert (answer.answer, answer.steps, answer.usage.output_tokens) == ("done", 3, 60)
    assert (again.answer, again.usage.output_tokens) == ("done", 60)
    assert "variables" in text_of(server.bodies[2]["messages"][-1])


async def test_a_question_that_ended_with_no_answer_starts_afresh(tmp_path):
    nothing = call("emit_final_answer", answer="")
    steps = ["Hm.", nothing, "Hm.", nothing, "Pell.", call("emit_final_answer", answer="Pell")]
    with Scripted(*steps, formatter=None) as server:
        async with Engine(settings_for(server)) as engine:
            job = Job("Where?", folder=tmp_path / "job")
            assert (await engine.answer(job)).status == "failed"
            assert (await engine.answer(job)).answer == "Pell"
    assert len(server.bodies[4]["messages"]) == 2


@pytest.mark.slow
def test_a_thorough_question_survives_a_kill():
    asked, killed = Counter(), threading.Event()
    in_flight = threading.Barrier(3, timeout=120)

    def model(body):
        name, seen = body["model"], len(results(body))
        if "the judge" in text_of(body["messages"][0]):
            return "13"
        asked[name, seen] += 1
        if not seen:
            return call("calculate", expression="6+7")
        if name != "a" and not killed.is_set():
            in_flight.wait()
            killed.wait(120)
        return "13" if name == "c" else "12"

    with Scripted(always=model) as server:
        options = {"env": os.environ | server.environ | {"MODEL_ID": "a,b,c"}, "text": True}
        command = [sys.executable, "-c", THOROUGH_JOB]
        with subprocess.Popen(command, **options) as process:
            in_flight.wait()
            process.kill()
        killed.set()
        resumed = subprocess.run(command, capture_output=True, check=True, **options)

    assert '"answer":"13"' in resumed.stdout
    assert '"candidates":["12","12","13"]' in resumed.stdout
    assert [asked[name, 0] for name in "abc"] == [1, 1, 1]
    assert [asked[name, 1] for name in "bc"] == [2, 2]


async def test_a_job_waits_for_quota_to_format_its_answer(tmp_path):
    broke = Reply({"error": {"message": "no credit", "type": "insufficient_quota"}}, 429)
    steps = ["Answer: It is about 5 km", broke, call("emit_final_answer", answer="5")]
    job, outcomes = Job("How far?", folder=tmp_path / "job"), []
    with Scripted(*steps, formatter=None) as server:
        for home in ("first", "second"):
            async with Engine(settings_for(server, {"home": tmp_path / home})) as engine:
                answer = await engine.answer(job)
            outcomes.append((answer.status, answer.answer))
    assert outcomes == [("out_of_quota", None), ("answered", "5")]


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (str(2**64), str(2**64)),
        ("[" * 40 + "]" * 40, "[[[]]]"),
        ("[" * 300 + "]" * 300, "nested more than"),
        ("[" * 900 + "]" * 900, "Error"),
        ("9" * 5000, "Error"),
    ],
    ids=["2**64", "40 deep", "300 deep", "900 deep", "5000 digits"],
)
async def test_any_argument_can_be_checkpointed_and_traced(tmp_path, value, shown):
    def echo(value):
        """Repeats."""
        return str(value)

    job, trace = Job("Q?", folder=tmp_path / "job"), []
    refusal = Reply({"error": {"message": "not allowed"}}, 400)
    with Scripted(call("echo", f'{{"value": {value}}}'), refusal, "done") as server:
        for answer in (None, "done"):
            async with Engine(settings_for(server), tools=[echo]) as engine:
                assert (await engine.answer(job, trace.append)).answer == answer
    assert shown in results(server.bodies[2])[0]
    assert [type(event).model_validate_json(event.model_dump_json()) for event in trace] == trace


@pytest.mark.slow
async def test_checkpoints_hold_each_result_once(tmp_path):
    def page(number: int) -> str:
        """A page."""
        return f"Page {number}. " * 100

    with Scripted(*(call("page", number=number) for number in range(55)), "done") as server:
        async with Engine(settings_for(server, {"limits.steps": 99}), tools=[page]) as engine:
            await engine.answer(Job("Q?", folder=tmp_path))
    with closing(sqlite3.connect(tmp_path / "checkpoints.sqlite")) as stored:
        assert "".join(stored.iterdump()).count(page(1).encode().hex().upper()) == 1
