"""Finds the recording behind a source, and gets a YouTube video's transcript."""

import asyncio
import re
from pathlib import Path
from typing import NamedTuple

from gaia_agent.common.document import Document, Part
from gaia_agent.errors import ToolError
from gaia_agent.media.audio.transcript import Transcript
from gaia_agent.media.times import TimeRange
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.downloads import is_address, refuse_withheld
from gaia_agent.tools.sources.files import locate, origin
from gaia_agent.tools.sources.links import resolve_link
from gaia_agent.tools.sources.permission import permit_address
from gaia_agent.web.video.results import Track, VideoError
from gaia_agent.web.video.videos import Videos, plain_address, youtube_id

_FILE_ADDRESS = re.compile(
    r"[^?#]*\.(mp[34]|m4[av]|wav|flac|og[gav]|opus|aac|webm|mkv|mov|avi|mpe?g|gif)([?#].*)?", re.I
)


class LocatedFile(NamedTuple):
    """`name` is the file's in the workspace, if it is there; `url` is where it came from."""

    path: Path
    name: str = ""
    url: str = ""


def is_video_address(url: str) -> bool:
    return youtube_id(url) is not None


def time_budget(context: ToolContext, share: float = 0.8) -> float | None:
    """How long a transcript may take, so that a model gets part of it and not a time-out."""
    return None if context.page_chars is None else share * context.settings.limits.tool_seconds


async def locate_recording(context: ToolContext, source: str, track: Track) -> LocatedFile:
    """A workspace file, a file at an address, or the video that a page plays."""
    source = resolve_link(context, source)
    if is_video_address(source) or (is_address(source) and not _FILE_ADDRESS.fullmatch(source)):
        refuse_withheld(context, source)
        if not is_video_address(source):  # of which only the video's id is sent, to YouTube
            source = await permit_address(context, source)
        folder = context.workspace.private / "videos"
        path = await _videos(context).download(source, track, folder, context.meter)
        return LocatedFile(path, url=plain_address(source))
    name = await locate(context, source)
    path = await asyncio.to_thread(context.workspace.snapshot, name)
    return LocatedFile(path, name, origin(context, name))


async def read_video(context: ToolContext, url: str) -> Document:
    about, speech = await video_speech(context, url, TimeRange(), time_budget(context))
    document = speech.document(plain_address(url), "video")
    parts = [Part("", about), *document.parts] if about else document.parts
    return Document(document.name, document.kind, parts, document.notes)


async def video_speech(
    context: ToolContext, url: str, span: TimeRange, seconds: float | None
) -> tuple[str, Transcript]:
    """A YouTube video's details, and its captions or else what is heard in it."""
    refuse_withheld(context, url)
    try:
        about, speech = await _from_youtube(context, url, span, seconds)
    except VideoError as error:
        if error.fault == "removed":
            raise
        about, speech = "", await _from_other_services(context, plain_address(url), span, error)
    refuse_withheld(context, plain_address(url), f"{about}\n{speech.text}")
    context.note_given(about)
    return about, speech


async def _from_youtube(
    context: ToolContext, url: str, span: TimeRange, seconds: float | None
) -> tuple[str, Transcript]:
    about, caption_error = "", VideoError("no captions")
    try:
        captions = await _videos(context).captions(url)
    except VideoError as error:
        # The download would meet the same refusal, unless it can sign in.
        refused = error.fault in ("bot check", "restricted")
        if error.fault == "removed" or (refused and not context.settings.media.youtube.cookies):
            raise
        caption_error = error
    else:
        about = captions.about
        if captions.lines:
            made = " They are automatic and may have slips." if captions.automatic else ""
            note = f"YouTube's captions, in {captions.language}.{made}"
            return about, Transcript(captions.lines, [note]).within(span)
    try:
        path = (await locate_recording(context, url, "sound")).path
        heard = await context.services.media.speech(path, span, context.meter, seconds)
    except ToolError as error:
        if caption_error.fault != "no captions":
            raise caption_error from None
        cause = error.cause if isinstance(error, VideoError) else str(error)
        raise VideoError("no captions", f"nor could its sound be had: {cause}") from None
    note = "No captions could be had, so this is a transcript of the video's sound."
    return about, Transcript(heard.lines, [note, *heard.notes])


async def _from_other_services(
    context: ToolContext, url: str, span: TimeRange, refusal: VideoError
) -> Transcript:
    """Gemini and Tavily fetch from their own machines, which YouTube may treat better."""
    services, failures = context.services, []
    why = f"YouTube itself gave nothing ({refusal.fault})"
    if services.models.has("gemini"):
        try:
            text = await services.media.video.transcribe_address(url, span, context.meter)
            return Transcript([], [f"{why}, so Gemini transcribed the video."], untimed=text)
        except ToolError as error:
            failures.append(str(error))
    if services.web.can_extract:
        try:
            text = await context.web.extract(url)
            note = f"{why}. This is Tavily's extract of the page, which may lack the transcript."
            return Transcript([], [note], untimed=text)
        except ToolError as error:
            failures.append(str(error))
    raise ToolError(" ".join([str(refusal), *failures]))


def _videos(context: ToolContext) -> Videos:
    return Videos(context.web, context.settings)
