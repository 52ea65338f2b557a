"""Sends a request to one endpoint after another, until one answers or none is left."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from weakref import WeakSet

from gaia_agent.common.meter import Meter
from gaia_agent.errors import (
    CapReached,
    GaiaError,
)
from gaia_agent.events import Progress
from gaia_agent.models.costs.spending import Allowance, allowance, holding, keep_priced, most_usd
from gaia_agent.models.endpoint import EMBEDDED, Endpoint
from gaia_agent.models.errors.delays import in_words
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.failover.cooldowns import Cooldowns
from gaia_agent.models.failover.final_error import final_error, suspect_too_long
from gaia_agent.models.failover.request import ModelRequest
from gaia_agent.models.failover.retirement import Retirement
from gaia_agent.models.failover.tries import ABOUT_THE_REQUEST, Tries
from gaia_agent.models.prices import Tokens, price
from gaia_agent.settings.sections.models import ModelsSettings

T = TypeVar("T")

_POLL_SECONDS = 0.02
_SLOW_REPLY_SECONDS = 30


class Clock:
    """The real clock. Tests replace it with one that does not wait."""

    def now(self) -> float:
        return time.monotonic()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


class EndpointPool:
    """Shared by all questions of a process, so that each learns from the others' failures."""

    def __init__(
        self, settings: ModelsSettings, cooldowns: Cooldowns, retirement: Retirement
    ) -> None:
        self.clock = Clock()
        self._settings = settings
        self._cooldowns = cooldowns
        self._retirement = retirement
        self._tried_smaller: WeakSet[Meter] = WeakSet()  # the questions that have tried it
        cooldowns.restore(self.clock.now())

    def begin_question(self) -> None:
        """Lets each endpoint that has refused us be tried once more."""
        self._cooldowns.allow_one_try(self.clock.now())
        self._retirement.begin_question()

    def is_available(self, endpoint: Endpoint) -> bool:
        """Whether the endpoint is usable now, or will be within the allowed wait."""
        wait = self._settings.max_wait_seconds if endpoint.worth_waiting else 0
        return endpoint.cool_until <= self.clock.now() + wait

    async def run(
        self,
        request: ModelRequest[T],
        endpoints: Callable[[], Sequence[Endpoint]],
        meter: Meter,
        *,
        wait: bool = True,
    ) -> T:
        """Gets a reply from the first endpoint that can give one.

        `endpoints` is called again after a retired model has been replaced. A caller that has a
        fallback passes `wait=False`, and waits two seconds at most.
        """
        await self._retirement.replace_retired(endpoints(), meter)
        while True:
            tried = endpoints()
            if meter.caps:
                unpriced = [e for e in tried if most_usd(request.most_tokens(e), e) is None]
                usable = keep_priced(tried, unpriced, meter)
                await request.measure(usable[0])
            else:
                usable = tried
            try:
                return await self._fail_over(request, usable, meter, wait)
            except CapReached as error:
                if wait:  # the caller has no fallback, so the task must pause
                    meter.cap_reached = error
                raise
            except GaiaError as error:
                any_gone = await self._retirement.replace_retired(tried, meter)
                if not any_gone or set(endpoints()) <= set(tried):
                    error.args = (f"{error}{await self._retirement.live_ids(tried)}",)
                    raise

    async def _fail_over(
        self, request: ModelRequest[T], endpoints: Sequence[Endpoint], meter: Meter, wait: bool
    ) -> T:
        tries = Tries(request, endpoints, self._settings, self.clock.now(), wait=wait)
        while True:
            endpoint = await self._next(tries, meter)
            if not self._allowance(request, endpoint, meter):
                await self._wait_for_money(meter)
                continue
            if endpoint is not (preferred := endpoints[0]):
                why = tries.why_skipped(preferred)
                meter.notice(f"Switched from {preferred.name} to {endpoint.name}: {why}.")
            try:
                result = await self.send(request, endpoint, meter)
            except Failure as failure:
                if not request.adapt(endpoint, failure):
                    self._record_failure(failure, endpoint, tries)
            else:
                if result is not None:
                    return result

    async def send(self, request: ModelRequest[T], endpoint: Endpoint, meter: Meter) -> T | None:
        """Sends the request once, even if the endpoint is cooling down."""
        while not (allowed := self._allowance(request, endpoint, meter)):
            await self._wait_for_money(meter)
        request.paid_reply_tokens = allowed.reply_tokens
        with holding(allowed.usd, meter.caps):
            return await self._send(request, endpoint, meter)

    def _allowance(
        self, request: ModelRequest[Any], endpoint: Endpoint, meter: Meter
    ) -> Allowance | None:
        if not meter.caps:
            return Allowance()
        return allowance(request.most_tokens(endpoint), endpoint, meter.caps)

    async def _wait_for_money(self, meter: Meter) -> None:
        """Calls in flight reserve their highest cost, and mostly free much of it when done."""
        with meter.waiting():
            await self.clock.sleep(_POLL_SECONDS)

    async def _send(self, request: ModelRequest[T], endpoint: Endpoint, meter: Meter) -> T | None:
        began = self.clock.now()
        reservation = endpoint.limiter.reserve(began, request.rate_limited_tokens(endpoint))
        tokens: Tokens | None = None
        endpoint.in_flight += 1
        reminder = asyncio.get_running_loop().call_later(
            _SLOW_REPLY_SECONDS, _report_slow_reply, endpoint, meter
        )
        try:
            result, tokens = await request.send(endpoint)
        except Failure as failure:
            reservation.tokens, tokens = 0, failure.paid
            raise
        finally:
            reminder.cancel()
            endpoint.in_flight -= 1
            if tokens:
                reservation.tokens = tokens.input + tokens.output
                usd = price(tokens, endpoint.model, endpoint.spec)
                is_free = any(endpoint.daily_allowance)
                meter.spend(endpoint.model, tokens.input, tokens.output, usd, free_plan=is_free)
        self._cooldowns.record_success(endpoint, began, self.clock.now())
        return result

    async def _next(self, tries: Tries, meter: Meter) -> Endpoint:
        """The best endpoint that is ready, after waiting for one if need be."""
        while True:
            now = self.clock.now()
            ready_at = tries.ready_times(now)
            if not ready_at:
                raise self._give_up(tries, meter)
            if tries.unreported:  # only now, because the final error would say the same
                (failed, failure), tries.unreported = tries.unreported, None
                meter.notice(
                    f"{failed.name}: {failure}", warning=failure.kind is not FailureKind.BUSY
                )
            if ready := [e for e, at in ready_at.items() if at <= now and not e.is_full]:
                return next((e for e in ready if e.avoided_until <= now), ready[0])
            soonest = min(ready_at, key=ready_at.__getitem__)
            with meter.waiting():
                await self._count_down(soonest, ready_at[soonest], meter)

    async def _count_down(self, endpoint: Endpoint, until: float, meter: Meter) -> None:
        total = until - self.clock.now()
        if total < 1:
            await self.clock.sleep(max(total, _POLL_SECONDS))
            return
        failure = endpoint.last_failure if endpoint.cool_until >= until else None
        why = failure.kind.value if failure else "keeping within its rate limit"
        label = f"Waiting for {endpoint.name} ({why})"
        try:
            while (left := until - self.clock.now()) > 0:
                done = max(0.0, total - left)
                meter.emit(Progress(label=label, done=done, total=total, unit="countdown"))
                await self.clock.sleep(min(left, 1.0))
        finally:
            meter.emit(Progress(label=label, done=total, total=total, unit="countdown"))

    def _record_failure(self, failure: Failure, endpoint: Endpoint, tries: Tries) -> None:
        now = self.clock.now()
        tries.record(endpoint, failure, now)
        if failure.kind not in ABOUT_THE_REQUEST:
            self._cooldowns.record_failure(endpoint, failure, now)

    def _give_up(self, tries: Tries, meter: Meter) -> GaiaError:
        if meter not in self._tried_smaller and (too_long := suspect_too_long(tries)):
            self._tried_smaller.add(meter)
            meter.notice(f"{too_long} Trying a smaller one.", warning=True)
            return too_long
        usual_wait = self._settings.max_wait_seconds
        return final_error(tries, self.clock.now(), usual_wait, self.is_available)


def _report_slow_reply(endpoint: Endpoint, meter: Meter) -> None:
    if endpoint.provider != EMBEDDED and (limit := endpoint.spec.timeout_seconds):
        meter.notice(f"Waiting for {endpoint.name} to reply, for up to {in_words(limit)}.")
