"""The `listen` tool."""

from pathlib import Path
from typing import Annotated

from gaia_agent.errors import ToolError, installed
from gaia_agent.media.listening import beyond_words
from gaia_agent.media.times import Span
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.fetching import is_address, refuse_withheld
from gaia_agent.tools.tool import Result, tool
from gaia_agent.tools.video import is_video_address, locate_recording, patience, video_speech
from gaia_agent.web.video import plain_address


@tool(offered=lambda services: installed("av", "faster_whisper"))
async def listen(
    context: ToolContext,
    source: Annotated[str, "File or URL"],
    question: str,
    start: Annotated[str | None, "m:ss"] = None,
    end: str | None = None,
    sound: Annotated[bool | None, "True if words are not enough: music, animals, voices"] = None,
) -> Result:
    """Hear a recording or video. Gives its transcript, and judges the sound itself if needed."""
    span, on_youtube = Span.parse(start, end), is_video_address(source)
    wanted = beyond_words(question) if sound is None else sound
    seconds = patience(context, 0.5 if wanted else 0.8)
    path = None if on_youtube else await locate_recording(context, source, "sound")
    if path and not (await context.services.media.probe(path)).has_sound:
        raise ToolError(f"{path.name} has no sound track; use `watch` for what it shows.")
    if path:
        speech = await context.services.media.speech(path, span, context.meter, seconds)
    else:
        _, speech = await video_speech(context, source, span, seconds)
    sections = ["\n".join([*speech.notes, "Transcript:", speech.text])]
    if wanted or (sound is None and speech.only_noise):
        try:
            sections.insert(0, await _judge(context, source, path, span, question))
        except ToolError as error:
            sections.insert(0, f"The sound itself was not judged, only its words. {error}")
    text = "\n\n".join(sections)
    if from_web := on_youtube or is_address(source):
        refuse_withheld(context, source, text)
    return Result(text, source=source, material=from_web)


async def _judge(
    context: ToolContext, source: str, path: Path | None, span: Span, question: str
) -> str:
    services = context.services
    if path is None and services.models.has("gemini"):
        address = plain_address(source)
        answer = await services.media.watcher.ask_gemini(address, question, span, context.meter)
    elif services.models.has("audio"):
        path = path or await locate_recording(context, source, "sound")
        answer = await services.media.ask_audio(path, span, question, context.meter)
    else:
        raise ToolError("No audio model is configured; a Gemini or OpenAI key gives one.")
    return f"From the sound itself: {answer}"
