"""The tools of a question that may use only its attachments."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from gaia_agent.errors import ToolError
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.downloads import is_address
from gaia_agent.tools.sources.links import resolve_link
from gaia_agent.tools.tool import Tool, ToolResult
from gaia_agent.web.video.videos import youtube_id

_WEB_TOOLS = ("search", "wikipedia", "browse")
_SOURCE_ARGUMENTS = ("source", "image")


def without_web(tools: Iterable[Tool]) -> list[Tool]:
    """A user's own tools are left out too, since nothing says where they look."""
    kept = (tool for tool in tools if tool.name not in _WEB_TOOLS and not tool.is_users)
    return [_refusing_addresses(tool) for tool in kept]


def _refusing_addresses(tool: Tool) -> Tool:
    async def run(context: ToolContext, arguments: dict[str, Any]) -> ToolResult:
        for name in _SOURCE_ARGUMENTS:
            source = resolve_link(context, str(arguments.get(name) or ""))
            if is_address(source) or youtube_id(source):
                raise ToolError("The web is off for this question. Use the attachments alone.")
        return await tool.run(context, arguments)

    return replace(tool, run=run)
