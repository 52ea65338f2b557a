"""Hosted speech-to-text: the request to transcribe one sound file."""

import base64
import re
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from gaia_agent.models.clients import addresses
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.failover.request import ModelRequest
from gaia_agent.models.prices import Tokens
from gaia_agent.models.prompt import Json
from gaia_agent.models.requests.gemini import GeminiRequest, gemini_text
from gaia_agent.models.roles import GOOGLE

if TYPE_CHECKING:
    from gaia_agent.models.clients.http import Http

_MEDIA_TYPES = {"mp3": "mpeg", "mpga": "mpeg", "m4a": "mp4", "oga": "ogg", "opus": "ogg"}
_GEMINI_TOKENS_A_SECOND = 32
_NO_SPEECH = "[no speech]"
_INSTRUCTION = (
    "Transcribe the speech in this recording word for word, in its own language. Start each "
    f"sentence on a new line with its time as [mm:ss]. Write nothing else. If nobody speaks, "
    f"write only {_NO_SPEECH}"
)
_STAMP = re.compile(r"\[(?:(\d{1,2}):)?(\d{1,3}):(\d\d(?:\.\d+)?)\]")


class Segment(NamedTuple):
    """Words, and when they are spoken, in seconds."""

    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Transcription:
    """`text` is empty when nobody speaks, and `segments` when the service gives no times."""

    text: str
    segments: list[Segment] = field(default_factory=list)
    model: str = ""


class TranscriptionRequest(ModelRequest[Transcription]):
    def __init__(self, http: "Http", data: bytes, filename: str, seconds: float) -> None:
        self._http = http
        self._data = data
        self._seconds = seconds
        self._extension = re.sub(r"\W", "", PurePath(filename).suffix.lower(), flags=re.ASCII)
        self._media_type = f"audio/{_MEDIA_TYPES.get(self._extension, self._extension)}"
        self._plain: set[Endpoint] = set()

    def most_tokens(self, endpoint: Endpoint) -> Tokens:
        if endpoint.provider in GOOGLE:
            size = int(self._seconds * _GEMINI_TOKENS_A_SECOND) + len(_INSTRUCTION)
            return Tokens(size, endpoint.billed_reply_cap(size))
        rate = endpoint.spec.minute_usd
        return Tokens(usd=None if rate is None else rate * self._seconds / 60)

    async def send(self, endpoint: Endpoint) -> tuple[Transcription | None, Tokens]:
        if len(self._data) > upload_limit(endpoint):
            raise Failure(FailureKind.TOO_BIG, f"it takes {endpoint.spec.upload_mb:g} MB at most")
        if endpoint.provider in GOOGLE:
            return await self._by_gemini(endpoint)
        reply = await self._upload(endpoint)
        try:
            segments = [
                Segment(float(segment["start"]), float(segment["end"]), segment["text"].strip())
                for segment in reply.get("segments") or []
            ]
            result = Transcription(reply["text"].strip(), segments, endpoint.model)
        except (KeyError, TypeError, AttributeError, ValueError):
            raise Failure(FailureKind.MALFORMED, "the reply holds no transcript") from None
        return result, self.most_tokens(endpoint)

    def adapt(self, endpoint: Endpoint, failure: Failure) -> bool:
        """Times come only in the verbose format, which some models refuse."""
        said = f"{failure.param} {failure.detail}"
        if endpoint in self._plain or not re.search("response_format|verbose_json", said):
            return False
        self._plain.add(endpoint)
        endpoint.quirks.add("verbose_json")
        return True

    async def _upload(self, endpoint: Endpoint) -> Json:
        http, provider = self._http, endpoint.provider
        if provider == "huggingface":
            path = f"/hf-inference/models/{endpoint.model}"
            url = addresses.beside_v1(http.settings, provider, path)
            return (await http.send(endpoint, url, self._media_type, content=self._data))[-1]
        timed = "whisper" in endpoint.model and "verbose_json" not in endpoint.quirks
        fields = {"model": endpoint.model, "response_format": "verbose_json" if timed else "json"}
        files = {"file": (f"sound.{self._extension}", self._data, self._media_type)}
        url = addresses.route(http.settings, provider, "/audio/transcriptions")
        return (await http.send(endpoint, url, None, data=fields, files=files))[-1]

    async def _by_gemini(self, endpoint: Endpoint) -> tuple[Transcription, Tokens]:
        sound = {"mimeType": self._media_type, "data": base64.b64encode(self._data).decode()}
        body = {"contents": [{"parts": [{"text": _INSTRUCTION}, {"inlineData": sound}]}]}
        request = GeminiRequest(self._http, body)
        request.paid_reply_tokens = self.paid_reply_tokens
        reply, tokens = await request.send(endpoint)
        if reply is None or reply["candidates"][0].get("finishReason", "STOP") != "STOP":
            raise Failure(FailureKind.REFUSED, "the transcript broke off", paid=tokens)
        text = gemini_text(reply).replace(_NO_SPEECH, "").strip()
        segments = _parse_segments(text, self._seconds)
        text = " ".join(segment.text for segment in segments) if segments else text
        return Transcription(text, segments, endpoint.model), tokens


def upload_limit(endpoint: Endpoint) -> int:
    return int((endpoint.spec.upload_mb or 0) * 1_000_000)


def _parse_segments(text: str, seconds: float) -> list[Segment]:
    stamps = list(_STAMP.finditer(text))
    if not stamps:
        return []
    starts = [min(seconds, int(s[1] or 0) * 3600 + int(s[2]) * 60 + float(s[3])) for s in stamps]
    before, *texts = _STAMP.split(text)[::4]
    texts[0] = before + texts[0]
    return [
        Segment(start, max(start, end), " ".join(words.split()))
        for start, end, words in zip(starts, [*starts[1:], seconds], texts, strict=True)
        if words.strip()
    ]
