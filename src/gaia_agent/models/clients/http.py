"""Sends a request with the provider's credentials. Whatever goes wrong becomes a `Failure`."""

import asyncio
import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic_core import to_json

from gaia_agent.errors import UsageError
from gaia_agent.models.clients.vertex import AccessToken
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.classify import classify
from gaia_agent.models.errors.echo import texts_in
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.prompt import Json
from gaia_agent.settings.secrets import SHORTEST_ELSEWHERE, Redactor
from gaia_agent.settings.sections.models import PROVIDERS, ModelsSettings

_CONNECT_SECONDS = 15
_LARGEST_REPLY_MB = 32
_GOOGLE_KEYS = ("AIza", "AQ.")
_NATIVE_GEMINI = re.compile(":generateContent|:countTokens")
# Services echo a wrong key with its middle starred out.
_MASKED_KEY = re.compile(r"[\w-]{0,40}\*{3,}[\w-]{0,40}")


class Http:
    def __init__(self, settings: ModelsSettings) -> None:
        self.settings = settings
        self._token = AccessToken(settings.vertex)
        self._keys: dict[str, str] = {
            name: key.get_secret_value().strip()
            for name in PROVIDERS
            if (key := settings.provider(name).api_key)
        }
        try:
            self._client = httpx.AsyncClient(
                timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
                limits=httpx.Limits(max_connections=None, max_keepalive_connections=64),
                mounts={"all://localhost": None, "all://127.0.0.1": None},  # not through a proxy
                headers={"User-Agent": "gaia-agent", "Accept-Encoding": "gzip"},
            )
        except (ImportError, ValueError, OSError, httpx.InvalidURL):
            raise UsageError(
                "A proxy or certificate variable cannot be used; check HTTPS_PROXY, ALL_PROXY, "
                "NO_PROXY and SSL_CERT_FILE. A SOCKS proxy needs: pip install socksio"
            ) from None

    async def post(self, endpoint: Endpoint, url: str, body: Json) -> list[Json]:
        """The reply as a list: its one JSON object, or each of its events if it was streamed."""
        return await self.send(endpoint, url, "application/json", body=body, content=_encode(body))

    async def send(
        self,
        endpoint: Endpoint,
        url: str,
        kind: str | None,
        method: str = "POST",
        body: Json | None = None,
        **content: Any,
    ) -> list[Json]:
        """`body` is what `content` encodes, so that its echo in an error can be recognised."""
        seconds, client = endpoint.spec.timeout_seconds, endpoint.client or self._client
        try:
            async with asyncio.timeout(seconds):
                for renew in (False, True):
                    headers = await self._credentials(endpoint.provider, url, renew)
                    headers |= {"Content-Type": kind} if kind else {}
                    async with client.stream(method, url, headers=headers, **content) as response:
                        text = await _capped_text(response)
                    if response.status_code != 401 or not self._uses_token(endpoint.provider, url):
                        break
        except TimeoutError:
            raise Failure(FailureKind.HANG, f"waited {seconds:g} s") from None
        except httpx.ProxyError as error:
            # Any other status says that the proxy could not reach the provider.
            is_refusal = str(error).startswith(("403", "407"))
            kind_of = FailureKind.PROXY if is_refusal else FailureKind.UNREACHABLE
            detail = self.redact(f"the proxy answered {error}")
            raise Failure(kind_of, detail, account_wide=is_refusal) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            broke_off = isinstance(
                error, httpx.ReadError | httpx.WriteError | httpx.RemoteProtocolError
            )
            host = urlsplit(url).netloc.rpartition("@")[2] or "its server"
            detail = f"{host}: {str(error) or type(error).__name__}"
            raise Failure(
                FailureKind.MALFORMED if broke_off else FailureKind.UNREACHABLE,
                self.redact(detail),
            ) from None
        return self._read(endpoint, response, text, body)

    async def aclose(self) -> None:
        await self._client.aclose()

    def _read(
        self, endpoint: Endpoint, response: httpx.Response, text: str, body: Json | None
    ) -> list[Json]:
        budget = response.headers.get("x-ratelimit-limit-tokens", "")
        if endpoint.provider == "groq" and budget.isdecimal():
            endpoint.limiter.tpm = int(budget)
        status = response.status_code
        if 300 <= status < 400:
            target = response.headers.get("location", "").partition("?")[0]
            raise Failure(
                FailureKind.GONE, self.redact(f"the address redirects to {target}"), status
            )
        if status >= 400:
            raise self._classify(status, response.headers, text, body)
        try:
            events = _events(text)
        except (ValueError, RecursionError):
            start = " ".join(self.redact(text).split())[:80]
            raise Failure(
                FailureKind.MALFORMED, f"the reply is not JSON: {start}", status
            ) from None
        for event in events:
            if event.get("error") or event.get("object") == "error" or event.get("type") == "error":
                raise self._classify(status, response.headers, json.dumps(event), body)
        return events

    def _classify(
        self, status: int, headers: Mapping[str, str], text: str, body: Json | None
    ) -> Failure:
        failure = classify(status, headers, text, list(texts_in(body)))
        failure.detail = self.redact(failure.detail)
        return failure

    def _uses_token(self, provider: str, url: str) -> bool:
        """Vertex takes an API key on Gemini's native route alone."""
        key = self._keys.get(provider, "")
        is_of_no_use = key.startswith(_GOOGLE_KEYS) and not _NATIVE_GEMINI.search(url)
        return provider == "vertex" and (not key or is_of_no_use)

    async def _credentials(self, provider: str, url: str, renew: bool) -> dict[str, str]:
        if self._uses_token(provider, url):
            headers = await self._token.headers(renew=renew)
            self._keys["token"] = headers["Authorization"].removeprefix("Bearer ")
            return headers
        if not (key := self._keys.get(provider)):
            return {}
        if not re.fullmatch(r"[ -~]+", key):
            raise Failure(
                FailureKind.BAD_KEY, "it holds a line break or a character that no key has"
            )
        if provider == "anthropic":
            workspace = self.settings.anthropic.workspace_id
            headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
            return headers | ({"anthropic-workspace-id": workspace} if workspace else {})
        if provider == "azure":
            return {"api-key": key}
        native_gemini = provider == "gemini" and _NATIVE_GEMINI.search(url)
        if native_gemini or (provider == "vertex" and key.startswith(_GOOGLE_KEYS)):
            return {"x-goog-api-key": key}
        return {"Authorization": f"Bearer {key}"}

    def redact(self, text: str) -> str:
        text = Redactor(self._keys.values(), SHORTEST_ELSEWHERE)(text)
        return _MASKED_KEY.sub("[key]", text) if "***" in text else text


def _encode(body: Json) -> bytes:
    try:
        return to_json(body)  # several times as fast as `json`
    except ValueError:
        # Text read from a damaged file can hold half a surrogate pair, which services refuse.
        return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


async def _capped_text(response: httpx.Response) -> str:
    received = bytearray()
    async for chunk in response.aiter_bytes():
        received += chunk
        if len(received) > _LARGEST_REPLY_MB * 1_000_000:
            raise Failure(FailureKind.MALFORMED, f"the reply is over {_LARGEST_REPLY_MB} MB")
    return received.decode("utf-8-sig", errors="replace")


def _events(text: str) -> list[Json]:
    if text.lstrip().startswith(("{", "[")):
        data = json.loads(text)
        events = data if isinstance(data, list) else [data]
    else:
        lines = (line[5:].strip() for line in text.split("\n") if line.startswith("data:"))
        events = [json.loads(line) for line in lines if line and line != "[DONE]"]
    if not events or not all(isinstance(event, dict) for event in events):
        raise ValueError("no JSON object")
    return events
