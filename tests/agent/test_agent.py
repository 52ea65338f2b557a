import asyncio
import gc
import threading

import psutil
import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

import gaia_agent
from gaia_agent import Agent, UsageError
from tests.support.scripted import call, offered


class OwnModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def test_the_public_names_are_few():
    names = {"Agent", "Answer", "GaiaError", "Settings", "ToolError", "UsageError"}
    assert set(gaia_agent.__all__) == names
    assert {getattr(gaia_agent, name).__name__ for name in names} == names


def test_any_langchain_model_and_plain_functions_serve():
    def depth(lake: str, metres: bool = True) -> float:
        """How deep a lake is."""
        return 41.5

    def calling(name, **args):
        return AIMessage("", tool_calls=[{"id": "1", "name": name, "args": args}])

    replies = [
        calling("depth", lake="Orrin"),
        AIMessage('It says "41.5".'),
        calling("emit_final_answer", answer="41.5"),
    ]
    model = OwnModel(messages=iter(replies))
    with Agent({"examples.enabled": False}, model=model, tools=[depth]) as agent:
        answer = agent.ask("How deep?")
    assert (answer.answer, answer.evidence[0].source) == ("41.5", "depth")


async def test_ask_works_inside_a_running_loop_and_aask_from_several(scripted):
    agent, _ = scripted(always=lambda body: "5")
    assert agent.ask("Q?").answer == "5"
    assert (await agent.aask("Q?")).answer == "5"
    assert (await asyncio.to_thread(asyncio.run, agent.aask("Q?"))).answer == "5"


async def test_a_stream_may_be_read_either_way(scripted):
    agent, _ = scripted(*[call("calculate", expression="2+3"), "5"] * 2)
    kinds = [
        "started",
        "replied",
        "tool_started",
        "tool_finished",
        "replied",
        "replied",
        "finished",
    ]
    assert [event.kind for event in agent.stream("Q?")] == kinds
    assert [event.kind async for event in agent.stream("Q?")] == kinds


def test_leaving_a_stream_stops_the_question_and_its_processes(scripted):
    before = set(psutil.Process().children(recursive=True))
    agent, _ = scripted(call("python", code="calculate('1')\nwhile True: pass"))
    for event in agent.stream("Q?"):
        if event.kind == "tool_finished":
            running = set(psutil.Process().children(recursive=True)) - before
            break
    assert running
    assert not psutil.wait_procs(running, timeout=10)[1]


def test_two_agents_keep_their_own_settings(scripted):
    one, first = scripted("1", settings={"tools.disabled": ["calculate"]})
    two, second = scripted("2")
    assert (one.ask("Q?").answer, two.ask("Q?").answer) == ("1", "2")
    assert "calculate" in set(offered(second.bodies[0])) - set(offered(first.bodies[0]))


def test_a_dropped_agent_leaves_no_thread():
    before = set(threading.enumerate())
    Agent()
    gc.collect()
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()


def test_bad_input_is_refused_before_anything_is_spent(scripted, tmp_path):
    agent, _ = scripted()
    for question, files, cause in [
        (" \n", [], "empty"),
        ("Q?", "nowhere.csv", "no file"),
        ("Q?", [tmp_path], "folder"),
    ]:
        with pytest.raises(UsageError, match=cause):
            agent.ask(question, files)
    with pytest.raises(UsageError, match="named function"):
        Agent(tools=[lambda: 1])
    agent.close()
    with pytest.raises(UsageError, match="closed"):
        agent.ask("Q?")
