"""The error to raise when no endpoint is left for a request."""

import time
from collections.abc import Callable
from dataclasses import replace

from gaia_agent.errors import GaiaError, ModelError, ModelsUnusable, OutOfQuota, PromptTooLong
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.delays import in_words
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.failover.advice import QUOTA_KINDS, cause_of, report_on
from gaia_agent.models.failover.tries import Tries

_LARGE_PROMPT_TOKENS = 4096


def suspect_too_long(tries: Tries) -> PromptTooLong | None:
    """An unexplained refusal of a large prompt may be a new wording for "too long"."""
    unexplained = {
        endpoint: failure
        for endpoint, failure in tries.given_up.items()
        if (failure.kind, failure.status) == (FailureKind.REFUSED, 400)
    }
    size = max(map(tries.request.prompt_tokens, unexplained), default=0)
    if size < _LARGE_PROMPT_TOKENS:
        return None
    message = f"The request was refused, perhaps for its size. {report_on(unexplained)}"
    return PromptTooLong(message, size // 2)


def final_error(
    tries: Tries, now: float, usual_wait: float, is_available: Callable[[Endpoint], bool]
) -> GaiaError:
    """Blames the prompt's size, this request, or the state of the endpoints, in that order."""
    failures, windows = {}, []
    for endpoint in tries.endpoints:
        size = tries.request.prompt_tokens(endpoint)
        failure = tries.given_up.get(endpoint)
        if not failure and not endpoint.fits(size) and is_available(endpoint):
            sizes = f"about {size:,} tokens, where it takes {endpoint.window:,}"
            failure = Failure(FailureKind.TOO_BIG, sizes)
        if failure and failure.kind is FailureKind.TOO_BIG and size:
            windows.append(min(failure.window or size, endpoint.window, int(size * 0.85)))
        if not failure and endpoint.cool_until > now:
            failure = endpoint.last_failure
        failure = failure or Failure(FailureKind.BUSY, "its allowance for this minute is used")
        paced = endpoint.limiter.ready_at(tries.request.rate_limited_tokens(endpoint))
        ready = max(endpoint.cool_until, paced)
        delay = ready - now if endpoint.worth_waiting and ready > now else None
        failures[endpoint] = replace(failure, delay=delay)

    report = report_on(failures)
    if windows:
        return PromptTooLong(f"The prompt is too long for every model. {report}", max(windows))
    if own := [f for f in tries.given_up.values() if f.kind in tries.allowed_failures]:
        return ModelError(f"{cause_of(own)} No model could answer this request. {report}")
    waits = [each for each in failures.values() if each.kind in QUOTA_KINDS]
    if not waits:
        return ModelsUnusable(f"{cause_of(failures.values())} {report}")
    within = "now"
    if tries.max_wait == usual_wait:
        within = f"within {in_words(usual_wait)} (MAX_WAIT_SECONDS)"
    # No wait brings credit.
    delays = [each.delay for each in waits if each.delay and each.kind is not FailureKind.NO_MONEY]
    retry_at = time.time() + min(delays) if delays else None
    return OutOfQuota(f"{cause_of(waits)} No model is usable {within}. {report}", retry_at)
