import json

from tests.evaluation.helpers import environ_for, question_in, run, settings_for, write_tasks
from tests.support.course import task
from tests.support.scripted import Scripted, call, is_formatter, results, text_of

EXPECTED = {"a": "Not answerable", "b": "12", "c": "The report does not say."}


def gives_up(body):
    if "even if it is a guess" in text_of(body["messages"][-1]):
        return "12"
    if not results(body):
        return call("read", source="report.pdf")
    return f"NOT FOUND: nothing on {question_in(body)[:7]}"


def write():
    write_tasks([task(name, f"Fact {name}?", answer) for name, answer in EXPECTED.items()])


async def test_a_run_always_answers_and_calls_it_a_guess():
    write()
    with Scripted(always=gives_up) as model:
        outcome = await run(settings_for(model))
    ended = {(one.status, one.answer, one.confidence) for one in outcome.run.results.values()}
    assert ended == {("guessed", "12", "low")}
    assert "NOT FOUND" not in text_of(model.bodies[0]["messages"][0])
    formatted = list(filter(is_formatter, model.bodies))
    assert len(formatted) == 3
    assert "one short answer" not in text_of(formatted[0]["messages"][0])


def test_where_it_is_allowed_it_is_kept_and_right_only_where_expected(command):
    write()
    with Scripted(always=gives_up) as model:
        environ = environ_for(model, runs__not_found=True)
        assert command("run", "tasks.jsonl", "--out", "run", environ=environ)[0] == 0
        asked = len(model.bodies)
        assert command("run", "tasks.jsonl", "--out", "run", environ=environ)[0] == 0
        assert len(model.bodies) == asked
    scored = json.loads(command("score", "run", "--json")[1])
    assert (scored["statuses"], scored["incomplete"]) == ({"not_found": 3}, False)
    assert [one["right"] for one in scored["tasks"]] == [True, False, False]

    def grader(body):
        case = json.loads(text_of(body["messages"][-1]))
        assert case["answer_to_grade"] == "NOT FOUND"
        return call("emit_grade", correct="not say" in case["accepted_answers"][0], reason="So.")

    with Scripted(grader, grader) as model:
        words = "score", "run", "--rule", "judge", "--json"
        judged = json.loads(command(*words, environ=environ_for(model))[1])
    assert [one["right"] for one in judged["tasks"]] == [True, False, True]
