"""An attempt, and `thorough` and `auto` effort: several attempts and a judge."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace

from gaia_agent.agent.budget import Budget
from gaia_agent.agent.effort.specialists import delegate_tool
from gaia_agent.agent.evidence import confidence
from gaia_agent.agent.evidence.checking import cited
from gaia_agent.agent.graph import run_agent
from gaia_agent.agent.question import Question
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.steps.formatter import NoAnswer, emit_final_answer
from gaia_agent.answer import Answer
from gaia_agent.common.matching import agree
from gaia_agent.errors import GaiaError, ModelError, OutOfQuota
from gaia_agent.settings.sections.agent import Effort
from gaia_agent.tools.tool import as_material

Outcome = Answer | BaseException


async def best_of_attempts(question: Question) -> Answer:
    runs = [_one_of_several(question, n) for n in range(question.settings.effort.attempts)]
    at_once = 1 if question.effort == "auto" else len(runs)
    outcomes = await _run_all(runs[:at_once])
    if (later := runs[at_once:]) and _calls_for_more(outcomes[0], later[0]):
        question.meter.notice("Confidence is not high, so more attempts follow.")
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
        prompts += ["inline", "answer_rules"]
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
    """At `auto`, the first keeps to the limits of `normal`."""
    settings = question.settings
    budget = Budget.thorough(settings)
    if settings.effort.judge and settings.effort.attempts > 1:
        budget = budget.before_judge()
    if question.effort == "auto" and not number:
        normal = Budget.normal(settings)
        seconds = min(normal.seconds, budget.seconds)
        budget = replace(normal, seconds=seconds, usd=budget.usd)
    return replace(make_attempt(question, attempt_name(number), budget), model_offset=number)


async def _run_all(runs: Sequence[AgentRun]) -> list[Outcome]:
    return await asyncio.gather(*map(run_agent, runs), return_exceptions=True)


def _calls_for_more(first: Outcome, second: AgentRun) -> bool:
    if not isinstance(first, Answer | ModelError | NoAnswer):
        return False
    is_sure = isinstance(first, Answer) and first.confidence == "high"
    return _goes_ahead(second, is_wanted=not is_sure)


def _goes_ahead(run: AgentRun, *, is_wanted: bool = True) -> bool:
    """Whether to run it: always if it has begun, and else only with time and money left."""
    can_run = run.name in run.journal.steps or not run.budget.spent(run.meter)
    return run.model.should_call(run.key(1), is_wanted and can_run)


async def _best(question: Question, outcomes: Sequence[Outcome]) -> Answer:
    answers = [outcome for outcome in outcomes if isinstance(outcome, Answer)]
    for failure in outcomes:
        if isinstance(failure, BaseException):
            _go_on_without(question, "An attempt", failure, bool(answers))
    best = _most_common(answers)
    verdict = None
    if question.settings.effort.judge and not all(_same(best, other) for other in answers):
        verdict = await _verdict(question, answers)
    agreeing = [answer for answer in answers if _same(answer, verdict or best)]
    if verdict:
        best = _most_common(agreeing) if agreeing else verdict
    names = {id(each): attempt_name(number) for number, each in enumerate(outcomes)}
    question.chosen_run = names.get(id(best), "judge")
    if verdict:
        best = _endorsed(best, verdict) if agreeing else verdict
        agreeing = [*agreeing, verdict]
    rating = confidence.of_attempts(agreeing, len(answers) + bool(verdict), judged=bool(verdict))
    candidates = [each.answer if isinstance(each, Answer) else None for each in outcomes]
    return best.model_copy(update={"candidates": candidates, "confidence": rating})


def _go_on_without(question: Question, who: str, failure: BaseException, can: bool) -> None:
    """Raises the failure unless the other answers should stand."""
    tolerated = isinstance(failure, ModelError | NoAnswer | OutOfQuota)
    if not can or not tolerated or question.pauses_on(failure):
        raise failure
    question.meter.notice(f"{who} gave no answer: {failure}", warning=True)


async def _verdict(question: Question, answers: Sequence[Answer]) -> Answer | None:
    """The judge's answer. One that only guessed overrules nobody."""
    attempts = [_described(number, answer) for number, answer in enumerate(answers, 1)]
    if question.saw_web_text():
        attempts = [as_material(attempt) for attempt in attempts]
    judge = AgentRun(
        question,
        name="judge",
        task="\n\n".join([question.job.task, *attempts]),
        prompts=["judge"],
        tools=question.tools,
        budget=replace(
            Budget.thorough(question.settings), steps=question.settings.effort.judge_steps
        ),
        role="judge",
    )
    try:
        if _goes_ahead(judge):
            verdict = await run_agent(judge)
            if verdict.status == "answered":
                return verdict
        question.meter.notice("The judge could check nothing, so the most common answer stands.")
    except GaiaError as failure:
        _go_on_without(question, "The judge", failure, True)
    return None


def _endorsed(answer: Answer, verdict: Answer) -> Answer:
    evidence = list(dict.fromkeys([*answer.evidence, *verdict.evidence]))
    reasoning = f"{answer.reasoning}\n\nThe judge: {verdict.reasoning}"
    return answer.model_copy(update={"evidence": evidence, "reasoning": reasoning})


def _described(number: int, answer: Answer) -> str:
    lines = [f"Answer: {answer.answer}", f"Reasoning: {answer.reasoning}"]
    lines += [f"Data: {answer.data}"] if answer.data else []
    lines += cited(answer.evidence)
    return "\n".join(
        [f'<attempt number="{number}" status="{answer.status}">', *lines, "</attempt>"]
    )


def _most_common(answers: Sequence[Answer]) -> Answer:
    def rank(answer: Answer) -> tuple[int, int, bool]:
        votes = sum(_same(answer, other) for other in answers)
        return votes, confidence.rank(answer), answer.status == "answered"

    return max(answers, key=rank)


def _same(one: Answer, other: Answer) -> bool:
    if one.data is not None:
        return bool(json.loads(one.data) == json.loads(other.data))
    return one.answer == other.answer or agree(one.answer or "", other.answer or "")
