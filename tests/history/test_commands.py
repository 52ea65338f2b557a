"""`gaia ask` with a history, and `gaia history`, as real commands."""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest
from PIL import Image
from typer.testing import CliRunner

from gaia_agent import Agent, UsageError
from gaia_agent.cli import app
from gaia_agent.history.store import ConversationStore
from gaia_agent.settings import Settings
from tests.evaluation.helpers import NO_CREDIT
from tests.support.scripted import Scripted, call, gaia, settings_for, text_of
from tests.ui.serving import until

CHART = """
import matplotlib.pyplot as plt
table = load_table('sales.xlsx')
plt.bar(table['town'], table['crates'], color='{}')
plt.savefig('chart.png')
"""


def workbook():
    book = openpyxl.Workbook()
    for row in (["town", "crates"], ["Orrin", 12], ["Pell", 30]):
        book.active.append(row)
    book.save("sales.xlsx")
    return Path("sales.xlsx")


def has_colour(picture, colour):
    return colour in {each for _, each in Image.open(picture).convert("RGB").getcolors(1 << 20)}


@pytest.fixture
def command(monkeypatch):
    """Runs in this process, which is quicker."""
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("gaia_agent.cli.logs.log_to_file", lambda _: None)

    def run(*words, server=None, **options):
        environ = (server.environ if server else {}) | {"GAIA_EXAMPLES__ENABLED": "0"}
        return CliRunner().invoke(app, words, env=environ, **options)

    return run


@pytest.mark.slow
def test_a_chart_is_made_and_then_changed_by_a_new_process():
    red, blue = (call("python", code=CHART.format(colour)) for colour in ("red", "blue"))
    with Scripted(red, "chart.png", blue, "chart.png") as model:
        first = gaia("ask", "Chart it.", "-f", workbook(), "--json", environ=model.environ)
        Path("sales.xlsx").unlink()
        Path("charts").mkdir()
        Path("charts/chart.png").write_text("mine")
        second = gaia("ask", "-c", "Make it blue.", "--out", "charts", environ=model.environ)
    assert (second.returncode, second.stdout) == (0, "chart.png\n"), second.stderr
    (saved,) = json.loads(first.stdout)["files"]
    assert has_colour(saved, (255, 0, 0))
    assert has_colour("charts/chart-2.png", (0, 0, 255))
    assert Path("charts/chart.png").read_text() == "mine"
    assert "charts/chart-2.png" in second.stderr
    turns = json.loads(gaia("history", "show", "last", "--json").stdout)["turns"]
    assert turns[0]["files"] == [saved]
    assert has_colour(*turns[1]["files"], (0, 0, 255))


@pytest.mark.slow
def test_a_kill_at_any_moment_leaves_a_conversation_that_goes_on():
    def solve(body):
        is_asked = body["messages"][-1]["role"] == "user"
        return call("calculate", expression="6*7") if is_asked else "42"

    Path("notes.txt").write_text("kettle")
    history, delays = ConversationStore.of(Settings.load()), random.Random(0)
    with Scripted(always=solve) as model, Agent(settings_for(model)) as agent:
        conversation = agent.conversation()
        took = conversation.ask("First?", ["notes.txt"]).usage.seconds
        for number in range(5):
            turn = history.open(conversation.id).turn(2 * number + 1)
            words = [sys.executable, "-m", "gaia_agent", "ask", "-c", f"Killed {number}?"]
            with subprocess.Popen(words, env=os.environ | model.environ) as process:
                until(turn.work.exists)
                time.sleep(delays.random() * min(took, 0.5))
                process.kill()
            assert history.listing()[1] == []
            assert conversation.ask(f"After {number}?").answer == "42"
            assert "kettle" in str(model.solver_bodies[-1])
    assert gaia("history", "show", "last", "--steps").stdout.count("# Question") == 11


def test_history_lists_searches_shows_and_deletes(command):
    reply = 'Assumed: a crate is full.\nIt says "plums weigh 31 kg".\n31'
    Path("fruit.txt").write_text("The plums weigh 31 kg.")
    with Scripted(reply, "42", "62") as model:
        explained = command("ask", "Plums?", "-f", "fruit.txt", "--explain", server=model).stdout
        plums = json.loads(command("history", "--json").stdout)[0]["id"]
        command("ask", "Six sevens?", server=model)
        assert command("ask", "--conversation", plums, "Twice?", server=model).stdout == "62\n"
    assert "1. fruit.txt (quoted): “plums weigh 31 kg”" in explained
    assert "- Assumed: a crate is full." in explained
    assert explained.strip() in command("history", "show", plums).stdout

    newest, older = command("history").stdout.splitlines()
    assert (newest[:12], newest.endswith("Plums? (+1)  ->  62")) == (plums, True)
    assert command("history", "--search", "SEVENS 42").stdout == f"{older}\n"
    assert isinstance(command("history", "delete", "last", "nothing").exception, UsageError)
    command("history", "delete", "last")
    assert command("history").stdout == f"{older}\n"
    command("history", "delete", "--all")
    assert [path for path in Path("home/conversations").rglob("*") if path.is_file()] == []


def test_continue_alone_resumes(command):
    with Scripted(call("calculate", expression="6*7"), NO_CREDIT, "42") as model:
        stopped = command("ask", "Six sevens?", "--effort", "quick", server=model)
        assert "goes on from the last step" in stopped.stderr
        assert command("ask", "-c", server=model).stdout == "42\n"
        assert "Give a new question" in str(command("ask", "-c", server=model).exception)


@pytest.mark.parametrize("by_setting", [False, True])
def test_an_unsaved_question_leaves_the_history_as_it_was(command, monkeypatch, by_setting):
    with Scripted("42", "7", "84") as model:
        command("ask", "Six sevens?", server=model)
        before = {path: path.stat().st_size for path in Path("home/conversations").rglob("*")}
        monkeypatch.setenv("GAIA_HISTORY__SAVE", str(not by_setting))
        flags = ["--json"] if by_setting else ["--json", "--no-save"]
        for words in (["Seven?"], ["-c", "Double?"]):
            answer = json.loads(command("ask", *words, *flags, server=model).stdout)
            assert answer["conversation"] is None
    assert "Six sevens?" in str(model.solver_bodies[-1])
    assert {path: path.stat().st_size for path in Path("home/conversations").rglob("*")} == before


def test_an_unsaved_follow_up_never_lacks_the_last_turn(command, monkeypatch):
    with Scripted("42", "84") as model:
        with monkeypatch.context() as killed:  # between saving the answer and the history
            killed.setattr("gaia_agent.agent.turns.saved_turn.carry_over", lambda *_: True)
            command("ask", "Six sevens?", server=model)
        error = command("ask", "-c", "Double?", "--no-save", server=model).exception
        assert "needs history.save on" in str(error)
        command("ask", "-c", "Double?", server=model)
    assert "Six sevens?" in str(model.solver_bodies[-1])


@pytest.mark.parametrize("words", [["Sum?", "-f", "@"], ["-f", "@", "Sum?"], ["-f", "@", "-"]])
def test_a_glob_s_paths_stand_before_or_after_the_question(command, words):
    paths = ["2024/sales.csv", "2025/sales.csv", "2025/costs.csv"]
    for path in map(Path, paths):
        path.parent.mkdir(exist_ok=True)
        path.write_text("n\n1\n")
    expanded = [each for word in words for each in (paths if word == "@" else [word])]
    with Scripted("3") as model:
        command("ask", *expanded, server=model, input="Sum?\r\n".encode("utf-16"))
    asked = text_of(model.bodies[0]["messages"][1])
    assert asked.startswith("Sum?\n\nAttachments")
    assert all(f"- {name} (" in asked for name in ("2024/sales.csv", "2025/sales.csv", "costs.csv"))


def test_the_model_and_a_schema_can_be_chosen(command):
    Path("schema.json").write_text('{"type": "array", "items": {"type": "integer"}}', "utf-8-sig")
    data = call("emit_final_answer", answer="2, 3", data=[2, 3])
    with Scripted("2 and 3", formatter=data) as model:
        words = "--model", "custom:other", "--schema", "schema.json"
        assert json.loads(command("ask", "Primes?", *words, server=model).stdout) == [2, 3]
    assert {body["model"] for body in model.bodies} == {"other"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["ask"], "empty"),
        (["ask", "-"], "empty"),
        (["ask", "what", "is", "this"], "in quotes"),
        (["ask", "Q?", "-f", "a.txt", "b.txt"], "no file b.txt"),
        (["ask", "-f", "a.txt", "b.txt", "How many?"], "no file b.txt"),
        (["ask", "-f", "a.txt", "a.txt"], "Add the question"),
        (["ask", "-f", "a.txt", "a.txt", "a.txt"], "Add the question"),
        (["ask", "-c", "Q?"], "No conversation is saved"),
        (["ask", "--conversation", "nothing", "Q?"], "no conversation 'nothing'"),
        (["ask", "Q?", "--out", "a.txt/charts"], "not a folder"),
        (["ask", "Q?", "--schema", "a.txt"], "not valid JSON"),
        (["ask", "Q?", "--schema", "none.json"], "no file"),
        (["ask", "Q?", "--model", " "], "names no model"),
        (["ask", "Q?", "--model", "nobody:model"], "nobody"),
        (["history", "delete"], "--all"),
    ],
)
def test_bad_input_is_refused_before_anything_is_paid_or_saved(command, words, cause):
    Path("a.txt").write_text("kettle")
    with Scripted() as model:
        error = command(*words, server=model).exception
    assert (type(error), cause in str(error)) == (UsageError, True), error
    assert ConversationStore.of(Settings.load()).folders() == []
