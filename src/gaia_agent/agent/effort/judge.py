"""The judge: it checks one answer in a fresh context, or decides between attempts that differ."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from gaia_agent.agent.budget import Budget
from gaia_agent.agent.evidence.checking import describe_evidence
from gaia_agent.agent.evidence.confidence import Rating
from gaia_agent.agent.graph import run_agent
from gaia_agent.agent.question import Question
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.steps.answer_text import not_found_reason, stated_in
from gaia_agent.agent.steps.formatter import NoAnswer
from gaia_agent.answer import Answer
from gaia_agent.common.matching import agree
from gaia_agent.common.quotes import occurs
from gaia_agent.errors import GaiaError, ModelError, OutOfQuota
from gaia_agent.tools.tool import as_material

_FAULT = re.compile(r"^[ #*_]*FAULT[*_]*:[*_]*(?! *(?i:none)\b)(.+)", re.MULTILINE | re.DOTALL)
_CONFIRMED = re.compile(r"^[ #*_]*(?:Answer: )?CONFIRMED\b", re.MULTILINE)


async def check_answer(question: Question, answer: Answer) -> tuple[Answer, str | None]:
    """Has the judge check the answer. Returns the updated answer, and any fault found."""
    run = replace(_judge_run(question, "check", [answer]), is_check=True)
    if not goes_ahead(run, is_wanted=answer.confidence != "high"):
        return answer, None
    question.meter.notice("Confidence is not high, so the judge checks the answer.")
    report = await _run_judge(run)
    if report is None:
        return answer, None
    if fault := _fault_in(report.reasoning, answer):
        doubted = answer.model_copy(update={"doubts": [*answer.doubts, f"The judge: {fault}"]})
        return doubted, as_material(fault) if question.saw_web_text() else fault
    if not _confirms(report.reasoning, answer) or not report.evidence:
        return answer, None
    changes: dict[str, object] = {"is_confirmed": True}
    if answer.status == "answered" and answer.confidence == "low":
        changes |= Rating("medium", "The judge checked it, and found evidence for it.").fields
    return add_verdict(answer, report).model_copy(update=changes), None


async def decide(question: Question, answers: Sequence[Answer]) -> Answer | None:
    """The judge's answer, or None if it only guessed or gave a new answer without evidence."""
    run = _judge_run(question, "judge", answers)
    verdict = await _run_judge(run) if goes_ahead(run) else None
    if verdict and (any(is_same(verdict, each) for each in answers) or _has_evidence(verdict)):
        return verdict
    question.meter.notice("The judge could not verify an answer, so the most common answer stands.")
    return None


def add_verdict(answer: Answer, verdict: Answer) -> Answer:
    """Adds the judge's verdict. The answer's own evidence stays first, as citations index it."""
    known = {(each.citation, each.quote) for each in answer.evidence}
    added = [each for each in verdict.evidence if (each.citation, each.quote) not in known]
    reasoning = f"{answer.explanation}\n\nThe judge: {verdict.explanation or 'The same answer.'}"
    changes = {"evidence": [*answer.evidence, *added], "reasoning": reasoning.strip()}
    return answer.model_copy(update=changes)


def is_same(one: Answer, other: Answer) -> bool:
    if one.answer is None or other.answer is None:
        return one.status == other.status
    if one.data is not None:
        return bool(json.loads(one.data) == json.loads(other.data))
    return agree(one.answer, other.answer)


def goes_ahead(run: AgentRun, *, is_wanted: bool = True) -> bool:
    """Whether to run it: always if it has begun, otherwise only if time and money are left."""
    can_run = run.name in run.journal.steps or not run.budget.spent(run.meter)
    return run.model.should_call(run.key(1), is_wanted and can_run)


def go_on_without(question: Question, who: str, failure: BaseException) -> None:
    """Warns that one agent run gave no answer, or raises if its failure must end the question."""
    if not isinstance(failure, ModelError | NoAnswer | OutOfQuota) or question.pauses_on(failure):
        raise failure
    question.meter.notice(f"{who} gave no answer: {failure}", warning=True)


def _judge_run(question: Question, name: str, answers: Sequence[Answer]) -> AgentRun:
    """Builds the judge's agent run. `name` is also the name of its prompt."""
    attempts = [_describe(number, answer) for number, answer in enumerate(answers, 1)]
    if question.saw_web_text():
        attempts = [as_material(attempt) for attempt in attempts]
    steps = question.settings.effort.judge_steps
    return AgentRun(
        question,
        name=name,
        task="\n\n".join([question.job.task, *attempts]),
        prompts=[name],
        tools=question.tools,
        budget=replace(Budget.thorough(question.settings), steps=steps),
        role="judge",
    )


async def _run_judge(run: AgentRun) -> Answer | None:
    """None if it failed, or only guessed."""
    try:
        verdict = await run_agent(run)
    except GaiaError as failure:
        go_on_without(run.question, "The judge", failure)
        return None
    return None if verdict.status == "guessed" else verdict


def _fault_in(report: str, answer: Answer) -> str | None:
    """The fault that the judge reports, if any. Giving a different answer counts as one."""
    if fault := _FAULT.search(report):
        return fault[1].strip()
    if _confirms(report, answer) or answer.is_markdown:
        return None
    if reason := not_found_reason(report):
        return f"The sources do not give it: {reason}"
    return f"It comes to another answer: {report}" if stated_in(report) else None


def _confirms(report: str, answer: Answer) -> bool:
    if _CONFIRMED.search(report):
        return True
    if answer.answer is None:
        return not_found_reason(report) is not None
    return agree(stated_in(report), answer.answer)


def _has_evidence(verdict: Answer) -> bool:
    """Whether the verdict has evidence. For a short answer, a quote must mention the answer."""
    if verdict.answer is None or verdict.is_markdown or verdict.confidence == "high":
        return bool(verdict.evidence)
    first_item = verdict.answer.partition(", ")[0]
    return any(each.kind != "quoted" or occurs(first_item, each.quote) for each in verdict.evidence)


def _describe(number: int, answer: Answer) -> str:
    outcome = f"NOT FOUND: {answer.error}" if answer.answer is None else f"Answer: {answer.answer}"
    lines = [outcome, f"Reasoning: {answer.reasoning}"]
    lines += [f"Data: {answer.data}"] if answer.data else []
    lines += describe_evidence(answer.evidence)
    return "\n".join(
        [f'<attempt number="{number}" status="{answer.status}">', *lines, "</attempt>"]
    )
