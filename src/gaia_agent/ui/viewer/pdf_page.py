"""Draws one page of a PDF, and finds where its characters lie. It runs in a reader's worker."""

import ctypes
import io
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from gaia_agent.readers.input_file import InputFile
from gaia_agent.readers.pdf.read import open_pdf

DRAW_PAGE = f"{__name__}:draw_page"
_LONG_SIDE = 1800  # pixels


class Rectangle(NamedTuple):
    """In the pixels of the drawn page."""

    left: int
    top: int
    right: int
    bottom: int


class DrawnPage(NamedTuple):
    number: int
    page_count: int
    jpeg: bytes
    width: int
    height: int
    text: str
    boxes: list[Rectangle]  # one for each character of the text

    def rectangles(self, start: int, end: int) -> list[Rectangle]:
        """Covers these characters, joining those that stand side by side."""
        joined: list[Rectangle] = []
        previous = None
        for character, box in zip(self.text[start:end], self.boxes[start:end], strict=True):
            if character.isspace():
                continue
            if previous and _are_neighbours(previous, box):
                last = joined[-1]
                joined[-1] = Rectangle(*map(min, last[:2], box[:2]), *map(max, last[2:], box[2:]))
            else:
                joined.append(box)
            previous = box
        return joined


def draw_page(source: InputFile) -> DrawnPage:
    """A page past the end gives the last."""
    with closing(open_pdf(source)) as pdf:
        number = min(max(source.pages[0], 1), len(pdf))
        page = pdf[number - 1]
        picture = page.render(scale=_LONG_SIDE / max(page.get_size())).to_pil().convert("RGB")
        jpeg = io.BytesIO()
        picture.save(jpeg, "JPEG", quality=88)
        characters = page.get_textpage()
        indexes = range(characters.count_chars())
        codes = (raw.FPDFText_GetUnicode(characters, index) for index in indexes)
        text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
        boxes = [
            _to_pixels(page, picture.size, characters.get_charbox(index, loose=True))
            for index in indexes
        ]
        return DrawnPage(
            number, len(pdf), jpeg.getvalue(), picture.width, picture.height, text, boxes
        )


def _to_pixels(page: Any, size: tuple[int, int], box: tuple[float, ...]) -> Rectangle:
    """pdfium takes the page's rotation and crop into account."""
    xs, ys = [], []
    for corner in (box[:2], box[2:]):
        x, y = ctypes.c_int(), ctypes.c_int()
        raw.FPDF_PageToDevice(page, 0, 0, *size, 0, *corner, x, y)
        xs.append(x.value)
        ys.append(y.value)
    return Rectangle(min(xs), min(ys), max(xs), max(ys))


def _are_neighbours(first: Rectangle, second: Rectangle) -> bool:
    """Whether two characters follow one another in a line, which may run across or down."""
    size = max(first.bottom - first.top, first.right - first.left)
    gap_across = max(first.left, second.left) - min(first.right, second.right)
    gap_down = max(first.top, second.top) - min(first.bottom, second.bottom)
    return min(gap_across, gap_down) < -size / 3 and max(gap_across, gap_down) < size
