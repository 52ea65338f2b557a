"""`use` names, in a line each, the tools that a prompt does not describe, and calls them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gaia_agent.errors import ToolError
from gaia_agent.events import ToolCall
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.tool import Tool, ToolResult

USE = "use"


def use_tool(tools: Sequence[Tool]) -> Tool:
    # The arguments are text, since some providers refuse an object with no stated properties.
    properties = {"tool": {"type": "string"}, "arguments": {"type": "string"}}
    signatures = "; ".join(tool.signature for tool in tools)
    return Tool(
        name=USE,
        description=f"Call one of these, with its arguments as JSON: {signatures}",
        parameters={"type": "object", "properties": properties, "required": list(properties)},
        run=_refuse,  # `unwrap` takes every call that names a tool
    )


def unwrap(call: ToolCall) -> ToolCall:
    """The call that a call of `use` stands for. Any other call is returned as it is."""
    if call.name != USE or not isinstance(call.arguments, dict):
        return call
    rest = dict(call.arguments)
    name = rest.pop("tool", None)
    if not isinstance(name, str):
        return call
    arguments = rest.get("arguments", rest)  # some models put them beside `tool`
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments or "{}")
    return ToolCall(
        name=name, arguments=arguments if isinstance(arguments, dict) else str(arguments)
    )


async def _refuse(context: ToolContext, arguments: dict[str, Any]) -> ToolResult:
    raise ToolError("Give `use` the name of a `tool`, and its `arguments` as a JSON object.")
