"""When an agent run must stop, and the warnings that come before."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from gaia_agent.agent.messages import calls_of
from gaia_agent.agent.prompts import prompt
from gaia_agent.agent.run import AgentRun, attempt_of
from gaia_agent.agent.saving.follow_ups import since_question
from gaia_agent.agent.state import State
from gaia_agent.tools.toolbox import REPEATED

_LOW = 0.8  # the share of a limit at which the model is told
_REPEATS_TO_WARN, _REPEATS_TO_STOP = 2, 4


def limit_reached(run: AgentRun, state: State) -> str | None:
    """The limit that forbids another step, if any."""
    if _steps_left(run, state) <= 0:
        return "step"
    if _repeats(since_question(state["messages"])) >= _REPEATS_TO_STOP:
        return "repeat"
    return run.budget.spent(run.meter)


def warnings(run: AgentRun, state: State) -> Iterator[HumanMessage]:
    """Warnings for the model before its next step. Each low limit is mentioned only once."""
    if _repeats(since_question(state["messages"])) == _REPEATS_TO_WARN:
        yield HumanMessage(prompt("repeating"))
    if run.is_compact or not state["step"]:
        return
    for limit, left in _running_low(run, state):
        text = prompt("running_low").format(limit=limit, left=left)
        start = text.partition(":")[0]
        said = since_question(state["messages"])
        if not any(m.type == "human" and m.text.startswith(start) for m in said):
            yield HumanMessage(text)


def steps_left(run: AgentRun, taken: int) -> int:
    """An attempt's specialists share its steps."""
    used = taken
    for name, steps in run.journal.steps.items():
        if name != run.name and attempt_of(name) == run.attempt:
            used += steps
    if run.is_specialist:
        # Reserve one step for its report, and two for each other specialist (current step and
        # report).
        others = run.question.specialists - {run.name}
        used += 1 + 2 * sum(attempt_of(name) == run.attempt for name in others)
    return min(run.budget.steps - taken, run.budget.shared_steps - used)


def _steps_left(run: AgentRun, state: State) -> int:
    left = steps_left(run, state["step"])
    if run.is_specialist and not state["step"]:  # with no step, it could report nothing
        left = max(left, 1)
    return min(left, run.settings.compact.steps - state["step"]) if run.is_compact else left


def _running_low(run: AgentRun, state: State) -> Iterator[tuple[str, str]]:
    budget, meter = run.budget, run.meter
    if (left := _steps_left(run, state)) <= max(round(budget.steps * (1 - _LOW)), 2):
        yield "steps", str(left)
    if meter.worked >= budget.seconds * _LOW:
        yield "time", f"{budget.seconds - meter.worked:.0f} seconds"
    used = meter.known_usd + meter.kept_usd
    if used > budget.usd * _LOW > 0:
        yield "money", f"{max(1 - used / budget.usd, 0):.0%} of the budget"


def _repeats(history: Sequence[BaseMessage]) -> int:
    """How often one turn has been repeated since a call last gave anything new."""
    turns: Counter[str] = Counter()
    for message in reversed(history):
        if message.type == "tool" and not message.text.startswith(REPEATED):
            break
        if isinstance(message, AIMessage) and (calls := calls_of(message).values()):
            turns[json.dumps([[call.name, call.arguments] for call in calls], sort_keys=True)] += 1
    return max(turns.values(), default=0)
