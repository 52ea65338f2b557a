"""The Course and Runs tabs, through the web UI's routes."""

import asyncio
import re
import shutil
import threading
from pathlib import Path

import pytest

from gaia_agent.evaluation import open_run
from gaia_agent.events import Withheld
from tests.evaluation.helpers import (
    NO_CREDIT,
    REFUSAL,
    adder,
    question_in,
    run,
    settings_for,
    sums,
    write_tasks,
)
from tests.support.course import CourseStandIn
from tests.support.scripted import Scripted
from tests.support.server import Reply
from tests.ui.serving import callers, until

PRICES = {"models__custom__input_usd": 0, "models__custom__output_usd": 50_000}  # $1 a call
TABLE = ("all", "", "")
LINK = "https://example.org/code"


def words(markup):
    return " ".join(re.sub("<[^>]+>", " ", markup).split())


def failing(number, how):
    return lambda body: how if f"Add {number} " in question_in(body) else adder(body)


@pytest.mark.slow
def test_a_run_is_scored_compared_and_traced():
    write_tasks(sums(3, steps=0))
    with Scripted(always=failing(0, "7")) as model:
        asyncio.run(run(settings_for(model), out="runs/old"))
        model.always = failing(2, REFUSAL)
        asyncio.run(run(settings_for(model, **PRICES), out="runs/new <i>"))
    open_run("runs/new <i>").folder.trace("t1").write(Withheld(url="a.test", reason="its id"))
    shutil.copytree("runs/old", "outside")
    Path("runs/broken").mkdir()
    Path("runs/broken/manifest.json").write_text("{")

    with callers(settings_for()) as new:
        ada = new()
        markup = ada("show_run", "new <i>", "old", "leaderboard", *TABLE)
        assert "new <i>" not in markup
        for fact in (
            "Score 66.7% 2 of 3",
            "Cost $4.00",
            "Costliest tasks t",
            "Level 1 1/1 = 100.0%",
            "Level 3 0/1 = 0.0%",
            "answered 2 failed 1 flagged 1",
            "a.test was withheld: its id",
            "won 1 and lost 1 against old",
            "t0 won 7 100 100",
            "t2 lost 102 (failed) 102",
        ):
            assert fact in words(markup)
        assert "Answer 7" in words(ada("open_trace", "old", "course", event={"task": "t0"}))
        assert "Expected: 100" in words(ada("open_trace", "old", "course", event={"task": "t0"}))
        assert "is damaged" in ada("show_run", "broken", "", "leaderboard", *TABLE)
        assert "no longer there" in ada("open_trace", "../outside", "course", event={"task": "t0"})


@pytest.mark.slow
def test_submitting_follows_the_rules_of_the_command():
    model = Scripted(always=failing(1, REFUSAL))
    course = CourseStandIn(sums(2, steps=0), troubles={"/submit": [Reply({"detail": "No"}, 400)]})
    with model, course, callers(settings_for(model, course)) as new:
        ada = new()
        assert "No runs yet" in ada("show_run", None, "", "course", *TABLE)
        assert "nothing to submit" in ada("make_plan", "ada", LINK, False)
        assert "Give a task" in ada("start_one", " ")
        ada("start_one", "nowhere")
        assert "No task has the id" in ada.settled("show_course")
        ada("start")
        assert "1 of 2 answered, 1 failed" in ada.settled("show_course")

        assert "is not a user name" in ada("make_plan", "", LINK, True)
        assert "Fill in the code link" in ada("make_plan", "ada", "", True)
        assert "Send even if some have no answer" in ada("make_plan", "ada", LINK, False)
        assert "This click sent nothing" in ada("send_plan")
        assert "they count as wrong" in ada("make_plan", "ada", LINK, True)
        ada("send_plan")
        assert "answered 400 (No)" in ada.settled("show_course")
        ada("send_plan")
        assert "Sent as ada. Score: 50%" in ada.settled("show_course")
        assert "Sent as ada. Score: 50%" in ada("send_plan")
        assert "Best score as ada: 50%" in words(new()("show_course"))
        assert [sent["answers"] for sent in course.submissions] == [
            [{"task_id": "t0", "submitted_answer": "100"}]
        ]


def test_a_running_course_is_neither_started_twice_nor_cleared_but_can_be_stopped():
    go_on = threading.Event()
    model = Scripted(always=lambda _: go_on.wait(120) and NO_CREDIT)
    course = CourseStandIn(sums(2))
    with model, course, callers(settings_for(model, course, runs__workers=1)) as new:
        ada = new()
        ada("start")
        until(lambda: model.bodies)
        assert "The course is running" in new()("start")
        assert "The course is running" in ada("set_aside")
        ada("stop_course")
        assert "Stopped" in ada.settled("show_course")
        assert len(model.bodies) == 1
        go_on.set()
        ada("start")
        assert "running again resumes" in ada.settled("show_course")
