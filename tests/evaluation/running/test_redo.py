import json
from pathlib import Path

import pytest

from gaia_agent.errors import UsageError
from gaia_agent.evaluation import open_run, restore_try, score
from tests.evaluation.helpers import (
    DOLLAR_A_CALL,
    NO_CREDIT,
    adder,
    answers,
    environ_for,
    run,
    settings_for,
    sums,
    write_tasks,
)
from tests.support.scripted import Scripted, call, results


@pytest.mark.slow
def test_wrong_tasks_are_redone_from_the_start_and_the_first_try_is_told(command):
    write_tasks(sums(3, 0))
    words = ("run", "tasks.jsonl", "--out", "run", "--workers", 1)
    with Scripted(adder, call("calculate", expression="3 + 4"), "7", adder) as model:
        environ = environ_for(model, **DOLLAR_A_CALL)
        command(*words, "--limit", 2, environ=environ)
        assert command(*words, "--redo", "wrong", environ=environ)[0] == 0
        assert "no task to run" in command(*words, "--redo", "wrong", environ=environ)[1]
    assert results(model.bodies[-2]) == []
    scored = json.loads(command("score", "run", "--json")[1])
    assert (scored["total"], scored["correct"], scored["redone"]) == (2, 2, 1)
    assert (scored["first_try"]["correct"], scored["usage"]["cost_usd"]) == (1, 7)
    assert "first try was 1/2" in command("score", "run")[1]

    assert "Try 1 of t1 now counts: 7" in command("restore", "run", "t1")[1]
    restored = open_run("run")
    assert [one.answer for one in restored.tries["t1"]] == ["7", "101"]
    assert "3 + 4" in str(restored.events("t1"))
    assert "3 + 4" not in str(restored.events("t1", 2))
    scored = score(restored, settings_for())
    assert (scored.correct, scored.redone, scored.usage.cost_usd) == (1, 1, 7)
    assert command("restore", "run", "t1")[0] == 2
    assert restore_try(Path("run"), "t1", 2).answer == "101"


def test_an_ungraded_answer_is_named_when_redo_passes_it_over(command):
    write_tasks(sums(1, 0))
    words = ("run", "tasks.jsonl", "--out", "run")
    with Scripted("7") as model:
        command(*words, environ=environ_for(model))
        Path("run/grades.jsonl").touch()  # as a grading that ran out of quota leaves it
        err = command(*words, "--redo", "wrong", environ=environ_for(model))[2]
    assert "no verdict: t0" in err


async def test_a_task_outside_the_selection_is_named_when_it_is_not_redone():
    write_tasks(sums(2, 0))
    updates = []
    with Scripted(always=adder) as model:
        await run(settings_for(model))
        await run(settings_for(model), ids=["t0"], redo=["t0", "t1"], listener=updates.append)
    assert any("does not select them: t1" in str(update) for update in updates)


async def test_an_interrupted_redo_resumes_and_pays_for_no_third_try():
    write_tasks(sums(4, 0))
    ids = ["t0", "t1", "t2", "t3"]
    with Scripted("a", "b", "c", "d", adder, NO_CREDIT) as model:
        settings = settings_for(model, runs__workers=1)
        await run(settings)
        stopped = await run(settings, redo=ids)
    assert answers(stopped) == {"t0": "100", "t1": "b", "t2": "c", "t3": "d"}
    restore_try(Path("run"), "t3")
    with Scripted(adder, adder) as model:
        outcome = await run(settings_for(model), redo=ids[:3])
        assert (await run(settings_for(model))).results == []
    assert answers(outcome) == {"t0": "100", "t1": "101", "t2": "102", "t3": "d"}
    assert [len(outcome.run.tries[name]) for name in ids] == [2, 2, 2, 1]


async def test_the_cap_counts_every_try():
    write_tasks(sums(1, 0))
    with Scripted("a", "b") as model:
        settings = settings_for(model, runs__usd=4, **DOLLAR_A_CALL)
        await run(settings)
        await run(settings, redo=["t0"])
        outcome = await run(settings, redo=["t0"])
    assert (outcome.stop.cause, outcome.progress.usd, answers(outcome)) == ("cap", 4, {"t0": "b"})


async def test_a_redo_that_cannot_be_meant_is_refused():
    write_tasks([sums(1, 0)[0] | {"Final answer": "?"}])
    with Scripted("a") as model:
        await run(settings_for(model))
    for options, words in [
        ({"redo": ["t0"], "out": "new"}, "holds no run"),
        ({"redo": ["t0"], "fresh": True}, "cannot go with"),
        ({"redo": ["t9"]}, "No task has the id"),
        ({"redo": ["wrong"]}, "hidden"),
    ]:
        with pytest.raises(UsageError, match=words):
            await run(settings_for(model), **options)
    assert not open_run("run").manifest.redos
