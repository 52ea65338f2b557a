"""A list's bullets that are drawn as shapes, as a browser prints them."""

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.graphics import Shape

_SIDES = (1.5, 8)  # points
_MOST_DOTS = 120  # more are the points of a plot


def drawn_bullets(shapes: list[Shape], words: list[Box], figures: list[Box]) -> list[Box]:
    """A word for each small dot or square that stands just before the first word of a line."""
    dots = [shape.box for shape in shapes if _is_dot(shape)]
    if len(dots) > _MOST_DOTS:
        return []
    bullets: list[Box] = []
    for dot in dots:
        if any(box.holds(dot) for box in (*figures, *bullets)):
            continue
        level = [word for word in words if abs(word.y - dot.y) < word.height / 3]
        first = min((w for w in level if w.right > dot.left), key=lambda w: w.left, default=None)
        if not first or not 0 < first.left - dot.right < 2 * first.height:
            continue
        is_first = not any(0 < dot.x - word.right < first.height for word in level)
        if is_first and dot.height < 0.55 * first.height:
            bullets.append(Box(dot.left, first.top, dot.right, first.bottom, "•"))
    return bullets


def _is_dot(shape: Shape) -> bool:
    width, height = shape.box.width, shape.box.height
    is_round = abs(width - height) < 0.15 * width
    return _SIDES[0] < width < _SIDES[1] and is_round and shape.closed and shape.fullness > 0.7
