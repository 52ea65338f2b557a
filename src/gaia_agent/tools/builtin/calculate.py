"""The `calculate` tool."""

import asyncio
from typing import Annotated

from gaia_agent.calculator import evaluate
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.tool import tool


@tool(signature="calculate(expression)", evidence="computed")
async def calculate(
    context: ToolContext,
    expression: Annotated[str, "No variables or units. Such as round(sqrt(2) * 1.05^3, 4)"],
) -> str:
    """Exact arithmetic: + - * / // % ^ !, pi, e, sqrt, log (natural), log10, sin (radians),
    round, floor, comb, gcd, sum, mean, min, max and the like."""
    return await asyncio.to_thread(evaluate, expression, context.settings.sandbox)
