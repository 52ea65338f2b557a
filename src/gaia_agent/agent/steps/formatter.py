"""Extracts the answer and its evidence from the solver's last reply."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from gaia_agent.agent.evidence.citations import marked_numbers, remove_marks
from gaia_agent.agent.evidence.reply_quotes import quotes_in
from gaia_agent.agent.messages import calls_of, digest
from gaia_agent.agent.model import Reply
from gaia_agent.agent.output import OutputSchema
from gaia_agent.agent.prompts import prompt
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.steps.answer_text import (
    ends_with_its_answer,
    has_label,
    is_bare,
    is_prose,
    is_short,
    stated_in,
    tidy,
)
from gaia_agent.agent.steps.model_calls import chat_model, record_reply
from gaia_agent.common.meter import OutOfTime
from gaia_agent.errors import GaiaError, ModelError, OutOfQuota, ToolError
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.tool import Tool, tool

_TRIES = ("format", "format-again")
_TABLE_ROW = re.compile(r"^\|.*\|$", re.MULTILINE)


class NoAnswer(GaiaError):
    """The solver finished without one."""

    def __init__(self) -> None:
        super().__init__("The model finished without an answer. Try again, or a stronger model.")


@tool()
async def emit_final_answer(
    context: ToolContext,
    answer: Annotated[str, "The answer alone"],
    quotes: Annotated[list[str] | None, "Exact quotes that it rests on"] = None,
) -> str:
    """Give the final answer."""
    # Only reached in inline mode, beside other calls. Called alone, it ends the loop instead.
    raise ToolError("Call emit_final_answer alone, with an answer, after you have the results.")


@dataclass(frozen=True)
class Extracted:
    answer: str
    quotes: list[str]
    data: str | None = None  # JSON that fits the job's schema
    is_markdown: bool = False


def given_inline(run: AgentRun, reply: BaseMessage) -> bool:
    if emit_final_answer.name not in run.toolbox.tools or len(calls_of(reply)) != 1:
        return False
    return _emitted_answer(reply) is not None


async def find_answer(run: AgentRun, step: int, reply: BaseMessage) -> Extracted:
    if run.reports:
        return Extracted(reply.text.strip(), [])
    found = await _extract(run, step, reply)
    if _is_longer_answer(run, found.answer, reply.text):
        return replace(found, is_markdown=True)
    return replace(found, answer=_without_marks(found.answer, reply.text))


def _is_longer_answer(run: AgentRun, answer: str, reply: str) -> bool:
    """Whether it is a table, or sentences that cite the reply's numbered quotes."""
    if run.job.is_benchmark or run.job.output:
        return False
    if len(_TABLE_ROW.findall(answer)) > 2:
        return True
    # In a line such as `The result is [1, 2].`, the brackets are the answer.
    is_marked = not _quote_numbers(reply).isdisjoint(marked_numbers(answer))
    return is_marked and is_prose(_without_marks(answer, reply))


def _quote_numbers(reply: str) -> set[int | None]:
    return {quote.number for quote in quotes_in(reply)}


def _without_marks(answer: str, reply: str) -> str:
    bare = remove_marks(answer, _quote_numbers(reply))
    return answer if bare == answer else tidy(bare)


async def _extract(run: AgentRun, step: int, reply: BaseMessage) -> Extracted:
    if output := run.job.output:
        return await _ask_for_data(run, step, reply.text, output)
    if emitted := _emitted_answer(reply):
        return emitted
    # Of several answers in one turn, the formatter chooses.
    text = "\n".join([reply.text, *(each.answer for each in _all_emitted(reply))]).strip()
    stated = stated_in(reply.text)
    if not text or (_needs_no_formatting(run, stated, reply.text) and _may_skip(run, step)):
        return Extracted(stated, [])
    try:
        return await _ask_formatter(run, step, text) or Extracted(stated, [])
    except (ModelError, OutOfQuota) as error:
        if not stated or run.question.pauses_on(error):
            raise
        run.meter.notice(f"Taking the solver's answer unformatted: {error}", warning=True)
        return Extracted(stated, [])


def _needs_no_formatting(run: AgentRun, stated: str, reply: str) -> bool:
    if _is_longer_answer(run, stated, reply):
        return True
    answer = _without_marks(stated, reply)
    is_lenient = has_label(reply) and not run.job.is_benchmark
    return ends_with_its_answer(reply) and (is_short(answer) if is_lenient else is_bare(answer))


def _may_skip(run: AgentRun, step: int) -> bool:
    own = run.settings.formatter
    if own.mode == "auto" or not own.saves_calls:
        return own.mode == "auto"
    saves_call = not run.job.is_benchmark or run.is_compact or run.model.is_rationed(run.role)
    return not run.model.should_call(run.key(step, "format"), not saves_call)


async def _ask_formatter(run: AgentRun, step: int, reply: str) -> Extracted | None:
    """Some models cannot be made to call the tool, so prose counts too, and gets a second try."""
    advice = ""
    for key in _TRIES:
        said = await _call(run, step, key, reply, advice, emit_final_answer)
        if found := _emitted_answer(said):
            return found
        if not _all_emitted(said) and (stated := stated_in(said.text)):
            return Extracted(stated, [])
        advice = "Call emit_final_answer once, or write one line: FINAL ANSWER: <the whole answer>"
    return None


async def _ask_for_data(run: AgentRun, step: int, reply: str, output: OutputSchema) -> Extracted:
    """Data that does not fit is asked for once more, with the reason."""
    offered, advice = _with_data(output), prompt("formatter_data")
    for key in _TRIES if reply.strip() else ():
        try:
            said = await _call(run, step, key, reply, advice, offered)
        except ModelError:  # some services refuse a tool whose schema has `$ref` or `const`
            run.meter.notice("Asking for the data as text, since the call with its schema failed.")
            offered = _with_data(output.as_text())
            said = await _call(run, step, key, reply, advice, offered)
        calls = [call.arguments for call in calls_of(said).values()]
        given = next((each for each in calls if isinstance(each, dict)), {})
        found = _emitted_answer(said) or Extracted("", [])
        if "answer" in given and not found.answer and given.get("data") is None:
            break  # the reply holds no answer
        try:
            if "data" not in given:
                raise ValueError("no `data` was given")
            data = output.validate_to_json(given["data"])
        except ValueError as error:
            if key == _TRIES[-1]:
                raise ModelError(f"The model's data does not fit the schema: {error}.") from None
            advice += f"\n\nAn earlier try did not fit the schema: {error}."
        else:
            return replace(found, answer=found.answer or data, data=data)
    return Extracted("", [])


def _with_data(output: OutputSchema) -> Tool:
    parameters = output.as_argument_of(emit_final_answer.parameters)
    return replace(emit_final_answer, parameters=parameters)


async def _call(
    run: AgentRun, step: int, key: str, reply: str, advice: str, offered: Tool
) -> AIMessage:
    question = f"<question>\n{run.job.question}\n</question>"
    longer = "" if run.job.is_benchmark or run.job.output else prompt("formatter_longer")
    instructions = [prompt("formatter"), longer, prompt("answer_rules"), advice]
    request: list[BaseMessage] = [
        SystemMessage("\n\n".join(filter(None, instructions))),
        HumanMessage(f"{question}\n<reply>\n{reply}\n</reply>"),
    ]

    async def ask() -> Reply:
        model = chat_model(run, [offered], offered.name, role="formatter")
        run.meter.keep_for_closing(run.name, 0.0)
        try:
            async with run.meter.time_limit(run.settings.limits.closing_seconds):
                return await model.ainvoke(request), "format"
        except OutOfTime:
            raise ModelError("The formatter timed out. Raise limits.closing_seconds.") from None

    call_key, request_digest = run.key(step, key), digest(message.text for message in request)
    said, purpose = await run.model.reply(call_key, request_digest, run.meter, ask)
    record_reply(run, call_key, step, said, purpose, request_digest)
    return said


def _emitted_answer(reply: BaseMessage) -> Extracted | None:
    """None also for several answers that differ, as each may be only a part of a list."""
    emitted = _all_emitted(reply)
    if len({each.answer for each in emitted}) != 1:
        return None
    return replace(emitted[0], quotes=[quote for each in emitted for quote in each.quotes])


def _all_emitted(reply: BaseMessage) -> list[Extracted]:
    calls = [call for call in calls_of(reply).values() if call.name == emit_final_answer.name]
    return [
        Extracted(tidy(_as_text(given["answer"])), [*map(_as_text, _as_list(given.get("quotes")))])
        for call in calls
        if isinstance(given := call.arguments, dict) and "answer" in given
    ]


def _as_list(value: Any) -> list[Any]:
    """Small models send a list as JSON text, or its one item alone."""
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError):
            value = json.loads(value)
    return value if isinstance(value, list) else [value] if value else []


def _as_text(value: Any) -> str:
    """Models that ignore the schema send numbers, lists and objects."""
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    if isinstance(value, dict):
        return _as_text(value.get("quote") or value.get("text"))
    return "" if value is None else str(value)
