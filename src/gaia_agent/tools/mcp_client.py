"""Tools from the MCP servers that the settings list."""

import asyncio
import base64
import json
import mimetypes
import os
import re
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError, require
from gaia_agent.settings.secrets import redactor
from gaia_agent.settings.sections.mcp import McpServerSettings, McpSettings
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.tool import Tool, ToolResult

if TYPE_CHECKING:
    from mcp import Client, types


class McpServers:
    """Started with the first question, and shared by the rest. One that died is started again."""

    def __init__(self, settings: McpSettings) -> None:
        self._settings = settings
        self._connections: dict[str, _McpConnection] = {}
        self._opened: list[_McpConnection] = []

    async def tools(self, taken: set[str], meter: Meter) -> list[Tool]:
        """A tool whose name is `taken` gets its server's name in front."""
        connections = [self._connection(name) for name in self._settings.servers]
        tools: dict[str, Tool] = {}
        redact = redactor(self._settings)
        for connection in connections:
            await connection.ready.wait()
            if connection.failure:
                text = f"Going on without the MCP server {connection.name}: {connection.failure}"
                meter.notice(f"{redact(text)} Check mcp.servers.{connection.name}.", warning=True)
            for listed in connection.listed:
                name = _safe(listed.name)
                name = _safe(f"{connection.name}_{name}") if name in {*taken, *tools} else name
                tools[name] = self._tool(connection.name, name, listed)
        return list(tools.values())

    def _connection(self, name: str) -> "_McpConnection":
        if name not in self._connections or self._connections[name].lost:
            server, seconds = self._settings.servers[name], self._settings.start_seconds
            self._connections[name] = _McpConnection(name, server, seconds)
            self._opened.append(self._connections[name])
        return self._connections[name]

    def _tool(self, server: str, name: str, listed: "types.Tool") -> Tool:
        async def run(context: ToolContext, arguments: dict[str, Any]) -> ToolResult:
            from mcp import MCPError, SessionNotFoundError

            try:
                try:
                    reply = await self._connection(server).call(listed.name, arguments)
                except SessionNotFoundError:  # it was restarted, and has not run the call
                    reply = await self._connection(server).call(listed.name, arguments)
            except MCPError as error:
                raise ToolError(f"The MCP server {server} answered: {error}") from None
            return _result(context, server, reply)

        read_only = listed.annotations and listed.annotations.read_only_hint
        parameters = {"type": "object", "properties": {}} | listed.input_schema
        description = listed.description or name
        return Tool(name, description, parameters, run, stateful=not read_only, is_users=True)

    async def aclose(self) -> None:
        await asyncio.gather(*(connection.aclose() for connection in self._opened))


class _McpConnection:
    """One connection, held by a task of its own, as the SDK must close it where it was opened."""

    def __init__(self, name: str, server: McpServerSettings, start_seconds: float) -> None:
        self.name = name
        self.listed: list[types.Tool] = []
        self.failure = ""
        self.lost = False
        self.ready = asyncio.Event()
        self._closing = asyncio.Event()
        self._task = asyncio.create_task(self._run(server, start_seconds))

    async def _run(self, server: McpServerSettings, start_seconds: float) -> None:
        try:
            require("mcp", "mcp")
            async with asyncio.timeout(start_seconds) as starting, AsyncExitStack() as stack:
                self._client = await _connect(server, stack)
                self.listed = await _listing(self._client)
                starting.reschedule(None)
                self.ready.set()
                await self._closing.wait()
        except TimeoutError:
            self.failure = f"it did not start within {start_seconds:g} s."
        except Exception as error:
            self.listed, self.failure = [], f"{_cause(error)}."
            self.lost = self.ready.is_set()
        finally:
            self.ready.set()

    async def call(self, name: str, arguments: dict[str, Any]) -> "types.CallToolResult":
        from mcp import MCPError, SessionNotFoundError, types

        await self.ready.wait()
        if self.failure:
            self.lost = True  # it has worked before, so the next call tries again
            raise ToolError(f"The MCP server {self.name} cannot be reached: {self.failure}")
        try:
            return await self._client.call_tool(name, arguments)
        except MCPError as error:
            if isinstance(error, SessionNotFoundError) or error.code == types.CONNECTION_CLOSED:
                self.lost = True
            raise

    async def aclose(self) -> None:
        self._closing.set()
        if not self.ready.is_set():
            self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)


async def _connect(server: McpServerSettings, stack: AsyncExitStack) -> "Client":
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    if server.url:
        headers = {name: value.get_secret_value() for name, value in server.headers.items()}
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=None))
        transport = streamable_http_client(server.url.get_secret_value(), http_client=http)
    else:
        # The SDK passes on only a few harmless variables besides these, so no key reaches it.
        env = {name: value.get_secret_value() for name, value in server.env.items()}
        program = StdioServerParameters(command=str(server.command), args=server.args, env=env)
        quiet = stack.enter_context(open(os.devnull, "w"))  # noqa: ASYNC230, PTH123, SIM115
        transport = stdio_client(program, errlog=quiet)
    return await stack.enter_async_context(Client(transport))


async def _listing(client: "Client") -> list["types.Tool"]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


def _result(context: ToolContext, server: str, reply: "types.CallToolResult") -> ToolResult:
    texts, files = [], []
    for block in reply.content:
        inner: Any = getattr(block, "resource", block)
        if data := getattr(inner, "data", None) or getattr(inner, "blob", None):
            files.append((inner.mime_type or "", base64.b64decode(data)))
        else:
            texts.append(str(getattr(inner, "text", None) or getattr(inner, "uri", "")))
    text = "\n".join(texts)
    if not reply.content and reply.structured_content is not None:
        text = json.dumps(reply.structured_content, ensure_ascii=False)
    if context.withholds(f"mcp:{server}/{context.key}", text):
        raise ToolError("This result is withheld: it may give the task's answer away.")
    if reply.is_error:
        raise ToolError(text or f"The MCP server {server} reported an error.")
    pictures = []
    for kind, data in files:
        name = context.workspace.save(_safe(server) + (mimetypes.guess_extension(kind) or ""), data)
        text += f"\n[Saved as {name}]"
        if kind.startswith("image/"):
            pictures.append(name)
    return ToolResult(text.strip(), source=server, pictures=pictures, material=True)


def _safe(name: str) -> str:
    """A name that every provider takes and that Python code can call."""
    return re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)[:64]


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__
