"""Turns the solver's last reply into an answer, or sends the solver back with the reason."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage

from gaia_agent.agent.evidence import confidence
from gaia_agent.agent.evidence.checking import verified
from gaia_agent.agent.messages import calls_of
from gaia_agent.agent.prompts import prompt
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.saving.follow_ups import since_question
from gaia_agent.agent.state import State
from gaia_agent.agent.steps.answer_text import is_diagnostic
from gaia_agent.agent.steps.formatter import Extracted, NoAnswer, find_answer
from gaia_agent.agent.steps.limits import limit_reached
from gaia_agent.answer import Answer
from gaia_agent.common.quotes import code_in, occurs, pieces, quoted_in

_LEAST_WORDS = 3  # fewer in quotation marks are as likely a name as a quote


async def conclude(run: AgentRun, state: State) -> State:
    reply = state["messages"][-1]
    found = await find_answer(run, state["step"], reply)
    if not found.answer or await _is_apology(run, state, found.answer):
        if "unchecked" in state:
            return {"answer": state["unchecked"]}
        if state["guessed"] or state.get("sent_back"):
            raise NoAnswer
        return {"messages": _sending_back(reply, "no_answer"), "sent_back": True}
    claims = _claims(run, found, reply)
    answer = await _checked(run, state, found, len(claims))
    if claims and not answer.evidence and _may_check_again(run, state):
        run.meter.notice("None of the answer's quotes was found; asking the model to check them.")
        return {"messages": _sending_back(reply, "unchecked"), "unchecked": answer.model_dump()}
    return {"answer": answer.model_dump()}


def earlier_answer(run: AgentRun, state: State, error: Exception) -> State:
    """After a model's failure, the answer that was sent back for its quotes. Else it raises."""
    if "unchecked" not in state or run.question.pauses_on(error):
        raise error
    run.meter.notice(f"Keeping the unchecked answer: {error}", warning=True)
    return {"answer": state["unchecked"]}


async def _checked(run: AgentRun, state: State, found: Extracted, claims: int) -> Answer:
    text = state["messages"][-1].text
    own = since_question(state["messages"])
    results = [m for m in own if isinstance(m, ToolMessage) and m.artifact]
    failed = sum(result.status == "error" for result in results)
    quotes = pieces(found.quotes or [*quoted_in(text), *code_in(text)])
    answer = Answer(
        answer=found.answer,
        status="guessed" if state["guessed"] or 0 < failed == len(results) else "answered",
        reasoning=text,
        data=found.data,
        evidence=await verified(run, quotes, state["previews"]),
    )
    rating = confidence.of_attempt(answer, quotes=claims, calls=len(results), failed_calls=failed)
    return answer.model_copy(update={"confidence": rating})


async def _is_apology(run: AgentRun, state: State, answer: str) -> bool:
    """A title such as "No Answer" does not count as one, if a source holds it."""
    if run.is_specialist or not is_diagnostic(answer, run.job.question):
        return False
    evidence = await verified(run, [answer], state["previews"])
    return not any(found.url or found.source in state["previews"] for found in evidence)


def _claims(run: AgentRun, found: Extracted, reply: BaseMessage) -> list[str]:
    """The quotes that the solver gives as a source's, and not as the question's or its answer."""
    marked = [quote for quote in quoted_in(reply.text) if len(quote.split()) >= _LEAST_WORDS]
    known = f"{run.task}\n{'' if found.quotes else found.answer}"
    return [quote for quote in pieces(found.quotes or marked) if not occurs(quote, known)]


def _may_check_again(run: AgentRun, state: State) -> bool:
    if "unchecked" in state or state["guessed"] or run.is_specialist:
        return False
    # What the solver read in a picture cannot be checked, however often it is asked.
    is_futile = run.is_compact or _holds_pictures(state["messages"])
    is_wanted = not is_futile and not limit_reached(run, state)
    return run.model.should_call(run.key(state["step"] + 1), is_wanted)


def _holds_pictures(history: Sequence[BaseMessage]) -> bool:
    return any(m.type != "ai" and not isinstance(m.content, str) for m in history)


def _sending_back(reply: BaseMessage, reason: str) -> list[Any]:
    text = prompt(reason)
    results = [ToolMessage(text, tool_call_id=call) for call in calls_of(reply)]
    return results or [HumanMessage(text)]
