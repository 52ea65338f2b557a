"""`delegate`: the same graph with a fresh context, another prompt and fewer tools."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from gaia_agent.agent.budget import Budget
from gaia_agent.agent.evidence.checking import cited
from gaia_agent.agent.graph import run_agent
from gaia_agent.agent.limits import steps_left
from gaia_agent.agent.question import QuestionContext
from gaia_agent.agent.run import AgentSpec
from gaia_agent.agent.steps.formatter import NoAnswer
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


def delegate_tool(question: QuestionContext, budget: Budget) -> Tool:
    @tool(nested=True, evidence=None)
    async def delegate(
        context: ToolContext,
        specialist: Literal["math", "spreadsheet", "research"],
        task: Annotated[str, "Complete in itself: the specialist sees only this and the files"],
    ) -> ToolResult:
        """Hand a long, separable part of the work to a specialist, who reports back."""
        share = budget.for_specialist(question.settings.specialists.steps, question.meter)
        spec = _spec(question, context.key.replace("/", "."), specialist, task, share)
        if not _has_steps(question, spec):
            raise ToolError("Too few steps are left for a specialist. Do this part yourself.")
        question.specialists.add(spec.name)
        try:
            report = _report_text(await run_agent(question, spec))
            return ToolResult(report, material=question.met_material(spec.name))
        except (ModelError, NoAnswer) as error:
            raise ToolError(f"The specialist failed: {error} Do this part yourself.") from None
        finally:
            question.specialists.remove(spec.name)

    return delegate


def _has_steps(question: QuestionContext, spec: AgentSpec) -> bool:
    if (replay := question.job.replay) and replay.has_reply(f"{spec.name}/1"):
        return True
    return spec.name in question.journal.steps or steps_left(question, spec, 0) >= 0


def _spec(
    question: QuestionContext, name: str, specialist: str, task: str, budget: Budget
) -> AgentSpec:
    kind = _SPECIALISTS[specialist]
    tools = {each.name: each for each in (*question.tools, think) if each.name in kind.tools}
    setup = Path(__file__).with_name(kind.setup) if kind.setup and "python" in tools else None
    return AgentSpec(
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
    lines += cited(report.evidence)
    if report.status == "guessed":
        lines.append("This is a guess: the specialist reached a limit, or its calls failed.")
    return "\n".join(lines)
