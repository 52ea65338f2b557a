import asyncio
import gc
import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from functools import wraps

import psutil
import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

import gaia_agent
from gaia_agent import Agent, UsageError
from tests.support.scripted import Scripted, call, results


class OwnModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def test_the_public_names_are_few():
    names = {"Agent", "Answer", "GaiaError", "Settings", "ToolError", "UsageError", "evaluate"}
    names |= {"Evidence", "Usage"}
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
    assert ["calculate" in str(each.bodies[0]["tools"]) for each in (first, second)] == [
        False,
        True,
    ]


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
    with pytest.raises(UsageError, match="LangChain chat model"):
        Agent(model="some-model")
    with pytest.raises(UsageError, match="overrides"):
        Agent("config.yaml")
    agent.close()
    with pytest.raises(UsageError, match="closed"):
        agent.ask("Q?")


@pytest.mark.slow
def test_one_model_may_serve_one_agent_after_another():
    from langchain_openai import ChatOpenAI

    with Scripted(always=lambda body: "5") as server:
        model = ChatOpenAI(base_url=f"{server.url}/v1", model="m", api_key="none", max_retries=0)
        for _ in range(2):
            with Agent({"examples.enabled": False}, model=model) as agent:
                assert agent.ask("Q?").answer == "5"
        model.root_client.close()


def test_functions_serve_as_people_write_them(scripted):
    import numpy as np
    import pandas as pd

    @dataclass
    class Port:
        name: str
        depth: object

    def logged(function):
        return wraps(function)(lambda **named: function(**named))

    @logged
    async def port(name: str, **options) -> Port:
        return Port(name, np.int64(4))

    def berths():
        yield from {7}

    def ledger():
        return pd.DataFrame({"crates": range(1000, 1200)})

    def first():
        return next(iter([]))

    turn = [call("port", name="Pell"), call("berths"), call("ledger"), call("first")]
    agent, server = scripted(turn, "4", tools=[port, berths, ledger, first])
    agent.ask("Q?", None)
    found, numbers, table, failure = results(server.bodies[1])
    assert (found, numbers) == ('{"name": "Pell", "depth": 4}', "[7]")
    assert "100,1100" in table
    assert "StopIteration" in failure


def test_warnings_and_crashes_are_logged_without_keys(scripted, caplog):
    key = "sk-0123456789abcdef"

    def leaky() -> str:
        raise ValueError(key)

    settings = {"models.custom.api_key": key, "tools.disabled": ["pyhton"]}
    agent, _ = scripted(call("leaky"), "1", tools=[leaky], settings=settings)
    agent.ask("Q?")
    assert "no built-in tool: pyhton" in caplog.text
    assert "ValueError: [key]" in caplog.text
    assert key not in caplog.text


@pytest.mark.slow
def test_an_agent_made_before_a_fork_answers_in_the_child_and_still_in_the_parent():
    program = """
import os, sys
from gaia_agent import Agent

agent = Agent({"examples.enabled": False})
print(agent.ask("Before?").answer, flush=True)
if not os.fork():
    print(agent.ask("In the child?").answer, flush=True)
    sys.exit()
assert os.wait()[1] == 0
print(agent.ask("After?").answer)
"""
    with Scripted("one", "two", "three") as server:
        options = {"env": os.environ | server.environ, "text": True, "timeout": 120}
        printed = subprocess.check_output([sys.executable, "-c", program], **options)
    assert printed.split() == ["one", "two", "three"]
