"""The Course tab when the course API or the dataset is slow, fails or changes its replies."""

import ast
import os
import socket
import threading
from pathlib import Path

import pytest

from gaia_agent.cli.common import settings_loader
from gaia_agent.project.new import write_project
from gaia_agent.settings import Settings
from gaia_agent.settings.layers import dotenv
from gaia_agent.ui import rendering
from gaia_agent.ui.course.submitting import Form, save_form, saved_form
from tests.evaluation.helpers import DOLLAR_A_CALL, adder, environ_for, settings_for, sums
from tests.support.course import TOKEN, CourseStandIn, DatasetStandIn, task
from tests.support.scripted import Scripted, call, offered, results
from tests.support.server import Reply
from tests.ui.serving import callers

LINK = "https://example.org/code"
ARRIVED = "may have arrived"


def stall(server, path):
    """Holds requests for a path until the returned event is set."""
    handle, release = server.handle, threading.Event()
    server.handle = lambda r: (path in r.path and release.wait(120), handle(r))[1]
    return release


def ran(caller, name="start", *data, **options):
    caller(name, *data, **options)
    return caller.settled("show_course")


def sent(caller):
    caller("make_plan", "ada", LINK, True)
    return ran(caller, "send_plan")


@pytest.mark.slow
def test_each_way_a_submission_can_end_is_told():
    model, course = Scripted(always=adder), CourseStandIn(sums(1, steps=0))
    environ = {}
    with model, course, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))

        def load():
            return Settings.load(environ=environ_for(model, course) | environ)

        with callers(load(), load=load) as new:
            ada = new()
            ran(ada)
            for reply, words, may_have_arrived in [
                (Reply({"detail": "Slow down"}, 429), "answered 429 (Slow down)", False),
                (Reply("<html>Waking</html>", 504), "answered 504", True),
                (Reply("<html>Welcome</html>"), "other than its usual JSON", True),
                (Reply([50]), "other than its usual JSON", True),
                (Reply({"score": "50", "message": "<b>"}), "holds no score", False),
                (Reply({"score": True}), "holds no score", False),
            ]:
                course.troubles["/submit"] = [reply]
                shown = sent(ada)
                assert (words in shown, ARRIVED in shown) == (True, may_have_arrived)
                assert "note good" not in shown
                assert "Best score" not in shown

            release = stall(course, "/submit")
            environ["GAIA_COURSE__SECONDS"] = "0.2"
            assert ARRIVED in sent(ada)
            release.set()
            environ["GAIA_COURSE__URL"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
            environ["GAIA_COURSE__SECONDS"] = "60"
            shown = sent(ada)
            assert ("ConnectError" in shown, ARRIVED in shown) == (True, False)


@pytest.mark.slow
def test_questions_that_are_slow_fail_or_change_lose_no_answer():
    rows = sums(2, steps=0)
    model, course = Scripted(always=adder), CourseStandIn(rows[:1])
    with model, course, callers(settings_for(model, course)) as new:
        ada, release = new(), stall(course, "/questions")
        assert "Fetching the questions" in ada("start")
        assert "Stopped" in ran(ada, "stop_course")
        release.set()
        assert "1 of 1 answered" in ran(ada)

        course.troubles["/questions"] = [Reply("<html>Asleep</html>", 503)] * 4
        shown = ran(ada)
        assert ("It may be waking up" in shown, "1 of 1 answered" in shown) == (True, True)
        course.tasks = rows
        shown = ran(ada)
        assert ("It may be waking up" in shown, "2 of 2 answered" in shown) == (False, True)
        course.tasks = [task("t0", "Add 5 and 100 in 0 steps."), rows[1]]
        assert "Clear the saved progress to start over" in ran(ada)
        assert len(model.bodies) == 4


@pytest.mark.slow
def test_a_dataset_that_is_slow_fails_or_changes_is_named_and_costs_nothing():
    rows = [task("t0", "Add 0 and 100 in 0 steps.", "100", file_name="a.txt")]
    model, course = Scripted(always=adder), CourseStandIn(rows)
    dataset = DatasetStandIn({"validation": rows}, {"a.txt": b"words"})
    overrides = {"dataset__token": TOKEN, "dataset__tries": 1, "dataset__seconds": 3}
    with model, course, dataset, callers(settings_for(model, course, dataset, **overrides)) as new:
        ada, usual = new(), dataset.handle
        release = stall(dataset, "a.txt")
        assert "gave no whole reply (ReadTimeout)" in ran(ada)
        release.set()
        for reply, words in [
            (Reply({"error": "Down"}, 503), "answered 503 (Down). Try again later"),
            (Reply("<html>Sign in</html>"), "sent a web page in place of the file"),
        ]:
            dataset.handle = lambda _, reply=reply: reply
            shown = ran(ada)
            assert (words in shown, "make a read token" in shown) == (True, False)
        assert model.bodies == []
        dataset.handle = usual
        assert "1 of 1 answered" in ran(ada)


@pytest.mark.slow
def test_advice_names_the_tabs_controls_and_no_flag():
    write_project(Path())
    model, course = Scripted(always=adder), CourseStandIn(sums(2, steps=0))
    overrides = DOLLAR_A_CALL | {"runs__usd": 2, "runs__workers": 1}
    with model, course, callers(settings_for(model, course, **overrides)) as new:
        ada = new()
        capped = ran(ada)
        Path("prompt.md").write_text("Another line.")
        changed = ran(ada)
    assert "Raise runs.usd in your settings" in capped
    assert "project.prompt" in changed
    assert "“Run again”" in changed
    assert " --" not in capped + changed


def test_each_piece_of_advice_that_is_reworded_is_still_given():
    sources = (Path(rendering.__file__).parents[1] / "evaluation").rglob("*.py")
    nodes = (node for path in sources for node in ast.walk(ast.parse(path.read_bytes())))
    texts = " ".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    assert {advice for advice in rendering._UI_ADVICE if advice in texts} == {*rendering._UI_ADVICE}


@pytest.mark.slow
def test_a_question_uses_a_new_key_and_new_tools_without_a_restart():
    write_project(Path())
    with Scripted(always=lambda _: "7") as model:

        def load():
            return Settings.load(environ=dotenv() | environ_for(model))

        with callers(load(), load=load) as new:
            ada = new()
            ada.ask("Before?")
            Path(".env").write_text("LLM_API_KEY=a-new-key")
            ada.ask("With the key?")
            Path("tools.py").write_text("def broken(:")
            assert "tools.py, line 1: SyntaxError" in ada.send("Broken?").text
            Path("tools.py").write_text("def tide(): ...")
            ada.ask("With the tool?")
    asked = [each for each in model.requests if each.method == "POST"]
    keys = [each.headers.get("Authorization") == "Bearer a-new-key" for each in asked]
    assert keys == [False, True, True]
    assert ["tide" in offered(each.json) for each in asked] == [False, False, True]


@pytest.mark.slow
def test_a_tool_keeps_its_own_key_and_follows_changes_to_it(monkeypatch):
    write_project(Path())
    Path("tools.py").write_text(
        "import os, dotenv\n"
        "dotenv.load_dotenv()\n"
        "def tide(): return os.environ.get('TIDE_KEY', 'none')"
    )
    seen = []

    def use_the_tool(body):
        seen.extend(results(body))
        return "7" if results(body) else call("tide")

    with Scripted(always=use_the_tool) as model:
        monkeypatch.setattr(os, "environ", os.environ | environ_for(model))
        monkeypatch.setattr("gaia_agent.cli.logs.log_to_file", lambda _: None)
        Path(".env").write_text("TIDE_KEY=old")
        load = settings_loader(None, {})
        with callers(load(), load=load) as new:
            ada = new()
            for line in ("TIDE_KEY=old", "TIDE_KEY=new", "", "TIDE_KEY=added"):
                Path(".env").write_text(line)
                ada.ask(f"With {line}?")
    assert seen == ["old", "new", "none", "added"]


def test_the_form_is_not_saved_over_a_file_of_the_users():
    (mine := Path("submit-form.json")).write_text("my notes")
    save_form(Path(), Form("ada", LINK))
    assert mine.read_text() == "my notes"
    mine.unlink()
    for name in ("ada", "bea"):
        save_form(Path(), Form(name, LINK))
        assert saved_form(Path()) == Form(name, LINK)
