"""Choosing the frames of a video to show: some at intervals, the rest where the picture changes."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw, ImageFont

from gaia_agent.media.probe import Decoder, damage_error, moving_picture, open_recording, origin
from gaia_agent.media.times import TimeRange, clock
from gaia_agent.settings.sections.media import VideoSettings

Thumbnails = NDArray[np.uint8]  # one row of pixels for each moment

_THUMBNAIL = (64, 36)
_CODEC_NOISE = 32  # of 255
_SEEK_AFTER = 10  # seconds; a nearer frame is reached sooner by decoding on
_LONG = 120  # seconds; beyond this the scan leaves out frames that no other depends on


@dataclass(frozen=True)
class Frame:
    """`still` is how long the picture stays like this."""

    time: float
    image: Image.Image
    still: TimeRange

    @property
    def caption(self) -> str:
        return f"Frame at {self.when}"

    @property
    def when(self) -> str:
        lasting = f" (much the same from {self.still})" if self.still.seconds > 0.5 else ""
        return clock(self.time, 2) + lasting

    def with_time_stamp(self) -> Image.Image:
        """The time goes on a band below the picture, where it hides nothing."""
        width, height = self.image.size
        band = max(width // 28, 14)
        framed = Image.new("RGB", (width, height + band))
        framed.paste(self.image)
        font, place = ImageFont.load_default(band - 3), (4, height + band / 2)
        ImageDraw.Draw(framed).text(place, clock(self.time, 2), "white", font, anchor="lm")
        return framed


@dataclass(frozen=True)
class Sample:
    frames: list[Frame]
    notes: list[str]


def sample_frames(
    path: Path, span: TimeRange, settings: VideoSettings, report_progress: Callable[[float], None]
) -> Sample:
    """Blocking. `reached` is told how far the search has come, and may raise to end it."""
    coarse = span.seconds > settings.max_scan_minutes * 60
    times, thumbnails, end = _scan(path, span, settings, coarse, report_progress)
    threshold = settings.change_threshold * 255
    chosen, missed = choose(times, thumbnails, settings.frames, threshold)
    pixel_shape = _pixel_shape(path)
    frames: list[Frame] = []
    for index, image in zip(chosen, _images(path, [times[i] for i in chosen]), strict=False):
        report_progress(span.end)
        first, after = _still(thumbnails, index, threshold)
        still = TimeRange(times[first], times[after] if after < len(times) else end)
        frame = Frame(times[index], _upright(image, pixel_shape, settings.frame_side), still)
        if not frames or not _repeats(frame, frames[-1]):
            frames.append(frame)
    notes = []
    if coarse:
        notes.append("Only key frames of so long a stretch were searched for changes.")
    elif end < span.end - 1:
        notes.append(f"There is no picture after {clock(end, 1)}; the file may be cut short.")
    if missed:
        where = ", ".join(clock(times[index], 1) for index in missed)
        notes.append(f"The picture also changes between these frames, most of all at {where}.")
    return Sample(frames, notes)


def choose(
    times: Sequence[float], thumbnails: Thumbnails, most: int, threshold: float
) -> tuple[list[int], list[int]]:
    """The moments to show, and a few that there was no room for.

    Half go at even intervals. Then, again and again, the moment is taken that is least like the
    chosen ones before and after it. That finds a new scene or a brief event whatever its length.
    """
    count = max(min(most // 2, math.ceil(4 * (times[-1] - times[0])) + 1), 2)
    even = np.searchsorted(times, np.linspace(times[0], times[-1], count))
    chosen = sorted(set(np.minimum(even, len(times) - 1).tolist()))
    novelty = np.zeros(len(times))

    def rate(before: int, after: int) -> None:
        between = thumbnails[before + 1 : after]
        unlike = [_difference(between, thumbnails[index], threshold) for index in (before, after)]
        novelty[before + 1 : after] = np.minimum(*unlike)

    for before, after in pairwise(chosen):
        rate(before, after)
    added: list[int] = []
    room = max(most - len(chosen), 0)
    while len(added) < room + 5 and novelty.any():
        best = int(novelty.argmax())
        novelty[best] = 0
        taken = chosen + added
        rate(max(i for i in taken if i < best), best)
        rate(best, min(i for i in taken if i > best))
        added.append(best)
    return sorted(chosen + added[:room]), sorted(added[room:])


def _difference(many: Thumbnails, one: Thumbnails, threshold: float) -> NDArray[np.float64]:
    """Zero where no pixel differs by more than the threshold, which is above a codec's noise."""
    excess = np.maximum(np.abs(many.astype(np.int16) - one) - int(threshold), 0)
    return np.asarray(excess.sum(axis=-1), np.float64)


def _repeats(frame: Frame, before: Frame) -> bool:
    """Compared at half size, not as thumbnails, so that one changed digit keeps a frame."""
    if frame.time >= before.still.end or frame.image.size != before.image.size:
        return False
    difference = ImageChops.difference(frame.image, before.image).reduce(2)
    return bool(np.asarray(difference).max() < _CODEC_NOISE)


def _still(thumbnails: Thumbnails, index: int, threshold: float) -> tuple[int, int]:
    def same(other: int) -> bool:
        return not _difference(thumbnails[other], thumbnails[index], threshold)

    first = next((i + 1 for i in range(index, -1, -1) if not same(i)), 0)
    return first, next((i for i in range(index, len(thumbnails)) if not same(i)), len(thumbnails))


def _scan(
    path: Path,
    span: TimeRange,
    settings: VideoSettings,
    coarse: bool,
    report_progress: Callable[[float], None],
) -> tuple[list[float], Thumbnails, float]:
    """Thumbnails through the span, their times, and when the last one ends."""
    most = settings.max_scan_minutes * 60 * settings.scans_a_second
    count = min(max(span.seconds * settings.scans_a_second, 2 * settings.frames), most)
    step = max(span.seconds, 0.001) / max(count, 1)
    skip = "NONKEY" if coarse else "NONREF" if span.seconds > _LONG else "DEFAULT"
    times: list[float] = []
    rows = []
    shrinker = av.video.reformatter.VideoReformatter()
    end, slot = span.start, -1
    for time, frame in _decode(path, span.start, skip):
        if time > span.end and times:
            end = span.end
            break
        end = time + float((frame.duration or 0) * (frame.time_base or 0))
        if (now := int((time - span.start) / step + 1e-6)) > slot or not times:
            report_progress(time)
            slot = now
            small = shrinker.reformat(frame, *_THUMBNAIL, "rgb24", interpolation="AREA")
            times.append(time)
            rows.append(small.to_ndarray().flatten())
    if not times:
        raise damage_error(path)
    return times, np.array(rows), min(max(end, times[-1]), span.end)


def _images(path: Path, times: list[float]) -> Iterator[Any]:
    """The frames at these times, which are in order."""
    wanted = list(times)
    while wanted:
        with closing(_decode(path, wanted[0])) as frames:
            for time, frame in frames:
                if time >= wanted[0] - 1e-4:
                    wanted.pop(0)
                    yield frame
                    if not wanted or wanted[0] - time > _SEEK_AFTER:
                        break
            else:
                return


def _decode(
    path: Path, start: float, skip: str = "DEFAULT"
) -> Generator[tuple[float, Any], None, None]:
    """Frames with their times, from the one on show at `start`."""
    # In some formats a seek lands late or nowhere, so it is tried again from further back.
    for seek in [time for time in (start, start - 30) if time > 0] + [0]:
        showing = None
        begun = False
        for time, frame in _from(path, seek, skip):
            if time <= start + 1e-4:
                showing = (time, frame)
                continue
            if not begun and not showing and seek:
                break
            if showing:
                yield showing
            showing, begun = None, True
            yield time, frame
        if showing:
            yield showing
        if begun or showing:
            return


def _from(path: Path, seek: float, skip: str) -> Iterator[tuple[float, Any]]:
    with open_recording(path) as container:
        stream = moving_picture(container)
        if stream is None:
            raise damage_error(path)
        rate = float(stream.average_rate or 25)
        stream.codec_context.thread_type = "AUTO"
        if skip != "NONREF" or rate >= 20:
            stream.codec_context.skip_frame = skip  # type: ignore[assignment]
        zero = origin(container)
        if seek:
            with suppress(av.FFmpegError):
                container.seek(int((zero + seek) * av.time_base))
        for index, frame in enumerate(Decoder(container, stream)):
            yield (index / rate if frame.time is None else frame.time - zero), frame


def _pixel_shape(path: Path) -> float:
    with open_recording(path) as container:
        stream = moving_picture(container)
        return float((stream and stream.sample_aspect_ratio) or 1)


def _upright(frame: Any, pixel_shape: float, side: int) -> Image.Image:
    """As a player shows it: phones store a rotation, and some cameras oblong pixels."""
    width, height = frame.width * pixel_shape, frame.height
    factor = min(side / max(width, height), 1)
    size = {"width": max(round(width * factor), 1), "height": max(round(height * factor), 1)}
    image: Image.Image = frame.to_image(**size, interpolation="AREA")
    return image.rotate(frame.rotation, expand=True)
