import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.evaluation import failures, open_run
from gaia_agent.evaluation.reports.failures import near_miss
from gaia_agent.events import Withheld
from tests.evaluation.helpers import REFUSAL, environ_for, question_in, write_tasks
from tests.support.course import task
from tests.support.scripted import Scripted, call, echo_answer, results, text_of


@pytest.mark.parametrize(
    ("answer", "expected", "how"),
    [
        ("Dr. Ada M. Brook", "Ada Brook", "more words: dr, m"),
        ("7315 km", "7315", "more words: km"),
        ("the Malmo", "Malmö", "the same but"),
        ("7 315.0", "7315", "the same but"),
        ("seven", "7", "the same but"),
        ("elm, oak", "oak, elm", "another order"),
        ("0.6667", "0.667", "rounded"),
        ("64%", "0.64", "another scale"),
        ("oak", "oak, elm", None),
        ("not Paris", "Paris", None),
        ("Paris or Lyon", "Paris", None),
        ("41", "42", None),
        ("-5", "5", None),
        ("5 May 1990", "May 1990", None),
        ("0.4", "0", "rounded"),
    ],
)
def test_near_misses(answer, expected, how):
    found = near_miss(answer, expected)
    assert how in found if how else found is None


@given(*[st.text("0123456789.,- e%٣a", max_size=40) | st.text()] * 2)
def test_any_two_texts_can_be_compared(answer, expected):
    assert near_miss(answer, expected) != ""


@pytest.mark.slow
def test_wrong_answers_are_grouped_by_what_their_traces_show(command):
    sum_, fault = (call("calculate", expression=text) for text in ("6 * 7", "1 +"))
    scripts = {
        "right": ["42"],
        "formatter": ["After some thought, the count is 42."],
        "near_miss": ["42 boats"],
        "limit": [sum_, sum_, "9"],
        "no_answer": [REFUSAL],
        "withheld": ["9"],
        "tool_errors": [fault, "9"],
        "no_evidence": ["9"],
    }

    def formatter(body):
        changes = "some thought" in text_of(body["messages"][-1])
        return call("emit_final_answer", answer="24") if changes else echo_answer(body)

    def solver(body):
        return scripts[question_in(body).split()[0]][len(results(body))]

    write_tasks([task(name, f"{name} ?", "42") for name in scripts])
    with Scripted(always=solver, formatter=formatter) as model:
        command("run", "tasks.jsonl", "--out", "run", environ=environ_for(model, limits__steps=2))
    open_run("run").folder.trace("withheld").write(Withheld(url="a.test", reason="its id"))
    found = failures([open_run("run")])
    assert found.causes == {name: name for name in scripts if name != "right"}
    assert [(tool.tool, tool.failed, tool.calls) for tool in found.tools] == [("calculate", 1, 3)]
    out = command("show", "run", "--wrong")[1]
    assert re.search(r"near miss in form \(1\)\s+near_miss  answer: 42 boats  expected: 42", out)
    page = Path(command("report", "run")[1].strip()).read_text()
    assert "The formatter changed a right answer <b>1</b>" in page
