"""Opening a sound or video file, and what it holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from gaia_agent.errors import ToolError
from gaia_agent.media.times import clock

# FFmpeg would follow a playlist to other files and to the network; no protocol has this name.
_THIS_FILE_ONLY = {"protocol_whitelist": "none"}
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise.
_ANY_TAGS: dict[str, Any] = {}
if int(av.__version__.partition(".")[0]) < 19:
    _ANY_TAGS["metadata_errors"] = "ignore"


@dataclass(frozen=True)
class Recording:
    seconds: float
    has_sound: bool
    has_picture: bool
    width: int = 0
    height: int = 0

    def __str__(self) -> str:
        length = clock(self.seconds, 1)
        if not self.has_picture:
            return f"Sound, {length} long"
        sound = "with" if self.has_sound else "without"
        return f"Video, {length} long, {self.width}x{self.height}, {sound} sound"


def probe(path: Path) -> Recording:
    with open_recording(path) as container:
        video = moving_picture(container)
        if not (video or container.streams.audio) or not (seconds := _length(container)):
            raise damage_error(path)
        size = (video.codec_context.width, video.codec_context.height) if video else (0, 0)
        return Recording(seconds, bool(container.streams.audio), bool(video), *size)


@contextmanager
def open_recording(path: Path) -> Iterator[InputContainer]:
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", container_options=_THIS_FILE_ONLY, **_ANY_TAGS) as container,
        ):
            yield container
    except (av.FFmpegError, OSError):
        raise damage_error(path) from None


def damage_error(path: Path) -> ToolError:
    return ToolError(f"{path.name} is damaged or is not a sound or video file; get another copy.")


def moving_picture(container: InputContainer) -> VideoStream | None:
    """The video stream. Cover art does not count."""
    videos = (s for s in container.streams.video if s.codec_context is not None)
    return next((s for s in videos if not s.disposition & Disposition.attached_pic), None)


def origin(container: InputContainer) -> float:
    """The timestamp that a player shows as 0:00."""
    return (container.start_time or 0) / av.time_base


class Decoder:
    """A stream's frames. Damaged packets are skipped and counted, as a player would."""

    def __init__(self, container: InputContainer, stream: Stream) -> None:
        self._packets = container.demux(stream)
        self.faults = 0

    def __iter__(self) -> Iterator[Any]:
        try:
            for packet in self._packets:
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    self.faults += 1
        except av.FFmpegError:
            self.faults += 1


def _length(container: InputContainer) -> float:
    """Recordings made in a browser state no length, and that of some raw streams is a guess."""
    if container.duration and container.format.name not in ("aac", "mp3"):
        return container.duration / av.time_base
    end = 0.0
    for packet in container.demux(*container.streams.audio, *container.streams.video):
        if packet.pts is not None and packet.time_base:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
    return max(end - origin(container), 0)
