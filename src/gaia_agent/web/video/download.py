"""One track of a video, by yt-dlp. Blocking. Tracks are never merged, so FFmpeg is not needed."""

import io
import logging
import tempfile
from pathlib import Path
from typing import Any

from gaia_agent.common.home import MEDIA_CACHE
from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError
from gaia_agent.events import Progress
from gaia_agent.settings import Settings
from gaia_agent.util.threads import Checkpoint
from gaia_agent.web.video.results import Track, VideoError

# Other protocols are handed to outside programs, which would bypass the address guard.
_OWN_PROTOCOLS = "[protocol~='^(https?|m3u8_native|http_dash_segments)$']"
_log = logging.getLogger(__name__)


class _Quiet:
    """yt-dlp prints its errors as well as raising them."""

    debug = info = warning = error = staticmethod(_log.debug)


def find_download(folder: Path, track: Track) -> Path | None:
    return next((path for name in (track, "video") for path in folder.glob(f"{name}.*")), None)


def download(
    url: str,
    track: Track,
    folder: Path,
    proxy: str,
    settings: Settings,
    meter: Meter,
    checkpoint: Checkpoint,
) -> Path:
    from yt_dlp import YoutubeDL
    from yt_dlp.utils import YoutubeDLError

    limit = settings.media.youtube.max_mb

    def on_progress(state: dict[str, Any]) -> None:
        checkpoint()
        done = state.get("downloaded_bytes") or 0
        if max(done, state.get("total_bytes") or 0) > limit * 1e6:
            raise ToolError(f"The video is larger than {limit:g} MB (media.youtube.max_mb).")
        guess = state.get("total_bytes") or state.get("total_bytes_estimate") or 0
        total = done if state["status"] == "finished" else max(guess, done + 1)
        meter.emit(Progress(label="Downloading the video", done=done, total=total, unit="bytes"))

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as draft:
        options = _options(track, proxy, settings)
        options |= {"paths": {"home": draft}, "progress_hooks": [on_progress]}
        try:
            with YoutubeDL(options) as downloader:
                found = downloader.extract_info(url) or {}
        except YoutubeDLError as error:
            raise VideoError.from_reason(str(error).removeprefix("ERROR: ")) from None
        path = next(Path(draft).glob("download.*"), None)
        if path is None:
            raise VideoError("failed", "the address holds no finished video")
        found = next(iter(found.get("entries") or [found]))
        alone = "none" in (found.get("acodec"), found.get("vcodec"))
        return path.replace(folder / f"{track if alone else 'video'}{path.suffix}")


def _options(track: Track, proxy: str, settings: Settings) -> dict[str, Any]:
    youtube = settings.media.youtube
    best = "bestaudio" if track == "sound" else "bestvideo*"
    options = {
        "format": f"{best}{_OWN_PROTOCOLS}/best{_OWN_PROTOCOLS}",
        # The original language before a dubbed one, and H.264 because it decodes fastest.
        "format_sort": ["lang", f"res:{youtube.max_height}", "vcodec:h264", "abr~96"],
        "outtmpl": "download.%(ext)s",
        "proxy": proxy,
        "noplaylist": True,
        "playlist_items": "1",
        "match_filter": lambda video, incomplete=False: "live" if video.get("is_live") else None,
        "socket_timeout": settings.web.timeout_seconds,
        "retries": settings.web.retries,
        "fragment_retries": settings.web.retries,
        "skip_unavailable_fragments": False,
        "extractor_retries": 0,
        "js_runtimes": {"deno": {}, "node": {}},
        "fixup": "never",
        "cachedir": str(settings.home / MEDIA_CACHE / "yt-dlp"),
        "logger": _Quiet(),
        "color": "never",
        "noprogress": True,
    }
    if youtube.cookies:  # a copy, because yt-dlp writes the file back
        text = youtube.cookies.expanduser().read_text("utf-8-sig", errors="replace")
        if "HTTP Cookie File" not in text.partition("\n")[0]:
            raise ToolError("media.youtube.cookies must be a cookies.txt file in Netscape format.")
        options["cookiefile"] = io.StringIO(text)
    return options
