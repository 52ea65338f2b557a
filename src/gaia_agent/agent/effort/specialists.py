"""`delegate`: the same graph with a fresh context, another prompt and fewer tools."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from gaia_agent.agent.budget import Budget
from gaia_agent.agent.evidence.checking import describe_evidence
from gaia_agent.agent.graph import run_agent
from gaia_agent.agent.question import Question
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.steps.formatter import NoAnswer
from gaia_agent.agent.steps.limits import steps_left
from gaia_agent.answer import Answer
from gaia_agent.errors import ModelError, ToolError
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.tool import Tool, ToolResult, tool


@dataclass(frozen=True)
class _Specialist:
    tools: Sequence[str]
    role: str = "solver"
    setup: str = ""


_SPECIALISTS = {
    "math": _Specialist(["python", "calculate", "read", "think"], role="math"),
    "spreadsheet": _Specialist(["python", "calculate", "read"], setup="load_sheets.py"),
    "research": _Specialist(["read", "search", "wikipedia", "browse", "look", "watch", "python"]),
}


@tool(evidence=None)
async def think(context: ToolContext, thought: str) -> str:
    """Reflect: check your assumptions, the reading of the problem and the result so far."""
    return "Noted."


def delegate_tool(question: Question, budget: Budget) -> Tool:
    @tool(
        signature="delegate(specialist=math|spreadsheet|research, task)", nested=True, evidence=None
    )
    async def delegate(
        context: ToolContext,
        specialist: Literal["math", "spreadsheet", "research"],
        task: Annotated[str, "Complete in itself: the specialist sees only this and the files"],
    ) -> ToolResult:
        """Hand a long, separable part of the work to a specialist, who reports back."""
        share = budget.for_specialist(question.settings.specialists.steps, question.meter)
        run = _make_specialist(question, context.key.replace("/", "."), specialist, task, share)
        has_steps = run.name in question.journal.steps or steps_left(run, 0) >= 0
        if not question.model.should_call(run.key(1), has_steps):
            raise ToolError("Too few steps are left for a specialist. Do this part yourself.")
        question.specialists.add(run.name)
        try:
            report = _report_text(await run_agent(run))
            return ToolResult(report, material=question.saw_web_text(run.name))
        except (ModelError, NoAnswer) as error:
            raise ToolError(f"The specialist failed: {error} Do this part yourself.") from None
        finally:
            question.specialists.remove(run.name)

    return delegate


def _make_specialist(
    question: Question, name: str, specialist: str, task: str, budget: Budget
) -> AgentRun:
    kind = _SPECIALISTS[specialist]
    tools = {each.name: each for each in (*question.tools, think) if each.name in kind.tools}
    setup = Path(__file__).with_name(kind.setup) if kind.setup and "python" in tools else None
    return AgentRun(
        question,
        name=name,
        task=task,
        prompts=[specialist, "specialist"],
        tools=list(tools.values()),
        budget=budget,
        role=kind.role,
        is_specialist=True,
        setup=setup.read_text(encoding="utf-8") if setup else "",
    )


def _report_text(report: Answer) -> str:
    lines = [report.reasoning]
    lines += describe_evidence(report.evidence)
    if report.status == "guessed":
        lines.append("This is a guess: the specialist reached a limit, or its calls failed.")
    return "\n".join(lines)
