import threading

import openpyxl
import pytest

from tests.support.scripted import call, offered, results, text_of
from tests.support.server import Reply

THOROUGH = {"effort.default": "thorough"}


def system_of(body):
    return text_of(body["messages"][0])


def delegating(specialist, work):
    """A solver that delegates and repeats the report's first line; `work` is the specialist."""

    def model(body):
        if "specialist." in system_of(body):
            return work(body)
        if results(body):
            return results(body)[0].splitlines()[0]
        return call("delegate", specialist=specialist, task="Work it out.")

    return model


def test_the_math_specialist_has_its_own_tools_model_and_context(scripted):
    def work(body):
        assert set(offered(body)) == {"python", "calculate", "read", "think"}
        assert "secret wording" not in str(body)
        assert body["model"] == "prover"
        steps = [call("think", thought="Sure?"), call("calculate", expression="6*7")]
        return '42\nFrom "42", and "a made-up line".' if results(body) else steps

    agent, server = scripted(
        always=delegating("math", work), settings={"models.roles.math": ["custom:prover"]}
    )
    answer = agent.ask("The secret wording?")
    assert (answer.answer, answer.steps, len(answer.models)) == ("42", 4, 2)
    report = results(server.bodies[-1])[0]
    assert report.count("Checked in") == 1
    assert 'Checked in calculate: "42"' in report


@pytest.mark.slow
def test_the_spreadsheet_specialist_starts_with_the_frames(scripted, tmp_path):
    book = openpyxl.Workbook()
    for row in (["region", "crates"], ["NA", 12], ["EU", 30]):
        book.active.append(row)
    book.save(tmp_path / "stock.xlsx")

    def work(body):
        assert "sheets['stock.xlsx:Sheet']: 2 rows" in text_of(body["messages"][1])
        code = "print(sheets['stock.xlsx:Sheet'].set_index('region').crates['NA'])"
        return results(body)[0] if results(body) else call("python", code=code)

    agent, _ = scripted(always=delegating("spreadsheet", work))
    assert agent.ask("Q?", [tmp_path / "stock.xlsx"]).answer == "12"


def test_research_specialists_run_at_once_and_cannot_delegate(scripted):
    both = threading.Barrier(2, timeout=30)

    def model(body):
        if "research specialist" in system_of(body):
            assert {"search", "read", "wikipedia"} <= set(offered(body))
            assert "delegate" not in offered(body)
            both.wait()
            return f"Found {text_of(body['messages'][1]).split()[0]}"
        calls = [call("delegate", specialist="research", task=task) for task in ("oak", "elm")]
        return " ".join(results(body)) or calls

    agent, _ = scripted(always=model)
    assert agent.ask("Q?").answer == "Found oak Found elm"


@pytest.mark.parametrize("specialists", [3, 12])
@pytest.mark.slow
def test_specialists_leave_their_caller_a_reserve(scripted, specialists):
    def model(body):
        last, seen = text_of(body["messages"][-1]), len(results(body))
        if "specialist." in system_of(body):
            return "about 3" if "limit is reached" in last else call("think", thought=str(seen))
        if not seen:
            return [call("delegate", specialist="math", task=str(n)) for n in range(specialists)]
        return "3" if seen == specialists + 7 else call("calculate", expression=f"{seen}+1")

    agent, _ = scripted(always=model)
    answer = agent.ask("Q?")
    assert (answer.answer, answer.status) == ("3", "answered")
    assert 30 < answer.steps <= 40


def test_quick_has_fewer_steps_no_recall_and_no_specialists(scripted):
    settings = {"effort.default": "quick", "effort.quick_steps": 1, "examples.enabled": True}
    agent, server = scripted(call("calculate", expression="1"), "1", settings=settings)
    assert agent.ask("What did the Wikipedia article say as of 2019?").status == "guessed"
    assert "delegate" not in offered(server.bodies[0])
    assert "Worked examples" not in system_of(server.bodies[0])


def test_attempts_that_agree_need_no_judge(scripted):
    agent, _ = scripted("Pell", "pell", "PELL", settings=THOROUGH)
    answer = agent.ask("Where?")
    assert answer.answer.lower() == "pell"
    assert sorted(answer.candidates) == ["PELL", "Pell", "pell"]


def three_models(judge):
    said = {"a": "12", "b": "12", "c": "I counted again.\n13"}
    return lambda body: judge(body) if "the judge" in system_of(body) else said[body["model"]]


def test_a_judge_checks_with_tools_and_may_overrule_the_majority(scripted):
    def judge(body):
        assert "I counted again." in text_of(body["messages"][1])
        return results(body)[0] if results(body) else call("calculate", expression="6+7")

    settings = THOROUGH | {"models.custom.models": ["a", "b", "c"]}
    agent, _ = scripted(always=three_models(judge), settings=settings)
    answer = agent.ask("How many?")
    assert (answer.answer, answer.candidates) == ("13", ["12", "12", "13"])
    assert "I counted again." in answer.reasoning
    assert answer.confidence == "low"  # nobody quoted anything


def test_without_a_judge_the_vote_stands(scripted):
    refuse = Reply({"error": {"message": "not allowed"}}, 400)
    for change in ({"effort.judge": False}, {}):
        settings = THOROUGH | {"models.custom.models": ["a", "b", "c"]} | change
        agent, _ = scripted(always=three_models(lambda body: refuse), settings=settings)
        assert agent.ask("How many?").answer == "12"


def test_a_judge_that_only_guessed_overrules_nobody(scripted):
    def judge(body):
        at_limit = "limit is reached" in text_of(body["messages"][-1])
        return "14" if at_limit else call("calculate", expression="7+7")

    settings = THOROUGH | {"models.custom.models": ["a", "b", "c"], "effort.judge_steps": 1}
    agent, _ = scripted(always=three_models(judge), settings=settings)
    assert agent.ask("How many?").answer == "12"


@pytest.mark.parametrize(("limit", "answer"), [(20, "13"), (2.2, "12")])
def test_attempts_leave_the_judge_money_and_one_with_none_is_not_asked(scripted, limit, answer):
    def model(body):
        if "the judge" in system_of(body):
            return "13"
        if "money limit" in text_of(body["messages"][-1]):
            return "13" if body["model"] == "c" else "12"
        return call("calculate", expression=f"{len(results(body))}+1")

    prices = {"models.custom.input_usd": 0, "models.custom.output_usd": 20_000}  # $0.40 a call
    prices |= {"models.custom.output_tokens": 20}
    settings = THOROUGH | prices | {"models.custom.models": ["a", "b", "c"], "limits.usd": limit}
    agent, _ = scripted(always=model, settings=settings | {"formatter.mode": "auto"})
    assert agent.ask("How many?").answer == answer
