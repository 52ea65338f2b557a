"""The gated GAIA dataset on the Hugging Face hub."""

import asyncio
import hashlib
import shutil
import time
from functools import partial
from pathlib import Path
from urllib.parse import quote

import httpx

from gaia_agent.common.meter import Meter
from gaia_agent.errors import GaiaError, UsageError
from gaia_agent.evaluation.sources import http
from gaia_agent.evaluation.sources.http import TransferFailed, raise_for_status
from gaia_agent.evaluation.sources.records import read_records
from gaia_agent.evaluation.sources.rows import TaskEntry, stays_inside
from gaia_agent.evaluation.sources.task_files import parse_tasks
from gaia_agent.evaluation.tasks import AttachmentMissing, Task
from gaia_agent.settings import Settings
from gaia_agent.util.atomic import write_atomically
from gaia_agent.util.state_files import read_state, write_state


class Dataset:
    def __init__(self, settings: Settings) -> None:
        self._settings = own = settings.dataset
        self._max_mb = settings.limits.attachment_mb
        secret = own.token or own.hub_token
        self._token = secret.get_secret_value().strip() if secret else _saved_login(own.url)
        self.has_token = bool(self._token)
        if not (self._token.isascii() and self._token.isprintable()):
            raise UsageError("GAIA_HF_TOKEN or HF_TOKEN holds a stray character. Paste it again.")
        self._url = f"{own.url.rstrip('/')}/datasets/{own.repo}"
        self._cache = settings.home / "datasets" / _digest(f"{self._url}@{own.revision}".encode())
        # httpx drops the token when a redirect leaves the hub.
        self._client = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {self._token}"} if self._token else {},
            timeout=own.seconds,
            follow_redirects=True,
        )
        self._paths: dict[str, str] | None = None
        self._paths_lock = asyncio.Lock()

    async def aclose(self) -> None:
        await self._client.aclose()

    async def split(self, name: str, meter: Meter) -> tuple[list[TaskEntry], str]:
        """A split's rows and their revision, from the cache until that expires."""
        table = self._cache / self._settings.year / name / "metadata"
        about = table.with_suffix(".json")
        revision = read_state(about).get("revision", "")
        cached = table.is_file() and revision
        if not cached or time.time() - about.stat().st_mtime > self._settings.cache_days * 86400:
            try:
                data, revision = await self._metadata(name)
            except TransferFailed as failure:
                if not cached:
                    raise GaiaError(self._explain(failure)) from None
                meter.notice(f"The hub {failure}; using the tasks downloaded earlier.")
            else:
                await asyncio.to_thread(parse_tasks, data, f"The {name} split")
                write_atomically(table, data)
                write_state(about, revision=revision)
        rows = await asyncio.to_thread(parse_tasks, table.read_bytes(), f"The {name} split")
        return rows, revision

    async def first_bytes(self, split: str, count: int) -> bytes:
        """The start of a split's table, which proves access and holds no task."""
        path = f"{self._settings.year}/{split}/metadata.parquet"
        try:
            return (await self._get(path, {"Range": f"bytes=0-{count - 1}"})).content[:count]
        except TransferFailed as failure:
            raise GaiaError(self._explain(failure)) from None

    async def fetch(self, row: TaskEntry, split: str, revision: str, target: Path) -> None:
        path = self._file_path(row.task, split, row.file_path)
        cached = self._cache / "files" / _digest(revision.encode()) / path
        if not cached.is_file():
            await self._download(path, cached)
        await asyncio.to_thread(shutil.copyfile, cached, target)

    async def fetch_for_course(self, task: Task, target: Path) -> None:
        """Reads only the id and path columns, and keeps no copy of the table of answers."""
        async with self._paths_lock:
            if self._paths is None:
                self._paths = await self._validation_paths()
        listed = self._paths.get(task.task_id, "")
        await self._download(self._file_path(task, "validation", listed), target)

    async def _validation_paths(self) -> dict[str, str]:
        def paths(data: bytes) -> dict[str, str]:
            records = read_records(data, "metadata", lambda _: False, ("task_id", "file_path"))
            return {str(r.get("task_id")): str(r.get("file_path") or "") for _, r in records}

        try:
            return await asyncio.to_thread(paths, (await self._metadata("validation"))[0])
        except TransferFailed as failure:
            if failure.status != 404:
                raise AttachmentMissing(self._explain(failure)) from None
        except UsageError:
            pass
        return {}  # the files are beside the table, so their names may be enough

    def _file_path(self, task: Task, split: str, listed: str) -> str:
        if "/" in listed and stays_inside(listed):
            return listed
        return f"{self._settings.year}/{split}/{task.file_name}"

    async def _metadata(self, split: str) -> tuple[bytes, str]:
        folder = f"{self._settings.year}/{split}"
        try:
            response = await self._get(f"{folder}/metadata.parquet")
        except TransferFailed as failure:
            if failure.status != 404:
                raise
            response = await self._get(f"{folder}/metadata.jsonl")  # revisions before October 2025
        commits = (hop.headers.get("X-Repo-Commit") for hop in (*response.history, response))
        return response.content, next(filter(None, commits), f"sha256:{_digest(response.content)}")

    async def _get(self, path: str, headers: dict[str, str] | None = None) -> httpx.Response:
        async def attempt() -> httpx.Response:
            reply = await self._client.get(self._address(path), headers=headers)
            return await raise_for_status(reply)

        return await http.with_retries(attempt, self._settings)

    async def _download(self, path: str, target: Path) -> None:
        attempt = partial(http.download, self._client, self._address(path), target, self._max_mb)
        try:
            await http.with_retries(attempt, self._settings)
        except TransferFailed as failure:
            raise AttachmentMissing(self._explain(failure)) from None

    def _address(self, path: str) -> str:
        return f"{self._url}/resolve/{quote(self._settings.revision, safe='')}/{quote(path)}"

    def _explain(self, failure: TransferFailed) -> str:
        terms = f"the terms at https://huggingface.co/datasets/{self._settings.repo}"
        grant = (
            f"ccept {terms}, then set GAIA_HF_TOKEN or HF_TOKEN to a read token of that account."
        )
        if failure.status not in (401, 403):
            cause = str(failure).replace(self._token, "…") if self._token else failure
            fix = "Try again later" if failure.transient else "Check the dataset settings"
            access = "" if self._token else f" It is gated: a{grant}"
            return f"The GAIA dataset {cause}. {fix}.{access}"
        cause = "refused your token" if self._token else "is gated, and no token is set"
        scope = " A fine-grained token also needs access to gated repositories."
        return f"The GAIA dataset {cause} ({failure.status}). A{grant}" + scope * self.has_token


def _saved_login(url: str) -> str:
    """The token of `hf auth login`, which goes to the real hub only."""
    if url.rstrip("/") != "https://huggingface.co":
        return ""
    from huggingface_hub import get_token

    return get_token() or ""


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
