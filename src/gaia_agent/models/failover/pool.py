"""Sends a request to one endpoint after another, until one answers or none is left."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from weakref import WeakSet

from gaia_agent.common.meter import Meter
from gaia_agent.errors import (
    CapReached,
    GaiaError,
    ModelError,
    ModelsUnusable,
    OutOfQuota,
    PromptTooLong,
)
from gaia_agent.events import Progress
from gaia_agent.models.costs.spending import Allowance, allowance, holding, keep_priced, most_usd
from gaia_agent.models.endpoint import EMBEDDED, Endpoint
from gaia_agent.models.errors.delays import in_words
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.failover.advice import QUOTA_KINDS, cause_of, report_on
from gaia_agent.models.failover.cooldowns import Cooldowns
from gaia_agent.models.failover.request import ModelRequest
from gaia_agent.models.failover.retirement import Retirement
from gaia_agent.models.prices import Tokens, price
from gaia_agent.settings.sections.models import ModelsSettings

T = TypeVar("T")

_POLL_SECONDS = 0.02
_SHORT_WAIT_SECONDS = 2.0
_SLOW_REPLY_SECONDS = 30
_LONG_TIMEOUT_SECONDS = 300  # a hang this long is not tried again
_LARGE_PROMPT_TOKENS = 4096


class Clock:
    """Tests put a quicker one in its place."""

    def now(self) -> float:
        return time.monotonic()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


@dataclass
class _Tries:
    """The failures that one request has met so far."""

    max_wait: float
    since: float  # the allowed wait runs from here
    counts: Counter[tuple[Endpoint, FailureKind]] = field(default_factory=Counter)
    given_up: dict[Endpoint, Failure] = field(default_factory=dict)
    failed: bool = False
    unreported: tuple[Endpoint, Failure] | None = None


class EndpointPool:
    """Shared by all questions of a process, so that each learns from the others' failures."""

    def __init__(
        self, settings: ModelsSettings, cooldowns: Cooldowns, retirement: Retirement
    ) -> None:
        self.clock = Clock()
        self._settings = settings
        self._cooldowns = cooldowns
        self._retirement = retirement
        # Failures that the request itself may provoke, and that no wait would then fix.
        self._allowed_failures = {
            FailureKind.TOO_BIG: 1,
            FailureKind.REFUSED: 1,
            FailureKind.FILTERED: 1,
            FailureKind.HANG: 2,
            FailureKind.MALFORMED: settings.tries,
        }
        self._tried_smaller: WeakSet[Meter] = WeakSet()  # by question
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
        """`endpoints` is asked again when a retired model has been replaced.

        Without `wait`, it waits two seconds at most: for callers that have another way.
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
                if wait:  # the caller has no other way that is as good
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
        allowed = self._settings.max_wait_seconds
        tries = _Tries(allowed if wait else min(allowed, _SHORT_WAIT_SECONDS), self.clock.now())
        while True:
            endpoint = await self._next(request, endpoints, tries, meter)
            if not self._allowance(request, endpoint, meter):
                await self._wait_for_money(meter)
                continue
            if endpoint is not (preferred := endpoints[0]):
                why = self._why_not(preferred, request, tries)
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
        """One request, whatever the endpoint's state."""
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
        """Calls in flight mostly cost far less than they hold."""
        with meter.waiting():
            await self.clock.sleep(_POLL_SECONDS)

    async def _send(self, request: ModelRequest[T], endpoint: Endpoint, meter: Meter) -> T | None:
        began = self.clock.now()
        reservation = endpoint.limiter.reserve(began, _token_demand(request, endpoint))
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
                meter.spend(endpoint.model, tokens.input, tokens.output, usd)
        self._cooldowns.answered(endpoint, began, self.clock.now())
        return result

    async def _next(
        self, request: ModelRequest[Any], endpoints: Sequence[Endpoint], tries: _Tries, meter: Meter
    ) -> Endpoint:
        """The best endpoint that is ready, after waiting for one if need be."""
        while True:
            now = self.clock.now()
            ready_at = self._ready_times(request, endpoints, tries, now)
            if not ready_at:
                raise self._perhaps_too_long(request, tries, meter) or self._final_error(
                    request, endpoints, tries
                )
            if tries.unreported:  # only now, because the final error would say the same
                (failed, failure), tries.unreported = tries.unreported, None
                meter.notice(
                    f"{failed.name}: {failure}", warning=failure.kind is not FailureKind.BUSY
                )
            if ready := [e for e, at in ready_at.items() if at <= now and not e.full]:
                return next((e for e in ready if e.avoided_until <= now), ready[0])
            soonest = min(ready_at, key=ready_at.__getitem__)
            with meter.waiting():
                await self._count_down(soonest, ready_at[soonest], meter)

    def _ready_times(
        self, request: ModelRequest[Any], endpoints: Sequence[Endpoint], tries: _Tries, now: float
    ) -> dict[Endpoint, float]:
        """When each endpoint that is worth waiting for could take the request."""
        prospects = {}
        for endpoint in endpoints:
            if endpoint in tries.given_up or not endpoint.fits(request.prompt_tokens(endpoint)):
                continue
            deadline = self._deadline(endpoint, tries) if endpoint.worth_waiting else now
            paced = endpoint.limiter.ready_at(_token_demand(request, endpoint))
            if endpoint.cool_until <= max(now, deadline) and paced <= now + tries.max_wait:
                prospects[endpoint] = max(endpoint.cool_until, paced)
        return prospects

    def _deadline(self, endpoint: Endpoint, tries: _Tries) -> float:
        """The wait restarts whenever the endpoint answers another worker, as it has quota then."""
        return max(tries.since, endpoint.answered_at or 0.0) + tries.max_wait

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

    def _record_failure(self, failure: Failure, endpoint: Endpoint, tries: _Tries) -> None:
        """Cools the endpoint, gives it up for this request, or both."""
        now, kind = self.clock.now(), failure.kind
        if not tries.failed or kind is FailureKind.HANG:  # a hang must not use up the others' wait
            tries.failed, tries.since = True, now
        tries.unreported = endpoint, failure
        tries.counts[endpoint, kind] += 1
        if self._allowed_failures.get(kind) != 1:  # those are about the request alone
            self._cooldowns.failed(endpoint, failure, now)
        used_up = tries.counts[endpoint, kind] == self._allowed_failures.get(kind)
        if kind is FailureKind.HANG:
            used_up |= (endpoint.spec.timeout_seconds or 0) > _LONG_TIMEOUT_SECONDS
        if used_up or now > self._deadline(endpoint, tries):
            tries.given_up[endpoint] = failure

    def _why_not(self, endpoint: Endpoint, request: ModelRequest[Any], tries: _Tries) -> str:
        if failure := tries.given_up.get(endpoint):
            return failure.kind.value
        if not endpoint.fits(request.prompt_tokens(endpoint)):
            return "the prompt is over its window or its budget for a minute"
        return (
            endpoint.last_failure.kind.value if endpoint.last_failure else "it is at its rate limit"
        )

    def _perhaps_too_long(
        self, request: ModelRequest[Any], tries: _Tries, meter: Meter
    ) -> PromptTooLong | None:
        """An unexplained refusal of a large prompt may be a new wording for "too long"."""
        unexplained = {
            endpoint: failure
            for endpoint, failure in tries.given_up.items()
            if (failure.kind, failure.status) == (FailureKind.REFUSED, 400)
        }
        size = max(map(request.prompt_tokens, unexplained), default=0)
        if size < _LARGE_PROMPT_TOKENS or meter in self._tried_smaller:
            return None
        self._tried_smaller.add(meter)
        message = f"The request was refused, perhaps for its size. {report_on(unexplained)}"
        meter.notice(f"{message} Trying a smaller one.", warning=True)
        return PromptTooLong(message, size // 2)

    def _final_error(
        self, request: ModelRequest[Any], endpoints: Sequence[Endpoint], tries: _Tries
    ) -> GaiaError:
        """Why nothing is left: the prompt's size, this request, or the state of the endpoints."""
        now = self.clock.now()
        failures, windows = {}, []
        for endpoint in endpoints:
            size = request.prompt_tokens(endpoint)
            failure = tries.given_up.get(endpoint)
            if not failure and not endpoint.fits(size) and self.is_available(endpoint):
                sizes = f"about {size:,} tokens, where it takes {endpoint.window:,}"
                failure = Failure(FailureKind.TOO_BIG, sizes)
            if failure and failure.kind is FailureKind.TOO_BIG and size:
                windows.append(min(failure.window or size, endpoint.window, int(size * 0.85)))
            if not failure and endpoint.cool_until > now:
                failure = endpoint.last_failure
            failure = failure or Failure(FailureKind.BUSY, "its allowance for this minute is used")
            ready = max(
                endpoint.cool_until, endpoint.limiter.ready_at(_token_demand(request, endpoint))
            )
            delay = ready - now if endpoint.worth_waiting and ready > now else None
            failures[endpoint] = replace(failure, delay=delay)

        report = report_on(failures)
        if windows:
            return PromptTooLong(f"The prompt is too long for every model. {report}", max(windows))
        if own := [f for f in tries.given_up.values() if f.kind in self._allowed_failures]:
            return ModelError(f"{cause_of(own)} No model could answer this request. {report}")
        if not (waits := [each for each in failures.values() if each.kind in QUOTA_KINDS]):
            return ModelsUnusable(f"{cause_of(failures.values())} {report}")
        within = "now"
        if tries.max_wait == self._settings.max_wait_seconds:
            within = f"within {in_words(tries.max_wait)} (MAX_WAIT_SECONDS)"
        return OutOfQuota(f"{cause_of(waits)} No model is usable {within}. {report}")


def _report_slow_reply(endpoint: Endpoint, meter: Meter) -> None:
    if endpoint.provider != EMBEDDED and (limit := endpoint.spec.timeout_seconds):
        meter.notice(f"Waiting for {endpoint.name} to reply, for up to {in_words(limit)}.")


def _token_demand(request: ModelRequest[Any], endpoint: Endpoint) -> int:
    """What the request counts for in a per-minute budget: the reply's cap counts too."""
    size = request.prompt_tokens(endpoint)
    return size and int(size * endpoint.token_ratio) + (endpoint.reply_cap(size) or 0)
