"""The `look` tool."""

import asyncio
import hashlib
import json
import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Annotated

from gaia_agent.common.excerpt import Excerpt
from gaia_agent.errors import ToolError
from gaia_agent.tools.context import ToolContext, withhold_nothing
from gaia_agent.tools.sources.files import locate, origin, screen_text
from gaia_agent.tools.tool import ToolResult, tool
from gaia_agent.util.atomic import write_atomically

if TYPE_CHECKING:
    from PIL import Image

_SHOWN = "The picture follows. Write down what it shows, since older pictures are dropped."
_PAGES_ON_A_SHEET = 30  # with more, even headings are too small to read


@dataclass(frozen=True)
class _View:
    """One picture to look at, and what it was made from."""

    image: "Image.Image"
    label: str
    originals: list["Image.Image"]
    places: dict[int, str]  # such as `slide 2`, by page number
    span: str = ""  # of a contact sheet, such as `pages 1-12`
    file: str = ""  # in the workspace, if the picture is all of one


@tool(
    signature="look(source, question) at a picture",
    evidence="observed",
    offered=lambda services: services.media.can_ocr or services.media.can_see,
)
async def look(
    context: ToolContext,
    source: Annotated[str, "File or URL"],
    question: Annotated[str, "What to learn"],
    page: Annotated[str | None, "7, or 1-12 for a contact sheet"] = None,
    region: Annotated[list[float] | None, "Zoom: [left, top, right, bottom], 0 to 1"] = None,
) -> ToolResult:
    """See a picture, page or slide."""
    numbers = _parse_pages(page) if page else None
    name = await locate(context, source)
    if numbers and len(numbers) > 1:
        view = await _view_pages(context, name, numbers, region)
    else:
        view = await _view_picture(context, name, numbers.start if numbers else None, region)
    url = origin(context, name)
    if await _can_show(context, view, url, name):
        seen = ""
        text = f"{view.label}\n{_SHOWN}{_size_note(context, view.image)}"
        file = await asyncio.to_thread(_store, context, view.image, name)
        result = ToolResult(text, source=url or name, material=bool(url), shown_picture=file)
    else:
        seen, remarks = await _describe(context, view, question)
        result = screen_text(
            context, "\n".join(filter(None, (view.label, remarks, seen))), url, name
        )
    excerpt = Excerpt(seen, name, url, kind="observed")
    excerpts = [replace(excerpt, place=place, page=number) for number, place in view.places.items()]
    if seen and len(excerpts) > 1:  # the words are about the whole sheet
        excerpts = [replace(excerpt, place=view.span)]
    shown = view.file or await _save(context, name, view.image)
    return replace(result, pictures=[shown], excerpts=excerpts or [excerpt])


def _parse_pages(page: str) -> range:
    found = re.fullmatch(r"(\d{1,9})(?:[-\u2013](\d{1,9}))?", "".join(page.split()))
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise ToolError(f"Give page as a number from 1, or a range such as 3-9, not {page!r:.40}.")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


async def _view_picture(
    context: ToolContext, name: str, page: int | None, region: list[float] | None
) -> _View:
    from gaia_agent.media.image.pictures import enlarge_region
    from gaia_agent.tools.sources.pictures import open_picture

    picked = await open_picture(context, name, page)
    image = picked.image
    label = f"{picked.label} ({image.width}x{image.height}){_region_label(region)}"
    if region:
        image = await asyncio.to_thread(enlarge_region, image, region, context.settings)
    places = {picked.page: f"{picked.unit} {picked.page}"} if picked.page else {}
    return _View(image, label, [image], places, file="" if region else picked.name)


async def _view_pages(
    context: ToolContext, name: str, numbers: range, region: list[float] | None
) -> _View:
    from gaia_agent.media.image.contact_sheet import make_contact_sheet
    from gaia_agent.tools.sources.pictures import open_pages

    if not context.sees and not context.services.media.can_see:
        raise ToolError("No vision model is configured to see a contact sheet; use `read`.")
    pages = await open_pages(context, name, numbers[:_PAGES_ON_A_SHEET], region)
    side = context.settings.media.pictures.max_side
    sheet = await asyncio.to_thread(make_contact_sheet, pages.images, side)
    last, wanted = max(pages.images), min(numbers[-1], pages.total)
    span = f"{pages.unit}s {numbers.start}-{last}"
    label = f"{name}, {span} of {pages.total}{_region_label(region)}, each under its number."
    if last < wanted:
        label += f' Next: page="{last + 1}-{wanted}".'
    places = {number: f"{pages.unit} {number}" for number in pages.images}
    return _View(sheet, label, list(pages.images.values()), places, span)


def _region_label(region: list[float] | None) -> str:
    return f", region {', '.join(f'{edge:g}' for edge in region)}" if region else ""


async def _can_show(context: ToolContext, view: _View, url: str, name: str) -> bool:
    """Whether the caller may get the picture itself, and not a description.

    Code takes only text. A picture that could leak an answer is screened as text first.
    """
    if not context.sees or context.page_chars is None:
        return False
    if not url or context.withholds is withhold_nothing:
        return True
    media = context.services.media
    if not media.can_ocr:
        return False
    for image in view.originals:
        screen_text(context, await media.ocr(image), url, name)
    return True


def _store(context: ToolContext, image: "Image.Image", name: str) -> str:
    """Keeps the image block where code cannot change it, and out of the checkpoints."""
    from gaia_agent.media.image.pictures import picture_block

    block = json.dumps(picture_block(image, name, context.settings)).encode()
    file = f"picture-{hashlib.sha256(block).hexdigest()[:16]}.json"
    write_atomically(context.workspace.private / file, block)
    return file


async def _describe(context: ToolContext, view: _View, question: str) -> tuple[str, str]:
    """The vision model's answer, or else the picture's OCR text, and our remarks about it."""
    media = context.services.media
    try:
        answer = await media.ask_vision([view.image], question, context.meter)
    except ToolError as error:
        if not media.can_ocr or view.span:
            raise
        text = await media.ocr(view.image)
        found = "Its text, by OCR:" if text else "OCR found no text in it."
        unjudged = "So objects, colours, shapes and positions could not be judged."
        return text, f"{error}\n{unjudged} {found}"
    return answer, _size_note(context, view.image).strip()


def _size_note(context: ToolContext, image: "Image.Image") -> str:
    if max(image.size) > 2 * context.settings.media.pictures.max_side:
        return "\n[It was shown much reduced; give a region to see detail.]"
    return ""


async def _save(context: ToolContext, name: str, image: "Image.Image") -> str:
    """Saves what was looked at, for the user to see too."""
    from gaia_agent.media.image.pictures import shrink_to_fit, to_bytes

    def save() -> str:
        data = to_bytes(
            shrink_to_fit(image, context.settings.media.pictures.max_side), "JPEG", quality=90
        )
        return context.workspace.save(f"looked/{PurePosixPath(name).stem}.jpg", data)

    return await asyncio.to_thread(save)
