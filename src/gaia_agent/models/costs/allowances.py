"""A rough estimate of what a run needs, beside the daily allowances that are known."""

from collections.abc import Sequence

from gaia_agent.models.endpoint import Endpoint
from gaia_agent.settings import Settings

# Assumptions, which the estimate states.
_REQUESTS_PER_ATTEMPT = 10
_TOKENS_PER_REQUEST = 8000


def estimate(settings: Settings, solvers: Sequence[Endpoint], tasks: int) -> str:
    attempts = settings.effort.attempts if settings.effort.default == "thorough" else 1
    per_task = attempts * min(_REQUESTS_PER_ATTEMPT, settings.limits.steps + 1)
    size = min(_TOKENS_PER_REQUEST, max(endpoint.window for endpoint in solvers))
    requests = tasks * per_task
    text = (
        f"{tasks} task{'s' * (tasks != 1)} may need roughly {requests:,} requests and "
        f"{requests * size:,} tokens, at {per_task} requests a task and {size:,} tokens a request."
    )
    # Endpoints that share a limiter share the allowance too.
    rationed = {id(each.limiter): each for each in solvers if any(each.daily_allowance)}.values()
    if not rationed:
        return text
    text += f" Free allowances a day: {'; '.join(map(_described, rationed))}."
    a_day = sum(_requests_a_day(each, size) for each in rationed)
    if requests > a_day and all(any(each.daily_allowance) for each in solvers):
        text += (
            f" Free plans cover about {max(1, a_day // per_task)} of the tasks a day; the run then "
            "stops, and the same command resumes it."
        )
    return text


def _described(endpoint: Endpoint) -> str:
    amounts = zip(endpoint.daily_allowance, ("requests", "tokens"), strict=True)
    return f"{endpoint.name} {' and '.join(f'{n:,} {unit}' for n, unit in amounts if n)}"


def _requests_a_day(endpoint: Endpoint, size: int) -> int:
    requests, tokens = endpoint.daily_allowance
    return min(filter(None, [requests, tokens and max(1, tokens // size)]))
