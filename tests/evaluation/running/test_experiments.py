"""Several models and repeats, from the command and from Python."""

import json
import re
from pathlib import Path

import lxml.html
import pytest

import gaia_agent
from gaia_agent.evaluation import open_run
from tests.evaluation.helpers import (
    DOLLAR_A_CALL,
    NO_CREDIT,
    adder,
    environ_for,
    question_in,
    settings_for,
    sums,
    write_tasks,
)
from tests.support.scripted import Scripted, call, results

BOTH = ("run", "tasks.jsonl", "--out", "exp", "--model", "custom:weak", "--model", "custom:strong")


def by_model(body):
    """`weak` gets every third task right, and `strong` all."""
    number = int(re.search(r"Add (\d+)", question_in(body))[1])
    return adder(body) if body["model"] == "strong" or number % 3 == 0 else "7"


@pytest.mark.slow
def test_one_command_runs_scores_compares_and_plots_two_models(command):
    write_tasks(sums(9, 0))
    with Scripted(always=by_model) as model:
        environ = environ_for(model, **DOLLAR_A_CALL)
        for _ in range(2):
            assert command(*BOTH, "--repeats", 2, environ=environ)[0] == 0
    assert len(model.bodies) == 2 * 2 * 9 * 2
    weak, strong = json.loads(command("score", "exp", "--json", "--by", "level")[1])["models"]
    assert (weak["model"], weak["runs"], weak["mean"]) == ("custom:weak", 2, pytest.approx(1 / 3))
    assert (strong["mean"], strong["agreement"], strong["pass_at_k"]) == (1, 1, {"1": 1, "2": 1})
    assert (weak["usd_per_correct"], strong["usd_per_correct"]) == (6, 2)
    assert weak["by_column"]["level"]["1"]["accuracy"] == 1
    assert re.search(r"custom:weak +2 +9 +33.3% .* \$6.00", command("score", "exp")[1])
    assert open_run("exp/custom-weak-r2").manifest.models["solver"] == ["custom:weak"]

    found = json.loads(command("compare", "exp", "--json")[1])
    assert (len(found["won"]), found["pooled"], found["p_value"]) == (6, True, 1 / 64)
    assert "t1  7 [0 of 2 right] -> 101 [2 of 2 right]" in command("compare", "exp")[1]
    page = lxml.html.parse(command("report", "exp")[1].strip()).getroot()
    low, high = (float(y) for y in page.xpath("//circle/@cy"))
    assert (low > high, "Cost per task" in page.text_content()) == (True, True)
    assert "36 rows" in command("export", "exp", "--format", "csv")[2]
    assert "Name one: exp/custom-strong-r1" in command("audit", "exp")[2]


@pytest.mark.slow
def test_one_cap_covers_all_runs_and_the_score_says_what_is_missing(command):
    write_tasks(sums(2, 0))
    with Scripted(always=by_model) as model:
        environ, words = (
            environ_for(model, **DOLLAR_A_CALL),
            (*BOTH, "--repeats", 2, "--workers", 1),
        )
        for _ in range(2):
            assert command(*words, "--max-usd", 6, environ=environ)[0] == 3
            assert len(model.bodies) == 6
        scored = json.loads(command("score", "exp", "--json")[1])
        assert (scored["incomplete"], scored["models"][1]["mean"]) == (True, 1)
        assert "in custom-weak-r2, no task has been run" in scored["notes"][0]
        assert command(*words, environ=environ)[0] == 0
    assert len(model.bodies) == 16


@pytest.mark.slow
def test_a_model_without_quota_does_not_stop_the_other(command):
    write_tasks(sums(1, 0))
    with Scripted(always=lambda body: NO_CREDIT if body["model"] == "weak" else "100") as model:
        code, out, _ = command(*BOTH, environ=environ_for(model))
    assert (code, "custom-strong-r1: " in out) == (3, True)


@pytest.mark.slow
def test_a_wrong_command_spends_and_moves_nothing(command):
    write_tasks(sums(1, 0))
    with Scripted("100", "100", "100") as model:
        environ = environ_for(model)
        command(*BOTH, environ=environ)
        command("run", "tasks.jsonl", "--out", "one", "--model", "custom:weak", environ=environ)
        for words, problem in [
            ((*BOTH, "--fresh", "--model", "groq:x"), "not set up"),
            ((*BOTH, "--fresh", "--level", 9), "selects no task"),
            ((*BOTH, "--random"), "make one run"),
            (BOTH[:4], "holds several runs"),
            (("run", "tasks.jsonl", "--out", "one", "--repeats", 2), "holds a single run"),
        ]:
            code, _, err = command(*words, environ=environ)
            assert (code, problem in err) == (2, True), err
    assert not list(Path().glob("*.old-*"))
    with Scripted("1", "2") as model:
        command(*BOTH, "--fresh", environ=environ_for(model))
    assert len(list(Path().glob("exp.old-*/*/results.jsonl"))) == 2


@pytest.mark.slow
async def test_evaluate_uses_the_agents_own_parts_inside_a_running_loop():
    def lookup() -> str:
        """Looks it up."""
        return "101"

    write_tasks([{"Frage": "What is it?", "answer": "100"}])
    options = {"map": {"question": "Frage"}, "scorer": lambda a, b: int(a) - int(b) == 1}
    with (
        Scripted(always=lambda body: (results(body) or [call("lookup")])[-1]) as model,
        gaia_agent.Agent(settings_for(model), tools=[lookup], instructions="Be brief.") as agent,
    ):
        single = gaia_agent.evaluate("tasks.jsonl", "one", agent=agent, **options)
        repeated = gaia_agent.evaluate(
            "tasks.jsonl", Path("two"), agent=agent, repeats=2, **options
        )
        capped = gaia_agent.evaluate("tasks.jsonl", "capped", agent=agent, max_usd=0, **options)
    assert (single.accuracy, repeated.models[0].runs, repeated.models[0].mean) == (1, 2, 1)
    assert "Be brief." in model.bodies[0]["messages"][0]["content"]
    assert (capped.incomplete, "reached its cap" in capped.notes[-1]) == (True, True)
