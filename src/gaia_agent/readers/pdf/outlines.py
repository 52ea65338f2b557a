"""Finds words that are drawn as shapes, of which the file has no text."""

from collections.abc import Iterable, Iterator
from statistics import median

from gaia_agent.layout.geometry import Box, around
from gaia_agent.readers.pdf.graphics import Shape

_HEIGHTS = (2, 80)  # points
_FEWEST_IN_LINE = 6  # different shapes; fewer are rather an ornament or a logo's initials


def find_letter_shapes(shapes: Iterable[Shape]) -> list[Shape]:
    return [
        shape
        for shape in shapes
        if shape.filled and shape.segments > 6
        if _HEIGHTS[0] < shape.box.height < _HEIGHTS[1] and shape.box.width < 2 * shape.box.height
    ]


def count_different(shapes: Iterable[Shape]) -> int:
    """Letters differ, while a chart's points are all alike."""
    return len({(round(2 * s.box.width), round(2 * s.box.height), s.segments) for s in shapes})


def find_outlined_words(shapes: Iterable[Shape], words: list[Box], page: Box) -> list[Box]:
    """The areas of such lines, with those that follow one another as one."""
    areas: list[Box] = []
    for run in _runs(find_letter_shapes(shapes)):
        if len({shape.segments for shape in run}) < _FEWEST_IN_LINE:
            continue
        line = around([shape.box for shape in run])
        if line.width < 4 * median(shape.box.height for shape in run):
            continue
        if sum(word.width for word in words if line.holds(word)) > line.width / 3:
            continue  # the file has these as text too
        if areas and _is_near(areas[-1], line):
            line = around([areas.pop(), line])
        areas.append(line)
    return [area for area in areas if not _is_logo(area, page)]


def _runs(letters: list[Shape]) -> Iterator[list[Shape]]:
    """Shapes that are drawn one after the other along a line. A letter's hole is a shape too."""
    run: list[Shape] = []
    tallest = 0.0
    for shape in letters:
        box, last = shape.box, run[-1].box if run else shape.box
        tallest = max(tallest, box.height)
        if abs(box.y - last.y) > 2 * tallest or box.overlap(last.left, last.right) < -3 * tallest:
            yield run
            run, tallest = [], box.height
        run.append(shape)
    if run:
        yield run


def _is_logo(area: Box, page: Box) -> bool:
    in_margin = not page.padded(0, -0.11 * page.height).holds(area)
    return in_margin and area.width < page.width / 4


def _is_near(area: Box, line: Box) -> bool:
    gap = max(line.top - area.bottom, area.top - line.bottom)
    return gap < 2 * line.height and area.overlap(line.left, line.right) > -4 * line.height
