"""The agent's graph: prepare -> recall -> think <-> act -> format.

Attempts, specialists and the judge all run this graph; only their `AgentRun` differs.
"""

import asyncio
import sys
from contextlib import aclosing
from typing import Literal

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from gaia_agent.agent.messages import calls_of
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.state import State
from gaia_agent.agent.steps import conclusion, first_message, formatter, solver
from gaia_agent.agent.steps.tool_calls import call_tools
from gaia_agent.answer import Answer
from gaia_agent.errors import ModelError, OutOfQuota


def build_graph() -> CompiledStateGraph[State, AgentRun, State, State]:
    graph = StateGraph(State, context_schema=AgentRun)
    graph.add_sequence([prepare, recall, think])
    graph.add_node(act)
    graph.add_node("format", format_answer)
    graph.add_edge(START, "prepare")
    graph.add_edge("act", "think")
    graph.add_conditional_edges("format", after_format, ["think", END])
    return graph.compile(name="gaia")


async def run_agent(run: AgentRun) -> Answer:
    """Runs the graph, from its last checkpoint if it has one."""
    async with aclosing(run.context.resources):
        # A task of its own, since a specialist must not pass for its caller's subgraph.
        try:
            return await asyncio.create_task(_invoke(run))
        finally:
            run.meter.keep_for_closing(run.name, 0.0)


async def _invoke(run: AgentRun) -> Answer:
    graph = run.question.graph
    config: RunnableConfig = {
        "configurable": {"thread_id": run.name},
        "callbacks": (var_child_runnable_config.get() or {}).get("callbacks"),
        "recursion_limit": sys.maxsize,  # `steps/limits.py` ends the loop
    }
    var_child_runnable_config.set(None)
    state = await graph.ainvoke(
        await _graph_input(run, config),
        config,
        context=run,
        durability="sync" if graph.checkpointer else None,
    )
    return Answer(**state["answer"])


async def _graph_input(run: AgentRun, config: RunnableConfig) -> State | Command[str] | None:
    """None goes on from the last checkpoint."""
    if not run.journal.resumed:
        return {"step": 0}
    saved = await run.question.graph.aget_state(config)
    if not saved.created_at:
        return {"step": 0}
    if saved.next and (folding := run.journal.folding_to_migrate(run.name, saved.values)):
        return Command(update={"folding": folding})
    return None


async def prepare(state: State, runtime: Runtime[AgentRun]) -> State:
    """Puts the files in the workspace, and writes the question after any earlier turns."""
    earlier = runtime.context.earlier
    message, previews = await first_message.first_message(runtime.context)
    return {
        "messages": [*earlier.messages, message],
        "folding": earlier.folding,
        "previews": earlier.previews | previews,
        "step": 0,
    }


async def recall(state: State, runtime: Runtime[AgentRun]) -> State:
    """Finds worked examples of similar questions."""
    return {"examples": await first_message.worked_examples(runtime.context)}


async def think(
    state: State, runtime: Runtime[AgentRun]
) -> Command[Literal["think", "act", "format", "__end__"]]:
    """One model call: the solver's next step, or its notes on results about to be folded."""
    run = runtime.context
    try:
        step = await solver.take_step(run, state)
    except (ModelError, OutOfQuota) as error:
        return Command(update=conclusion.earlier_answer(run, state, error), goto="__end__")
    if "messages" not in step:
        return Command(update=step, goto="think")
    reply = step["messages"][-1]
    done = step["guessed"] or not calls_of(reply) or formatter.given_inline(run, reply)
    return Command(update=step, goto="format" if done else "act")


async def act(state: State, runtime: Runtime[AgentRun]) -> State:
    """Runs the turn's tool calls."""
    return {"messages": await call_tools(runtime.context, state["step"], state["messages"][-1])}


async def format_answer(state: State, runtime: Runtime[AgentRun]) -> State:
    """Draws the bare answer from the last reply, or sends the solver back."""
    try:
        return await conclusion.conclude(runtime.context, state)
    except (ModelError, OutOfQuota) as error:
        return conclusion.earlier_answer(runtime.context, state, error)


async def after_format(state: State) -> str:
    return END if "answer" in state else "think"
