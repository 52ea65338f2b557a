"""Gets a tool call's result from the journal, or by running the tool."""

from dataclasses import replace

from langchain_core.messages import BaseMessage

from gaia_agent.agent.run import AgentRun
from gaia_agent.events import ToolCall, ToolFinished, ToolStarted


def fit_tools_to_caller(run: AgentRun, reply: BaseMessage) -> None:
    """Tells the tools about the model that wrote this reply, which failover can change."""
    hidden = run.settings.compact.hidden_tools if run.is_compact else []
    sees = run.model.author_sees(run.role, reply.response_metadata)
    run.toolbox.context = replace(run.context, absent=run.context.absent.union(hidden), sees=sees)


async def call_tool(run: AgentRun, key: str, call: ToolCall) -> ToolFinished:
    journal = run.journal
    if (kept := journal.results.get(key)) and kept.call == call:
        return kept
    run.meter.emit(ToolStarted(key=key, lane=run.name, call=call))
    result = await run.toolbox.answer(key, call, _page_chars(run))
    run.meter.emit(result)
    if run.meter.cap_reached:  # the tool made do without a model, so a resume calls it again
        raise run.meter.cap_reached
    journal.note_result(result)
    return result


def _page_chars(run: AgentRun) -> int:
    chars = run.window.page_chars
    return min(chars, run.settings.compact.result_chars) if run.is_compact else chars
