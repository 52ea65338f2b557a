"""How long an endpoint is left alone after a failure."""

import hashlib
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gaia_agent.models.endpoint import EMBEDDED, OWN, Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.settings.sections.models import ModelsSettings
from gaia_agent.util.state_files import read_state, write_state

_NEEDS_THE_USER = (FailureKind.NO_MONEY, FailureKind.BAD_KEY, FailureKind.GONE, FailureKind.PROXY)
_LONG_DELAY_SECONDS = 600
_CONNECTION_TRIES = 3


class Cooldowns:
    """Delays and a lack of money are remembered between commands, in `folder`.

    Each endpoint has its own file, so processes need no lock. A lost file costs one failed request.
    """

    def __init__(
        self, settings: ModelsSettings, endpoints: Sequence[Endpoint], folder: Path
    ) -> None:
        self._settings = settings
        self._endpoints = endpoints
        self._folder = folder

    def restore(self, now: float) -> None:
        """Loads the delays that services gave to earlier commands."""
        for endpoint in self._endpoints:
            saved = read_state(path) if (path := self._path(endpoint)) else {}
            with suppress(ValueError, KeyError, TypeError):
                failure = Failure(FailureKind[saved["kind"]], str(saved["detail"]), saved["status"])
                failure.delay = float(saved.get("delay") or 0) or None
                endpoint.cool_until = now + saved["until"] - time.time()
                endpoint.last_failure = failure
                endpoint.on_probation = failure.kind is FailureKind.NO_MONEY
        self.allow_one_try(now)

    def allow_one_try(self, now: float) -> None:
        """For a new question: the user may have fixed a key, paid, or changed plan meanwhile."""
        for endpoint in self._endpoints:
            if (failure := endpoint.last_failure) and endpoint.cool_until > now:
                is_long = (failure.delay or 0) > _LONG_DELAY_SECONDS
                if is_long or not endpoint.worth_waiting:
                    endpoint.cool_until, endpoint.on_probation = now, True

    def record_failure(self, endpoint: Endpoint, failure: Failure, now: float) -> None:
        if endpoint.cool_until <= now:  # workers that fail together count once
            endpoint.failures_in_a_row += 1
        # Each try can waste a whole time-out, so other endpoints are preferred for a while.
        if failure.kind in (FailureKind.HANG, FailureKind.UNREACHABLE):
            each = endpoint.spec.timeout_seconds if failure.kind is FailureKind.HANG else 1
            lost = (each or 0) * endpoint.failures_in_a_row**2
            endpoint.avoided_until = now + min(lost, self._settings.recheck_seconds)
        seconds, worth_waiting = self._pause(endpoint, failure)
        for other in self._endpoints:
            shares = failure.account_wide and other.account == endpoint.account
            if (other is endpoint or shares) and other.cool_until <= now + seconds:
                other.last_failure, other.cool_until = failure, now + seconds
                other.worth_waiting = worth_waiting
                other.on_probation = failure.kind is FailureKind.NO_MONEY
                if other.on_probation:
                    self._save(other, failure, 0)
                elif worth_waiting and failure.delay:
                    self._save(other, failure, failure.delay)

    def record_success(self, endpoint: Endpoint, asked_at: float, now: float) -> None:
        endpoint.answered_at = now
        # A reply that was already on its way says nothing about a later failure.
        if endpoint.last_failure and endpoint.cool_until <= asked_at:
            endpoint.last_failure, endpoint.failures_in_a_row = None, 0
            endpoint.on_probation, endpoint.avoided_until = False, 0.0
            if path := self._path(endpoint):
                with suppress(OSError):
                    path.unlink()

    def _pause(self, endpoint: Endpoint, failure: Failure) -> tuple[float, bool]:
        """How many seconds to cool down, and whether waiting that long is likely to help."""
        settings, in_a_row = self._settings, endpoint.failures_in_a_row
        if failure.delay is not None and failure.kind not in _NEEDS_THE_USER:
            return max(failure.delay, settings.backoff_seconds), True
        if failure.kind in (*_NEEDS_THE_USER, FailureKind.DAILY_QUOTA):
            return settings.recheck_seconds, False
        # A server that has never answered is more likely mistyped than restarting.
        unknown = endpoint.answered_at is None
        if failure.kind is FailureKind.UNREACHABLE and unknown and in_a_row >= _CONNECTION_TRIES:
            return settings.backoff_seconds_at_most, False
        doubled = settings.backoff_seconds * 2 ** min(in_a_row - 1, 30)
        return min(doubled, settings.backoff_seconds_at_most), True

    def _save(self, endpoint: Endpoint, failure: Failure, seconds: float) -> None:
        if path := self._path(endpoint):
            write_state(
                path,
                endpoint=endpoint.name,
                kind=failure.kind.name,
                status=failure.status,
                detail=failure.summary,
                delay=failure.delay,
                until=time.time() + seconds,
            )

    def _path(self, endpoint: Endpoint) -> Path | None:
        if endpoint.provider in (OWN, EMBEDDED):
            return None
        return account_file(self._folder, self._settings, endpoint.provider, endpoint.name)


def account_file(folder: Path, settings: ModelsSettings, provider: str, subject: str) -> Path:
    """A file for one account's state. Its name is a hash of the provider's key and address."""
    own = settings.provider(provider)
    key = own.api_key.get_secret_value() if own.api_key else ""
    project = [getattr(own, name, "") for name in ("project", "location")]
    identity = json.dumps([subject, own.api_base, key, *project])
    return folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.json"
