import json
import re

import pytest

from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from tests.support.scripted import (
    Scripted,
    call,
    offered,
    results,
    settings_for,
    text_of,
    wants_notes,
)
from tests.support.server import Reply

SMALL = {"models.custom.window": 10_000}
FACT = re.compile(r"The key of room \d+ is K\d+Z")


def room(number: int) -> str:
    """What a room holds."""
    filler = "Dust and old chairs. " * 80
    return f"{filler}\nThe key of room {number} is K{number}Z.\n{filler}"


def facts(text):
    return list(dict.fromkeys(FACT.findall(str(text))))


def new_facts(body):
    return "\n".join(facts(results(body)))


def forgetful(rooms, notes=new_facts):
    """A model with no memory: it sees from the prompt where it is, and writes only when asked."""

    def model(body):
        if wants_notes(body):
            return notes(body)
        seen = max(map(int, re.findall(r"room (\d+)", str(body["messages"]))), default=0)
        return call("room", number=seen + 1) if seen < rooms else "done"

    return model


def last_prompt(server):
    return server.solver_bodies[-1]["messages"]


@pytest.mark.parametrize("notes", [new_facts, lambda body: "\n".join(facts(body["messages"]))])
@pytest.mark.slow
def test_all_30_facts_are_in_the_last_prompt_of_a_small_window(scripted, notes):
    agent, server = scripted(always=forgetful(30, notes), tools=[room], settings=SMALL)
    answer = agent.ask("Which keys?")
    assert (answer.status, answer.steps) == ("answered", 31)
    assert len(facts(last_prompt(server))) == 30
    assert max(len(json.dumps(body)) for body in server.bodies) < 4 * 10_000
    asks = list(filter(wants_notes, server.bodies))
    assert len(asks) <= 8
    assert "result-1.0: room {'number': 1}" in text_of(asks[0]["messages"][-1])


def test_a_model_that_calls_a_tool_in_place_of_notes_is_asked_without_tools(scripted):
    def notes(body):
        return ["Next room.", call("room", number=99)] if offered(body) else new_facts(body)

    agent, server = scripted(always=forgetful(9, notes), tools=[room], settings=SMALL)
    agent.ask("Which keys?")
    assert len(facts(last_prompt(server))) == 9


@pytest.mark.slow
def test_a_window_that_shrinks_is_noted_a_few_turns_at_a_time(scripted):
    model, shrunk = forgetful(16), []

    def shrinking(body):
        if len(results(body)) == 15:
            shrunk.append(True)
        if shrunk and len(json.dumps(body)) > 4 * 8000:
            return Reply({"error": {"message": "maximum context length is 8000 tokens"}}, 400)
        return model(body)

    agent, server = scripted(always=shrinking, tools=[room])
    assert agent.ask("Which keys?").answer == "done"
    assert len(facts(last_prompt(server))) == 16


@pytest.mark.slow
def test_notes_that_outgrow_the_window_are_condensed_and_can_be_reopened(scripted):
    def notes(body):
        if "too long" in (ask := text_of(body["messages"][-1])):
            return "\n".join(facts(ask))
        return f"{new_facts(body)}\n{len(body['messages'])} musings: {'so it goes, ' * 400}"

    def model(body):
        step = forgetful(16, notes)(body)
        if step != "done" or "hits for" in results(body)[-1]:
            return step
        handle = re.search(r'source="(.+?)"', text_of(body["messages"][1]))[1]
        return call("read", source=handle, find="musings")

    agent, server = scripted(always=model, tools=[room], settings=SMALL)
    assert agent.ask("Which keys?").answer == "done"
    assert len(facts(last_prompt(server))) == 16
    assert "musings" in results(server.solver_bodies[-1])[-1]


def test_a_question_goes_on_when_its_notes_are_refused(scripted):
    # A bare 400 would be taken for a refusal of the prompt's size.
    refusal = Reply({"error": {"message": "not allowed"}}, 422)
    agent, server = scripted(always=forgetful(7, lambda _: refusal), tools=[room], settings=SMALL)
    *events, finished = agent.stream("Which keys?")
    assert finished.answer.answer == "done"
    assert any(event.kind == "notice" and "without notes" in event.text for event in events)
    assert "Nothing is written down about result-1.0" in text_of(last_prompt(server)[1])


async def test_notes_are_not_paid_for_again_on_resume(tmp_path):
    model, failing = forgetful(6), [True]

    def fails_after_notes(body):
        if failing and "wrote down" in text_of(body["messages"][1]):
            return Reply({"error": {"message": "not allowed"}}, 400)
        return model(body)

    job = Job("Which keys?", folder=tmp_path / "job")
    with Scripted(always=fails_after_notes) as server:
        for status in ("failed", "answered"):
            async with Engine(settings_for(server, SMALL), tools=[room]) as engine:
                assert (await engine.answer(job)).status == status
            failing.clear()
    asks = [text_of(body["messages"][-1]) for body in filter(wants_notes, server.bodies)]
    assert sum("result-1.0" in ask for ask in asks) == 1
    assert len(facts(last_prompt(server))) == 6
