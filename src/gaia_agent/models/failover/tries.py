"""One request's failures so far, and which endpoints are still worth trying for it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.failover.request import ModelRequest
from gaia_agent.settings.sections.models import ModelsSettings

# These say nothing about the endpoint's health, so other requests may go on using it.
ABOUT_THE_REQUEST = (FailureKind.TOO_BIG, FailureKind.REFUSED, FailureKind.FILTERED)
_SHORT_WAIT_SECONDS = 2.0
_LONG_TIMEOUT_SECONDS = 300  # an endpoint that hangs this long is not tried again


class Tries:
    def __init__(
        self,
        request: ModelRequest[Any],
        endpoints: Sequence[Endpoint],
        settings: ModelsSettings,
        now: float,
        *,
        wait: bool,
    ) -> None:
        self.request = request
        self.endpoints = endpoints
        self.max_wait = settings.max_wait_seconds
        if not wait:
            self.max_wait = min(self.max_wait, _SHORT_WAIT_SECONDS)
        # The request itself may cause these, so waiting may never help, and tries are counted.
        self.allowed_failures = {
            **dict.fromkeys(ABOUT_THE_REQUEST, 1),
            FailureKind.HANG: 2,
            FailureKind.MALFORMED: settings.tries,
        }
        self.given_up: dict[Endpoint, Failure] = {}
        self.unreported: tuple[Endpoint, Failure] | None = None
        self._waiting_since = now
        self._counts: Counter[tuple[Endpoint, FailureKind]] = Counter()

    def record(self, endpoint: Endpoint, failure: Failure, now: float) -> None:
        """Gives the endpoint up once its tries or the allowed wait are used up."""
        kind = failure.kind
        if not self._counts or kind is FailureKind.HANG:  # time spent hanging is not waiting
            self._waiting_since = now
        self.unreported = endpoint, failure
        self._counts[endpoint, kind] += 1
        used_up = self._counts[endpoint, kind] == self.allowed_failures.get(kind)
        if kind is FailureKind.HANG:
            used_up |= (endpoint.spec.timeout_seconds or 0) > _LONG_TIMEOUT_SECONDS
        if used_up or now > self._deadline(endpoint):
            self.given_up[endpoint] = failure

    def ready_times(self, now: float) -> dict[Endpoint, float]:
        """When each endpoint that is worth waiting for could take the request."""
        ready_at = {}
        for endpoint in self.endpoints:
            if endpoint in self.given_up or not self._fits(endpoint):
                continue
            deadline = self._deadline(endpoint) if endpoint.worth_waiting else now
            paced = endpoint.limiter.ready_at(self.request.rate_limited_tokens(endpoint))
            if endpoint.cool_until <= max(now, deadline) and paced <= now + self.max_wait:
                ready_at[endpoint] = max(endpoint.cool_until, paced)
        return ready_at

    def why_skipped(self, endpoint: Endpoint) -> str:
        if failure := self.given_up.get(endpoint):
            return failure.kind.value
        if not self._fits(endpoint):
            return "the prompt is over its window or its budget for a minute"
        if endpoint.last_failure:
            return endpoint.last_failure.kind.value
        return "it is at its rate limit"

    def _fits(self, endpoint: Endpoint) -> bool:
        return endpoint.fits(self.request.prompt_tokens(endpoint))

    def _deadline(self, endpoint: Endpoint) -> float:
        """The wait restarts whenever the endpoint answers another worker, as it has quota then."""
        return max(self._waiting_since, endpoint.answered_at or 0.0) + self.max_wait
