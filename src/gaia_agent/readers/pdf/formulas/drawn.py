"""Office and web pages draw a formula's tall brackets and roots as shapes, which have no text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.formulas.terms import AXIS, Term
from gaia_agent.readers.pdf.graphics import Graphics, Point, Shape
from gaia_agent.readers.pdf.text.letters import Letters

_SEGMENTS = range(8, 100)
_MOST_SHAPES = 300  # more are a plot's


class DrawnSign(NamedTuple):
    term: Term  # it counts as part of the nearest word
    bar: Box | None  # of a root


def find_drawn_signs(
    words: Sequence[Box], letters: Letters, graphics: Graphics
) -> Iterator[DrawnSign]:
    shapes = [s for s in graphics.shapes if s.filled and s.segments in _SEGMENTS]
    for shape in shapes if len(shapes) < _MOST_SHAPES else ():
        box = shape.box
        is_narrow = box.height > 2.2 * box.width
        corners = graphics.corners(shape) if is_narrow or shape.slanted else []
        if not is_narrow and not _is_root(corners, box):
            continue
        level = (word for word in words if box.top < word.y < box.bottom)
        word = max(level, key=lambda word: word.overlap(box.left, box.right), default=None)
        if not word or word.overlap(box.left, box.right) < -1.5 * word.height:
            continue
        size = max(letters.size(word.order), min(box.height, word.height) / 1.2)
        if box.height < 0.7 * size or not letters.is_mathematical(word.order):
            continue
        if is_narrow:
            sign, left, right = _name(shape, corners), box.left - size / 15, box.right + size / 15
            bar = None
        else:
            sign, left = "√", box.left
            right = min(x for x, y in corners if y < box.top + size / 8)
            bar = Box(right, box.top, box.right, box.top + size / 20)
        place = left, right, box.top, box.bottom, box.y + AXIS * size, size
        yield DrawnSign(Term(sign, *place, word.order, word.order, [word], sign, built=True), bar)


def _is_root(corners: list[Point], box: Box) -> bool:
    """Whether its foot is on the left, and it has nothing but a top edge to the right of that."""
    if not corners:
        return False
    foot = max(corners, key=lambda corner: corner[1])[0]
    right = [y for x, y in corners if x > min(2.3 * foot - 1.3 * box.left, box.right - 1)]
    return box.left + 1 < foot < box.x and bool(right) and max(right) < box.top + box.height / 6


def _name(shape: Shape, corners: list[Point]) -> str:
    box = shape.box
    if not shape.slanted:  # its inner edge lies on the side of its back
        edges = sorted({round(x, 1) for x, _ in corners})
        return "[" if edges[len(edges) // 2] < box.x else "]"
    is_opening = min(corners, key=lambda corner: corner[1])[0] > box.x
    # Only the middle of a brace reaches as far back as its box does.
    back = box.left if is_opening else box.right
    upper = (abs(x - back) for x, y in corners if y < box.top + 0.42 * box.height)
    pair = "{}" if min(upper, default=0) > 0.27 * box.width else "()"
    return pair[0] if is_opening else pair[1]
