"""The Agents Course's scoring API."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from gaia_agent.errors import GaiaError, UsageError
from gaia_agent.evaluation.sources import http
from gaia_agent.evaluation.sources.http import TransferFailed, raise_for_status
from gaia_agent.evaluation.sources.task_files import checked_rows
from gaia_agent.evaluation.storage.submissions import MAY_HAVE_ARRIVED
from gaia_agent.evaluation.tasks import Task
from gaia_agent.settings import Settings


class NotDelivered(GaiaError):
    """The course certainly did not take the submission."""


class Course:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.course
        self._max_mb = settings.limits.attachment_mb
        self._url = settings.course.url.rstrip("/")
        self._client = httpx.AsyncClient(timeout=settings.course.seconds, follow_redirects=True)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def questions(self) -> list[Task]:
        try:
            listed = await http.with_retries(
                lambda: self._json(list, "GET", "questions"), self._settings
            )
            records = ((f"question {n}", record) for n, record in enumerate(listed, 1))
            return [row.task for row in checked_rows(records, "the list")]
        except TransferFailed as failure:
            raise GaiaError(f"The course API {failure}. {_advice(failure)}") from None
        except UsageError as error:
            cause = str(error).partition(". ")[0]
            raise GaiaError(f"The course API sent bad tasks ({cause}). Check course.url.") from None

    async def fetch(self, task: Task, target: Path) -> None:
        """Asks once more after any failure, then raises `TransferFailed`."""
        url = f"{self._url}/files/{quote(task.task_id, safe='')}"
        attempt = partial(http.download, self._client, url, target, self._max_mb)
        twice = self._settings.model_copy(update={"tries": 2})
        await http.with_retries(attempt, twice, retry_all=True)

    async def submit(self, body: dict[str, Any]) -> dict[str, Any]:
        """Sent once: only the user decides to send again."""
        try:
            return dict(await http.attempt_once(self._json(dict, "POST", "submit", body)))
        except TransferFailed as failure:
            fix = _advice(failure) if failure.transient else "Check the user name and the code URL."
            problem = f"The course API {failure}. Your answers are kept."
            if _may_have_arrived(failure):
                raise GaiaError(f"{problem} {MAY_HAVE_ARRIVED} {fix}") from None
            raise NotDelivered(f"{problem} {fix}") from None

    async def _json(self, shape: type, method: str, route: str, body: object = None) -> Any:
        request = self._client.request(method, f"{self._url}/{route}", json=body)
        response = await raise_for_status(await request)
        with suppress(ValueError):
            if isinstance(data := response.json(), shape):
                return data
        raise TransferFailed("sent something other than its usual JSON")


def _may_have_arrived(failure: TransferFailed) -> bool:
    """After a timeout, a broken reply or a server error, unless no connection was ever made."""
    if isinstance(failure.__context__, httpx.ConnectError | httpx.ConnectTimeout):
        return False
    return failure.status is None or failure.status >= 500


def _advice(failure: TransferFailed) -> str:
    if failure.transient:
        return "It may be waking up: try again in a minute, or check course.url."
    return "Check course.url."
