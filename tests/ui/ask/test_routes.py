"""Questions, attachments and conversations, through the Ask tab's routes."""

import os
import re
import threading
from pathlib import Path

import pytest

from gaia_agent.history.store import ConversationStore
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.ask.examples import EXAMPLES, SAMPLE_FILES
from gaia_agent.ui.state import ServerState
from tests.evaluation.helpers import NO_CREDIT, question_in, settings_for
from tests.support.scripted import Scripted, call, offered
from tests.support.server import Reply
from tests.ui.ask.helpers import COOKIE, save, saved_turn
from tests.ui.serving import callers, until

MAKE = (
    "from PIL import Image; Image.new('RGB', (8, 8), 'red').save('red.png')\n"
    "open('page.html', 'w').write('<script>1</script>')"
)


@pytest.mark.parametrize("saves", [True, False])
def test_a_repeated_request_is_asked_once_unless_it_has_changed(saves):
    go_on = threading.Event()
    with (
        Scripted(lambda _: go_on.wait(60) and "1", "2", "3", "4") as model,
        callers(settings_for(model, history__save=saves)) as new,
    ):
        ada, bob, file = new(), new(), ("a.txt", b"one")
        replies = [ada.send("Q?", file, key="k").json() for _ in range(2)]
        go_on.set()
        assert replies[0]["conversation"] == replies[1]["conversation"]
        ada.answered(replies[0]["conversation"])
        ada.ask("Q?", ("a.txt", b"two"), key="k")
        ada.ask("Other?", file, key="k")
        bob.ask("Q?", file, key="k")
        ada.ask("Q?", file, key="k")
        assert (ada.id, len(model.bodies)) == (replies[0]["conversation"], 4)


@pytest.mark.slow
def test_one_visitor_never_reaches_the_conversations_or_files_of_another():
    steps = call("read", source="diary.txt"), call("python", code=MAKE)
    with (
        Scripted(*steps, 'It has "private words".\ndone') as model,
        callers(settings_for(model)) as new,
    ):
        ada, bob = new(), new()
        shown = ada.ask("A private question", ("diary.txt", b"Some private words."))
        turn = f"/ask/conversations/{ada.id}/1"
        picture = re.search(r'src="(\S+)"', ada.html(f"/{ada.id}/1/steps"))[1]
        sources = [f"{turn}/{kind}/1" for kind in ("attachments", "citations", "files")]
        downloads = [f"{source}/download" for source in sources]
        pictures = [f"/{picture}", f"{turn}/files/2/picture"]
        for url in (turn[:-2], f"{turn}/steps", *sources, *downloads, *pictures):
            reply = ada.http.get(url)
            assert (reply.status_code, reply.headers["cache-control"]) == (200, "private, no-cache")
            assert bob.http.get(url).status_code == 404
        kinds = {ada.http.get(url).headers["content-type"] for url in downloads}
        assert kinds == {"application/octet-stream"}
        assert ada.http.get(downloads[0]).content == b"Some private words."
        assert ada.http.get(f"{turn}/pictures/%2E%2E/files/red.png").status_code == 404

        for action in ("resume", "stop", "confirm?confirmation=1&allow=yes"):
            assert bob.http.post(f"{turn}/{action}").status_code == 404
        assert bob.send("What was it?", conversation=ada.id).status_code == 404
        assert bob.http.delete(turn[:-2]).status_code == 404
        assert "private" not in bob.html("") + bob.html("", search="words")
        assert str(Path.cwd()) not in shown
        record = next(Path("home").rglob("conversation.json")).read_text()
        assert ada.http.cookies["gaia_browser"] not in record

        assert ada.http.delete(turn[:-2]).status_code == 200
        assert {ada.http.get(url).status_code for url in downloads} == {404}
    assert list(Path("home/page").iterdir()) == []


@pytest.mark.slow
def test_a_folder_keeps_its_paths_and_leaves_out_its_secrets():
    with Scripted("one", "two") as model, callers(settings_for(model)) as new:
        ada = new()
        files = {"books/2023/a.txt": b"first", "books/2024/a.txt": b"second", "../b.txt": b"third"}
        secrets = {"books/.env": b"HUSH", "books/old/passwords.txt": b"HUSH"}
        reply = ada.send("Compare them.", *(files | secrets).items(), ("b.txt", b"fourth")).json()
        assert "books/.env, books/old/passwords.txt" in reply["note"]
        ada.answered(id := reply["conversation"])
        told = question_in(model.bodies[0])
        for words in ("books/2023/a.txt", "second", "- b.txt", "third", "- b-2.txt", "fourth"):
            assert words in told
        assert "HUSH" not in told

        ada.ask("And now?", ("books/2024/a.txt", b"changed"), conversation=id)
        (context,) = Path("home").rglob("context")
        assert [p.read_text() for p in (context / "files/books").rglob("*.txt")] == ["changed"]
        assert ada.http.get(f"/ask/conversations/{id}/1/attachments/2/download").text == "second"
        assert until(lambda: not [p for p in Path("home/page").rglob("*") if p.is_file()])


@pytest.mark.slow
def test_refusals_and_failures_are_shown_in_words():
    go_on = threading.Event()
    model = Scripted(lambda _: go_on.wait(120) and NO_CREDIT, "Pell")
    with model, callers(settings_for(model, ui__upload_mb=0.01)) as new:
        ada = new()
        assert "The question is empty" in ada.send(" \n").text
        assert "effort is one of" in ada.send("Who?", effort="most").text
        assert "only hidden files" in ada.send("Who?", ("a/.b", b"1")).text
        assert "ui.upload_mb" in ada.send("Who?", ("a", b"0" * 20_000)).text
        assert "a name for each file" in ada.http.post("/ask/questions", files={"files": b"1"}).text

        id = ada.send("First?").json()["conversation"]
        assert "“First?” is still running" in ada.send("Second?").text
        assert "Stop it first" in ada.http.delete(f"/ask/conversations/{id}").text
        assert ">running<" in ada.html("")
        go_on.set()
        assert "Out of quota" in ada.answered(id)
        assert "Pell" in ada.ask("First?", conversation=id)  # it tries the refused endpoint once
        assert "Resumed" in ada.html(f"/{id}/1/steps")
        assert "has ended since" in ada.http.post(f"/ask/conversations/{id}/1/resume").text


def test_conversations_are_searched_and_told_apart():
    start = "According to the attached annual reports of the orchard, " * 4
    save(saved_turn(f"{start}what was sold in 2023?", "**81** [1]"))
    save(saved_turn("Who picked them?", "Amara"), saved_turn("When?", "|Day|\n|--:|\n|2 May|"))
    save(saved_turn(f"{start}what was sold in 2024?", None, status="not_found"))
    with callers(settings_for()) as new:
        ada = new()
        ada.http.cookies["gaia_browser"] = COOKIE
        newer, followed_up, older = re.findall(r"<a .*?</a>", ada.html(""), re.DOTALL)
        assert re.search(r"in 2024\?<.*>not found<", newer, re.DOTALL)
        assert re.search(r"in 2023\?<.*>81<", older, re.DOTALL)
        assert re.search(r"picked them\?<.*Last: When\?<.*>Day 2 May<", followed_up, re.DOTALL)
        assert "2024?" not in ada.html("", search="ORCHARD 81")
        assert "2023?" in ada.html("", search="ORCHARD 81")
        assert "Show more (2 older)" in ada.html("", rows=1)


def test_a_question_that_another_program_runs_is_not_taken_for_a_killed_one():
    conversation = save(saved_turn("Who?").model_copy(update={"answer": None, "can_resume": True}))
    with callers(settings_for()) as new:
        ada = new()
        ada.http.cookies["gaia_browser"] = COOKIE
        lock = conversation.try_lock()
        (turn,) = ada.http.get(f"/ask/conversations/{conversation.id}").json()["turns"]
        assert (turn["running"], turn["can_stop"]) == (True, False)
        assert "Another program" in ada.send("And?", conversation=conversation.id).text
        lock.release()
        assert "Go on from the last step" in ada.answered(conversation.id)


def test_with_saving_off_a_follow_up_works_and_nothing_stays():
    with Scripted("42", "84") as model, callers(settings_for(model, history__save=False)) as new:
        ada = new()
        ada.ask("Six sevens?")
        assert ">84<" in ada.ask("Double?", conversation=ada.id)
    assert "Six sevens?" in question_in(model.bodies[-1])
    assert list(Path("home").rglob("conversation.json")) == []


def test_a_question_that_cannot_be_saved_is_still_answered():
    with Scripted("42") as model, callers(settings_for(model)) as new:
        ConversationStore.of(settings_for()).root.write_text("in the way")
        ada = new()
        assert ">42<" in ada.ask("Six sevens?")
        assert "will not be kept" in ada.html(f"/{ada.id}/1/steps")


def test_a_model_that_refused_the_key_once_is_tried_again():
    refused = Reply({"error": {"message": "Invalid API key", "code": "invalid_api_key"}}, 401)
    with Scripted(refused, "42") as model, callers(settings_for(model)) as new:
        ada = new()
        assert "No answer" in ada.ask("Six sevens?")
        assert ">42<" in ada.ask("Seven sixes?")


def test_the_chosen_effort_is_used_and_each_says_what_it_costs():
    model, limits = Scripted(always=lambda _: "7"), {"effort__attempts": 2, "limits__steps": 9}
    with model, callers(settings_for(model, **limits)) as new:
        ada = new()
        labels = [each["label"] for each in ada.http.get("/ask/options").json()["efforts"]]
        assert {"Normal: up to 9 steps", "Thorough: 2+ times the cost"} < set(labels)
        ada.ask("Seven?", effort="thorough")
        assert "attempt2" in ada.html(f"/{ada.id}/1/steps")


def test_consent_turns_python_on_without_a_restart():
    model = Scripted("a", "b")
    with model, callers(settings_for(model, sandbox__kinds=[])) as new:
        ada = new()
        ada.ask("Before?")
        ada("choose")
        ada.ask("After?")
    assert ["python" in offered(body) for body in model.bodies] == [False, True]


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
            new().send("Slow?")
            until(lambda: model.bodies)
        go_on.set()
    assert len(model.bodies) == 1
