import pytest

from tests.support.scripted import call, results, text_of
from tests.support.server import Reply

MODELS = {"models.custom.models": ["a", "b", "c"]}
UNSURE = 'Doubt: the unit\n[1] "Orrin | 12"\nAnswer: Orrin'
SURE = '[1] "Pell | 30"\nAnswer: Pell'


def role_of(body):
    system = text_of(body["messages"][0])
    if "judge of that one answer" in system:
        return "check"
    return "judge" if "you are the judge" in system else body["model"]


@pytest.fixture
def play(scripted, sales):
    """Each role's replies, in order. Gives the answer, and the roles that were asked."""

    def play(effort, settings=None, **replies):
        agent, server = scripted(
            always=lambda body: replies[role_of(body)].pop(0), settings=MODELS | (settings or {})
        )
        answer = agent.ask("Which town has the most crates?", [sales], effort=effort)
        assert not any(replies.values())
        return answer, server.bodies

    return play


def test_a_high_answer_is_not_checked(play):
    answer, _ = play("auto", a=[SURE])
    assert (answer.candidates, answer.confidence, answer.is_confirmed) == (["Pell"], "high", False)


@pytest.mark.parametrize("verdict", ["CONFIRMED", "Answer: Pell"])
def test_a_confirmed_answer_needs_no_more_attempts(play, verdict):
    answer, bodies = play("auto", a=["Pell"], check=[f'[1] "Pell | 30"\n{verdict}'])
    assert (answer.candidates, answer.confidence, answer.is_confirmed) == (["Pell"], "medium", True)
    assert [found.quote for found in answer.evidence] == ["Pell | 30"]
    assert [message["role"] for message in bodies[1]["messages"]] == ["system", "user"]


def test_a_fault_goes_back_to_the_solver(play):
    answer, bodies = play("auto", a=[UNSURE, SURE], check=["FAULT: Orrin has the fewest."])
    assert (answer.answer, answer.candidates, answer.confidence) == ("Pell", ["Pell"], "high")
    earlier, objection = map(text_of, bodies[2]["messages"][-2:])
    assert (earlier, "Orrin has the fewest." in objection) == (UNSURE, True)


def test_more_attempts_follow_a_fault_that_stays_unsettled(play):
    answer, _ = play(
        "auto", a=[UNSURE, UNSURE], check=["FAULT: fewest"], b=[SURE], c=[SURE], judge=[SURE]
    )
    assert (answer.answer, answer.candidates) == ("Pell", ["Orrin", "Pell", "Pell"])
    assert (answer.confidence, answer.doubts) == (
        "medium",
        ["The attempts gave: Orrin; Pell; Pell."],
    )


@pytest.mark.parametrize("check", ["CONFIRMED", Reply({"error": {"message": "no"}}, 400)])
def test_a_check_that_checked_nothing_settles_nothing(scripted, sales, check):
    agent, _ = scripted(
        always=lambda body: check if role_of(body) == "check" else "Pell", settings=MODELS
    )
    answer = agent.ask("Where?", [sales], effort="auto")
    assert (answer.candidates, answer.confidence) == (["Pell"] * 3, "low")


def test_without_a_judge_more_attempts_follow_at_once(play):
    answer, _ = play("auto", {"effort.judge": False}, a=["Pell"], b=[SURE], c=["Pell"])
    assert (answer.candidates, answer.confidence) == (["Pell"] * 3, "high")


@pytest.mark.parametrize(
    ("verdict", "stands"),
    [("Nice", "Paris"), ('[1] "Orrin | 12"\nAnswer: Nice', "Paris"), (SURE, "Pell")],
)
def test_the_judges_own_answer_needs_evidence(play, verdict, stands):
    answer, _ = play("thorough", a=["Paris"], b=["Paris"], c=["Lyon"], judge=[verdict])
    assert answer.answer == stands


def test_answers_that_differ_in_a_point_go_to_the_judge(play):
    answer, _ = play("thorough", a=["15 km"], b=["15 km"], c=["1.5 km"], judge=["1.5 km"])
    assert answer.answer == "1.5 km"


@pytest.mark.parametrize("effort", ["auto", "thorough"])
def test_not_found_can_be_the_outcome_of_any_effort(scripted, sales, effort):
    def model(body):
        if not results(body):
            return call("read", source="sales.csv", find="Tesla")
        return 'No hits for "Tesla".\nCONFIRMED' if role_of(body) == "check" else "NOT FOUND: none"

    agent, _ = scripted(always=model, settings=MODELS)
    answer = agent.ask("Tesla?", [sales], effort=effort)
    assert (answer.status, answer.confidence) == ("not_found", None)
    assert len(answer.candidates) == (1 if effort == "auto" else 3)
