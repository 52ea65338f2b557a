"""Questions about what a video shows."""

import asyncio
import base64
import math
from pathlib import Path
from typing import TYPE_CHECKING

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError
from gaia_agent.events import Progress
from gaia_agent.media.audio.transcript import Transcript
from gaia_agent.media.cache import MediaCache, digest
from gaia_agent.media.hosted import ContentBlock, MediaRefused, ask, ask_gemini, text_block
from gaia_agent.media.image.pictures import picture_block
from gaia_agent.media.times import TimeRange, clock
from gaia_agent.models import Models
from gaia_agent.settings import Settings
from gaia_agent.util.threads import Checkpoint, in_thread

if TYPE_CHECKING:
    from gaia_agent.media.video.frames import Frame, Sample
_GEMINI_TYPES = {
    ".mp4": "mp4", ".m4v": "mp4", ".mov": "quicktime", ".webm": "webm", ".mpg": "mpeg",
    ".mpeg": "mpeg", ".flv": "x-flv", ".wmv": "wmv", ".3gp": "3gpp", ".avi": "avi",
}  # fmt: skip
_GEMINI_MAX_FPS = 24
_TRANSCRIBE = "Transcribe the speech word for word, a sentence to a line, each after its [m:ss]."
_HOW = "Give the times that your answer rests on, and say what cannot be told."


class VideoAnalyser:
    def __init__(self, settings: Settings, models: Models) -> None:
        self._settings = settings
        self._models = models
        self._per_request = settings.media.pictures.per_request
        self._transcripts = MediaCache(settings, "speech", enabled=settings.media.cache)

    def fits_gemini(self, path: Path) -> bool:
        small = path.stat().st_size <= self._settings.media.video.gemini_upload_mb * 1e6
        return small and path.suffix.lower() in _GEMINI_TYPES

    async def ask_gemini(
        self, video: Path | str, question: str, span: TimeRange, meter: Meter
    ) -> str:
        """`video` is a file that `fits_gemini`, or a YouTube address."""
        part: ContentBlock
        if isinstance(video, Path):
            data = await asyncio.to_thread(lambda: base64.b64encode(video.read_bytes()).decode())
            kind = f"video/{_GEMINI_TYPES[video.suffix.lower()]}"
            part = {"inlineData": {"mimeType": kind, "data": data}}
        else:
            part = _youtube_part(video)
        # Gemini takes one frame a second unless told otherwise, and so can miss a brief event.
        fps = int(self._settings.media.video.gemini_frames / max(span.seconds, 1))
        part |= _clip_options(span, min(fps, _GEMINI_MAX_FPS))
        return await ask_gemini(self._models, [part, {"text": f"{question}\n{_HOW}"}], meter)

    async def transcribe_address(self, url: str, span: TimeRange, meter: Meter) -> str:
        """Gemini's transcript of a YouTube video, cached because each page of it asks again."""
        key = digest(url, span)
        if not isinstance(text := self._transcripts.get(key), str):
            video = _youtube_part(url) | _clip_options(span)
            text = await ask_gemini(self._models, [video, {"text": _TRANSCRIBE}], meter)
            self._transcripts.put(key, text)
        return text

    async def sample(self, path: Path, span: TimeRange, meter: Meter) -> "Sample":
        def work(checkpoint: Checkpoint) -> "Sample":
            from gaia_agent.media.video.frames import sample_frames

            shown = -math.inf

            def report_progress(time: float) -> None:
                nonlocal shown
                checkpoint()
                done = min(max(time - span.start, 0), span.seconds)
                if done - shown > span.seconds / 50 or shown < done == span.seconds:
                    shown = done
                    label = f"Watching {path.name}"
                    meter.emit(Progress(label=label, done=done, total=span.seconds, unit="seconds"))

            return sample_frames(path, span, self._settings.media.video, report_progress)

        return await in_thread(work)

    async def ask_frames(
        self, frames: "list[Frame]", speech: Transcript | None, question: str, meter: Meter
    ) -> str:
        """In as few requests as the provider allows, each answering for its own stretch."""
        answers: list[str] = []
        left, size = frames, self._per_request
        while left:
            batch = left[: math.ceil(len(left) / math.ceil(len(left) / size))]
            until = left[len(batch)].time if len(left) > len(batch) else math.inf
            said = speech and speech.within(TimeRange(batch[0].time if answers else 0, until))
            blocks = await asyncio.to_thread(self._blocks, batch, said, question)
            try:
                answer = await ask(self._models, "vision", blocks, meter)
            except ToolError as error:
                if isinstance(error, MediaRefused) and not error.for_quota and len(batch) > 1:
                    size = len(batch) // 2
                    continue
                if not answers:
                    raise
                return "\n\n".join([*answers, f"Not seen from {clock(batch[0].time, 1)}. {error}"])
            if size < self._per_request:
                self._per_request = size
            stretch = TimeRange(batch[0].time, batch[-1].time)
            answers.append(answer if len(batch) == len(frames) else f"From {stretch}: {answer}")
            left = left[len(batch) :]
        return "\n\n".join(answers)

    def _blocks(
        self, frames: "list[Frame]", said: Transcript | None, question: str
    ) -> list[ContentBlock]:
        blocks = [text_block("These frames of a video are in order, each stamped with its time.")]
        for frame in frames:
            name = f"frame at {clock(frame.time, 2)}"
            blocks += [
                text_block(frame.caption),
                picture_block(frame.with_time_stamp(), name, self._settings),
            ]
        if said:
            blocks.append(text_block(f"Transcript:\n{said.text}"))
        return [*blocks, text_block(f"Question: {question}\n{_HOW}")]


def _youtube_part(url: str) -> ContentBlock:
    return {"fileData": {"fileUri": url, "mimeType": "video/mp4"}}


def _clip_options(span: TimeRange, fps: int = 1) -> ContentBlock:
    sampling: ContentBlock = {"fps": fps} if fps > 1 else {}
    if span.start:
        sampling["startOffset"] = f"{span.start:g}s"
    if math.isfinite(span.end):
        sampling["endOffset"] = f"{span.end:g}s"
    return {"videoMetadata": sampling} if sampling else {}
