"""Finds the charts and diagrams that are drawn as shapes. Shading and frames are neither."""

import itertools
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gaia_agent.layout.geometry import Box, around, phrases
from gaia_agent.layout.rules import NEAR, Rules
from gaia_agent.layout.text import CAPTION, is_wordy
from gaia_agent.readers.pdf.content import Content
from gaia_agent.readers.pdf.graphics import Shape
from gaia_agent.readers.pdf.outlines import find_outlined_words

_LABEL_REACH = 24  # points
_GRID = 14  # points; shapes in neighbouring squares of this size are one drawing
_FEWEST_LINES = 10  # upright ones, in a drawing of straight lines alone
_ICON = 25  # points


class Drawing(NamedTuple):
    area: Box  # with its labels
    is_chart: bool  # it has curves, arrows or bars, and is surely no ornament of a table
    is_text: bool = False  # it is words that are drawn as shapes
    may_hide_words: bool = False  # some of its shapes are letters, or were too many to examine


def find_drawings(content: Content, words: list[Box]) -> list[Drawing]:
    centres = (
        sorted((word.y, word.x) for word in words if is_wordy(word.text))
        if content.graphics.shapes
        else []
    )

    def holds_words(box: Box) -> bool:
        level = centres[bisect(centres, (box.top,)) : bisect(centres, (box.bottom,))]
        return any(box.left <= x <= box.right for _, x in level)

    shapes = [
        shape
        for shape in content.graphics.shapes
        if shape.box.width * shape.box.height < 0.7 * content.area
        if _is_seen(shape) or shape.box.width < _ICON  # white letters stand on a dark ground
        if not (shape.closed and (shape.segments < 25 or shape.is_frame) and holds_words(shape.box))
    ]
    marks = {shape.box: shape for shape in shapes}
    found = []
    rules = content.graphics.rules
    may_draw = marks or sum(rule.height > rule.width for rule in rules) >= _FEWEST_LINES
    for group in _touching([*marks, *rules]) if may_draw else ():
        area, own = around(group), [marks[box] for box in group if box in marks]
        has_slope = any(not s.closed and s.slanted and s.box.width > _ICON for s in own)
        if min(area.width, area.height) <= (_ICON if has_slope else 40):
            continue
        inside = [word for word in words if area.holds(word)]
        density = sum(word.width * word.height for word in inside) / (area.width * area.height)
        blank = (
            [shape for shape in own if not any(map(shape.box.holds, inside))]
            if density < 0.1
            else []
        )
        seen = sum(map(_is_seen, blank))
        is_drawn = sum(shape.segments for shape in blank if shape.slanted) > 3 or seen > 2
        is_drawn = is_drawn or (density < 0.1 and _has_steps([b for b in group if b not in marks]))
        has_margin = area.left > content.page.left + 1 and area.right < content.page.right - 1
        is_chart = has_margin and density < 0.22 and (_has_curves(own, area) or _has_bars(own))
        if not is_drawn and density < 0.05 and _has_caption(area, words):
            is_drawn = is_chart = not any(area.holds(box) for box, _ in content.graphics.pictures)
        if is_drawn or is_chart:
            found.append(Drawing(_with_labels(area, words), is_chart))
    unread = [b for b in content.graphics.unread if not any(d.area.holds(b) for d in found)]
    if unread:
        found.append(Drawing(around(unread), is_chart=False))
    outlined = find_outlined_words(content.graphics.shapes, words, content.page)
    unnamed = [area for area in outlined if not any(own.area.holds(area) for own in found)]
    unsure = [*outlined, *content.graphics.unread]
    found = [own._replace(may_hide_words=any(map(own.area.holds, unsure))) for own in found]
    return found + [Drawing(area, is_chart=False, is_text=True) for area in unnamed]


def _is_seen(shape: Shape) -> bool:
    """A white rectangle is only a background."""
    return shape.slanted or shape.stroked or min(shape.fill) < 250


def _has_caption(area: Box, words: list[Box]) -> bool:
    """Whether a line just above or below calls it a figure."""
    near = area.padded(0, 2 * _LABEL_REACH)
    lines = phrases(word for word in words if near.top < word.y < near.bottom)
    return any(
        CAPTION.match(line.text) and not line.text.lower().startswith("tab")
        for line in lines
        if line.overlap(area.left, area.right) > 0
    )


def _has_curves(shapes: list[Shape], area: Box) -> bool:
    """Whether slanted lines, slices or points cross much of it. Ticks and icons do not."""
    slanted = [s for s in shapes if s.slanted and not (s.is_frame and s.box.width > _ICON)]
    if sum(shape.segments for shape in slanted) < 6:
        return False
    lines = [s.box for s in slanted if not s.closed or max(s.box.width, s.box.height) > _ICON]
    if not lines:
        return False
    extent = around(lines)
    return extent.width > 0.4 * area.width and extent.height > 0.15 * area.height


def _has_steps(lines: list[Box]) -> bool:
    """Whether many upright lines end in the open, as in a timing chart. A table's end on rules."""
    if sum(line.height > line.width for line in lines) < _FEWEST_LINES:
        return False
    rules = Rules(lines)

    def is_loose(x: float, y: float) -> bool:
        near = rules.between(y - NEAR, y + NEAR)
        return not any(rule.left - NEAR < x < rule.right + NEAR for rule in near)

    loose = sum(is_loose(r.top, r.left) or is_loose(r.top, r.right) for r in rules.vertical)
    return len(rules.horizontal) > 1 and loose >= max(_FEWEST_LINES, len(rules.vertical) / 2)


def _has_bars(shapes: list[Shape]) -> bool:
    """Whether bars of one thickness have many lengths. A table's cells line up instead."""
    bars = [
        shape.box
        for shape in shapes
        if shape.filled and not shape.slanted and min(shape.fill) < 250
    ]
    lying = [(box.height, box.top, box.left, box.right) for box in bars]
    standing = [(box.width, box.left, -box.bottom, -box.top) for box in bars]
    for own in (lying, standing):
        series: dict[tuple[int, int], set[tuple[int, int]]] = defaultdict(set)
        for thickness, lane, base, end in own:
            series[round(thickness), round(base)].add((round(lane), round(end)))
        for members in series.values():
            lanes, ends = map(set, zip(*members, strict=True))
            if len(lanes) > 2 and len(ends) > max(2, 0.6 * len(members)):
                return True
    return False


def _with_labels(area: Box, words: list[Box]) -> Box:
    near = area.padded(2 * _LABEL_REACH, _LABEL_REACH)
    level = (word for word in words if near.top < word.y < near.bottom)
    labels = (p for p in phrases(level) if near.holds(p) and p.text.count(" ") < 4)
    return around([area, *(p for p in labels if not CAPTION.match(p.text))])


def _touching(boxes: list[Box]) -> Iterator[list[Box]]:
    squares: dict[tuple[int, int], list[Box]] = {}
    covered = set()
    for box in boxes:
        left, top, right, bottom = (int(min(max(edge, -3000), 3000) // _GRID) for edge in box.edges)
        if (left, top, right, bottom) not in covered:
            covered.add((left, top, right, bottom))
            for square in itertools.product(range(left, right + 1), range(top, bottom + 1)):
                squares.setdefault(square, [])
        squares[left, top].append(box)
    while squares:
        square, group = squares.popitem()
        reached = [square]
        for x, y in reached:
            for near in itertools.product((x - 1, x, x + 1), (y - 1, y, y + 1)):
                if near in squares:
                    reached.append(near)
                    group += squares.pop(near)
        yield group
