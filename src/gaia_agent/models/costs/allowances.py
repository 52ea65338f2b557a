"""What free plans allow: how many tasks fit in a day, and how many can run at once."""

import math
from collections.abc import Sequence

from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.rate_limit import RateLimiter
from gaia_agent.settings import Settings

_FREE_PROVIDERS = ("nvidia", "groq", "openrouter", "gemini")
_MOST_WORKERS = 4

# Assumptions, which the estimate states. The course's questions are all of level 1.
_REQUESTS_PER_ATTEMPT = 10
_REQUESTS_AT_LEVEL_ONE = 6
_TOKENS_PER_REQUEST = 8000
_TOKENS_PER_SHORT_REQUEST = 2500  # where tokens are rationed, prompts are kept short
# What one worker uses in a minute.
_WORKER_RPM = 10
_WORKER_TPM = 20_000


def choose_workers(endpoints: Sequence[Endpoint]) -> int:
    """As many as the model that answered last can keep busy. Before any has, the weakest counts."""
    if used := [endpoint for endpoint in endpoints if endpoint.answered_at is not None]:
        return _workers_for(max(used, key=lambda endpoint: endpoint.answered_at or 0.0))
    return min(map(_workers_for, endpoints))


def _workers_for(endpoint: Endpoint) -> int:
    if any(endpoint.daily_allowance):  # more would spend the day's quota on half-finished tasks
        return 1
    by_requests = (endpoint.limiter.rpm or math.inf) / _WORKER_RPM
    by_tokens = (endpoint.limiter.tpm or math.inf) / _WORKER_TPM
    return max(1, int(min(_MOST_WORKERS, by_requests, by_tokens)))


def estimate(settings: Settings, solvers: Sequence[Endpoint], tasks: int, *, easy: bool) -> str:
    """What a run needs, beside the allowances. `easy` says that all its tasks are of level 1."""
    per_task = _requests_per_task(settings, easy=easy)
    size = max(map(_request_tokens, solvers))
    requests = tasks * per_task
    text = (
        f"{tasks} {'task' if tasks == 1 else 'tasks'} may need roughly {requests:,} requests and "
        f"{requests * size:,} tokens, at {per_task} requests a task and {size:,} tokens a request."
    )
    if not (rationed := _rationed(solvers)):
        return text
    text += f" Free allowances a day: {'; '.join(map(_describe_allowance, rationed))}."
    a_day = sum(map(_requests_a_day, rationed))
    if requests > a_day and all(any(each.daily_allowance) for each in solvers):
        text += (
            f" Free plans cover about {max(1, a_day // per_task)} of the tasks a day; the run then "
            "stops, and the same command resumes it."
        )
    if any(each.provider == "gemini" for each in rationed):  # its replies do not tell the plan
        text += " If your Gemini key has billing, set models.gemini.rpd: 0."
    return text


def rank_free_keys(settings: Settings) -> str:
    """Names each free key with the course questions that it covers in a day, the most first."""
    per_task, reach = _requests_per_task(settings, easy=True), {}
    for provider in _FREE_PROVIDERS:
        endpoints = _endpoints_of(provider, settings)
        if rationed := _rationed(endpoints):
            reach[provider] = float(max(1, sum(map(_requests_a_day, rationed)) // per_task))
        elif provider == "nvidia":  # the others have no limit only on a paid plan
            reach[provider] = math.inf
    parts = [
        f"{provider.upper()}_API_KEY ({_describe_reach(count)})"
        for provider, count in sorted(reach.items(), key=lambda item: -item[1])
    ]
    return f"Course questions a day on one free key, the most first: {', '.join(parts)}."


def _endpoints_of(provider: str, settings: Settings) -> list[Endpoint]:
    """Its models as they would be with a key."""
    endpoints: list[Endpoint] = []
    for model in settings.models.provider(provider).models:
        spec = settings.models.spec(provider, model)
        endpoints.append(Endpoint(provider, model, spec, RateLimiter(spec.rpm, spec.tpm)))
    return endpoints


def _rationed(endpoints: Sequence[Endpoint]) -> list[Endpoint]:
    """One endpoint for each daily allowance. Some providers' models share one."""
    by_allowance = {
        each.provider if each.spec.shared_rates else each.name: each
        for each in endpoints
        if any(each.daily_allowance)
    }
    return list(by_allowance.values())


def _requests_per_task(settings: Settings, *, easy: bool) -> int:
    attempts = settings.effort.attempts if settings.effort.default == "thorough" else 1
    usual = _REQUESTS_AT_LEVEL_ONE if easy else _REQUESTS_PER_ATTEMPT
    return attempts * min(usual, settings.limits.steps + 1)


def _request_tokens(endpoint: Endpoint) -> int:
    _, tokens_a_day = endpoint.daily_allowance
    usual = _TOKENS_PER_SHORT_REQUEST if tokens_a_day else _TOKENS_PER_REQUEST
    return min(usual, endpoint.window)


def _requests_a_day(endpoint: Endpoint) -> int:
    requests, tokens = endpoint.daily_allowance
    by_tokens = max(1, tokens // _request_tokens(endpoint)) if tokens else None
    return min(filter(None, [requests, by_tokens]))


def _describe_reach(tasks: float) -> str:
    return "no known limit" if math.isinf(tasks) else f"about {tasks:g}"


def _describe_allowance(endpoint: Endpoint) -> str:
    amounts = zip(endpoint.daily_allowance, ("requests", "tokens"), strict=True)
    return f"{endpoint.name} {' and '.join(f'{n:,} {unit}' for n, unit in amounts if n)}"
