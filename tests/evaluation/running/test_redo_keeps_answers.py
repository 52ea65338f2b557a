"""A task's answer counts until a redo has another, and `--redo wrong` goes by the user's rule."""

import csv
import json
import signal
from pathlib import Path

import pytest

from gaia_agent import evaluate
from gaia_agent.evaluation import open_run
from tests.evaluation.helpers import (
    NO_CREDIT,
    REFUSAL,
    adder,
    environ_for,
    lines,
    stalled,
    sums,
    write_tasks,
)
from tests.support.course import CourseStandIn
from tests.support.scripted import Scripted, call, gaia

RUN = ("run", "tasks.jsonl", "--out", "run", "--workers", "1")
REDO = ("--redo", "t0,t1")
KEPT = "The earlier answer counts, as the new try has none yet: t0"
NEAR = "def score(answer, expected):\n    return abs(int(answer) - int(expected)) <= 1\n"


def redo_without_an_answer(command, ending):
    if isinstance(ending, signal.Signals):
        with stalled(*RUN, *REDO) as process:
            process.send_signal(ending)
            process.wait(120)
    else:
        with Scripted(always=lambda _: ending) as model:
            code, _, err = command(*RUN, *REDO, environ=environ_for(model))
        assert code
        assert KEPT in err


@pytest.mark.slow
@pytest.mark.parametrize(
    "ending",
    [REFUSAL, NO_CREDIT, signal.SIGINT, signal.SIGKILL],
    ids=["failed", "out of quota", "stopped", "killed"],
)
def test_the_earlier_answer_counts_until_a_new_one_exists(command, ending):
    write_tasks(sums(2, 0))
    with Scripted(always=adder) as model:
        command(*RUN, environ=environ_for(model))
        command("run", "tasks.jsonl", "--out", "other", environ=environ_for(model))
    redo_without_an_answer(command, ending)

    scored = json.loads(gaia("score", "run", "--json").stdout)
    assert (scored["correct"], scored["finished"]["total"], scored["incomplete"]) == (2, 2, False)
    assert KEPT in str(scored["notes"])
    listed = [line.partition("  <-")[0] for line in command("show", "run")[1].splitlines()]
    assert listed == ["t0  answered  100", "t1  answered  101"]
    compared = json.loads(command("compare", "other", "run", "--json")[1])
    assert (compared["lost"], compared["second"]["correct"]) == ([], 2)
    for form in ("leaderboard", "messages", "csv"):
        command("export", "run", "--format", form)
    assert [line["model_answer"] for line in lines("run/leaderboard.jsonl")] == ["100", "101"]
    assert [line["correct"] for line in lines("run/messages.jsonl")] == [True, True]
    table = csv.DictReader(Path("run/tasks.csv").read_text().splitlines())
    assert [row["correct"] for row in table] == ["True", "True"]
    command("report", "run")
    assert Path("run/report.html").read_text().count(">right<") == 2
    assert command("merge", "run", "--out", "merged")[0] == 0
    assert json.loads(command("score", "merged", "--json")[1])["correct"] == 2

    with Scripted("7", "8") as model:  # a plain resume finishes the same tries
        assert command(*RUN, environ=environ_for(model))[0] == 0
    results = open_run("run").results.values()
    assert [(one.try_number, one.answer) for one in results] == [(2, "7"), (2, "8")]


def test_a_failed_redo_submits_the_earlier_answer_and_can_be_given_up(command):
    words = ("run", "course", "--out", "run")
    with Scripted(adder, REFUSAL) as model, CourseStandIn(sums(1, 0)) as course:
        environ = environ_for(model, course)
        command(*words, environ=environ)
        command(*words, "--redo", "t0", environ=environ)
        form = ("--username", "ada", "--code-url", "https://example.org/code", "--yes")
        _, out, err = command("submit", "run", *form, environ=environ)
        assert "Score: 100%" in out
        assert KEPT in err
        command("restore", "run", "t0")
        assert command(*words, environ=environ)[0] == 0  # with no call to the model


@pytest.mark.slow
def test_a_run_is_not_merged_during_a_redo(command):
    write_tasks(sums(2, 0))
    with Scripted(always=adder) as model:
        command(*RUN, environ=environ_for(model))
    with stalled(*RUN, *REDO):
        assert "still running" in command("merge", "run", "--out", "merged")[2]
        assert json.loads(command("score", "run", "--json")[1])["finished"]["correct"] == 2


@pytest.fixture
def redone(command):
    """Of three answers, one is exact, one near and one far. Gives the tasks that a redo takes."""
    write_tasks(sums(3, 0))
    Path("near.py").write_text(NEAR)
    with Scripted("100", "102", "7") as model:
        command(*RUN, environ=environ_for(model))

    def redone(*words):
        with Scripted(always=lambda _: "0") as model:
            code, _, err = command(*RUN, "--redo", "wrong", *words, environ=environ_for(model))
        assert code == 0, err
        return open_run("run").redone

    return redone


def test_redo_wrong_takes_a_scorer(redone):
    assert redone("--scorer", "near.py") == ["t2"]


def test_redo_wrong_goes_by_the_scorer_that_the_run_was_scored_with(command, redone):
    command("score", "run", "--scorer", "near.py")
    Path("near.py").unlink()
    assert redone() == ["t2"]
    assert "no verdict: t2" in command(*RUN, "--redo", "wrong")[2]
    assert redone("--rule", "leaderboard") == ["t1", "t2"]


def test_grading_takes_the_place_of_the_scorer(command, redone):
    command("score", "run", "--scorer", "near.py")
    with Scripted(always=lambda _: call("emit_grade", correct=False, reason="")) as model:
        command("score", "run", "--rule", "judge", environ=environ_for(model))
    assert redone() == ["t1", "t2"]


@pytest.mark.usefixtures("redone")
def test_evaluate_redoes_by_its_scorer_and_keeps_the_earlier_answer(monkeypatch):
    with Scripted(REFUSAL) as model:
        for name, value in environ_for(model).items():
            monkeypatch.setenv(name, value)
        scored = evaluate("tasks.jsonl", "run", redo="wrong", scorer="near.py")
    assert [task.answer for task in scored.tasks] == ["100", "102", "7"]
    assert open_run("run").redone == ["t2"]


def test_a_scorer_without_redo_wrong_is_refused(command):
    code, _, err = command(*RUN, "--scorer", "near.py")
    assert (code, "go with --redo wrong" in err) == (2, True)
