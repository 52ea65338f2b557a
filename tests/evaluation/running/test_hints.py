"""`--redo ID --hint TEXT`: the model gets the hint, and every figure says so."""

import csv
import json
from pathlib import Path

import pytest

from gaia_agent.errors import UsageError
from gaia_agent.evaluation import open_run, restore_try, score
from tests.evaluation.helpers import (
    DOLLAR_A_CALL,
    NO_CREDIT,
    adder,
    environ_for,
    lines,
    question_in,
    run,
    settings_for,
    sums,
    write_tasks,
)
from tests.support.scripted import Scripted, results

HINT = "Carry the one."
MARK = "Tried with a hint: 1 of the tasks (t0)."


def needs_the_hint(body):
    return adder(body) if f"Hint: {HINT}" in question_in(body) else "7"


@pytest.mark.slow
def test_a_hinted_try_is_marked_in_scores_and_exports(command):
    write_tasks(sums(2, 0))
    with Scripted(always=needs_the_hint) as model:
        words, environ = ("run", "tasks.jsonl", "--out", "run"), environ_for(model)
        command(*words, environ=environ)
        assert command(*words, "--redo", "t0", "--hint", HINT, environ=environ)[0] == 0
    scored = json.loads(command("score", "run", "--json")[1])
    assert (scored["correct"], scored["hinted"], scored["first_try"]["correct"]) == (1, 1, 0)
    assert [task["hint"] for task in scored["tasks"]] == [HINT, None]
    assert MARK in command("score", "run")[1]
    assert "100  (with a hint)" in command("show", "run")[1]
    assert f"Hint: {HINT}" in command("show", "run", "t0")[1]
    for form in ("leaderboard", "csv", "messages"):
        assert MARK in command("export", "run", "--format", form)[2]
    table = csv.DictReader(Path("run/tasks.csv").read_text("utf-8-sig").splitlines())
    assert [row.popitem() for row in table] == [("try_hint", HINT), ("try_hint", "")]
    assert [line["hint"] for line in lines("run/messages.jsonl")] == [HINT, None]

    replay = ("run", "tasks.jsonl", "--out", "again", "--replay", "run")
    assert "2 followed the recording" in command(*replay, environ=environ_for())[1]
    assert MARK in command("score", "again")[1]
    restore_try(Path("run"), "t0")
    assert "hint" not in command("score", "run")[1]


async def test_a_plain_resume_keeps_the_hint_and_a_later_redo_drops_it():
    write_tasks(sums(1, 0))
    with Scripted("7", NO_CREDIT, needs_the_hint, needs_the_hint) as model:
        settings = settings_for(model)
        await run(settings)
        await run(settings, redo=["t0"], hint=HINT)
        await run(settings)
        await run(settings, redo=["t0"])
    tries = open_run("run").tries["t0"]
    assert [(one.answer, one.hint) for one in tries] == [("7", None), ("100", HINT), ("7", None)]


@pytest.mark.parametrize(("again", "tries", "steps_kept"), [("First.", 2, 1), (HINT, 3, 0)])
async def test_only_another_hint_starts_an_interrupted_try_afresh(again, tries, steps_kept):
    write_tasks(sums(1))
    with Scripted("7", adder, NO_CREDIT) as model:
        await run(settings_for(model))
        await run(settings_for(model), redo=["t0"], hint="First.")
    with Scripted(always=adder) as model:
        done = (await run(settings_for(model), redo=["t0"], hint=again)).run
    assert (len(done.tries["t0"]), len(results(model.bodies[0]))) == (tries, steps_kept)
    assert done.results["t0"].hint == again
    assert again in question_in(model.bodies[0])


async def test_a_waiting_try_takes_the_newer_hint():
    write_tasks(sums(1, 0))
    with Scripted(always=needs_the_hint) as model:
        capped = settings_for(model, runs__usd=2, **DOLLAR_A_CALL)
        await run(capped)
        assert (await run(capped, redo=["t0"], hint="First.")).stop.cause == "cap"
        done = (await run(settings_for(model), redo=["t0"], hint=HINT)).run
    assert [(one.try_number, one.hint) for one in done.tries["t0"]] == [(1, None), (2, HINT)]


async def test_a_hinted_first_try_stays_out_of_the_first_try_figure():
    write_tasks(sums(2, 0))
    with Scripted(always=adder) as model:
        await run(settings_for(model), ids=["t1"])
        done = (await run(settings_for(model), redo=["t0"], hint=HINT)).run
    scored = score(done, settings_for())
    assert (scored.correct, scored.hinted, scored.first_try.correct) == (2, 1, 1)


@pytest.mark.parametrize(
    ("options", "words"),
    [({"hint": HINT}, "goes with --redo"), ({"hint": " ", "redo": ["t0"]}, "hint is empty")],
)
async def test_a_hint_that_cannot_be_meant_is_refused(options, words):
    write_tasks(sums(1, 0))
    with pytest.raises(UsageError, match=words):
        await run(settings_for(), **options)
