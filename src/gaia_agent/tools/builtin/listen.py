"""The `listen` tool."""

from pathlib import Path
from typing import Annotated

from gaia_agent.errors import ToolError, installed
from gaia_agent.media.audio.questions import needs_sound
from gaia_agent.media.times import TimeRange
from gaia_agent.tools.advice import without_advice
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.files import screen_text
from gaia_agent.tools.sources.recordings import (
    is_video_address,
    locate_recording,
    time_budget,
    video_speech,
)
from gaia_agent.tools.tool import ToolResult, tool
from gaia_agent.web.video.videos import plain_address


@tool(
    signature="listen(source, question)",
    evidence="observed",
    offered=lambda services: installed("av", "faster_whisper"),
)
async def listen(
    context: ToolContext,
    source: Annotated[str, "File name or URL"],
    question: Annotated[str, "What you want to know from it"],
    start: Annotated[str | None, "From this time, m:ss"] = None,
    end: Annotated[str | None, "Up to this time, m:ss"] = None,
    sound: Annotated[bool | None, "True if words are not enough: music, animals, voices"] = None,
) -> ToolResult:
    """Hear a recording or video. Gives its transcript, and judges the sound itself if needed."""
    span, media = TimeRange.parse(start, end), context.services.media
    wanted = needs_sound(question) if sound is None else sound
    seconds = time_budget(context, 0.5 if wanted else 0.8)
    if is_video_address(source):
        path, name, url = None, "", plain_address(source)
        _, speech = await video_speech(context, source, span, seconds)
    else:
        path, name, url = await locate_recording(context, source, "sound")
        if not (await media.probe(path)).has_sound:
            raise ToolError(f"{source} has no sound track; use `watch` for what it shows.")
        speech = await media.speech(path, span, context.meter, seconds)
    sections = [speech.shown]
    if wanted or (sound is None and speech.only_noise):
        try:
            sections.insert(0, await _ask_about_sound(context, source, path, span, question))
        except ToolError as error:
            cause = without_advice(str(error), context.absent)
            sections.insert(0, f"The sound itself was not judged, only its words. {cause}")
    return screen_text(context, "\n\n".join(sections), url, name)


async def _ask_about_sound(
    context: ToolContext, source: str, path: Path | None, span: TimeRange, question: str
) -> str:
    services = context.services
    if path is None and services.models.has("gemini"):
        address = plain_address(source)
        answer = await services.media.video.ask_gemini(address, question, span, context.meter)
    elif services.models.has("audio"):
        path = path or (await locate_recording(context, source, "sound")).path
        answer = await services.media.ask_audio(path, span, question, context.meter)
    else:
        raise ToolError("No audio model is configured; a Gemini or OpenAI key gives one.")
    return f"From the sound itself: {answer}"
