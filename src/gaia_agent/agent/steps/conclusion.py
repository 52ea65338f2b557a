"""Turns the solver's last reply into an answer, or sends the solver back with the reason."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage

from gaia_agent.agent.evidence.assessment import Assessment
from gaia_agent.agent.evidence.checking import look_up
from gaia_agent.agent.evidence.reply_quotes import Quote
from gaia_agent.agent.evidence.sources import Sources
from gaia_agent.agent.messages import calls_of
from gaia_agent.agent.prompts import prompt
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.saving.follow_ups import since_question
from gaia_agent.agent.state import State
from gaia_agent.agent.steps.answer_text import is_diagnostic, not_found_reason
from gaia_agent.agent.steps.formatter import Extracted, NoAnswer, find_answer
from gaia_agent.agent.steps.limits import limit_reached
from gaia_agent.answer import Answer
from gaia_agent.common.matching import means_not_found
from gaia_agent.common.quotes import occurs


async def conclude(run: AgentRun, state: State) -> State:
    reply, sources = state["messages"][-1], Sources(run, state["previews"])
    if not run.reports and (reason := not_found_reason(reply.text, run.job.question)):
        return await _conclude_not_found(run, state, sources, reason)
    extracted = await find_answer(run, state["step"], reply)
    if not run.reports and (reason := not_found_reason(extracted.answer, run.job.question)):
        return await _conclude_not_found(run, state, sources, reason)
    if not extracted.answer:
        return _ask_for_answer(run, state)
    if await _is_apology(run, sources, extracted.answer):
        return _ask_for_answer(run, state, gave_up=True)
    assessment = await Assessment.of(sources, reply.text, extracted.answer, extracted.quotes)
    if _says_not_found(run, extracted, assessment):
        return await _conclude_not_found(run, state, sources, "The sources do not have the answer.")
    answer = assessment.complete(_plain_answer(state, extracted))
    if assessment.claims and not assessment.found and _may_mend_quotes(run, state):
        run.meter.notice("None of the answer's quotes was found; asking the model to check them.")
        return {
            "messages": _send_back(state, prompt("unchecked")),
            "unchecked": answer.model_dump(),
        }
    return await _finish(run, state, answer)


def earlier_answer(run: AgentRun, state: State, error: Exception) -> State:
    """After a model fails, falls back on the answer that was sent back, or raises `error`."""
    if "unchecked" not in state or run.question.pauses_on(error):
        raise error
    run.meter.notice(f"Keeping the unchecked answer: {error}", warning=True)
    return {"answer": state["unchecked"]}


async def _conclude_not_found(run: AgentRun, state: State, sources: Sources, reason: str) -> State:
    if run.question.must_answer:
        return _ask_for_answer(run, state, gave_up=True)
    if not sources.were_searched and not state.get("told_to_search") and _may_go_on(run, state):
        run.meter.notice("The model gave up before it had searched; asking it to look.")
        return {"messages": _send_back(state, prompt("search_first")), "told_to_search": True}
    assessment = await Assessment.of(sources, state["messages"][-1].text, "", [])
    return await _finish(run, state, await assessment.not_found(reason))


def _ask_for_answer(run: AgentRun, state: State, *, gave_up: bool = False) -> State:
    """The solver is asked once more. What it answers after it `gave_up` is only a guess."""
    if "unchecked" in state:
        return {"answer": state["unchecked"]}
    must_guess = gave_up and run.question.must_answer
    if state.get("sent_back") or (state["guessed"] and not must_guess):
        raise NoAnswer
    text = prompt("no_answer" if run.question.must_answer or run.reports else "no_outcome")
    return {"messages": _send_back(state, text), "sent_back": True, "told_to_guess": must_guess}


async def _finish(run: AgentRun, state: State, answer: Answer) -> State:
    """At `auto`, the judge checks the answer once, and a fault goes back to the solver."""
    if run.check and not state.get("checked"):
        answer, fault = await run.check(answer)
        if fault and _may_go_on(run, state):
            run.meter.notice("The judge found a fault; asking the solver to look again.")
            back = _send_back(state, prompt("fault").format(fault=fault))
            return {"messages": back, "checked": True, "unchecked": answer.model_dump()}
    return {"answer": answer.model_dump()}


def _plain_answer(state: State, extracted: Extracted) -> Answer:
    why_guessed = _why_guessed(state)
    return Answer(
        answer=extracted.answer,
        is_markdown=extracted.is_markdown,
        status="guessed" if why_guessed else "answered",
        doubts=[f"This is a guess: {why_guessed}."] if why_guessed else [],
        reasoning=state["messages"][-1].text,
        data=extracted.data,
    )


def _why_guessed(state: State) -> str | None:
    if state.get("told_to_guess"):
        return "the solver found no answer, and had to give one"
    if state["guessed"]:
        return "a limit was reached"
    own = since_question(state["messages"])
    results = [message for message in own if isinstance(message, ToolMessage) and message.artifact]
    if results and all(result.status == "error" for result in results):
        return "every tool call failed"
    return None


async def _is_apology(run: AgentRun, sources: Sources, answer: str) -> bool:
    """A title such as "No Answer" does not count as one, if a source holds it."""
    if run.reports or not is_diagnostic(answer, run.job.question):
        return False
    found = (await look_up(sources, [Quote(answer)])).get(Quote(answer), [])
    return not any(each.evidence.url or each.evidence.file in sources.previews for each in found)


def _says_not_found(run: AgentRun, extracted: Extracted, assessment: Assessment) -> bool:
    """Whether it is `Answer: Not found`, and neither a quote nor the question has those words."""
    answer = extracted.answer
    if run.reports or run.job.is_benchmark or extracted.data or not means_not_found(answer):
        return False
    quotes = [each.evidence.quote for found in assessment.found.values() for each in found]
    is_title = answer == "Not Found"  # as HTTP's 404 has it
    return not is_title and not any(occurs(answer, text) for text in [run.job.question, *quotes])


def _may_mend_quotes(run: AgentRun, state: State) -> bool:
    if "unchecked" in state or state.get("told_to_guess") or run.reports:
        return False
    # What the solver read in a picture cannot be checked, however often it is asked.
    is_futile = run.is_compact or _holds_pictures(state["messages"])
    return _may_go_on(run, state, is_wanted=not is_futile)


def _may_go_on(run: AgentRun, state: State, *, is_wanted: bool = True) -> bool:
    has_room = not state["guessed"] and not limit_reached(run, state)
    return run.model.should_call(run.key(state["step"] + 1), is_wanted and has_room)


def _holds_pictures(history: Sequence[BaseMessage]) -> bool:
    return any(m.type != "ai" and not isinstance(m.content, str) for m in history)


def _send_back(state: State, text: str) -> list[Any]:
    calls = calls_of(state["messages"][-1])
    results = [ToolMessage(text, tool_call_id=call) for call in calls]
    return results or [HumanMessage(text)]
