"""Tells a client which step a long call has reached."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from gaia_agent.common.steps import describe_event
from gaia_agent.events import Event, Listener, Progress, Replied, ToolStarted

# Sends a progress notification: a number that grows, and a message.
Send = Callable[[int, str], Awaitable[None]]

_HEARTBEAT_SECONDS = 5  # clients give up on a silent call
_WIDTH = 120


class StepReporter:
    """A `Listener` that passes each event on, and names the step to any call that is waiting."""

    def __init__(self, emit: Listener) -> None:
        self._emit = emit
        self._loop = asyncio.get_running_loop()
        self._calls: list[asyncio.Queue[str]] = []
        self._title = ""  # of the model's last step
        self._line = "Working"

    def __call__(self, event: Event) -> None:
        self._emit(event)
        step = describe_event(event)
        if isinstance(event, Progress) and event.done < event.total:
            self._announce(event.label)
        elif step and isinstance(event, Replied):
            self._title = step.title
            if step.summary:
                self._announce(f"{step.title}: {step.summary}")
        elif step and isinstance(event, ToolStarted):
            self._announce(f"{self._title}: {step.title} {step.arguments}".removeprefix(": "))

    @contextmanager
    def reporting(self, send: Send) -> Iterator[None]:
        """Within the block it sends each new step, and repeats the last every few seconds."""
        self._calls.append(lines := asyncio.Queue[str]())
        task = asyncio.create_task(self._report(lines, send))
        try:
            yield
        finally:
            task.cancel()
            self._calls.remove(lines)

    def _announce(self, text: str) -> None:
        line = " ".join(text[: 10 * _WIDTH].split())
        if len(line) > _WIDTH:
            line = f"{line[: _WIDTH - 1]}…"
        if line != self._line:
            self._line = line
            for lines in list(self._calls):
                self._loop.call_soon_threadsafe(lines.put_nowait, line)

    async def _report(self, lines: asyncio.Queue[str], send: Send) -> None:
        with suppress(Exception):  # a client that has gone must not fail the call
            for number in itertools.count(1):
                try:
                    async with asyncio.timeout(_HEARTBEAT_SECONDS):
                        line = await lines.get()
                except TimeoutError:
                    line = self._line
                await send(number, line)
