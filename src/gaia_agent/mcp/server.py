"""`ask`, and each tool with one workspace that lasts as long as the connection."""

import asyncio
import itertools
from contextlib import aclosing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from gaia_agent.agent.attachments import Attachment, attachments_of
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.common.meter import Meter
from gaia_agent.errors import GaiaError, ToolError
from gaia_agent.events import Listener, ToolCall
from gaia_agent.mcp.folders import FolderCopies, Folders
from gaia_agent.mcp.pictures import picture_content
from gaia_agent.mcp.progress import Send, StepReporter
from gaia_agent.mcp.questions import OpenQuestions
from gaia_agent.readers.archives.withholding import Saved, save_without_secrets
from gaia_agent.settings import Settings
from gaia_agent.settings.sections.agent import Effort
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.tool import Tool, ToolResult, as_result, tool
from gaia_agent.tools.toolbox import Toolbox

_FILES = {"type": "array", "items": {"type": "string"}, "description": "Paths of files to use"}
_NAMES_A_FILE = ("source", "image", "file")


async def serve(settings: Settings, folders: Folders, emit: Listener) -> None:
    # Without the agent's own MCP servers, one of which may be this very command.
    own = settings.model_copy(update={"mcp": settings.mcp.model_copy(update={"servers": {}})})
    async with Engine(own) as engine, engine.toolbox(emit=emit) as toolbox:
        handlers = _Handlers(engine, toolbox, folders, emit)
        server: Server[Any] = Server(
            "gaia-agent",
            version=version("gaia-agent"),
            instructions=f"Folders whose files may be named: {folders}",
            on_list_tools=handlers.list_tools,
            on_call_tool=handlers.call_tool,
        )
        async with aclosing(handlers.questions):
            await _over_stdio(server)


async def _over_stdio(server: Server[Any]) -> None:
    """Ctrl-C waits for the calls to end, but not for the SDK's thread, which waits for input."""
    calls_ended = asyncio.Event()

    async def connection() -> None:
        async with stdio_server() as (incoming, outgoing):
            try:
                await server.run(incoming, outgoing, server.create_initialization_options())
            finally:
                calls_ended.set()

    task = asyncio.create_task(connection())
    task.add_done_callback(lambda _: calls_ended.set())
    try:
        await asyncio.shield(task)
    finally:
        task.cancel()
        await calls_ended.wait()


class _Handlers:
    def __init__(self, engine: Engine, toolbox: Toolbox, folders: Folders, emit: Listener) -> None:
        self._toolbox = toolbox
        self._folders = folders
        self._emit = emit
        self._settings = engine.settings
        self.questions = OpenQuestions(engine, emit)
        self._numbers = itertools.count(1)
        self._folder_copies = FolderCopies(toolbox.context.workspace, engine.settings)
        self._copied: dict[tuple[Path, int], Saved] = {}
        toolbox.tools.pop("delegate", None)
        toolbox.tools.pop("emit_final_answer", None)

    async def list_tools(
        self, request: ServerRequestContext[Any], *_: object
    ) -> types.ListToolsResult:
        listed = []
        for each in (self._ask_tool(_sender(request)), *self._toolbox.tools.values()):
            schema = dict(each.parameters)
            if each.name == "python":
                schema["properties"] = schema["properties"] | {"files": _FILES}
            listed.append(
                types.Tool(name=each.name, description=each.description, input_schema=schema)
            )
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        self, request: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        send = _sender(request)
        try:
            arguments = dict(params.arguments or {})
            if params.name == "ask":
                return await self._ask(arguments, send)
            steps = StepReporter(self._emit)
            with steps.reporting(send):
                return await self._call_builtin(params.name, arguments, steps)
        except GaiaError as error:
            return _reply(str(error), is_error=True)

    def _ask_tool(self, send: Send) -> Tool:
        @tool()
        async def ask(
            context: ToolContext,
            question: Annotated[str | None, "Leave it out to wait for a conversation"] = None,
            files: Annotated[list[str] | None, "Paths of files or folders to attach"] = None,
            effort: Effort | None = None,
            conversation: Annotated[str | None, "An earlier answer's, to follow up on it"] = None,
            files_only: Annotated[bool, "Use the files alone, and not the web"] = False,
        ) -> ToolResult:
            """Research a hard question, with any files, and give one exact answer with its
            evidence and its confidence: high, medium or low. If the status is `running`, call
            again with its conversation alone."""
            paths = [self._folders.get_file_or_folder(name) for name in files or ()]
            attachments = await asyncio.to_thread(
                attachments_of, paths, self._settings, context.meter.notice
            )
            job = Job(question or "", attachments, effort, files_only=files_only)
            return as_result(await self.questions.ask(job, conversation, send))

        return ask

    async def _ask(self, arguments: dict[str, Any], send: Send) -> types.CallToolResult:
        answered = await self._ask_tool(send).run(self._toolbox.context, arguments)
        reply = _reply(answered.text, structured_content=answered.value)
        made = answered.value.get("files", [])
        reply.content += await asyncio.to_thread(picture_content, made, self._settings)
        return reply

    async def _call_builtin(
        self, name: str, arguments: dict[str, Any], emit: Listener
    ) -> types.CallToolResult:
        files = arguments.pop("files", None) or []
        if not isinstance(files, list):
            raise ToolError("files must be a list of paths.")
        copied = [await self._copy_in(self._folders.get(str(file))) for file in files]
        left_out = [note for saved in copied for note in saved.notes]
        for key in set(_NAMES_A_FILE) & set(arguments):
            given = str(arguments[key])
            if found := self._folders.find(given):
                arguments[key], notes = await self._copy_in(found)
                left_out += notes
            elif name == "read" and (several := self._folders.find_several(given)):
                update = self._folder_copies.update
                arguments[key], notes = await asyncio.to_thread(update, *several)
                left_out += notes
            elif Path(given).is_absolute():
                self._folders.get(given)
        # A connection may last for days, so each call has a question's time and money to itself.
        meter = Meter(emit, usd_limit=self._settings.limits.usd)
        self._toolbox.context = replace(self._toolbox.context, meter=meter)
        call = ToolCall(name=name, arguments=arguments)
        page = self._settings.context.result_chars
        finished = await self._toolbox.attempt(f"main/{next(self._numbers)}", call, page)
        names = ", ".join(saved.name for saved in copied)
        note = f"[In the workspace: {names}]\n" if copied else ""
        reply = _reply(
            "\n".join([note + finished.text, *left_out]), is_error=finished.outcome != "ok"
        )
        if name in ("python", "look"):  # the client cannot open the workspace to see them
            reply.content += await asyncio.to_thread(
                picture_content, finished.pictures, self._settings
            )
        return reply

    async def _copy_in(self, path: Path) -> Saved:
        """Tools work on a copy, so that code cannot change the user's file."""
        (file := Attachment.of(path)).check(self._settings)
        revision = path, path.stat().st_mtime_ns
        if revision not in self._copied:
            workspace = self._toolbox.context.workspace
            self._copied[revision] = await asyncio.to_thread(
                save_without_secrets, workspace, file.name, path, self._settings.readers
            )
        return self._copied[revision]


def _sender(request: ServerRequestContext[Any]) -> Send:
    return lambda number, message: request.session.report_progress(number, message=message)


def _reply(text: str, **fields: Any) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], **fields)
