"""What the clients of the paid search services share."""

import re
from collections.abc import Callable
from functools import partial

from gaia_agent.settings.secrets import SHORTEST_ELSEWHERE, Redactor
from gaia_agent.settings.sections.web import WebSettings
from gaia_agent.web.fetch.fetcher import Service
from gaia_agent.web.page import FetchError

Explain = Callable[[str, FetchError], FetchError]  # given the key, so that it can hide it
_COOLDOWN_SECONDS = 3600


def keyed_service(
    settings: WebSettings, name: str, headers: dict[str, str], explain: Explain
) -> Service:
    """A paid service, from NAME_url and NAME_api_key. `{}` in a header is the key."""
    url, secret = (getattr(settings, f"{name.lower()}_{field}") for field in ("url", "api_key"))
    key = secret.get_secret_value().strip() if secret else ""
    if not re.fullmatch(r"[!-~]+", key):
        message = f"{name.upper()}_API_KEY holds characters that no key has; correct it."
        raise FetchError("blocked", message)
    pace = getattr(settings.service_pace_seconds, name.lower(), settings.pace_seconds)
    filled = {header: text.format(key) for header, text in headers.items()}
    return Service(
        name,
        url,
        pace,
        is_paid=True,
        may_wait=False,
        explain=partial(explain, key),
        secret_headers=filled,
    )


def key_rejected(service: str, error: FetchError) -> FetchError:
    message = f"{service} rejects the key (HTTP {error.status}); check {service.upper()}_API_KEY."
    return FetchError("blocked", message)


def credits_spent(service: str, error: FetchError) -> FetchError:
    message = f"{service}'s credits are used up (HTTP {error.status})."
    return FetchError("blocked", message, retry_after=_COOLDOWN_SECONDS)


def query_rejected(service: str, detail: str, key: str = "") -> FetchError:
    """An error for a bad query. Its status of 400 keeps the backend from being cooled down."""
    detail = Redactor([key], SHORTEST_ELSEWHERE)(detail)[:200].rstrip(".")
    return FetchError("invalid", f"{service} rejects the request: {detail}.", status=400)
