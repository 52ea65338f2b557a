"""Opens a source as a picture: an image file, a page, a slide or an embedded picture."""

import asyncio
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from gaia_agent.errors import ToolError
from gaia_agent.media.image.pictures import count_pages, enlarge_region, load_picture, shrink_to_fit
from gaia_agent.readers.input_file import InputFile
from gaia_agent.readers.libreoffice import convert, find_program
from gaia_agent.readers.open_file import OpenFile
from gaia_agent.tools.context import ToolContext

_SLIDES = ("pptx", "ppt", "odp")
_PRINTABLE = (*_SLIDES, "docx", "doc", "odt", "rtf", "xlsx", "xls", "ods")
# Hidden slides are kept so that the numbers match those of `read`.
_SLIDES_TO_PDF = 'pdf:impress_pdf_Export:{"ExportHiddenSlides":{"type":"boolean","value":"true"}}'
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".avif")


@dataclass(frozen=True)
class SourcePicture:
    """`label` says what the picture is, and `name` is its file if it has one to itself.

    `page` is the page or slide that it shows, by the number that `read` gives it.
    """

    image: Image.Image
    label: str
    name: str = ""
    page: int | None = None
    unit: str = "page"


@dataclass(frozen=True)
class PageRange:
    """Small pictures of some of a file's `total` pages, by number."""

    images: dict[int, Image.Image]
    total: int
    unit: str


async def open_picture(context: ToolContext, name: str, page: int | None = None) -> SourcePicture:
    """`name` is a workspace file."""
    # A page is drawn without its text, which may be slow to lay out.
    file = await context.services.readers.open(context.workspace, name, pages=())
    path = await asyncio.to_thread(context.workspace.snapshot, name)
    number = 1 if page is None else page
    if file.kind == "picture":
        return await _from_file(context, name, path, number)
    if file.kind in ("audio", "video"):
        raise ToolError(f"{name} is a recording; `watch` shows it; `listen` hears it.")
    if file.kind == "pdf":
        image = await _run(context, "draw_large", file, name, path, number)
        return SourcePicture(image, f"{name}, page {number}", page=number)
    slides = file.kind in _SLIDES
    office = find_program(context.settings.readers.libreoffice) if file.kind in _PRINTABLE else None
    inside = await _pictures_inside(file, number if slides else None)
    if office and (slides or page is not None or not inside):
        pdf = await _print_to_pdf(office, path, file.kind)
        image = await _run(context, "draw_large", file, name, pdf, number)
        unit = _unit(file)
        return SourcePicture(image, f"{name}, {unit} {number}", page=number, unit=unit)
    return await _only_picture(context, name, file.kind, inside, paged=page is not None or slides)


async def open_pages(
    context: ToolContext, name: str, numbers: range, region: Sequence[float] | None
) -> PageRange:
    """Those of the pages that the file has, each cut to `region` if one is given."""
    settings = context.settings
    file = await context.services.readers.open(context.workspace, name, pages=())
    path = await asyncio.to_thread(context.workspace.snapshot, name)
    if file.kind == "picture":
        total, _ = await asyncio.to_thread(count_pages, path, settings)
    else:
        path = await _as_pdf(context, file, name, path)
        total = await _run(context, "count_pages", file, name, path)
    if numbers.start > total:
        raise ToolError(f"{name} has no {_unit(file)} {numbers.start}; the last is {total}.")
    images = {}
    for number in range(numbers.start, min(numbers.stop, total + 1)):
        if file.kind == "picture":
            image = await asyncio.to_thread(load_picture, path, settings, number)
        else:
            draw = "draw_large" if region else "draw_small"
            image = await _run(context, draw, file, name, path, number)
        if region:
            image = await asyncio.to_thread(enlarge_region, image, region, settings)
        images[number] = await asyncio.to_thread(
            shrink_to_fit, image, settings.media.pictures.max_side
        )
    return PageRange(images, total, _unit(file))


def _unit(file: OpenFile) -> str:
    if file.kind in _SLIDES:
        return "slide"
    return "printed page" if file.kind in _PRINTABLE else "page"


async def _as_pdf(context: ToolContext, file: OpenFile, name: str, path: Path) -> Path:
    if file.kind == "pdf":
        return path
    if file.kind not in _PRINTABLE:
        raise ToolError(f"{name} ({file.kind}) has no pages to draw; leave out page.")
    if not (office := find_program(context.settings.readers.libreoffice)):
        raise ToolError(f"Drawing the pages of {name} needs LibreOffice; use `read`.")
    return await _print_to_pdf(office, path, file.kind)


async def _from_file(context: ToolContext, name: str, path: Path, page: int) -> SourcePicture:
    image = await asyncio.to_thread(load_picture, path, context.settings, page)
    count, _ = await asyncio.to_thread(count_pages, path, context.settings)
    if count > 1:
        return SourcePicture(image, f"{name}, page or frame {page} of {count}", page=page)
    return SourcePicture(image, name, name)


async def _print_to_pdf(office: str, path: Path, kind: str) -> Path:
    """An office document as a PDF, kept beside its private copy for the next page."""
    pdf = path.with_name(f"{path.name}.pdf")
    if not pdf.exists():
        with tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as scratch:
            target = _SLIDES_TO_PDF if kind in _SLIDES else "pdf"
            if not (made := await convert(office, path, kind, target, Path(scratch))):
                raise ToolError(f"LibreOffice could not draw {path.name}; use `read`.")
            made.replace(pdf)
    return pdf


async def _run(
    context: ToolContext, function: str, file: OpenFile, name: str, pdf: Path, page: int = 1
) -> Any:
    """Calls a function of `readers.page_pictures` in a worker."""
    readers, workspace = context.services.readers, context.workspace
    source = InputFile(pdf, name, readers.settings, workspace.private, file.password, pages=[page])
    return await readers.run(f"gaia_agent.readers.page_pictures:{function}", source, workspace)


async def _pictures_inside(file: OpenFile, slide: int | None) -> list[str]:
    """The files that the reader unpacked, in the order in which its text names them."""
    document = await file.whole(None)
    count = sum(not part.aside for part in document.parts)
    if slide is not None and not 1 <= slide <= count:
        raise ToolError(f"{document.name} has no slide {slide}; the last is {count}.")
    text = document.text if slide is None else document.parts[slide - 1].text
    names = (name for name in file.files if name.lower().endswith(_PICTURE_SUFFIXES))
    return sorted((name for name in names if name in text), key=text.find)


async def _only_picture(
    context: ToolContext, name: str, kind: str, inside: list[str], *, paged: bool
) -> SourcePicture:
    undrawn = " (drawing a page needs LibreOffice)" if paged and kind in _PRINTABLE else ""
    if len(inside) == 1:
        picture = await open_picture(context, inside[0])
        return SourcePicture(
            picture.image, f"{inside[0]}, a picture in {name}{undrawn}", picture.name
        )
    if inside:
        more = f" and {len(inside) - 30} more, which `read` names" if len(inside) > 30 else ""
        listed = ", ".join(inside[:30])
        raise ToolError(f"{name} has several pictures{undrawn}; give one of: {listed}{more}.")
    if kind == "html":
        raise ToolError(f"{name} is a web page; give a picture's own address, or a screenshot.")
    raise ToolError(f"{name} ({kind}) is not a picture and holds none{undrawn}; use `read`.")
