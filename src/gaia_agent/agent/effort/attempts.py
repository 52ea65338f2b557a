"""An attempt, and `thorough` and `auto` effort: several attempts and a judge."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from textwrap import shorten

from gaia_agent.agent.budget import Budget
from gaia_agent.agent.effort import judge
from gaia_agent.agent.effort.specialists import delegate_tool
from gaia_agent.agent.evidence import confidence
from gaia_agent.agent.graph import run_agent
from gaia_agent.agent.question import Question
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.steps.formatter import NoAnswer, emit_final_answer
from gaia_agent.answer import Answer
from gaia_agent.errors import ModelError
from gaia_agent.settings.sections.agent import Effort

Outcome = Answer | BaseException

_LISTED_CHARS = 200


async def best_of_attempts(question: Question) -> Answer:
    runs = [_one_of_several(question, n) for n in range(question.settings.effort.attempts)]
    at_once = 1 if question.effort == "auto" else len(runs)
    outcomes = await _run_all(runs[:at_once])
    if (later := runs[at_once:]) and _calls_for_more(outcomes[0], later[0]):
        question.meter.notice("The answer is not settled, so more attempts follow.")
        outcomes += await _run_all(later)
    return await _best(question, outcomes)


def make_attempt(question: Question, name: str, budget: Budget | None = None) -> AgentRun:
    settings, quick = question.settings, question.effort == "quick"
    budget = budget or Budget.normal(settings)
    tools, prompts = list(question.tools), []
    if settings.specialists.enabled and not quick and "delegate" not in settings.tools.disabled:
        tools.append(delegate_tool(question, budget))
    if settings.formatter.mode == "inline" and not question.job.output:
        tools.append(emit_final_answer)
        longer = [] if question.job.is_benchmark else ["inline_longer"]
        prompts += ["inline", *longer, "answer_rules"]
    return AgentRun(
        question,
        name=name,
        task=question.job.task,
        prompts=prompts,
        tools=tools,
        budget=replace(budget, steps=settings.effort.quick_steps) if quick else budget,
        recalls=settings.examples.enabled and not quick,
    )


def attempt_name(number: int) -> str:
    return f"attempt{number + 1}"


def first_run_name(effort: Effort) -> str:
    return attempt_name(0) if effort in ("thorough", "auto") else "main"


def _one_of_several(question: Question, number: int) -> AgentRun:
    """Builds one attempt. At `auto`, the first has the `normal` limits and the judge checks it."""
    settings = question.settings
    budget = Budget.thorough(settings)
    if settings.effort.judge and settings.effort.attempts > 1:
        budget = budget.before_judge()
    check = None
    if question.effort == "auto" and not number:
        normal = Budget.normal(settings)
        seconds = min(normal.seconds, budget.seconds)
        budget = replace(normal, seconds=seconds, usd=budget.usd)
        check = partial(judge.check_answer, question) if settings.effort.judge else None
    attempt = make_attempt(question, attempt_name(number), budget)
    return replace(attempt, model_offset=number, check=check)


async def _run_all(runs: Sequence[AgentRun]) -> list[Outcome]:
    return await asyncio.gather(*map(run_agent, runs), return_exceptions=True)


def _calls_for_more(first: Outcome, second: AgentRun) -> bool:
    if not isinstance(first, Answer | ModelError | NoAnswer):
        return False
    is_settled = isinstance(first, Answer) and (first.confidence == "high" or first.is_confirmed)
    return judge.goes_ahead(second, is_wanted=not is_settled)


async def _best(question: Question, outcomes: Sequence[Outcome]) -> Answer:
    answers = [outcome for outcome in outcomes if isinstance(outcome, Answer)]
    for failure in outcomes:
        if isinstance(failure, BaseException):
            if not answers:
                raise failure
            judge.go_on_without(question, "An attempt", failure)
    best, verdict = _most_common(answers), None
    is_unanimous = all(judge.is_same(best, other) for other in answers)
    if question.settings.effort.judge and not is_unanimous:
        verdict = await judge.decide(question, answers)
    agreeing = [answer for answer in answers if judge.is_same(answer, verdict or best)]
    if verdict:
        best = _most_common(agreeing) if agreeing else verdict
    names = {id(each): attempt_name(number) for number, each in enumerate(outcomes)}
    question.chosen_run = names.get(id(best), "judge")
    if verdict:
        best = judge.add_verdict(best, verdict) if agreeing else verdict
        agreeing = [*agreeing, verdict]
    candidates = [each.answer if isinstance(each, Answer) else None for each in outcomes]
    changes: dict[str, object] = {"candidates": candidates}
    if best.answer is not None:
        count = len(answers) + 1 if verdict else len(answers)
        changes |= confidence.rate_attempts(agreeing, count, judged=verdict is not None).fields
    if not is_unanimous:
        given = "; ".join(
            shorten(answer.answer or "not found", _LISTED_CHARS) for answer in answers
        )
        changes["doubts"] = [*best.doubts, f"The attempts gave: {given}."]
    return best.model_copy(update=changes)


def _most_common(answers: Sequence[Answer]) -> Answer:
    def rank(answer: Answer) -> tuple[int, int, bool]:
        votes = sum(judge.is_same(answer, other) for other in answers)
        return votes, confidence.rank(answer), answer.status == "answered"

    return max(answers, key=rank)
