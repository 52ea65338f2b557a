"""Which tools a prompt describes, and calling the others through `use`."""

import json
import time
from datetime import date

import pytest

from gaia_agent import Agent
from gaia_agent.events import ToolCall
from gaia_agent.tools.use import unwrap
from tests.support.scripted import Scripted, call, offered, results, settings_for, text_of

ALWAYS = {"read", "python", "use"}


def ask(question, *steps, files=(), tools=()):
    with Scripted(*steps, "42") as server, Agent(settings_for(server), tools=tools) as agent:
        events = list(agent.stream(question, files))
    return server.bodies, events


@pytest.mark.parametrize(
    ("question", "file", "more"),
    [
        ("Who built it?", None, {"search"}),
        ("Sum it.", ("a.csv", b"n\n1\n"), set()),
        ("Sum it.", ("a.pdf", b"%PDF-1.4"), {"look"}),
        ("Best move?", ("board", b"\x89PNG\r\n"), {"look", "chess"}),
        ("Who speaks?", ("a.mp3", b"ID3\x03"), {"listen"}),
        ("Who is in https://youtu.be/x?", None, {"search", "watch", "listen"}),
        ("Check it on Wikipedia.", ("a.csv", b"n\n1\n"), {"search", "wikipedia"}),
    ],
)
def test_the_question_and_its_files_choose_the_tools(tmp_path, question, file, more):
    if file:
        (tmp_path / file[0]).write_bytes(file[1])
    [body, *_], _ = ask(question, files=[file[0]] if file else [])
    assert set(offered(body)) == ALWAYS | more
    named = body["tools"][-1]["function"]["description"]
    for name in ("search", "wikipedia", "calculate", "look", "listen", "watch", "chess"):
        assert (f"{name}(" in named) == (name not in more)


def test_a_named_tool_is_called_at_once_and_the_prefix_stays_the_same():
    step = call("use", tool="calculate", arguments='{"expression": "6 * 7"}')
    (first, second, *_), events = ask("Six sevens?", step)
    assert results(second) == ["42"]
    assert [e.call.name for e in events if e.kind == "tool_finished"] == ["calculate"]
    assert (first["tools"], first["messages"]) == (second["tools"], second["messages"][:2])
    system, question = map(text_of, first["messages"])
    assert (str(date.today()) in system, str(date.today()) in question) == (False, True)


def test_wrong_arguments_bring_the_full_description():
    (_, second, *_), _ = ask("Q?", call("use", tool="wikipedia", arguments='{"name": "Oak"}'))
    assert "the last revision up to then" in results(second)[0]


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"arguments": '{"fen": "8/8"}'}, {"fen": "8/8"}),
        ({"arguments": {"fen": "8/8"}}, {"fen": "8/8"}),
        ({"fen": "8/8"}, {"fen": "8/8"}),
        ({"arguments": '{"fen": '}, '{"fen": '),
    ],
)
def test_the_forms_in_which_models_give_the_arguments(given, meant):
    wrapped = ToolCall(name="use", arguments={"tool": "chess", **given})
    assert unwrap(wrapped) == ToolCall(name="chess", arguments=meant)


def test_the_prompt_of_a_question_about_one_pdf_is_short(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4")
    [body, *_], _ = ask("What was the revenue?", files=["a.pdf"])
    assert len(text_of(body["messages"][0])) + len(json.dumps(body["tools"])) <= 4500


def test_python_waits_for_the_earlier_calls_of_its_turn():
    def fetch() -> str:
        """Takes a while."""
        time.sleep(0.5)
        return "done"

    _, events = ask("Q?", [call("fetch"), call("python", code="1")], tools=[fetch])
    order = [(e.kind, e.call.name) for e in events if e.kind.startswith("tool_")]
    assert order.index(("tool_finished", "fetch")) < order.index(("tool_started", "python"))
