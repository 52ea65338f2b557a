"""What one question has spent, in tokens, dollars and working time."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext

from gaia_agent.answer import Usage
from gaia_agent.common.cap import Cap
from gaia_agent.errors import CapReached
from gaia_agent.events import Listener, Notice, ignore


class OutOfTime(TimeoutError):
    """Raised only by `Meter.time_limit`, so it can be told from timeouts inside the block."""


class Meter:
    """Counts a question's spending and time, and passes on its events. Thread-safe."""

    def __init__(
        self,
        emit: Listener = ignore,
        *,
        usd_limit: float | None = None,
        shared_cap: Cap | None = None,
    ) -> None:
        """`shared_cap` is a run's, which the meters of all its tasks and graders count toward."""
        self.emit = emit
        self._own_cap = None if usd_limit is None else Cap(usd_limit)
        self.caps = [cap for cap in (self._own_cap, shared_cap) if cap]
        self.cap_reached: CapReached | None = None  # once the shared cap has refused a call
        self.paid_searches = 0
        self.began_at = time.time()  # in this process
        self.input_tokens = 0
        self.output_tokens = 0
        self.known_usd = 0.0
        self.unpriced = False
        self._used_free_plan = self._is_billed = False
        self.models: list[str] = []
        self._lock = threading.Lock()
        self._said: set[str] = set()
        self._began = self._running_since = time.monotonic()
        self._worked = 0.0
        self._waits = 0
        self._caller: Meter | None = None

    def report_to(self, caller: "Meter") -> None:
        """For a helper agent: its spending and waits count for its caller, under its caps too."""
        self._caller = caller
        self.caps += caller.caps

    def spend(
        self,
        model: str,
        input_tokens: int,
        output_tokens: int,
        usd: float | None,
        *,
        free_plan: bool = False,
    ) -> None:
        """Counts one model call. `usd` is None when the price is unknown."""
        with self._lock:
            self.input_tokens += input_tokens
            self.output_tokens += output_tokens
            self.known_usd += usd or 0.0
            for cap in self.caps:
                if not self._caller or cap not in self._caller.caps:
                    cap.spent += usd or 0.0
            self.unpriced |= usd is None
            self._used_free_plan |= free_plan
            self._is_billed |= usd != 0 and not free_plan
            if model not in self.models:
                self.models.append(model)
        if self._caller:
            self._caller.spend(model, input_tokens, output_tokens, usd, free_plan=free_plan)

    def keep_for_closing(self, run_name: str, usd: float) -> None:
        """Sets money aside for an agent run's last calls. No other call may spend it."""
        if self._own_cap:
            self._own_cap.kept[run_name] = usd

    @property
    def kept_usd(self) -> float:
        return sum(self._own_cap.kept.values()) if self._own_cap else 0.0

    def notice(self, text: str, *, warning: bool = False) -> None:
        """Emits a notice, unless this question has already had the same one."""
        if text not in self._said:
            self._said.add(text)
            self.emit(Notice(text=text, warning=warning))

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Stops the clock of the time limits, during a wait for quota or a first download."""
        with self._lock:
            self._worked = self.worked
            self._waits += 1
        try:
            with self._caller.waiting() if self._caller else nullcontext():
                yield
        finally:
            with self._lock:
                self._running_since = time.monotonic()
                self._waits -= 1

    @property
    def worked(self) -> float:
        """Seconds so far, without the waits."""
        return self._worked + (0.0 if self._waits else time.monotonic() - self._running_since)

    @asynccontextmanager
    async def time_limit(self, seconds: float) -> AsyncIterator[None]:
        """Cancels the block, and raises `OutOfTime`, after that much working time."""
        loop, deadline = asyncio.get_running_loop(), self.worked + seconds
        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            if (left := deadline - self.worked) <= 0:
                timeout.reschedule(loop.time())
            else:  # the clock was stopped meanwhile
                timer = loop.call_later(max(left, 0.02), check)

        timer = loop.call_later(seconds, check)
        try:
            async with asyncio.timeout(None) as timeout:
                yield
        except Exception:
            if timeout.expired():
                raise OutOfTime from None
            raise
        finally:
            timer.cancel()

    def carry_over(self, earlier: Usage, known_usd: float, worked: float) -> None:
        """Adds what an earlier process spent on the same question, for a resume."""
        self.input_tokens += earlier.input_tokens
        self.output_tokens += earlier.output_tokens
        self.paid_searches += earlier.paid_searches
        self.known_usd += known_usd
        if self._own_cap:
            self._own_cap.spent += known_usd
        self.unpriced |= earlier.cost_usd is None
        self._used_free_plan |= earlier.free_plan
        self._is_billed |= earlier.is_billed
        self._began -= earlier.seconds
        self._worked += worked

    @property
    def usage(self) -> Usage:
        return Usage(
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            cost_usd=None if self.unpriced else round(self.known_usd, 8),
            free_plan=self._used_free_plan and not self._is_billed,
            paid_searches=self.paid_searches,
            seconds=round(time.monotonic() - self._began, 3),
        )
