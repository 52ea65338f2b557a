"""The `watch` tool."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from gaia_agent.errors import ToolError, installed
from gaia_agent.media.audio.transcript import Transcript
from gaia_agent.media.times import TimeRange, clock
from gaia_agent.tools.advice import without_advice
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.downloads import is_address, refuse_withheld
from gaia_agent.tools.sources.files import screen_text
from gaia_agent.tools.sources.recordings import (
    is_video_address,
    locate_recording,
    time_budget,
    video_speech,
)
from gaia_agent.tools.tool import ToolResult, tool
from gaia_agent.web.video.videos import plain_address

if TYPE_CHECKING:
    from gaia_agent.media.video.frames import Frame

_CLOSER = "For a closer look, watch again with a start and an end."


@tool(
    signature="watch(source, question) a video",
    evidence="observed",
    offered=lambda services: installed("av") or services.models.has("gemini"),
)
async def watch(
    context: ToolContext,
    source: Annotated[str, "File name or URL"],
    question: Annotated[str, "What you want to know from it"],
    start: Annotated[str | None, "From this time, m:ss"] = None,
    end: Annotated[str | None, "Up to this time, m:ss"] = None,
) -> ToolResult:
    """Ask what a video shows. Watch the whole first, then short ranges for counts and details."""
    span = TimeRange.parse(start, end)
    if is_video_address(source):
        path, name, url = None, "", plain_address(source)
        refuse_withheld(context, url)
    else:
        path, name, url = await locate_recording(context, source, "picture")
        span = await _check_span(context, path, span) if installed("av") else span
    return screen_text(context, await _answer(context, source, path, question, span), url, name)


async def _answer(
    context: ToolContext, source: str, path: Path | None, question: str, span: TimeRange
) -> str:
    """`path` is None for a YouTube video, which is downloaded only if Gemini cannot take it."""
    media = context.services.media
    failure = ""
    if context.services.models.has("gemini") and (path is None or media.video.fits_gemini(path)):
        try:
            video = path or plain_address(source)
            answer = await media.video.ask_gemini(video, question, span, context.meter)
            return f"{answer}\n\nGemini watched {span}. {_CLOSER}"
        except ToolError as error:
            failure = f"{error}\n"
    try:
        path = path or (await locate_recording(context, source, "picture")).path
        span = await _check_span(context, path, span)
        return failure + await _from_frames(context, source, path, question, span)
    except ToolError as error:
        raise ToolError(" ".join(f"{failure}{error}".split())) from None


async def _check_span(context: ToolContext, path: Path, span: TimeRange) -> TimeRange:
    recording = await context.services.media.probe(path)
    if not recording.has_picture:
        raise ToolError(f"{path.name} holds only sound; use `listen`.")
    return span.within(recording.seconds, path.name)


async def _from_frames(
    context: ToolContext, source: str, path: Path, question: str, span: TimeRange
) -> str:
    media, meter = context.services.media, context.meter
    began = meter.worked
    sample = await media.video.sample(path, span, meter)
    speech = await _speech(context, source, path, span)
    try:
        media.require_vision()
        answer = await media.video.ask_frames(sample.frames, speech, question, meter)
    except ToolError as error:
        read = await _read_frames(
            context, sample.frames, began + (time_budget(context) or math.inf)
        )
        answer = "\n".join([str(error), "So what the frames show could not be judged.", *read])
    times = ", ".join(frame.when for frame in sample.frames)
    seen = " ".join([f"Frames of {span}: {times}.", *sample.notes, _CLOSER])
    notes = [without_advice(note, context.absent) for note in speech.notes]
    return "\n\n".join([answer, seen, replace(speech, notes=notes).shown])


async def _speech(context: ToolContext, source: str, path: Path, span: TimeRange) -> Transcript:
    """What is said. If that cannot be transcribed, the frames are still shown."""
    media, seconds = context.services.media, time_budget(context, 0.3)
    try:
        if is_video_address(source):
            return (await video_speech(context, source, span, seconds))[1]
        recording = await media.probe(path)
        if is_address(source) and not recording.has_sound:
            path = (await locate_recording(context, source, "sound")).path
        whole = span == TimeRange(0, recording.seconds)
        return await media.speech(path, TimeRange() if whole else span, context.meter, seconds)
    except ToolError as error:
        return Transcript([], untimed=f"(none: {without_advice(str(error), context.absent)})")


async def _read_frames(context: ToolContext, frames: "list[Frame]", deadline: float) -> list[str]:
    """With no vision model, what is left is the text on screen and when the picture changes."""
    media, meter = context.services.media, context.meter
    if not media.can_ocr:
        return []
    lines = ["Text on screen, by OCR:"]
    last: Frame | None = None
    for frame in frames:
        if meter.worked > deadline:
            return [*lines, f"Time ran short at {clock(frame.time, 2)}."]
        if last is None or frame.still != last.still:
            text = await media.ocr(frame.image)
            lines.append(f"{frame.caption}: {' / '.join(text.splitlines()) or '(no text)'}")
        last = frame
    return lines
