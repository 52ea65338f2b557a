"""What the first message shows of an attachment."""

import asyncio
from collections.abc import AsyncIterator
from typing import NamedTuple

from gaia_agent.readers.open_file import OpenFile
from gaia_agent.readers.preview import preview_text
from gaia_agent.tools.advice import without_advice
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.documents import tell_what_is_left_out

_SHORT_SCAN = 3  # pages
_SHORT_RECORDING = 60  # seconds


class Preview(NamedTuple):
    kind: str
    text: str


async def preview(context: ToolContext, name: str) -> Preview:
    """The start of an attachment, by local and quick means alone. It never raises."""
    chars = context.settings.context.preview_chars
    kind, text = "file", None
    try:
        async with asyncio.timeout(context.settings.readers.preview_seconds):
            file = await context.services.readers.open(context.workspace, name)
            kind = file.kind
            tell_what_is_left_out(context, file)
            # Each is better and slower than the one before, which stands if time runs out.
            async for better in _previews(context, file, name, chars):
                start, newline, ending = better.rpartition("\n")
                text = start + newline + without_advice(ending, context.absent)
    except TimeoutError:
        text = text or "(Too long for a preview; use read.)"[:chars]
    except Exception as error:  # the question goes on; `read` will tell the model more
        text = text or f"({without_advice(str(error), context.absent)})"[:chars]
    return Preview(kind, text or "")


async def _previews(
    context: ToolContext, file: OpenFile, name: str, chars: int
) -> AsyncIterator[str]:
    services = context.services
    if file.kind in ("audio", "video"):
        path = await asyncio.to_thread(context.workspace.snapshot, name)
        recording = await services.media.probe(path)
        yield str(recording)
        is_short = recording.has_sound and 0 < recording.seconds <= _SHORT_RECORDING
        if is_short and not services.models.has("transcriber"):  # which would cost money
            yield await preview_text(file, chars, context.meter)
    elif file.kind != "picture":
        yield await preview_text(file, chars)
        is_short = file.parsed.page_count <= _SHORT_SCAN
        if is_short and file.has_unread_pages and services.media.can_ocr:
            yield await preview_text(file, chars, context.meter)
