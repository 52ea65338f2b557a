"""Tick boxes and radio buttons that are drawn as shapes."""

import re

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.content import Content
from gaia_agent.readers.pdf.graphics import Shape

TICKED, EMPTY = "☒", "☐"

_SIDES = (5, 20)  # points
_MARK = re.compile(r"[xX✓✔✕✖✗✘×√●•■]")
_MOST_TICK_SEGMENTS = 30
_MOST_BOXES = 400  # more are the points of a plot


def with_tick_boxes(
    words: list[Box], content: Content, fields: list[Box], figures: list[Box]
) -> list[Box]:
    """The words, and one for each box. `fields` are a form's boxes, whose state is known."""
    small = [
        s for s in content.graphics.shapes if max(s.box.height, s.box.width) <= _SIDES[1] * 1.3
    ]
    frames = [s for s in small if _is_square(s) and not any(f.holds(s.box) for f in figures)]
    frames = frames if len(frames) <= _MOST_BOXES else []
    frames = [frame for frame in frames if not _is_in_pattern(frame, frames)]
    boxes = fields.copy()
    for frame in sorted(frames, key=lambda shape: -shape.box.width):
        box = frame.box
        if any(other.holds(box) for other in boxes) or not _is_labelled(box, words):
            continue
        written = [word for word in words if box.holds(word) or word.holds(box)]
        if not all(_MARK.fullmatch(word.text) for word in written):
            continue
        drawn = [s for s in small if box.holds(s.box) and _is_mark(s, frame)]
        if sum(shape.segments for shape in drawn) > _MOST_TICK_SEGMENTS:  # a letter, or an icon
            continue
        outlined = frame.stroked or any(_is_inner_edge(other, frame) for other in frames)
        if not outlined:  # a bullet, a cell's shading or a logo, unless it has a tick
            drawn = [s for s in drawn if s.slanted]
        if written or drawn or (outlined and not (frame.stroked and frame.dark)):
            boxes.append(Box(*box.edges, TICKED if written or drawn else EMPTY))
    if not boxes:
        return words
    words = [w for w in words if not (_MARK.fullmatch(w.text) and any(b.holds(w) for b in boxes))]
    return with_inline(words, boxes)


def with_inline(words: list[Box], boxes: list[Box]) -> list[Box]:
    """The words, with each box placed next to the nearest word on its line."""
    words = words.copy()
    for box in boxes:
        line = [(index, word) for index, word in enumerate(words) if word.level_with(box)]
        index, beside = min(line, key=lambda own: _distance(box, own[1]), default=(0, box))
        box.order = beside.order
        words.insert(index + (beside.x < box.x), box)
    return words


def _is_square(shape: Shape) -> bool:
    width, height = shape.box.width, shape.box.height
    return shape.is_frame and _SIDES[0] <= width <= _SIDES[1] and abs(width - height) < 0.15 * width


def _is_in_pattern(frame: Shape, frames: list[Shape]) -> bool:
    """Whether it has a neighbour at its side with no room for a label, as in a logo or a grid."""
    box = frame.box
    return any(
        other.box.level_with(box)
        and not other.box.holds(box)
        and other.box.overlap(box.left, box.right) > -0.4 * box.width
        for other in frames
    )


def _is_inner_edge(shape: Shape, frame: Shape) -> bool:
    """A border may be drawn as a dark square with a slightly smaller hole in it."""
    inset = frame.box.width - shape.box.width
    is_hole = shape.path is frame.path or not shape.dark
    return (
        frame.box.holds(shape.box)
        and 0.3 < inset < 0.3 * frame.box.width
        and is_hole
        and min(frame.fill) < 240
    )


def _is_mark(shape: Shape, frame: Shape) -> bool:
    """Whether a shape is a tick, and not the frame's own border or background."""
    if not shape.closed:
        return min(shape.box.width, shape.box.height) > 0.25 * frame.box.width and shape.slanted
    inner = shape.box.width < 0.8 * frame.box.width or not _is_square(shape)
    is_speck = max(shape.box.width, shape.box.height) < 0.2 * frame.box.width  # the dot of an i
    return inner and not is_speck and shape.filled and (shape.dark or frame.dark)


def _distance(box: Box, word: Box) -> float:
    return word.left - box.right if word.x > box.x else 1.5 * (box.left - word.right)


def _is_labelled(box: Box, words: list[Box]) -> bool:
    """Whether words stand on its line, which a point in a plot has only by chance."""
    return any(abs(word.y - box.y) < box.height / 2 and word.text[0].isalpha() for word in words)
