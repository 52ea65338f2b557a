"""Word and PowerPoint draw a formula's brackets and roots as shapes, which have no text."""

import re
from collections.abc import Iterator, Sequence

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.formulas.terms import AXIS, Term
from gaia_agent.readers.pdf.graphics import Graphics, Shape
from gaia_agent.readers.pdf.text.letters import Letters

MATHS_LETTER = re.compile("[\U0001d400-\U0001d7ff]")

_MOST_SEGMENTS = 80
_FEWEST_IN_BRACE = 40  # segments


def find_brackets(words: Sequence[Box], letters: Letters, graphics: Graphics) -> Iterator[Term]:
    """Each counts as part of the nearest of these words."""
    for shape in graphics.shapes:
        box = shape.box
        if not (shape.filled and 7 < shape.segments < _MOST_SEGMENTS):
            continue
        if box.height < 2.2 * box.width:
            continue
        level = (word for word in words if box.top < word.y < box.bottom)
        word = max(level, key=lambda word: word.overlap(box.left, box.right), default=None)
        if not word or word.overlap(box.left, box.right) < -1.5 * word.height:
            continue
        size = max(letters.size(word.order), min(box.height, word.height) / 1.2)
        if box.height > 0.7 * size and "math" in letters.font(word.order).lower():
            sign, baseline = _name(shape, graphics), box.y + AXIS * size
            left, right = box.left - size / 15, box.right + size / 15
            place = left, right, box.top, box.bottom, baseline, size
            yield Term(sign, *place, word.order, word.order, [word], sign, built=True)


def has_root(words: Sequence[Box], graphics: Graphics) -> bool:
    """Whether a thin shape of a few straight lines lies around a formula's letter."""
    letters = [word for word in words if MATHS_LETTER.search(word.text)]
    for shape in graphics.shapes:
        if shape.filled and shape.slanted and 8 < shape.segments < 17:
            corners = graphics.corners(shape)
            pairs = zip(corners, [*corners[1:], corners[0]], strict=True)
            area = abs(sum(a[0] * b[1] - b[0] * a[1] for a, b in pairs)) / 2
            if area < shape.box.width * shape.box.height / 4 and any(map(shape.box.holds, letters)):
                return True
    return False


def _name(shape: Shape, graphics: Graphics) -> str:
    corners, middle = graphics.corners(shape), shape.box.x
    if not shape.slanted:  # its inner edge lies on the side of its back
        edges = sorted({round(x, 1) for x, _ in corners})
        return "[" if edges[len(edges) // 2] < middle else "]"
    is_opening = min(corners, key=lambda corner: corner[1])[0] > middle
    pair = "{}" if shape.segments >= _FEWEST_IN_BRACE else "()"
    return pair[0] if is_opening else pair[1]
