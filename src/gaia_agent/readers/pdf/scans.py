"""Decides which pages are read by OCR, and which parts of those are figures."""

from gaia_agent.common.document import PageFigure
from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.content import Content
from gaia_agent.readers.pdf.drawings import find_drawings
from gaia_agent.readers.pdf.outlines import count_different, find_letter_shapes

STAMP_CHARS = 200  # a scan may bear a stamp or a page number as real text
_FEWEST_OUTLINES = 60  # letters drawn as shapes; fewer are rather a logo
_LOGO_SHARE = 0.01  # of a page
_WHOLE_PAGE = 0.8


def is_scan(content: Content, words: list[Box]) -> bool:
    if not words:
        if content.graphics.pictures:  # a logo alone is no scan
            return picture_share(content) > _LOGO_SHARE or content.graphics.segments > 20
        return content.has_ink()  # letters may be shapes, or a pattern that fills one
    if len(content.text) >= STAMP_CHARS:
        return False
    return picture_share(content) > 0.5 or _has_outlined_words(content)


def _has_outlined_words(content: Content) -> bool:
    letters = find_letter_shapes(content.graphics.shapes)
    return len(letters) > max(_FEWEST_OUTLINES, len(content.text)) and count_different(letters) > 15


def picture_share(content: Content) -> float:
    """The share of the page that pictures take."""
    return sum(box.height * box.width for box, _ in content.graphics.pictures) / content.area


def find_scan_figures(content: Content, words: list[Box], number: int) -> list[PageFigure]:
    """The pictures and charts that stand on a page. A scan may have layers or strips instead."""
    if content.is_ocr_layer or (not words and picture_share(content) > _WHOLE_PAGE):
        return []

    def has_figure_size(box: Box) -> bool:
        return 2 * _LOGO_SHARE < box.width * box.height / content.area < _WHOLE_PAGE

    pictures = [box for box, _ in content.graphics.pictures if has_figure_size(box)]
    found = [("[picture]", box) for box in pictures if not _is_strip(box, pictures)]
    charts = (drawing.area for drawing in find_drawings(content, words) if drawing.is_chart)
    found += [("[vector drawing]", box) for box in charts if has_figure_size(box)]
    figures = []
    for name, box in found:
        region = content.region(box)
        mark = f"{name} {{any words in it follow; look page={number}, region={region}}}"
        figures.append(PageFigure(mark, region))
    return figures


def _is_strip(box: Box, pictures: list[Box]) -> bool:
    """Whether it is flush against another, as the pieces of one scan are."""
    return any(
        abs(box.left - other.left) + abs(box.right - other.right) < 1
        and min(abs(box.top - other.bottom), abs(box.bottom - other.top)) < 1
        for other in pictures
    )
