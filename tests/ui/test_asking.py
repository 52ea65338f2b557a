"""Questions, uploads and pictures, through the web UI's routes."""

import os
import re
import threading
from pathlib import Path

import pytest

from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.examples import EXAMPLES, SAMPLE_FILES
from gaia_agent.ui.state import ServerState
from tests.evaluation.helpers import NO_CREDIT, question_in, settings_for
from tests.support.scripted import Scripted, call, offered
from tests.ui.serving import callers, until

DRAW = "from PIL import Image; Image.new('RGB', (8, 8), 'red').save('red.png')"


def test_one_visitor_never_sees_the_files_of_another():
    model = Scripted(call("python", code=DRAW), "done")
    with model, callers(settings_for(model)) as new:
        ada, bob = new(), new()
        key = ada.upload("diary.txt", b"private words")
        shown = ada.ask("A private question", key)
        picture, upload = re.search(r'src="(pictures/\w+)"', shown)[1], f"/gradio_api/file={key}"
        assert ada.http.get(picture).headers["content-type"] == "image/png"
        assert ada.http.get(upload).content == b"private words"
        assert "attachment" in ada.http.get(upload).headers["content-disposition"]
        assert str(Path.cwd()) not in shown + key

        assert bob.http.get(picture).status_code == 403
        assert bob.http.get(upload).status_code == 403
        assert "Attach it again" in bob("ask", "What does it say?", key, "normal")
        assert "private" not in bob("show_inquiry", "")
    assert list(Path("home/page").iterdir()) == []


@pytest.mark.slow
def test_files_of_one_name_all_arrive_and_a_new_question_keeps_the_last():
    with Scripted("one", "two") as model, callers(settings_for(model)) as new:
        ada = new()
        files = [("a.txt", b"first"), ("a.txt", b"second"), ("../up/b.txt", b"")]
        ada.ask("Compare them.", *(ada.upload(*file) for file in files))
        for word in ("- a.txt", "first", "- a-2.txt", "second", "- b.txt"):
            assert word in question_in(model.bodies[0])
        assert ada.ask("Another one.").count("Compare them") == 1  # in the list alone
        assert "Compare them" not in str(model.bodies[2])


@pytest.mark.slow
def test_refusals_and_failures_are_shown_in_words():
    go_on = threading.Event()
    model = Scripted(lambda _: go_on.wait(120) and NO_CREDIT, "Pell")
    with model, callers(settings_for(model, ui__upload_mb=0.001)) as new:
        ada = new()
        assert "The question is empty" in ada("ask", " \n", "", "normal")
        reply = ada.http.post("/gradio_api/upload", files={"files": ("a", b"0" * 2000)})
        assert (reply.status_code, "ui.upload_mb" in reply.text) == (413, True)
        assert ada.post("ask", "?" * 3_000_000, "", "normal").status_code == 413

        ada("ask", "First?", "", "normal")
        assert "still running" in ada("ask", "First?", "", "normal")
        go_on.set()
        assert "Out of quota" in ada.settled("show_inquiry", "")
        again = ada.ask("First?")  # a new question tries the refused endpoint once
        assert ("Resumed" in again, "Pell" in again) == (True, True)


def test_the_chosen_effort_is_used():
    with Scripted(always=lambda _: "7") as model, callers(settings_for(model)) as new:
        ada = new()
        ada("ask", "Seven?", "", "thorough")
        assert "attempt2" in ada.settled("show_inquiry", "")


def test_consent_turns_python_on_without_a_restart():
    model = Scripted("a", "b")
    with model, callers(settings_for(model, sandbox__kinds=[])) as new:
        ada = new()
        ada.ask("Before?")
        ada("choose")
        ada.ask("After?")
    assert ["python" in offered(body) for body in model.bodies[::2]] == [False, True]


@pytest.mark.parametrize("example", [each for each in EXAMPLES if each.file])
def test_an_example_has_its_file(example):
    assert SAMPLE_FILES[example.file].stat().st_size > 100


async def test_cleanup_removes_absent_visitors_and_dead_servers_only():
    dead, alive = Path("home/page/dead"), Path("home/page/alive")
    dead.mkdir(parents=True)
    alive.mkdir()
    os.utime(dead, (0, 0))
    server = ServerState(settings_for(), None)
    absent, present = server.session(Visitor("a")), server.session(Visitor("b"))
    for session in (absent, present):
        session.folder.mkdir(parents=True)
    absent.seen -= 25 * 3600
    await server.clean_up()
    kept = [path.exists() for path in (dead, alive, absent.folder, present.folder)]
    assert kept == [False, True, False, True]


def test_closing_the_server_stops_a_question():
    go_on = threading.Event()
    with Scripted(lambda _: go_on.wait(120) and "late") as model:
        with callers(settings_for(model)) as new:
            new()("ask", "Slow?", "", "normal")
            until(lambda: model.bodies)
        go_on.set()
    assert len(model.bodies) == 1
