"""A run on one free key: how many tasks at once, in which order, and what the user is told."""

import re

import pytest

from gaia_agent.doctor.models import free_key_advice
from gaia_agent.evaluation import TaskResult, TaskStarted, open_run
from gaia_agent.evaluation.running.order import likely_calls
from gaia_agent.evaluation.tasks import Task
from gaia_agent.models import Models
from gaia_agent.settings import Settings
from tests.evaluation.helpers import (
    NO_CREDIT,
    REFUSAL,
    adder,
    environ_for,
    run,
    settings_for,
    sums,
    write_tasks,
)
from tests.models.helpers import QuickClock
from tests.support.course import CourseStandIn, task
from tests.support.providers import StandIn
from tests.support.providers_free import FreeGemini, FreeGroq


@pytest.fixture
def clock(monkeypatch):
    clock = QuickClock()
    monkeypatch.setattr("gaia_agent.models.failover.pool.Clock", lambda: clock)
    return clock


def started(updates):
    return [update.task.task_id for update in updates if isinstance(update, TaskStarted)]


@pytest.mark.parametrize(
    ("environ", "workers"),
    [
        ({"GROQ_API_KEY": "k"}, 1),
        ({"GEMINI_API_KEY": "k"}, 1),
        ({"OPENROUTER_API_KEY": "k"}, 1),
        ({"GROQ_API_KEY": "k", "HF_TOKEN": "for-the-dataset"}, 1),
        ({"NVIDIA_API_KEY": "k"}, 4),
        ({"OPENAI_API_KEY": "k"}, 4),
        ({"OPENAI_API_KEY": "k", "GAIA_MODELS__OPENAI__RPM": "20"}, 2),
        ({"GEMINI_API_KEY": "k", "GAIA_MODELS__GEMINI__RPD": "0"}, 4),
        ({"GROQ_API_KEY": "k", "GAIA_RUNS__WORKERS": "3"}, 3),
    ],
)
def test_the_workers_follow_the_allowance(environ, workers):
    assert Models(Settings.load(environ=environ_for() | environ)).workers() == workers


async def test_a_paid_plan_gets_more_workers_once_a_reply_shows_it():
    write_tasks(sums(4))
    updates = []
    with StandIn("groq", always=adder, tpm=250_000) as groq:
        outcome = await run(settings_for(groq), listener=updates.append)
    turns = [type(update) for update in updates if isinstance(update, TaskStarted | TaskResult)]
    assert turns[:4] == [TaskStarted] * 3 + [TaskResult]  # as many as 30 requests a minute allow
    assert not outcome.progress.usage.free_plan


def test_a_question_that_needs_less_comes_first():
    asked = [
        ("Reverse the letters of the word harbour.", ""),
        ("What do the figures in the sheet add up to?", "a.xlsx"),
        ("Which words are spoken last?", "a.mp3"),
        ("Who was the mayor of Tromsø in 1998?", ""),
        ("How many boats pass in https://www.youtube.com/watch?v=abc ?", ""),
    ]
    calls = [likely_calls(Task(task_id="t", question=q, file_name=name)) for q, name in asked]
    assert calls == sorted(set(calls))


async def test_only_a_rationed_run_is_reordered_with_paused_tasks_first_and_failed_ones_last(clock):
    write_tasks([row | {"Level": 3 - n} for n, row in enumerate(sums(3, 0))] + sums(4, 0)[3:])
    paid, first, second = [], [], []
    with StandIn("openai", always=lambda _: "1") as openai:
        await run(settings_for(openai, runs__workers=1), out="paid", listener=paid.append)
    with StandIn("openrouter", REFUSAL, "103", NO_CREDIT, adder, adder, adder) as free:
        await run(settings_for(free), listener=first.append)
        await run(settings_for(free), listener=second.append)
    assert started(paid) == ["t0", "t1", "t2", "t3"]
    assert (started(first), started(second)) == (["t2", "t3", "t1"], ["t1", "t0", "t2"])


@pytest.mark.slow
def test_a_spent_quota_leaves_whole_answers_and_says_how_to_submit_them(command, clock):
    rows = [task(f"t{n}", f"Add {n} and 100 in 4 steps.", str(n + 100)) for n in range(20)]
    with FreeGemini(always=adder, now=clock.now) as gemini, CourseStandIn(rows) as course:
        environ = environ_for(gemini, course)
        code, out, err = command("run", "course", "--out", "my run", environ=environ)
        assert (code, len(open_run("my run").answered)) == (3, 8)  # 40 requests, 5 a task
        assert "8 of 20 questions are answered, and 6 right ones pass (30%)" in err
        assert re.search(r"the most first: NVIDIA_API_KEY .* GROQ_API_KEY", err)
        assert 't0 answered: 100 <- "Add 0 and 100 in 4 steps."' in err
        assert "spent" not in out + err
        assert re.search(r"tokens of a free plan \(a key with billing would be charged \$", out)
        assert "gaia submit 'my run' --username YOU --code-url URL --allow-partial" in err

        words = ("--username", "ada", "--code-url", "https://example.org", "--allow-partial", "-y")
        assert "Score: 40%" in command("submit", "my run", *words, environ=environ)[1]
    assert 't0  answered  100  <- "Add 0 and 100 in 4 steps."' in command("show", "my run")[1]


def test_a_free_plan_is_never_shown_as_money_spent(command, clock):
    write_tasks(sums(2))
    with FreeGroq(always=adder, now=clock.now) as groq:
        words = ("run", "tasks.jsonl", "--out", "run")
        for limit in (1, 2):
            _, out, err = command(*words, "--limit", limit, environ=environ_for(groq))
            assert ("$" in out + err, "tokens of a free plan" in out) == (False, True)
    assert "Used: free plan (a paid one would charge $" in command("score", "run")[1]


async def test_one_paid_call_makes_the_cost_count(clock):
    write_tasks(sums(1))
    with StandIn("groq", adder, NO_CREDIT) as groq:
        paused = await run(settings_for(groq))
    with StandIn("anthropic", always=lambda _: "100") as paid:
        finished = await run(settings_for(paid))
    assert (paused.progress.usage.free_plan, finished.progress.usage.free_plan) == (True, False)


def test_the_doctor_ranks_the_free_keys_unless_there_is_a_better_one():
    def advice(**environ):
        return free_key_advice(Settings.load(environ=environ_for() | environ))

    assert advice(GEMINI_API_KEY="k") == advice()
    assert advice().endswith(
        "NVIDIA_API_KEY (no known limit), GROQ_API_KEY (about 26), OPENROUTER_API_KEY (about 8), "
        "GEMINI_API_KEY (about 6)."
    )
    assert advice(OPENAI_API_KEY="k") is None
