"""Vertex AI's access token, renewed before it expires."""

import asyncio
import json
from pathlib import Path
from typing import Any

from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.settings.sections.models import VertexSettings

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]


class AccessToken:
    def __init__(self, settings: VertexSettings) -> None:
        self._settings = settings
        self._credentials: Any = None
        self._lock = asyncio.Lock()

    async def headers(self, *, renew: bool) -> dict[str, str]:
        """`renew` is for after a 401, when a token that looks valid is not."""
        refused = self._credentials.token if renew else None
        async with self._lock:
            held = self._credentials
            if not held or not held.valid or held.token == refused:
                await asyncio.to_thread(self._renew)
        headers = {"Authorization": f"Bearer {self._credentials.token}"}
        if project := self._credentials.quota_project_id:
            headers["x-goog-user-project"] = project
        return headers

    def _renew(self) -> None:
        from google.auth import exceptions
        from google.auth.transport.requests import Request

        try:
            self._credentials = self._credentials or self._load()
        except (exceptions.GoogleAuthError, ValueError, KeyError, TypeError, OSError):
            # The library's own message may quote the private key.
            given = self._settings.credentials_json
            detail = "it is not a service account's JSON" if given else "no credentials were found"
            if self._settings.api_key:
                detail += ", and Vertex's chat route takes no API key"
            raise Failure(FailureKind.BAD_KEY, detail, account_wide=True) from None
        try:
            self._credentials.refresh(Request())
        except exceptions.TransportError:
            raise Failure(
                FailureKind.UNREACHABLE, "Google's token service did not answer"
            ) from None
        except exceptions.GoogleAuthError as error:
            kind = FailureKind.BUSY if error.retryable else FailureKind.BAD_KEY
            detail = f"no access token was granted: {error.args[0] if error.args else ''}"
            raise Failure(kind, " ".join(detail.split()), account_wide=True) from None

    def _load(self) -> Any:
        import google.auth
        from google.oauth2 import credentials, service_account

        if not self._settings.credentials_json:
            return google.auth.default(scopes=_SCOPES)[0]
        text = self._settings.credentials_json.get_secret_value().strip()
        if not text.startswith("{"):
            text = Path(text).expanduser().read_text(encoding="utf-8-sig")
        # In double quotes, `.env` turns the key's `\n` into real line breaks.
        info = json.loads(text, strict=False)
        load: Any = service_account.Credentials.from_service_account_info
        if info.get("type") == "authorized_user":
            load = credentials.Credentials.from_authorized_user_info
        return load(info, scopes=_SCOPES)
