"""Runs a reply's tool calls. One that has finished before a resume comes from the journal."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from langchain_core.messages import AnyMessage, BaseMessage

from gaia_agent.agent.messages import as_result, calls_of
from gaia_agent.agent.run import AgentRun
from gaia_agent.events import ToolCall, ToolFinished, ToolStarted
from gaia_agent.tools.use import USE, unwrap


async def call_tools(run: AgentRun, step: int, reply: BaseMessage) -> list[AnyMessage]:
    """They run side by side, but `python` waits for those before it, whose files it may need."""
    _fit_tools_to_caller(run, reply)
    calls = calls_of(reply)
    tasks: list[asyncio.Task[ToolFinished]] = []
    for index, given in enumerate(calls.values()):
        # A user's tool may itself be named `use`.
        call = given if USE in run.toolbox.tools else unwrap(given)
        earlier = list(tasks) if call.name == "python" else []
        tasks.append(asyncio.create_task(_call_after(earlier, run, run.key(step, index), call)))
    # Let every call finish and be saved before a failure ends the question.
    outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    results: list[AnyMessage] = []
    for call_id, outcome in zip(calls, outcomes, strict=True):
        if isinstance(outcome, BaseException):
            raise outcome
        reopens, is_hits = "read" in run.toolbox.tools, _lists_hits(run, outcome.call)
        results.append(as_result(call_id, outcome, reopens=reopens, is_hits=is_hits))
    return results


async def _call_after(
    earlier: Sequence[asyncio.Task[ToolFinished]], run: AgentRun, key: str, call: ToolCall
) -> ToolFinished:
    if earlier:
        await asyncio.wait(earlier)
    return await call_tool(run, key, call)


def _fit_tools_to_caller(run: AgentRun, reply: BaseMessage) -> None:
    """Tells the tools about the model that wrote this reply, which failover can change."""
    hidden = run.settings.compact.hidden_tools if run.is_compact else []
    sees = run.model.author_sees(run.role, reply.response_metadata)
    absent = run.context.absent.union(hidden)
    aim = run.task if run.window.is_small else ""
    run.toolbox.context = replace(run.context, absent=absent, sees=sees, aim=aim)


async def call_tool(run: AgentRun, key: str, call: ToolCall) -> ToolFinished:
    journal = run.journal
    if (kept := journal.results.get(key)) and kept.call == call:
        return kept
    run.meter.emit(ToolStarted(key=key, lane=run.name, call=call))
    result = await run.toolbox.answer(key, call, _page_chars(run))
    run.meter.emit(result)
    if run.meter.cap_reached:  # the tool ran without its model, so let a resume redo it
        raise run.meter.cap_reached
    journal.note_result(result)
    return result


def _page_chars(run: AgentRun) -> int:
    chars = run.window.page_chars
    return min(chars, run.settings.compact.result_chars) if run.is_compact else chars


def _lists_hits(run: AgentRun, call: ToolCall) -> bool:
    return call.name in run.toolbox.tools and run.toolbox.tools[call.name].lists_hits
