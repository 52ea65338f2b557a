"""The `look` tool."""

import asyncio
import hashlib
import json
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Annotated

from gaia_agent.errors import ToolError
from gaia_agent.tools.context import ToolContext, withhold_nothing
from gaia_agent.tools.sources.files import locate, origin, screened
from gaia_agent.tools.tool import ToolResult, tool
from gaia_agent.util.atomic import write_atomically

if TYPE_CHECKING:
    from PIL import Image

_SHOWN = "The picture follows. Write down what it shows, since older pictures are dropped."


@tool(
    evidence="observed", offered=lambda services: services.media.can_ocr or services.media.can_see
)
async def look(
    context: ToolContext,
    source: Annotated[str, "File name or URL"],
    question: Annotated[str, "What you want to know from it"],
    page: Annotated[int | None, "Page or slide number, from 1"] = None,
    region: Annotated[
        list[float] | None,
        "Zoom in on [left, top, right, bottom], each from 0 to 1",
    ] = None,
) -> ToolResult:
    """Look at a picture, a screenshot, a PDF page or a slide."""
    from gaia_agent.media.image.pictures import enlarged_region
    from gaia_agent.tools.sources.pictures import open_picture

    name = await locate(context, source)
    picked = await open_picture(context, name, page)
    image, label = picked.image, f"{picked.label} ({picked.image.width}x{picked.image.height})"
    if region:
        image = await asyncio.to_thread(enlarged_region, image, region, context.settings)
        label += f", region {', '.join(f'{edge:g}' for edge in region)}"
    url = origin(context, name)
    if await _can_show(context, image, url, name):
        text = f"{label}\n{_SHOWN}{_size_note(context, image)}"
        file = await asyncio.to_thread(_store, context, image, name)
        result = ToolResult(text, source=url or name, material=bool(url), shown_picture=file)
    else:
        result = screened(context, f"{label}\n{await _answer(context, image, question)}", url, name)
    shown = picked.name if picked.name and not region else await _save(context, name, image)
    return replace(result, pictures=[shown])


async def _can_show(context: ToolContext, image: "Image.Image", url: str, name: str) -> bool:
    """Code takes only text. A picture that could leak an answer must be screened as text first."""
    if not context.sees or context.page_chars is None:
        return False
    if not url or context.withholds is withhold_nothing:
        return True
    media = context.services.media
    if media.can_ocr:
        screened(context, await media.ocr(image), url, name)
    return media.can_ocr


def _store(context: ToolContext, image: "Image.Image", name: str) -> str:
    """Keeps the image block where code cannot change it, and out of the checkpoints."""
    from gaia_agent.media.image.pictures import picture_block

    block = json.dumps(picture_block(image, name, context.settings)).encode()
    file = f"picture-{hashlib.sha256(block).hexdigest()[:16]}.json"
    write_atomically(context.workspace.private / file, block)
    return file


async def _answer(context: ToolContext, image: "Image.Image", question: str) -> str:
    media = context.services.media
    try:
        answer = await media.ask_vision([image], question, context.meter)
    except ToolError as error:
        if not media.can_ocr:
            raise
        text = await media.ocr(image)
        found = f"Its text, by OCR:\n{text}" if text else "OCR found no text in it."
        return f"{error}\nSo objects, colours, shapes and positions could not be judged. {found}"
    return answer + _size_note(context, image)


def _size_note(context: ToolContext, image: "Image.Image") -> str:
    is_large = max(image.size) > 2 * context.settings.media.pictures.max_side
    return "\n[It was shown much reduced; give a region to see detail.]" * is_large


async def _save(context: ToolContext, name: str, image: "Image.Image") -> str:
    """Saves what was looked at, for the user to see too."""
    from gaia_agent.media.image.pictures import fitted, to_bytes

    def save() -> str:
        data = to_bytes(fitted(image, context.settings.media.pictures.max_side), "JPEG", quality=90)
        return context.workspace.save(f"looked/{PurePosixPath(name).stem}.jpg", data)

    return await asyncio.to_thread(save)
