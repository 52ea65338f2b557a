"""The compact profile and the constrained dialect, on an ordinary endpoint."""

import json

import jsonschema
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from gaia_agent.agent.prompts import example_turns
from gaia_agent.models.clients import Reply
from gaia_agent.models.clients.constrained import constrain, unpack
from gaia_agent.models.prompt import Call, Prompt, Turn
from tests.support.scripted import call, offered, results, text_of

COMPACT = {"models.custom.profile": "compact"}
CONSTRAINED = {"models.custom.dialect": "constrained"}
COLD = "It was 4 degrees and fell by 9. How many degrees is it now?"


def fits(body, reply):
    schema = body["response_format"]["json_schema"]["schema"]
    return jsonschema.Draft202012Validator(schema).is_valid(reply)


def decoded(**reply):
    """A step that a server could have decoded under the request's schema."""

    def step(body):
        assert "tools" not in body
        assert {message["role"] for message in body["messages"]} <= {"system", "user", "assistant"}
        assert fits(body, reply)
        return json.dumps(reply)

    return step


def calculating(expression):
    return {"thought": "A sum.", "tool": "calculate", "arguments": {"expression": expression}}


def test_the_graph_sees_ordinary_calls_and_the_result_is_not_changed(scripted):
    agent, server = scripted(
        decoded(**calculating("4 - 9")),
        decoded(thought="It gave -5.", answer="-5 degrees"),
        decoded(answer="-5", quotes=["-5"]),
        settings=CONSTRAINED | {"tools.disabled": ["python"]},
    )
    events = list(agent.stream(COLD))

    [result] = [event for event in events if event.kind == "tool_finished"]
    assert (result.call.name, result.text) == ("calculate", "-5")
    assert (events[-1].answer.answer, events[-1].answer.status) == ("-5", "answered")
    first, second, formatter = server.bodies
    assert json.loads(text_of(second["messages"][-2])) == calculating("4 - 9")
    assert not fits(first, calculating(3))
    assert not fits(first, calculating("1") | {"tool": "guess"})
    assert not fits(formatter, calculating("1"))


def test_at_first_and_after_a_failure_only_a_call_fits_and_at_the_limit_only_an_answer(scripted):
    finish = {"thought": "", "answer": "7"}
    agent, server = scripted(
        decoded(**calculating("4 -")),
        decoded(**calculating("4 +")),
        decoded(**finish),
        settings=COMPACT | CONSTRAINED | {"compact.steps": 2, "models.custom.forced_tools": False},
    )
    assert agent.ask(COLD).status == "guessed"

    solver = server.bodies
    assert [fits(body, finish) for body in solver] == [False, False, True]
    assert [fits(body, calculating("1")) for body in solver] == [True, True, False]
    assert len({text_of(body["messages"][0]) for body in solver}) == 1  # so the cache holds


def test_after_a_call_that_worked_an_answer_fits_but_no_endless_thought(scripted):
    steps = decoded(**calculating("4 - 9")), decoded(thought="", answer="-5")
    agent, server = scripted(*steps, settings=COMPACT | CONSTRAINED)
    assert agent.ask(COLD).answer == "-5"
    for reply in (calculating("1"), {"thought": "", "answer": "-5"}):
        assert fits(server.bodies[1], reply)
        assert not fits(server.bodies[1], reply | {"thought": "and so " * 100})


@pytest.mark.parametrize(
    ("settings", "reply", "requests"),
    [({}, "-5", 1), ({}, "It is -5 degrees now", 2), ({"formatter.mode": "always"}, "-5", 2)],
)
def test_a_compact_solvers_bare_answer_is_not_formatted(scripted, settings, reply, requests):
    agent, server = scripted(reply, settings=COMPACT | settings)
    agent.ask(COLD)
    assert len(server.bodies) == requests


def test_thorough_asks_for_more_reasoning_in_the_constrained_dialect_too(scripted):
    settings = {"models.custom.thorough_effort": "high", "effort.attempts": 1}
    settings |= {"formatter.mode": "always"}
    agent, server = scripted(
        decoded(thought="Known.", answer="7"), decoded(answer="7"), settings=CONSTRAINED | settings
    )
    assert agent.ask(COLD, effort="thorough").answer == "7"
    assert [body.get("reasoning_effort") for body in server.bodies] == ["high", None]


def test_a_reply_that_is_cut_off_is_asked_for_again(scripted):
    agent, _ = scripted(
        '{"thought": "First I',
        decoded(thought="", answer="7"),
        settings=CONSTRAINED,
    )
    assert agent.ask(COLD).answer == "7"


class Parcel(BaseModel):
    kilos: int


def test_a_users_tool_with_nested_arguments_is_in_the_schema(scripted):
    def postage(parcels: list[Parcel]) -> int:
        """The price of sending these."""
        return sum(parcel.kilos for parcel in parcels)

    sending = {"thought": "", "tool": "postage", "arguments": {"parcels": [{"kilos": 2}]}}
    agent, server = scripted(
        decoded(**sending),
        decoded(thought="", answer="2"),
        settings=COMPACT | CONSTRAINED,
        tools=[postage],
    )
    assert agent.ask("How much?").answer == "2"
    assert not fits(server.bodies[0], sending | {"arguments": {"parcels": [{"kilos": "x"}]}})


@pytest.mark.slow
def test_the_compact_profile_has_few_tools_example_turns_and_small_pages(scripted, tmp_path):
    (tmp_path / "log.txt").write_text("The lamp was lit at dusk.\n" * 2000)
    steps = [call("read", source="log.txt"), "dusk"]
    (small, compact), (usual, full) = scripted(*steps, settings=COMPACT), scripted(*steps)
    assert small.ask("When?", ["log.txt"]).answer == usual.ask("When?", ["log.txt"]).answer

    assert offered(compact.bodies[0]) == ["read", "search", "python", "calculate"]
    assert "use" in offered(full.bodies[0])
    assert len(results(compact.bodies[0])) >= 3
    assert not results(full.bodies[0])
    assert len(results(compact.bodies[1])[-1]) <= 3000 < len(results(full.bodies[1])[-1])
    systems = [text_of(server.bodies[0]["messages"][0]) for server in (compact, full)]
    assert len(systems[0]) < len(systems[1])


@pytest.mark.parametrize("example", [e for e in example_turns() if "print" in str(e["steps"])])
def test_an_example_shows_what_its_code_really_prints(example, capsys):
    (step,) = example["steps"]
    trips = {"plate": ["KX12", "RT55"], "vehicle": "van", "month": "May", "km": [12, 80]}
    exec(step["with"]["code"], {"load_table": lambda _: pandas.DataFrame(trips)})
    assert capsys.readouterr().out == f"{step['result']}\n"


def test_no_example_uses_a_tool_that_is_not_offered(scripted):
    agent, server = scripted("7", settings=COMPACT | {"tools.disabled": ["python"]})
    agent.ask(COLD)
    calls = [each for said in server.bodies[0]["messages"] for each in said.get("tool_calls", [])]
    assert {each["function"]["name"] for each in calls} == {"search"}


@pytest.mark.parametrize(("window", "has_all"), [(8192, True), (2000, False)])
def test_the_full_profile_offers_every_tool_that_fits(scripted, window, has_all):
    agent, server = scripted("7", settings={"models.custom.window": window})
    question = "In which chess video on Wikipedia is there a picture of a podcast?"
    notices = [event.text for event in agent.stream(question) if event.kind == "notice"]

    names = set(offered(server.bodies[0]))
    assert {"read", "python"} <= names
    assert ("chess" in names) is has_all
    assert any("no room" in text and "chess" in text for text in notices) is not has_all


@pytest.mark.parametrize(
    ("expressions", "status"),
    [([], "answered"), (["4 -"], "guessed"), (["4 -", "4 - 9"], "answered")],
)
def test_an_answer_that_follows_only_failed_calls_is_a_guess(scripted, expressions, status):
    agent, _ = scripted(*(call("calculate", expression=each) for each in expressions), "-5")
    assert agent.ask(COLD).status == status


WORDS = st.text().map(str.strip)


@given(WORDS, WORDS, st.booleans())
def test_a_turn_is_read_back_as_it_was_written(thought, text, calls):
    prompt = Prompt("", [Turn("user", ["?"])], [{"name": "note"}])
    turn = Turn("assistant", [f"{thought}\nAnswer: {text}".strip()])
    if calls:
        turn = Turn("assistant", [thought], [Call("", "note", {"text": text})])

    reply = unpack(Reply(constrain(prompt.then(turn)).turns[-1].text), prompt)
    assert reply.calls == list(turn.calls)
    assert reply.text == turn.text or not text


@pytest.mark.parametrize(
    ("question", "has_date"), [("What is 3 + 4?", False), ("What day is tomorrow?", True)]
)
def test_a_small_model_is_told_the_date_only_for_a_question_that_needs_it(
    scripted, question, has_date
):
    agent, server = scripted(call("calculate", expression="7"), "7", settings=COMPACT)
    agent.ask(question)
    assert ("Today is" in json.dumps(server.bodies[0])) == has_date
