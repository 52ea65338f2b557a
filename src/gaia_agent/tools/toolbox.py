"""Runs the model's tool calls, and turns whatever happens into text that it can act on."""

import asyncio
import itertools
import json
import logging
import os
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from gaia_agent.common.document import Document, Part
from gaia_agent.common.excerpt import Excerpt
from gaia_agent.common.meter import OutOfTime
from gaia_agent.common.workspace import digest_of
from gaia_agent.errors import GaiaError, ToolError
from gaia_agent.events import ToolCall, ToolFinished, ToolStarted, ignore
from gaia_agent.tools.builtin.read import read
from gaia_agent.tools.context import CodeTools, ToolContext
from gaia_agent.tools.handles import handle_of
from gaia_agent.tools.sources.first_view import view_for_question
from gaia_agent.tools.tool import BadArguments, Tool, ToolResult, as_material

log = logging.getLogger(__name__)

REPEATED = "[You made this same call before, with this same result. Use it, or try another way.]\n"


class ToolCrash(ToolError):
    """A fault in the tool itself rather than in the call."""


class Toolbox:
    """The tools of one agent run.

    `note_code_result` hears of each result that code got, whose whole text is behind its handle.
    """

    def __init__(
        self,
        tools: Iterable[Tool],
        context: ToolContext,
        run_name: str,
        note_code_result: Callable[[ToolFinished], None] = ignore,
    ) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.context = context
        self._run_name = run_name
        self._note_code_result = note_code_result
        self._code_has_material = False
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._may_change: set[str] = set()  # keys of calls
        self._earlier: dict[str, ToolFinished] = {}
        self._digests: dict[tuple[str, int, int], str] = {}

    async def answer(self, key: str, call: ToolCall, page_chars: int) -> ToolFinished:
        """What the model is shown for one call. Calls to a stateful tool queue in order."""
        stateful = call.name in self.tools and self.tools[call.name].stateful
        async with self._queues[call.name if stateful else call.model_dump_json()]:
            fingerprint = self._fingerprint(call, page_chars)
            earlier = self._earlier.get(fingerprint)
            is_settled = earlier and earlier.outcome == "ok" and earlier.key not in self._may_change
            if earlier and is_settled and not stateful:
                finished = earlier.model_copy(update={"key": key, "seconds": 0.0})
                self.context.handles.put(handle_of(key), finished.text)
                self.context.handles.put_excerpts(handle_of(key), [])  # the first call has them
            else:
                finished = self._earlier[fingerprint] = await self.attempt(key, call, page_chars)
        # The text of one error can vary, as a traceback does by the number of its cell.
        fails_again = earlier and earlier.outcome == finished.outcome != "ok"
        if fails_again or (earlier and earlier.text == finished.text):
            return finished.model_copy(update={"text": REPEATED + finished.text})
        return finished

    async def run(self, key: str, call: ToolCall, page_chars: int | None) -> ToolResult:
        """A call's whole result, or a `ToolError`."""
        tool, arguments = self._resolve(call)
        code_tools = self._code_tools(key, tool)
        context = replace(self.context, key=key, page_chars=page_chars, code_tools=code_tools)
        try:
            result = await self._within_limits(tool, context, arguments)
        except GaiaError as error:
            if tool.nested and not isinstance(error, ToolError):
                raise
            if isinstance(error, BadArguments) and tool.signature:  # the prompt may lack its schema
                arguments_text = json.dumps(tool.parameters["properties"])
                raise ToolError(self._clean(f"{error} In full: {arguments_text}")) from None
            raise ToolError(self._clean(str(error))) from None
        except Exception as error:
            log.error("The %s tool crashed\n%s", tool.name, self._clean(traceback.format_exc()))
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:500]
            cause = "; ".join([cause, *getattr(error, "__notes__", ())])
            raise ToolCrash(
                self._clean(f"{tool.name} failed ({cause}). Try another way.")
            ) from None
        finally:
            if tool.is_users and context.addresses:  # its error can hold private data too
                context.addresses.note_private(context.workspace)
        return replace(result, text=self._clean(result.text))

    def _resolve(self, call: ToolCall) -> tuple[Tool, dict[str, Any]]:
        if call.name not in self.tools:
            offered = [name for name in self.tools if name not in self.context.absent]
            nearest = get_close_matches(call.name, offered, n=1)
            hint = f" Did you mean {nearest[0]}?" if nearest else ""
            raise ToolError(f"There is no tool {call.name!r}.{hint} Tools: {', '.join(offered)}.")
        if isinstance(call.arguments, str):
            raise ToolError(
                "The arguments were not a valid JSON object; they may have been cut off. "
                f"Send the call again, shorter if it was long. Received: {call.arguments[:200]}"
            )
        return self.tools[call.name], call.arguments

    async def _within_limits(
        self, tool: Tool, context: ToolContext, arguments: dict[str, Any]
    ) -> ToolResult:
        if tool.nested:
            return await tool.run(context, arguments)
        limits = context.settings.limits
        left = (context.deadline or limits.seconds) - context.meter.worked
        seconds = min(left, limits.tool_seconds) if tool.timed else left
        try:
            async with context.meter.time_limit(max(seconds, 0.01)):
                return await tool.run(context, arguments)
        except OutOfTime:
            if seconds == left:
                raise ToolError("The question's time limit was reached during this call.") from None
            raise ToolError(
                f"{tool.name} was stopped at its time limit of {seconds:g} s. Ask for less at once."
            ) from None

    async def attempt(self, key: str, call: ToolCall, page_chars: int | None) -> ToolFinished:
        """Runs the call even if it is a repeat."""
        began = time.monotonic()
        facts: dict[str, Any] = {}
        try:
            result = await self.run(key, call, page_chars)
            if result.may_change:
                self._may_change.add(key)
            facts = self._facts(result) | {"shown_picture": result.shown_picture}
            await self._keep_excerpts(key, result)
        except ToolError as error:
            result = ToolResult(f"Error: {error}")
            facts = {"outcome": "crash" if isinstance(error, ToolCrash) else "error"}
        text = await self._page(key, result, page_chars)
        seconds = round(time.monotonic() - began, 3)
        return ToolFinished(
            key=key, lane=self._run_name, call=call, text=text, seconds=seconds, **facts
        )

    async def _page(self, key: str, result: ToolResult, page_chars: int | None) -> str:
        handle, text = handle_of(key), result.text or "(no output)"
        self.context.handles.put(handle, text)
        if page_chars and not result.paged and len(text) > page_chars:
            paging = replace(self.context, page_chars=page_chars)
            whole = Document(handle, "result", [Part("", text)])
            view = await view_for_question(paging, whole) if result.is_article else None
            text = view.text if view else (await read.run(paging, {"source": handle})).text
        return as_material(text) if result.material else text

    def _code_tools(self, key: str, caller: Tool) -> CodeTools | None:
        if caller.name != "python" or not self.context.settings.tools.from_code:
            return None
        tools = {
            n: tool for n, tool in self.tools.items() if tool is not caller and not tool.nested
        }
        numbers = itertools.count()

        async def call(name: str, arguments: dict[str, Any]) -> Any:
            if name not in tools:
                raise ToolError(f"Code cannot call {name!r}. It can call: {', '.join(tools)}.")
            async with self._queues[name] if tools[name].stateful else nullcontext():
                made = ToolCall(name=name, arguments=arguments)
                return await self._from_code(f"{key}/{next(numbers)}", made)

        return CodeTools(
            [t.function for t in tools.values()], call, lambda: self._code_has_material
        )

    async def _from_code(self, key: str, call: ToolCall) -> Any:
        emit, began = self.context.meter.emit, time.monotonic()

        def trace(text: str, **facts: Any) -> ToolFinished:
            if len(text) > (most := self.context.settings.context.result_chars):
                text = f"{text[:most]}\n[The code got all {len(text):,} characters.]"
            facts |= {"seconds": round(time.monotonic() - began, 3), "from_code": True}
            finished = ToolFinished(key=key, lane=self._run_name, call=call, text=text, **facts)
            emit(finished)
            return finished

        emit(ToolStarted(key=key, lane=self._run_name, call=call))
        try:
            result = await self.run(key, call, None)
        except ToolError as error:
            trace(f"Error: {error}", outcome="crash" if isinstance(error, ToolCrash) else "error")
            raise
        finished = trace(result.text, **self._facts(result))
        self.context.handles.put(handle_of(key), result.text)
        await self._keep_excerpts(key, result)
        self._note_code_result(finished.model_copy(update={"text": ""}))
        self._code_has_material |= result.material
        return result.text if result.value is None else result.value

    async def _keep_excerpts(self, key: str, result: ToolResult) -> None:
        if result.excerpts is not None:
            excerpts = await self.add_digests(result.excerpts)
            await asyncio.to_thread(self.context.handles.put_excerpts, handle_of(key), excerpts)

    async def add_digests(self, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
        """The excerpts as they may be stored: with their files' digests, and without keys."""

        def complete() -> list[Excerpt]:
            files = {each.file for each in excerpts if each.file and not each.digest}
            digests = {name: self._digest(name) for name in files}
            return [
                replace(
                    each,
                    text=self._clean(each.text),
                    url=self._clean(each.url),
                    digest=each.digest or digests.get(each.file, ""),
                )
                for each in excerpts
            ]

        return await asyncio.to_thread(complete)

    def _digest(self, name: str) -> str:
        """Empty for a folder, a glob, or a file that has gone."""
        with suppress(ToolError, OSError), self.context.workspace.open_original(name) as file:
            facts = os.fstat(file.fileno())
            version = name, facts.st_size, facts.st_mtime_ns
            if version not in self._digests:
                self._digests[version] = digest_of(file)
            return self._digests[version]
        return ""

    def _fingerprint(self, call: ToolCall, page_chars: int) -> str:
        """A key to detect repeated calls. It changes with the call's files and the page size."""
        versions = []
        values = call.arguments.values() if isinstance(call.arguments, dict) else ()
        for value in (value for value in values if isinstance(value, str)):
            with suppress(OSError, ValueError):
                facts = (self.context.workspace.root / value[:300]).lstat()
                versions.append((facts.st_size, facts.st_mtime_ns))
        caller = page_chars, self.context.sees
        return json.dumps([call.name, call.arguments, versions, caller], sort_keys=True)

    def _facts(self, result: ToolResult) -> dict[str, Any]:
        paths = []
        for name in result.pictures:
            with suppress(ToolError):
                paths.append(str(self.context.workspace.snapshot(name)))
        return {"source": result.source, "pictures": paths, "observed": result.observed}

    def _clean(self, text: str) -> str:
        """Removes API keys, and the lone surrogates that JSON and SQLite refuse."""
        return self.context.services.redact(text.encode(errors="replace").decode())


MakeToolbox = Callable[[Iterable[Tool], ToolContext, str, Callable[[ToolFinished], None]], Toolbox]
