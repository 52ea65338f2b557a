"""Retries and checked downloads, shared by the course's and the dataset's clients."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import httpx

from gaia_agent.errors import GaiaError
from gaia_agent.settings.sections.evaluation import CourseSettings, DatasetSettings
from gaia_agent.util.atomic import replacing
from gaia_agent.util.retry_after import retry_after

T = TypeVar("T")
Retries = CourseSettings | DatasetSettings

_ERROR_BODY_BYTES = 2000
_LONGEST_PAUSE = 60.0


class TransferFailed(GaiaError):
    """The message is written to follow the service's name. `status` is None when no reply came."""

    def __init__(self, message: str, status: int | None = None, wait: float = 0.0) -> None:
        super().__init__(message)
        self.status = status
        self.wait = wait

    @property
    def transient(self) -> bool:
        return self.status is None or self.status in (408, 429) or self.status >= 500


async def with_retries(
    attempt: Callable[[], Awaitable[T]], settings: Retries, *, retry_all: bool = False
) -> T:
    """Retries transient failures with exponential backoff."""
    for number in range(settings.tries - 1):
        try:
            return await attempt_once(attempt())
        except TransferFailed as failure:
            if failure.wait > _LONGEST_PAUSE:
                raise
            if failure.transient:
                pause = max(failure.wait, settings.pause_seconds * 2**number)
                await asyncio.sleep(min(pause, _LONGEST_PAUSE))
            elif not retry_all:
                raise
    return await attempt_once(attempt())


async def attempt_once(attempt: Awaitable[T]) -> T:
    try:
        return await attempt
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # The error's own text may quote a header, and so the token.
        raise TransferFailed(f"gave no whole reply ({type(error).__name__})") from None


async def raise_for_status(response: httpx.Response) -> httpx.Response:
    """Returns a successful response, and raises `TransferFailed` for any other."""
    if response.is_success:
        return response
    detail = _error_in(await response.aread()) or response.reason_phrase
    wait = retry_after(response.headers) or 0.0
    advice = f"; it asks for a wait of {wait:.0f} s" if wait else ""
    raise TransferFailed(
        f"answered {response.status_code} ({detail}{advice})", response.status_code, wait
    )


async def download(client: httpx.AsyncClient, url: str, target: Path, max_mb: float) -> None:
    """Leaves the whole file at `target`, or nothing. An error's body is never taken for it."""
    with replacing(target) as draft:
        async with client.stream("GET", url) as response:
            await raise_for_status(response)
            start = b""
            with draft.open("wb") as file:
                async for chunk in response.aiter_bytes():
                    start += chunk[: _ERROR_BODY_BYTES - len(start)]
                    file.write(chunk)
                    if file.tell() > max_mb * 1e6:
                        raise TransferFailed("sent more than limits.attachment_mb", 413)
        if problem := _not_the_file(start, target.suffix.lower()):
            raise TransferFailed(f"sent {problem} in place of the file")


def _not_the_file(start: bytes, suffix: str) -> str | None:
    if not start:
        return "nothing"
    is_page = re.match(rb"\s*<(!doctype html|html)", start, re.IGNORECASE)
    if is_page and suffix not in (".html", ".htm", ".xhtml"):
        return "a web page"
    return f"an error ({error})" if (error := _error_in(start)) else None


def _error_in(body: bytes) -> str | None:
    """The message of FastAPI's or the hub's error envelope."""
    try:
        [(key, detail)] = json.loads(body).items()
    except (ValueError, AttributeError):
        return None
    if key not in ("detail", "error"):
        return None
    if isinstance(detail, list):
        detail = "; ".join(map(_field_problem, detail))
    return " ".join(str(detail).split())[:300].rstrip(".")


def _field_problem(problem: object) -> str:
    if isinstance(problem, dict) and isinstance(place := problem.get("loc"), list):
        return f"{'.'.join(map(str, place))}: {problem.get('msg')}"
    return str(problem)
