"""Draws a PDF's pages as Pillow images. These functions run in a worker."""

from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
from PIL import Image

from gaia_agent.readers.input_file import InputFile, Unreadable
from gaia_agent.readers.pdf.read import open_pdf, watch_page

_MOST_PIXELS = 25_000_000
_ZOOM_SIDE = 3500  # 300 dots an inch on A4
_SMALL_SIDE = 1400  # two of these fill a contact sheet
_SMALLEST_SCAN = 600  # pixels; a smaller picture may be just the colour behind a finer mask
_DRAWING_TIME = 6  # as a multiple of the time for a page's layout


def draw_for_ocr(source: InputFile) -> Image.Image:
    """Draws one page at `readers.ocr_dpi`, or at its scan's own resolution if that is lower."""
    (number,) = source.pages
    with closing(open_pdf(source)) as pdf, watch_page(source, number, _DRAWING_TIME):
        page = pdf[number - 1]
        largest = (_MOST_PIXELS / (page.get_width() * page.get_height())) ** 0.5
        scale = min(source.settings.ocr_dpi / 72, largest)
        return _draw(page, min(scale, _scale_of_scan(page) or scale))


def draw_large(source: InputFile) -> Image.Image:
    """Draws one page with enough detail to zoom in on."""
    return _draw_to_fit(source, _ZOOM_SIDE)


def draw_small(source: InputFile) -> Image.Image:
    """Draws one page for a contact sheet."""
    return _draw_to_fit(source, _SMALL_SIDE)


def count_pages(source: InputFile) -> int:
    with closing(open_pdf(source)) as pdf:
        return len(pdf)


def _draw_to_fit(source: InputFile, side: int) -> Image.Image:
    (number,) = source.pages
    with closing(open_pdf(source)) as pdf, watch_page(source, number, _DRAWING_TIME):
        if not 1 <= number <= len(pdf):
            raise Unreadable(f"has no page {number}; the last is {len(pdf)}")
        page = pdf[number - 1]
        return _draw(page, side / max(page.get_size()))


def _draw(page: Any, scale: float) -> Image.Image:
    image: Image.Image = page.render(scale=scale).to_pil()
    return image.convert("RGB")


def _scale_of_scan(page: Any) -> float | None:
    """Pixels to the point, of a page that is a single picture. More would add no detail."""
    objects = list(page.get_objects(max_depth=1))
    if len(objects) != 1 or not isinstance(objects[0], pdfium.PdfImage):
        return None
    width, height = objects[0].get_px_size()
    matrix = objects[0].get_matrix()
    across, down = abs(complex(matrix.a, matrix.b)), abs(complex(matrix.c, matrix.d))
    if max(width, height) < _SMALLEST_SCAN or not across * down:
        return None
    return float(max(width / across, height / down))
