"""A run's tasks and its grading together never spend more than its cap."""

import json
from pathlib import Path

import pytest

from gaia_agent import evaluate
from tests.evaluation.helpers import (
    DOLLAR_A_CALL,
    NO_CREDIT,
    adder,
    environ_for,
    stalled,
    stored_run,
    sums,
    write_tasks,
)
from tests.support.scripted import Scripted, call, gaia, offered, results

RUN = ("run", "tasks.jsonl", "--out", "run")
JUDGE = ("score", "run", "--rule", "judge")
SIX_WRONG = {f"t{number}": "no" for number in range(6)} | {"exact": "yes"}


def always_wrong(body):
    """Solves a task in two calls, the formatter's included, and grades in one."""
    return call("emit_grade", correct=False, reason="") if offered(body) == ["emit_grade"] else "7"


@pytest.fixture
def model():
    with Scripted(always=always_wrong) as model:
        yield model


@pytest.fixture
def paying(command, model):
    """Runs a command at a dollar a call. Gives its exit code and what all have spent so far."""

    def paying(*words, **settings):
        code, _, _ = command(*words, environ=environ_for(model, **DOLLAR_A_CALL, **settings))
        return code, len(model.bodies)

    return paying


@pytest.mark.slow
def test_many_workers_keep_within_the_cap_and_resume_without_waste():
    write_tasks(sums(8, 2))
    with Scripted(always=adder) as model:
        environ = environ_for(model, **DOLLAR_A_CALL)
        done = gaia(*RUN, "--workers", 8, "--max-usd", 10.5, environ=environ)
        assert (done.returncode, len(model.bodies)) == (3, 10)
        assert "reached its cap" in done.stderr
        assert "out_of_quota" not in done.stderr
        assert gaia(*RUN, "--workers", 8, "--max-usd", 32, environ=environ).returncode == 0
    scored = json.loads(gaia("score", "run", "--json").stdout)
    assert (len(model.bodies), scored["statuses"], scored["correct"]) == (32, {"answered": 8}, 8)


@pytest.mark.slow
def test_reading_long_files_keeps_within_the_cap():
    Path("log.txt").write_text("".join(f"Entry {n} is about the tide.\n" for n in range(70_000)))
    write_tasks([row | {"file_name": "log.txt"} for row in sums(3)])

    def reading(body):
        if "read" in offered(body) and not results(body):
            return call("read", source="log.txt", about="When is the tide high?")
        return "7"

    prices = {"models__custom__input_usd": 2, "models__custom__output_usd": 10}
    with Scripted(always=reading) as model:
        settings = {"models__roles__reader": "custom:scripted", "retrieval__dense": False}
        environ = environ_for(model, retrieval__rerank=False, **settings, **prices)
        gaia(*RUN, "--max-usd", 0.1, environ=environ)
    bill = sum(len(request.body) // 4 * 2 + 20 * 10 for request in model.requests) / 1e6
    assert 0.02 < bill <= 0.1


@pytest.mark.slow
def test_what_a_killed_try_spent_still_counts(paying):
    write_tasks(sums(2, 5))
    with stalled(*RUN, "--ids", "t0", after=[adder] * 3, **DOLLAR_A_CALL) as process:
        process.kill()
    assert paying(*RUN, "--ids", "t1", "--max-usd", 4) == (3, 1)


@pytest.mark.slow
def test_a_redo_holds_the_cap_while_it_runs_and_its_cost_outlasts_a_restore(command, paying):
    write_tasks(sums(2, 5))
    assert paying(*RUN, "--ids", "t0") == (0, 2)
    with stalled(*RUN, "--redo", "t0", after=[adder] * 3, **DOLLAR_A_CALL):
        assert "Another process is spending" in command(*JUDGE, "--max-usd", 9)[2]
    command("restore", "run", "t0")
    assert paying(*RUN, "--max-usd", 6) == (3, 3)


@pytest.mark.parametrize(
    "more", [("--max-usd", 1), ("--max-usd", 1, "--model", "custom:a", "--model", "custom:b")]
)
def test_a_capped_run_does_not_start_with_a_model_of_unknown_price(command, model, more):
    write_tasks(sums(1))
    catalog = {"a": {"input_usd": 1, "output_usd": 1}}
    code, _, err = command(*RUN, *more, environ=environ_for(model, models__custom__catalog=catalog))
    assert (code, model.bodies, Path("run").exists()) == (2, [], False)
    assert "models.custom.input_usd" in err


@pytest.mark.slow
def test_grading_stops_at_the_cap_and_gives_no_score(model):
    stored_run("run", SIX_WRONG, known_usd=1)
    environ = environ_for(model, **DOLLAR_A_CALL)
    for _ in range(2):
        done = gaia(*JUDGE, environ=environ | {"GAIA_RUNS__USD": "9.5"})
        assert (done.returncode, done.stdout, len(model.bodies)) == (3, "", 2)
        assert "answers left" in done.stderr
        assert "Raise --max-usd" in done.stderr
    done = gaia(*JUDGE, "--max-usd", 13, environ=environ)
    assert ("Score: 1/7" in done.stdout, len(model.bodies)) == (True, 6)


@pytest.mark.parametrize(
    "words",
    [("show", "run", "--wrong"), ("report", "run"), ("export", "run", "--format", "csv")],
    ids=lambda words: words[0],
)
def test_every_command_that_grades_has_the_cap(paying, words):
    stored_run("run", SIX_WRONG)
    assert paying(*words, "--rule", "judge", "--max-usd", 2) == (3, 2)


def test_one_grading_keeps_within_a_questions_limit(paying):
    stored_run("run", SIX_WRONG)
    assert paying(*JUDGE, limits__usd=0.5) == (3, 0)
    assert paying(*JUDGE, limits__usd=1) == (0, 6)


def test_a_grader_of_unknown_price_is_refused_under_a_cap(command, model):
    stored_run("run", SIX_WRONG)
    code, _, err = command(*JUDGE, "--max-usd", 1, environ=environ_for(model))
    assert (code, model.bodies, "models.custom.input_usd" in err) == (2, [], True)


def test_grading_and_resumes_share_the_cap_that_the_run_was_given(paying):
    write_tasks(sums(4))
    assert paying(*RUN, "--limit", 3, "--max-usd", 8) == (0, 6)
    assert paying(*JUDGE) == (3, 8)
    assert paying(*RUN, "--max-usd", 8) == (3, 8)
    assert paying(*RUN, "--max-usd", 12) == (0, 10)
    assert paying(*JUDGE) == (0, 12)


def test_the_runs_of_an_experiment_share_the_cap_with_their_grading(paying):
    write_tasks(sums(2))
    assert paying(*RUN, "--repeats", 2, "--max-usd", 9) == (0, 8)
    assert paying("score", "run/custom-scripted-r2", "--rule", "judge") == (3, 9)
    assert paying(*JUDGE) == (3, 9)
    assert paying(*RUN, "--repeats", 3, "--max-usd", 9) == (3, 9)


def test_a_merged_run_has_its_shards_caps_together(paying):
    write_tasks(sums(3))
    for name, more in (("a", ("t0", "--max-usd", 3)), ("b", ("t1,t2", "--max-usd", 5))):
        paying("run", "tasks.jsonl", "--out", name, "--ids", *more)
    paying("merge", "a", "b", "--out", "run")
    assert paying(*JUDGE) == (3, 8)


def test_evaluate_gives_the_exact_rules_score_when_grading_is_capped(model, monkeypatch):
    write_tasks([*sums(2), sums(3)[2] | {"Final answer": "7"}])
    for name, value in environ_for(model, **DOLLAR_A_CALL).items():
        monkeypatch.setenv(name, value)
    scored = evaluate("tasks.jsonl", "run", rule="judge", max_usd=7)
    assert (scored.rule, scored.correct, scored.total) == ("leaderboard", 1, 3)
    assert (scored.incomplete, len(model.bodies)) == (True, 7)
    assert "Grading stopped at the cap" in scored.notes[-1]


def test_ungraded_answers_do_not_raise_the_printed_score(command):
    stored_run("run", SIX_WRONG)
    with Scripted(always=lambda _: NO_CREDIT) as model:
        out = command(*JUDGE, environ=environ_for(model))[1]
    assert "Score: 1/7 and 6 ungraded = 14.3% to 100.0%" in out
