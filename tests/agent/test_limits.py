import os
import re

import pytest

from gaia_agent import Agent, Settings
from gaia_agent.agent.budget import Budget
from tests.support.providers import StandIn, error
from tests.support.scripted import call, offered, results, text_of


def until_told(words):
    def model(body):
        told = words in text_of(body["messages"][-1])
        return "7" if told else call("calculate", expression=f"{len(results(body))}+1")

    return model


def warnings_in(body):
    return re.findall(r"running low on [^.]+", str(body["messages"]))


def test_the_model_is_told_once_when_steps_and_money_run_low(scripted):
    prices = {"models.custom.input_usd": 0, "models.custom.output_usd": 5000}  # $0.10 a call
    settings = prices | {"models.custom.output_tokens": 20, "limits.steps": 15, "limits.usd": 1.85}
    agent, server = scripted(always=until_told("limit is reached"), settings=settings)
    assert agent.ask("Q?").steps == 16
    assert warnings_in(server.solver_bodies[-1]) == [
        "running low on steps: 3 left",
        "running low on money: 19% of the budget left",
    ]


def test_the_model_is_told_when_time_runs_low(scripted, monkeypatch):
    agent, server = scripted(always=until_told("running low"), settings={"limits.seconds": 1000})
    worked = property(lambda meter: 900 if len(server.bodies) > 1 else 0)
    monkeypatch.setattr("gaia_agent.common.meter.Meter.worked", worked)
    assert agent.ask("Q?").status == "answered"
    assert warnings_in(server.solver_bodies[-1]) == ["running low on time: 100 seconds left"]


@pytest.mark.parametrize(
    ("cycle", "steps"),
    [
        ([call("calculate", expression="3+4")], 6),
        ([call("python", code="1 / 0")], 6),
        ([call("nothing")], 6),
        ([call("calculate", expression="3+4"), call("calculate", expression="4+3")], 10),
    ],
)
def test_a_model_that_repeats_itself_is_warned_and_then_asked_for_its_answer(
    scripted, cycle, steps
):
    def model(body):
        return cycle[len(results(body)) % len(cycle)] if offered(body) else "7"

    agent, server = scripted(always=model)
    answer = agent.ask("Q?")
    assert (answer.answer, answer.status, answer.steps) == ("7", "guessed", steps)
    assert "You keep repeating" in str(server.solver_bodies[-2])


def test_going_over_several_earlier_calls_is_no_loop(scripted):
    calls = [call("calculate", expression=f"{n}+1") for n in range(5)]
    agent, server = scripted(*calls, *calls, "7")
    assert agent.ask("Q?").status == "answered"
    assert "You keep repeating" not in str(server.bodies)


@pytest.mark.parametrize(
    ("overrides", "environ", "limits"),
    [
        ({}, {}, (150, 3600)),
        ({"limits.steps": 40}, {}, (40, 3600)),
        ({}, {"GAIA_LIMITS__SECONDS": "60"}, (150, 60)),
        ({"limits.steps": 5, "effort.thorough_steps": 70}, {}, (70, 3600)),
    ],
)
def test_thorough_has_more_steps_and_time_unless_the_user_set_a_limit(overrides, environ, limits):
    settings = Settings.load(overrides, environ=os.environ | environ)
    budget = Budget.thorough(settings.changed({"effort.judge": False}))
    assert (budget.steps, budget.seconds) == limits
    assert Budget.thorough(settings.changed({"limits.steps": 3})).steps == 3


def test_a_thorough_attempt_goes_past_the_normal_step_limit(scripted):
    steps = [call("calculate", expression=f"{n}+1") for n in range(41)]
    agent, _ = scripted(*steps, "7", settings={"effort.default": "thorough", "effort.attempts": 1})
    assert agent.ask("Q?").status == "answered"


def efforts_sent(server, overrides):
    overrides |= {"examples.enabled": False, "effort.attempts": 1, "models.order": [server.kind]}
    overrides |= {"formatter.mode": "always"}
    with Agent(Settings.load(overrides, environ=os.environ | server.environ)) as agent:
        assert agent.ask("Q?").answer == "7"
    names = ("reasoning", "reasoning_effort", "output_config")
    return [{name: body[name] for name in names if name in body} for body in server.bodies]


@pytest.mark.parametrize(
    ("provider", "overrides", "sent"),
    [
        ("openai", {}, {"reasoning": {"effort": "high", "summary": "auto"}}),
        ("anthropic", {}, {"output_config": {"effort": "xhigh"}}),
        ("gemini", {}, {"reasoning_effort": "high"}),
        ("custom", {}, {}),
        ("openai", {"effort.default": "normal"}, {"reasoning": {"summary": "auto"}}),
        (
            "gemini",
            {"models.gemini.parameters": {"reasoning_effort": "low"}},
            {"reasoning_effort": "low"},
        ),
    ],
)
def test_thorough_asks_the_solver_for_more_reasoning(provider, overrides, sent):
    with StandIn(provider, "7") as server:
        solver, formatter = efforts_sent(server, {"effort.default": "thorough"} | overrides)
    assert solver == sent
    assert "high" not in str(formatter)


def test_a_refused_reasoning_effort_is_dropped():
    refusal = error(400, "This model does not support effort level 'xhigh'.")
    with StandIn("anthropic", refusal, "7") as server:
        sent = efforts_sent(server, {"effort.default": "thorough"})
    assert list(map(bool, sent)) == [True, False, False]


@pytest.mark.parametrize("off", ["python", "browse", "delegate", "read"])
def test_no_prompt_names_a_tool_that_is_not_offered(scripted, off):
    agent, server = scripted("7", settings={"tools.disabled": [off]})
    agent.ask("Q?")
    assert not re.search(rf"\b{off}\b", text_of(server.bodies[0]["messages"][0]))
