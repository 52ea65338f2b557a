"""Keeps the processed start of prompts on disk, so that a new process need not read it again.

Only what precedes the question is saved: the playbook, the tools and the example turns.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import httpx

from gaia_agent.models.clients.completions import build_body
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.prompt import Json, Prompt
from gaia_agent.util.atomic import replacing

_PLACEHOLDER = "\ue000"


class PrefixCache:
    """Only a speed-up, so a full disk or a damaged file is no error."""

    def __init__(self, client: httpx.AsyncClient, model: Path, folder: Path, most: int) -> None:
        self._client = client
        self._model = f"{model}|{model.stat().st_mtime}"
        self._folder = folder
        self._most = most
        self._loaded = ""

    async def load(self, endpoint: Endpoint, prompt_asking: Callable[[str], Prompt]) -> None:
        """Has the server restore the prompt's prefix, or else process it and save it."""
        if not self._most:
            return
        with suppress(OSError, httpx.HTTPError):
            body = build_body(endpoint, prompt_asking(_PLACEHOLDER), None)
            rendered: str = (await self._post("/apply-template", body))["prompt"]
            if (prefix := rendered.partition(_PLACEHOLDER)[0]) == self._loaded:
                return
            self._loaded = ""
            name = hashlib.sha256(f"{self._model}|{prefix}".encode()).hexdigest()[:24]
            if not await self._restore(file := self._folder / f"{name}.kv"):
                await self._post("/completion", {"prompt": prefix, "n_predict": 0})
                await self._save(file)
            self._loaded = prefix

    async def _restore(self, file: Path) -> bool:
        try:
            os.utime(file)
            await self._post("/slots/0?action=restore", {"filename": file.name})
        except (OSError, httpx.HTTPStatusError):
            return False
        return True

    async def _save(self, file: Path) -> None:
        with replacing(file) as draft:
            await self._post("/slots/0?action=save", {"filename": draft.name})
        by_age = sorted(self._folder.glob("*.kv"), key=lambda each: each.stat().st_mtime)
        for old in by_age[: -self._most]:
            old.unlink()

    async def _post(self, path: str, body: Json) -> Json:
        return dict((await self._client.post(path, json=body)).raise_for_status().json())
