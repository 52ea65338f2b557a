"""The host's handle on one interpreter process. Nothing that it sends is trusted."""

import asyncio
import json
from asyncio.subprocess import PIPE
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from gaia_agent.errors import ToolError
from gaia_agent.sandbox.child.protocol import COMPILE, INTERRUPT, TO_KERNEL
from gaia_agent.sandbox.launch import Launch
from gaia_agent.sandbox.output import Output
from gaia_agent.settings.sections.sandbox import SandboxSettings

Message = dict[str, Any]
CallTool = Callable[[str, dict[str, Any]], Awaitable[Any]]

_EXIT_SECONDS = 10


class Process:
    def __init__(
        self, supervisor: asyncio.subprocess.Process, scratch: Path, limits: SandboxSettings
    ) -> None:
        assert supervisor.stdin
        assert supervisor.stdout
        assert supervisor.stderr
        self.pid = supervisor.pid
        self.scratch = scratch
        self.output = Output(limits.output_kb * 1000)
        self.failure: Exception | None = None
        self._supervisor = supervisor
        self._stdin = supervisor.stdin
        self._call_tool: CallTool | None = None
        self._calls: set[asyncio.Task[None]] = set()
        self._report: asyncio.Future[Message] = asyncio.Future()
        self._reading = asyncio.create_task(self._listen(supervisor.stdout, supervisor.stderr))

    @classmethod
    async def start(cls, launch: Launch, limits: SandboxSettings) -> Self:
        supervisor = await asyncio.create_subprocess_exec(
            *launch.command,
            env=launch.environment,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            limit=limits.message_mb << 20,
            start_new_session=True,  # Ctrl-C is the host's to handle
        )
        process = cls(supervisor, Path(launch.spec["scratch"]), limits)
        process._send(b"", {**launch.spec, "mark": process.output.mark})
        return process

    @property
    def exit_code(self) -> int | None:
        return self._supervisor.returncode

    def begin(self, request: Message, call_tool: CallTool | None) -> None:
        self._report = asyncio.Future()
        self._call_tool = call_tool
        self._send(TO_KERNEL, request)

    async def report(self) -> Message | None:
        """Waits for the end of the start or of a run. None means that the interpreter died."""
        finished = asyncio.create_task(self._await_report())
        try:
            await asyncio.wait([finished, self._reading], return_when=asyncio.FIRST_COMPLETED)
            return finished.result() if finished.done() else None
        finally:
            finished.cancel()

    def interrupt(self) -> None:
        self._send(INTERRUPT, {})

    def compile(self, sources: object) -> None:
        self._send(COMPILE, {"sources": sources})

    async def end_calls(self) -> None:
        """Cancels the tool calls that code has under way, and refuses new ones."""
        self._call_tool = None
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)

    async def aclose(self) -> None:
        self._disconnect()
        await self.end_calls()
        await asyncio.wait([self._reading], timeout=_EXIT_SECONDS)
        if not self._reading.done():
            with suppress(ProcessLookupError):
                self._supervisor.kill()
            self._reading.cancel()

    def _disconnect(self) -> None:
        """The supervisor kills everything when its input closes, as it does if the host dies."""
        if not self._stdin.is_closing():
            self._stdin.transport.abort()

    def _send(self, prefix: bytes, message: Message) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(prefix + json.dumps(message, default=str).encode() + b"\n")

    async def _await_report(self) -> Message:
        await self.output.complete.wait()
        return await asyncio.shield(self._report)

    async def _listen(self, messages: asyncio.StreamReader, printed: asyncio.StreamReader) -> None:
        await asyncio.gather(self._read_messages(messages), self._read_output(printed))
        await self._supervisor.wait()
        self._disconnect()

    async def _read_output(self, stream: asyncio.StreamReader) -> None:
        while data := await stream.read(1 << 18):
            self.output.add(data)

    async def _read_messages(self, stream: asyncio.StreamReader) -> None:
        try:
            while line := await stream.readline():
                self._receive(json.loads(line))
        except (ValueError, RecursionError):
            self.output.add(b"\n[The code broke the interpreter's connection to the tools.]\n")
            self._disconnect()
            while await stream.read(1 << 18):
                pass

    def _receive(self, message: object) -> None:
        match message:
            case {"call": int(number), "tool": str(name), "arguments": dict(arguments)}:
                call = asyncio.create_task(self._answer(number, name, arguments))
                self._calls.add(call)
                call.add_done_callback(self._calls.discard)
            case {"report": dict(report)} if not self._report.done():
                self._report.set_result(report)
            case _:
                raise ValueError("not a message")

    async def _answer(self, number: int, name: str, arguments: dict[str, Any]) -> None:
        reply: Message = {"error": f"Code cannot call {name!r}: the run that offered it has ended."}
        try:
            if self._call_tool:
                reply = {"value": await self._call_tool(name, arguments)}
        except ToolError as error:
            reply = {"error": str(error)}
        except Exception as error:
            # Such as a spent quota, which must end the question and not be caught by its code.
            self.failure = error
            reply = {"error": f"{name} cannot go on."}
            self._disconnect()
        finally:
            self._send(TO_KERNEL, {"reply": number, **reply})
