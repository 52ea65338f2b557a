"""Captions and downloads from video sites. Their libraries use the guarded proxy."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError, require
from gaia_agent.media.cache import MediaCache, digest
from gaia_agent.settings import Settings
from gaia_agent.util.threads import in_thread
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.video.download import download, find_download
from gaia_agent.web.video.results import Captions, Track, VideoError

if TYPE_CHECKING:
    from gaia_agent.web.client import Web

_YOUTUBE = re.compile(r"(.+\.)?(youtube\.com|youtube-nocookie\.com|youtu\.be)")
_ID_IN_PATH = re.compile(r"/(?:(?:shorts|embed|live|v|watch)/)?([\w-]{11})/?", re.ASCII)
_ID = re.compile(r"[\w-]{11}", re.ASCII)


def youtube_id(url: str) -> str | None:
    try:
        parts = urlsplit(url.strip() if "://" in url else f"//{url.strip()}")
    except ValueError:
        return None
    if not _YOUTUBE.fullmatch(parts.hostname or ""):
        return None
    if parts.path.rstrip("/") == "/watch":
        given = parse_qs(parts.query).get("v", [""])[0]
        return given if _ID.fullmatch(given) else None
    match = _ID_IN_PATH.fullmatch(parts.path)
    short = parts.hostname == "youtu.be"
    named = match and match[1] != "videoseries" and (short or "/" in parts.path.strip("/"))
    return match[1] if match and named else None


def plain_address(url: str) -> str:
    """One address for each YouTube video, without its playlist or start time."""
    video = youtube_id(url)
    return f"https://www.youtube.com/watch?v={video}" if video else url.strip()


class Videos:
    def __init__(self, web: "Web", settings: Settings) -> None:
        self._web = web
        self._settings = settings
        self._youtube = settings.media.youtube
        self._proxy = self._youtube.proxy.get_secret_value() if self._youtube.proxy else None
        self._bot_checks = MediaCache(settings, "bot-checks")

    async def captions(self, url: str) -> Captions:
        require("media", "youtube_transcript_api")
        video = youtube_id(url)
        assert video

        def work(proxy: str) -> bytes:
            from gaia_agent.web.video.captions import fetch_captions

            return fetch_captions(video, proxy, self._settings).model_dump_json().encode()

        async def fetch() -> Page:
            async with self._connection(url, signed_in=False) as proxy:
                return Page("", await asyncio.to_thread(work, proxy))

        fetcher = self._web.fetcher
        key = fetcher.key("library", f"captions 1 {self._address(url)} {self._youtube.languages}")
        return Captions.model_validate_json((await fetcher.cache.load(key, fetch)).body)

    async def download(self, url: str, track: Track, folder: Path, meter: Meter) -> Path:
        """A file under `folder` that has the track, and perhaps the other too. Fetched once."""
        require("media", "yt_dlp", "av")
        own = folder / digest(plain_address(url))[:16]
        if path := find_download(own, track):
            return path
        address = self._address(url)
        async with self._connection(url, signed_in=bool(self._youtube.cookies)) as proxy:
            return await in_thread(
                lambda check: download(address, track, own, proxy, self._settings, meter, check)
            )

    def _address(self, url: str) -> str:
        video = youtube_id(url)
        return f"{self._youtube.url.rstrip('/')}/watch?v={video}" if video else url.strip()

    @asynccontextmanager
    async def _connection(self, url: str, *, signed_in: bool) -> AsyncIterator[str]:
        """A bot check is remembered for that video, until the proxy or the cookies are changed."""
        address = self._address(url)
        key = digest(address, self._proxy, signed_in and self._cookies())
        if time.time() - (self._bot_checks.get(key) or 0) < self._youtube.pause_seconds:
            raise VideoError("bot check")
        service = youtube_id(url) is not None
        try:
            async with self._web.guarded_proxy(address, via=self._proxy, service=service) as proxy:
                yield proxy
        except VideoError as error:
            if error.fault == "bot check":
                self._bot_checks.put(key, time.time())
            raise
        except FetchError as error:
            if service:  # the caller has fallbacks for YouTube
                raise VideoError("failed", str(error)) from None
            raise

    def _cookies(self) -> Path:
        assert self._youtube.cookies
        if not (path := self._youtube.cookies.expanduser()).is_file():
            raise ToolError(f"There is no file {path}; correct media.youtube.cookies.")
        return path
