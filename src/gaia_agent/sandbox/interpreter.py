"""A Python interpreter that keeps its variables from run to run, and is replaced if it dies."""

import asyncio
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from gaia_agent.common.meter import Meter, OutOfTime
from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import ToolError
from gaia_agent.sandbox import kinds, launch
from gaia_agent.sandbox.child.protocol import OUT_OF_MEMORY, SIGNALLED, TOO_MANY_PROCESSES, Function
from gaia_agent.sandbox.disk import DiskQuota
from gaia_agent.sandbox.process import CallTool, Message, Process
from gaia_agent.settings import Settings
from gaia_agent.util.threads import run_to_end

_LOST = "Its variables and imports are lost; files in the workspace remain."
_WATCH_SECONDS = 0.1
_IDLE_GRACE_SECONDS = 2


@dataclass(frozen=True)
class Execution:
    output: str  # what was printed, then the last expression's value
    error: str = ""


class Interpreter:
    """With `survives_cancel`, a cancelled run is interrupted and the variables are kept."""

    def __init__(
        self, settings: Settings, workspace: Workspace, *, survives_cancel: bool = False
    ) -> None:
        self.holds_web_text = False  # its user sets this, once a tool has given code any
        self._survives_cancel = survives_cancel
        self._settings = settings
        self._workspace = workspace
        self._process: Process | None = None
        self._restart_unreported = False
        self._lock = asyncio.Lock()
        self._quota: DiskQuota | None = None
        self._quota_lock = asyncio.Lock()
        self._watcher: asyncio.Task[None] | None = None
        self._overflow = ""  # what the model has yet to be told of a stop for files or disk

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.exit_code is None

    async def run(
        self,
        code: str,
        meter: Meter,
        *,
        script: str | None = None,
        functions: Sequence[Function] = (),
        call_tool: CallTool | None = None,
    ) -> Execution:
        """Runs code within `limits.tool_seconds`. `script` names the file that it came from."""
        request = {
            "code": code,
            "script": script,
            "functions": functions,
            "message_bytes": self._settings.sandbox.message_mb << 20,
        }
        async with self._lock:
            busy: Process | None = None
            try:
                if self._process:
                    await self._enforce_quota(self._process)
                earlier = self._take_overflow()  # of a thread or program that code left running
                process = await self._ensure_process()
                self._quota = await self._new_quota()
                process.begin(request, call_tool)
                busy = process
                error = await self._wait(process, meter)
                busy = None
                await self._enforce_quota(process)
                if self._overflow:
                    await self.aclose()
                    error = self._take_overflow()
                elif self._process:
                    self._quota = await self._new_quota()  # this run's files are now safe
            except asyncio.CancelledError:
                await self._stop_cancelled(busy)
                raise
            if process.failure:
                self._restart_unreported = True
                raise process.failure
            notice = (
                f"[The interpreter was restarted. {_LOST}]\n" if self._restart_unreported else ""
            )
            notice = f"[After the last call: {earlier}]\n" if earlier else notice
            self._restart_unreported = False
            return Execution(notice + process.output.take(), error)

    async def aclose(self) -> None:
        if self._process:
            process, self._process = self._process, None
            await process.aclose()
            await self._enforce_quota(process)
            self._quota = None
        if self._watcher:
            self._watcher.cancel()

    async def _ensure_process(self) -> Process:
        if self._process and self._process.exit_code is None:
            return self._process
        self._restart_unreported |= self._process is not None
        await self.aclose()
        limits = self._settings.sandbox
        if not (kind := await asyncio.to_thread(kinds.available, limits)):
            raise ToolError(f"Code cannot be isolated on this machine; {kinds.FIX}.")
        spec = await asyncio.to_thread(launch.prepare, kind, self._settings, self._workspace)
        process = self._process = await Process.start(spec, limits)
        if await _report_within(limits.start_seconds, process) is None:
            await self.aclose()
            cause = process.output.take().strip().rpartition("\n")[2] or self._exit_reason(process)
            raise ToolError(f"The interpreter did not start ({kind}): {cause}")
        process.output.take()
        self._watcher = asyncio.create_task(self._watch_disk(process))
        return process

    async def _stop_cancelled(self, busy: Process | None) -> None:
        """`busy` is the process, if it was running code."""
        if busy and self._survives_cancel:
            await self._interrupt(busy)  # which kills it, unless the code stops
            busy.output.take()
        else:
            await self.aclose()
        self._restart_unreported |= not self.is_running

    def _take_overflow(self) -> str:
        overflow, self._overflow = self._overflow, ""
        return overflow

    async def _new_quota(self) -> DiskQuota:
        return await asyncio.to_thread(DiskQuota, self._settings.sandbox, self._workspace)

    async def _watch_disk(self, process: Process) -> None:
        while process.exit_code is None:
            began = time.monotonic()
            if await self._find_excess(process):
                if not self._lock.locked():
                    # The cause may be a specialist's code, which its own interpreter will undo.
                    await asyncio.sleep(_IDLE_GRACE_SECONDS)
                await self._enforce_quota(process)
            else:
                # A check costs more where there are many files; spend at most a tenth of the time.
                await asyncio.sleep(max(_WATCH_SECONDS, 10 * (time.monotonic() - began)))

    async def _find_excess(self, process: Process) -> str:
        if not self._quota:
            return ""
        return await asyncio.to_thread(self._quota.find_excess, process.scratch, process.pid)

    async def _enforce_quota(self, process: Process) -> None:
        """Kills code that has filled too much, and removes what it added."""
        async with self._quota_lock:
            if (quota := self._quota) and (excess := await self._find_excess(process)):
                await process.aclose()
                removed = await run_to_end(quota.roll_back)
                self._overflow = (
                    f"The code was stopped: {excess} {removed} Its variables and imports are lost."
                )
                self._quota = None

    async def _wait(self, process: Process, meter: Meter) -> str:
        """Waits for a run to end, and returns its error text, if any."""
        seconds = self._settings.limits.tool_seconds
        try:
            async with meter.time_limit(seconds):
                report = await process.report()
        except OutOfTime:
            outcome = await self._interrupt(process)
            return f"Stopped at the time limit of {seconds:g} s. {outcome}"
        await process.end_calls()
        if report is None:
            await self.aclose()
            return f"The interpreter ended: {self._exit_reason(process)} {_LOST}"
        if sources := report.get("uncompiled"):
            process.compile(sources)
        return _text(report, "error")

    async def _interrupt(self, process: Process) -> str:
        process.interrupt()
        await process.end_calls()
        report = await _report_within(self._settings.sandbox.interrupt_seconds, process)
        if report is None or report.get("threads_left"):
            await self.aclose()
            return f"The interpreter had to be killed. {_LOST}"
        return f"Variables are kept.\n{_text(report, 'error')}".strip()

    def _exit_reason(self, process: Process) -> str:
        limits, code = self._settings.sandbox, process.exit_code or 0
        if code == OUT_OF_MEMORY:
            return f"it used more than {limits.memory_mb} MB of memory (sandbox.memory_mb)."
        if code == TOO_MANY_PROCESSES:
            return f"it started more than {limits.processes} processes (sandbox.processes)."
        if code - SIGNALLED in set(signal.Signals):
            return f"it got the signal {signal.Signals(code - SIGNALLED).name}."
        return f"it exited with code {code}."


async def _report_within(seconds: float, process: Process) -> Message | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await process.report()
    return None


def _text(report: Message, key: str) -> str:
    return str(report.get(key) or "").encode(errors="replace").decode()
