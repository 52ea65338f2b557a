"""Keeps errors and notes from recommending a tool that the caller does not have.

Lower layers do not know what is offered. They name a tool in backticks, in a clause of its own.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from gaia_agent.errors import ToolError
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.tool import Tool, ToolResult


def without_advice(text: str, absent: Collection[str]) -> str:
    """Drops each clause that names an absent tool. Not for a document's own words."""

    def names_one(words: str) -> bool:
        return any(f"`{name}`" in words for name in absent)

    def trim(sentence: str) -> str:
        clauses = sentence.removesuffix(".").split("; ")
        kept = "; ".join(clause for clause in clauses if not names_one(clause))
        return f"{kept}." if kept and sentence.endswith(".") else kept

    def line(words: str) -> str:
        return " ".join(filter(None, map(trim, re.split(r"(?<=\.) ", words))))

    return "\n".join(line(each) if names_one(each) else each for each in text.split("\n"))


def with_trimmed_advice(tool: Tool) -> Tool:
    """The tool, with `without_advice` applied to its errors."""

    async def run(context: ToolContext, arguments: dict[str, Any]) -> ToolResult:
        try:
            return await tool.run(context, arguments)
        except ToolError as error:
            if (message := without_advice(str(error), context.absent)) == str(error):
                raise
            raise ToolError(message) from None

    return replace(tool, run=run)
