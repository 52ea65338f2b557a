import asyncio
import errno
import json
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from os import environ as inherited
from pathlib import Path

import pytest

from gaia_agent.errors import UsageError
from gaia_agent.evaluation import RunProgress, TaskResult, open_run, review, score
from gaia_agent.util.json_lines import JsonLines
from tests.evaluation.helpers import (
    DOLLAR_A_CALL,
    NO_CREDIT,
    REFUSAL,
    adder,
    answers,
    environ_for,
    lines,
    question_in,
    run,
    settings_for,
    sums,
    write_tasks,
)
from tests.support.course import task
from tests.support.scripted import Scripted, call, is_formatter, results


def asked(model):
    return [question_in(body).splitlines()[0] for body in model.bodies if not is_formatter(body)]


@pytest.mark.slow
async def test_a_run_is_stored_and_the_same_command_pays_nothing_twice():
    write_tasks(sums(4))
    updates = []
    with Scripted(always=adder) as model:
        first = await run(settings_for(model), limit=3, listener=updates.append)
        assert len(model.bodies) == 9
        second = await run(settings_for(model))
        assert len(model.bodies) == 12
    assert first.exit_code == second.exit_code == 0
    assert answers(second) == {"t0": "100", "t1": "101", "t2": "102", "t3": "103"}
    assert len(lines("run/results.jsonl")) == 4
    assert {"task_id", "answer", "status", "usage"} <= set(lines("run/results.jsonl")[0])
    assert sum(isinstance(update, TaskResult) for update in updates) == 3
    assert any(isinstance(update, RunProgress) and update.seconds_left for update in updates)
    assert [line.state for line in review(second.run, ["t3"])] == ["saved"] * 3 + ["answered"]


async def test_five_crashes_stop_no_other_task_and_all_ten_count(monkeypatch):
    from gaia_agent.agent.engine import Engine

    answer = Engine.answer

    async def crashing(engine, job, *rest, **options):
        if int(job.question.split()[1]) >= 5:
            raise RuntimeError("boom")
        return await answer(engine, job, *rest, **options)

    monkeypatch.setattr(Engine, "answer", crashing)
    write_tasks([sums(1, 0)[0] | {"Final answer": "other"}, *sums(10, 0)[1:]])
    with Scripted(always=adder) as model:
        outcome = await run(settings_for(model))
    scored = score(outcome.run, settings_for())
    assert (len(lines("run/results.jsonl")), scored.accuracy, outcome.exit_code) == (10, 0.4, 1)
    assert [(e.answer, e.error) for e in scored.errors] == [(None, "RuntimeError: boom")] * 5


@pytest.mark.slow
def test_no_credit_from_task_four_of_twenty(command):
    write_tasks(sums(20, 0))
    words = ("run", "tasks.jsonl", "--out", "run", "--workers", 1)
    with Scripted(adder, adder, adder, NO_CREDIT) as model:
        code, out, err = command(*words, environ=environ_for(model))
    assert (code, err.count("gaia: "), err.count("out_of_quota")) == (3, 1, 1)
    assert "the same command resumes" in err
    assert out.startswith("3 of 20 tasks have an answer")
    with Scripted(always=adder) as model:
        assert command(*words, environ=environ_for(model))[0] == 0
    assert asked(model) == [row["Question"] for row in sums(20, 0)[3:]]


async def test_a_failed_task_resumes_from_its_last_step():
    write_tasks(sums(1, 2))
    with Scripted(adder, adder, REFUSAL) as model:
        assert (await run(settings_for(model))).results[0].status == "failed"
    with Scripted(adder) as model:
        assert answers(await run(settings_for(model))) == {"t0": "100"}
    assert len(results(model.bodies[0])) == 2


@pytest.mark.slow
async def test_the_dollar_cap_holds_over_resumes_and_wastes_no_call():
    write_tasks(sums(3, 3))
    with Scripted(always=adder) as model:

        async def capped(usd):
            return await run(settings_for(model, runs__usd=usd, runs__workers=1, **DOLLAR_A_CALL))

        first = await capped(7)
        assert (first.stop.cause, first.progress.usd, first.exit_code) == ("cap", 7, 3)
        assert [result.status for result in first.results] == ["answered", "cancelled"]
        assert (await capped(7)).results == []
        last = await capped(100)
    assert (last.progress.answered, last.progress.usd, len(model.bodies)) == (3, 15, 15)
    assert score(last.run, settings_for()).usage.cost_usd == 15


@pytest.mark.slow
async def test_a_second_run_on_the_folder_is_refused_and_a_cancelled_one_resumes():
    write_tasks(sums(1))
    reached, released = threading.Event(), threading.Event()

    def stall(body):
        reached.set()
        released.wait(60)
        return "too late"

    with Scripted(adder, stall, adder) as model:
        first = asyncio.create_task(run(settings_for(model)))
        await asyncio.to_thread(reached.wait, 60)
        with pytest.raises(UsageError, match="already running"):
            await run(settings_for(model), fresh=True)
        first.cancel()
        with pytest.raises(asyncio.CancelledError):
            await first
        released.set()
        assert open_run("run").results["t0"].status == "cancelled"
        assert answers(await run(settings_for(model))) == {"t0": "100"}


@pytest.mark.slow
async def test_fresh_sets_the_old_run_aside_unless_the_command_is_wrong():
    write_tasks(sums(1, 0))
    with Scripted("old", "new") as model:
        await run(settings_for(model))
        with pytest.raises(UsageError, match="selects no task"):
            await run(settings_for(model), fresh=True, level=3)
        outcome = await run(settings_for(model), fresh=True)
    assert answers(outcome) == {"t0": "new"}
    [aside] = outcome.run.folder.path.resolve().parent.glob("*.old-*")
    assert open_run(aside).results["t0"].answer == "old"


@pytest.mark.parametrize("cut", [1, 40])
async def test_a_half_written_last_line_loses_nothing(cut):
    write_tasks(sums(3, 0))
    with Scripted(adder, adder, adder) as model:
        await run(settings_for(model), limit=2)
        path = Path("run/results.jsonl")
        path.write_bytes(path.read_bytes()[:-cut])
        assert len(open_run("run").results) == (2 if cut == 1 else 1)
        await run(settings_for(model))
    assert sorted(line["answer"] for line in lines(path)) == ["100", "101", "102"]


async def test_a_full_disk_stops_the_run_and_loses_nothing(monkeypatch):
    append = JsonLines.append

    def filling(lines_file, value, **options):
        if lines_file.path.name == "results.jsonl" and value["task_id"] == "t1":
            with lines_file.path.open("ab") as file:
                file.write(b'{"task_id": "t1", "ans')
            raise OSError(errno.ENOSPC, "No space left on device")
        append(lines_file, value, **options)

    write_tasks(sums(3, 0))
    with Scripted(adder, adder, adder) as model:
        with monkeypatch.context() as patch:
            patch.setattr(JsonLines, "append", filling)
            stopped = await run(settings_for(model, runs__workers=1))
        assert (answers(stopped), stopped.exit_code) == ({"t0": "100"}, 1)
        assert "No space left" in stopped.stop.message
        await run(settings_for(model, runs__workers=1))
    assert [line["answer"] for line in lines("run/results.jsonl")] == ["100", "101", "102"]


async def test_a_failure_on_a_nearly_full_disk_stops_the_run():
    write_tasks(sums(3, 0))
    with Scripted(adder, REFUSAL) as model:
        outcome = await run(settings_for(model, runs__workers=1, runs__least_free_mb=1e12))
    assert (outcome.stop.cause, answers(outcome)) == ("disk", {"t0": "100", "t1": None})


async def test_the_manifest_has_the_setup_and_its_changes_but_no_secret(tmp_path):
    write_tasks(sums(2, 0))
    secrets = {
        "models__custom__api_key": "sk-hush-1234567890",
        "web__contact": "hush@mail.example",
        "mcp__servers": {"notes": {"command": "absent", "args": ["--token", "hush", "--key=hush"]}},
        "course__url": "none://me:hush@host/?api_key=hush",
    }
    with Scripted(always=adder) as model:
        await run(settings_for(model, **secrets), limit=1)
        outcome = await run(settings_for(model, limits__tool_seconds=7, **secrets))
    text = Path("run/manifest.json").read_text()
    manifest = json.loads(text)
    assert manifest["format_version"] == 1
    assert manifest["product_version"]
    assert manifest["models"]["solver"] == ["custom:scripted"]
    assert "playbook" in str(manifest["prompt_hashes"])
    assert manifest["source"]["revision"].startswith("sha256:")
    assert manifest["settings"]["web"]["grounded"] is False
    [resume] = manifest["resumes"]
    assert resume["changes"] == {"settings.limits.tool_seconds": {"before": 180, "after": 7}}
    assert "different settings: limits.tool_seconds" in score(outcome.run, settings_for()).notes[0]
    assert str(tmp_path) not in text
    assert not [p for p in Path("run").rglob("*") if p.is_file() and b"hush" in p.read_bytes()]


async def test_a_folder_is_never_mixed_with_other_tasks():
    with Scripted("100") as model:
        await run(settings_for(model), write_tasks(sums(1, 0)))
        with pytest.raises(UsageError, match="a run of other tasks"):
            await run(settings_for(model), write_tasks([task("z", "Other?")], "other.jsonl"))
        with pytest.raises(UsageError, match=r"has changed \(t0\)"):
            await run(settings_for(model), write_tasks([task("t0", "Reworded?")]))
        Path("mine/traces").mkdir(parents=True)
        with pytest.raises(UsageError, match="is not a run"):
            await run(settings_for(model), out="mine")
        Path("site").mkdir()
        Path("site/manifest.json").write_text('{"name": "A web app"}')
        with pytest.raises(UsageError, match="is not a run"):
            await run(settings_for(model), out="site", fresh=True)
        corrected = await run(
            settings_for(model), write_tasks([sums(1, 0)[0] | {"Final answer": "1"}])
        )
    assert score(corrected.run, settings_for()).correct == 0


async def test_a_missing_attachment_calls_no_model_until_it_is_there():
    write_tasks([task("a", "What does it say?", "unknown", file_name="note.txt")])
    with Scripted("kettle") as model:
        outcome = await run(settings_for(model))
        [result] = outcome.results
        assert (result.status, result.answer, model.bodies) == ("attachment_missing", "unknown", [])
        assert "line 1, names note.txt" in result.error
        assert score(outcome.run, settings_for()).correct == 0
        Path("note.txt").write_text("A tin kettle.")
        assert answers(await run(settings_for(model))) == {"a": "kettle"}
    assert "A tin kettle." in question_in(model.bodies[0])


async def test_random_tasks_never_repeat_while_others_wait():
    write_tasks(sums(3, 0))
    with Scripted(adder, adder, adder) as model:
        for _ in range(4):
            outcome = await run(settings_for(model), at_random=True)
    assert len(outcome.run.answered) == 3


class ToleratesKilledClient(Scripted):
    """A kill can fall between a request's headers and its body."""

    def answer(self, request):
        whole = len(request.body) == int(request.headers.get("Content-Length", 0))
        return super().answer(request) if whole else REFUSAL


@pytest.mark.slow
def test_a_run_killed_at_random_moments_answers_each_task_once_and_replays(command):
    tasks, workers, kills, chance = 12, 3, 4, random.Random(6)
    write_tasks(sums(tasks, 3))
    words = ["run", "tasks.jsonl", "--out", "run", "--workers", str(workers)]
    with ToleratesKilledClient(always=adder) as model:
        for _ in range(kills):
            moment = len(model.requests) + chance.randint(2, 11)
            with subprocess.Popen(
                [sys.executable, "-m", "gaia_agent", *words], env=inherited | environ_for(model)
            ) as process:
                while len(model.requests) < moment:
                    assert process.poll() is None
                    time.sleep(0.001)
                time.sleep(chance.uniform(0, 0.01))
                process.kill()
        assert command(*words, environ=environ_for(model))[0] == 0
    wanted = {f"t{n}": str(n + 100) for n in range(tasks)}
    stored = lines("run/results.jsonl")
    assert Counter((line["task_id"], line["answer"]) for line in stored) == Counter(wanted.items())
    assert len(model.bodies) <= tasks * 5 + kills * workers

    replay = ("run", "tasks.jsonl", "--out", "again", "--replay", "run")
    code, out, _ = command(*replay, environ=environ_for())
    assert (code, "12 followed the recording" in out) == (0, True)
    assert {line["task_id"]: line["answer"] for line in lines("again/results.jsonl")} == wanted


@pytest.mark.parametrize(
    ("changes", "times"),
    [({}, 1), ({"examples__enabled": False}, 0), ({"models__custom__profile": "compact"}, 0)],
)
async def test_retrieval_is_prepared_once_if_examples_will_be_used(monkeypatch, changes, times):
    prepared = []

    async def prepare(retrieval, meter):
        prepared.append(meter)

    monkeypatch.setattr("gaia_agent.retrieval.facade.Retrieval.prepare", prepare)
    write_tasks(sums(2, 0))
    with Scripted("100", "101") as model:
        lexical = {"retrieval__dense": False, "retrieval__rerank": False}
        await run(settings_for(model, **{"examples__enabled": True} | lexical | changes))
    assert len(prepared) == times


async def test_a_resumed_task_is_told_of_its_lost_variables_and_still_replays():
    write_tasks(sums(1))
    steps = (call("python", code="x = 100; open('x.txt', 'w').write(str(x))"), REFUSAL)
    with Scripted(*steps, call("python", code="open('x.txt').read()"), "100") as model:
        for _ in range(2):
            await run(settings_for(model, sandbox__mode="process"))
    assert "variables" in model.bodies[2]["messages"][-1]["content"]
    assert "100" in results(model.bodies[3])[-1]
    assert answers(await run(settings_for(), out="again", replay="run")) == {"t0": "100"}


async def test_a_practice_run_replays_and_is_not_resumed_under_another_seed():
    with Scripted("kettle") as model:
        first = await run(settings_for(model), "practice", limit=1)
        with pytest.raises(UsageError, match="seed 1, not edition 1, seed 2"):
            await run(settings_for(model, practice__seed=2), "practice", limit=1)
    assert answers(await run(settings_for(), "practice", "again", replay="run")) == answers(first)
