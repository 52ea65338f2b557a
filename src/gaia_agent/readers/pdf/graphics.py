"""What a page draws, in its order: rules, other shapes, pictures and pieces of text."""

import ctypes
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gaia_agent.layout.geometry import Box

_RULE_WIDTH = 3  # points; a filled shape that is thinner is a line
_MOST_SEGMENTS = 20_000  # more is a map or a plot, not a table
_MOST_UNREAD = 1000

Point = tuple[float, float]


class Shape(NamedTuple):
    """One outline of a path that is no rule."""

    box: Box
    points: list[Point]  # in PDF coordinates, with those that steer its curves
    closed: bool
    slanted: bool  # it has a curve or a diagonal
    filled: bool
    stroked: bool
    path: Any

    @property
    def segments(self) -> int:
        return len(self.points)

    @property
    def fill(self) -> list[int]:
        """Red, green and blue; white if it is not filled."""
        return colour(raw.FPDFPageObj_GetFillColor, self.path)[:3] if self.filled else [255] * 3

    @property
    def dark(self) -> bool:
        return min(self.fill) < 200

    @property
    def is_frame(self) -> bool:
        """Whether it is a rectangle, perhaps with round corners, or an oval."""
        if not self.closed or not self.slanted:
            return self.closed and self.segments < 7
        # A browser draws each round corner in many pieces.
        return 11 < self.segments < 25 or (25 <= self.segments < 150 and self.fullness > 0.9)

    @property
    def fullness(self) -> float:
        """The share of its bounding rectangle that it encloses."""
        xs, ys = zip(*self.points, strict=True)
        sides = itertools.pairwise([*self.points, self.points[0]])
        area = abs(sum(a[0] * b[1] - b[0] * a[1] for a, b in sides)) / 2
        return float(area / max((max(xs) - min(xs)) * (max(ys) - min(ys)), 0.01))

    @property
    def is_visible_frame(self) -> bool:
        return self.is_frame and (self.stroked or min(self.fill) < 250)


class TextObject(NamedTuple):
    handle: Any
    matrix: Any  # from its form's coordinates to the page's
    clip: Box | None
    order: int
    forms: tuple[Any, ...]  # that it lies in, from the outermost


class Graphics:
    """A box's `order` is its place among all that is drawn. What is clipped away is left out."""

    def __init__(self, page: Any, box: Callable[[float, float, float, float], Box]) -> None:
        """`box` makes a box of two corners in PDF coordinates."""
        self._page = page
        self._box = box
        self._area = box(*page.get_bbox())
        self._order = 0
        self._numbers = [ctypes.c_float() for _ in range(4)]  # for pdfium to fill
        self._upright_fills: dict[Box, Any] = {}
        self._clips: dict[tuple[int, int], Box] = {}
        self.rules: list[Box] = []
        self.dashes: list[Box] = []  # level strokes that are no wider than a letter
        self.shapes: list[Shape] = []
        self.pictures: list[tuple[Box, Any]] = []
        self.texts: list[TextObject] = []
        self.segments = 0
        self.unread: list[Box] = []  # where some of the paths lie that were too many to follow
        self._collect((), pdfium.PdfMatrix(), None)
        self._drop_slivers()

    def bounds(self, text: TextObject) -> Box:
        return self._bounds(text.handle, text.matrix if text.forms else None)

    def _bounds(self, item: Any, matrix: Any) -> Box:
        left, bottom, right, top = self._numbers
        raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
        edges = left.value, bottom.value, right.value, top.value
        return self._box(*matrix.on_rect(*edges)) if matrix else self._box(*edges)

    def corners(self, shape: Shape) -> list[Point]:
        """Its points on the upright page."""
        across, up = (self._box(x, y, x, y) for x, y in ((1, 0), (0, 1)))
        a, b, c, d = across.left, across.top, up.left, up.top
        return [(a * x + c * y, b * x + d * y) for x, y in shape.points]

    def baseline_changes(self) -> Iterator[Point]:
        """Where each text starts that is not on the baseline of the text before it."""
        own, level = raw.FS_MATRIX(), math.inf
        for text in self.texts:
            raw.FPDFPageObj_GetMatrix(text.handle, own)
            before, level = level, own.e if own.b else own.f
            if abs(level - before) > 0.01:
                x, y = text.matrix.on_point(own.e, own.f)
                start = self._box(x, y, x, y)
                yield start.left, start.top

    def _drop_slivers(self) -> None:
        """A narrow cell of a shaded row is no rule, though it is as thin as one."""
        if not self._upright_fills:
            return
        rows = {(round(s.box.top), round(s.box.bottom), *s.fill) for s in self.shapes if s.filled}
        slivers = set()
        for rule, path in self._upright_fills.items():
            fill = colour(raw.FPDFPageObj_GetFillColor, path)[:3]
            if sum(fill) > 550 and (round(rule.top), round(rule.bottom), *fill) in rows:
                slivers.add(rule)
        self.rules = [rule for rule in self.rules if rule not in slivers]

    def _collect(self, forms: tuple[Any, ...], outer: Any, outer_clip: Box | None) -> None:
        """The objects of the last of these forms, or else of the page."""
        if forms:
            parent, count, get = forms[-1], raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
        else:
            parent, count, get = self._page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject
        form = self._order
        for index in range(count(parent)):
            item = get(parent, index)
            kind = raw.FPDFPageObj_GetType(item)
            if kind == raw.FPDF_PAGEOBJ_PATH and self.segments > _MOST_SEGMENTS:
                self._skip(item, outer)
                continue
            self._order += 1
            paths = raw.FPDFPageObj_GetClipPath(item)
            is_clipped = raw.FPDFClipPath_CountPaths(paths) > 0
            clip = self._clip(paths, outer, form, outer_clip) if is_clipped else outer_clip
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.texts.append(TextObject(item, outer, clip, self._order, forms))
                continue
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(item, own)
            matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
            visible = _intersection(clip, self._area) if clip else self._area
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self._add_path(item, matrix, visible)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                if box := self._seen(self._box(*matrix.on_rect(0, 0, 1, 1)), visible):
                    image = pdfium.PdfObject(item, page=self._page, pdf=self._page.pdf)
                    self.pictures.append((box, image))
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                self._collect((*forms, item), matrix, clip)

    def _skip(self, path: Any, matrix: Any) -> None:
        if len(self.unread) < _MOST_UNREAD and raw.FPDFPath_CountSegments(path) > 6:
            box = self._bounds(path, matrix)
            if seen := self._seen(box, self._area):
                self.unread.append(seen)

    def _clip(self, paths: Any, matrix: Any, form: int, clip: Box | None) -> Box | None:
        """The rectangle outside which nothing of the object is drawn."""
        for path in range(raw.FPDFClipPath_CountPaths(paths)):
            if not (first := raw.FPDFClipPath_GetPathSegment(paths, path, 0)):
                continue
            key = form, address(first)  # objects share their clipping paths
            if key not in self._clips:
                count = raw.FPDFClipPath_CountPathSegments(paths, path)
                segments = (raw.FPDFClipPath_GetPathSegment(paths, path, n) for n in range(count))
                self._clips[key] = self._around([_point(own, matrix) for own in segments])
            clip = _intersection(clip, self._clips[key]) if clip else self._clips[key]
        return clip

    def _seen(self, box: Box, visible: Box) -> Box | None:
        """The part of it that is not clipped away."""
        seen = _intersection(box, visible)
        if seen.width < -1 or seen.height < -1:  # a rule on the edge still shows
            return None
        seen.right, seen.bottom = max(seen.left, seen.right), max(seen.top, seen.bottom)
        seen.order = self._order
        return seen

    def _around(self, points: list[Point]) -> Box:
        xs, ys = zip(*points, strict=True)
        return self._box(min(xs), min(ys), max(xs), max(ys))

    def _add_path(self, path: Any, matrix: Any, visible: Box) -> None:
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        filled, stroked = bool(fill.value), bool(stroke.value)
        if not (filled or stroked):
            return
        for points, curved in self._outlines(path, matrix):
            box = self._around(points)
            if not (seen := self._seen(box, visible)):
                continue
            if box.height < 1 < box.width < 6:
                self.dashes.append(seen)
            sides = [self._box(*a, *b) for a, b in itertools.pairwise(points)] if stroked else [box]
            for side in sides:
                thin, long = sorted((side.height, side.width))
                is_thin = thin < _RULE_WIDTH or (thin < 1.6 * _RULE_WIDTH and long > 8 * thin)
                is_rule = is_thin and long > _RULE_WIDTH and not (curved and long < 4 * _RULE_WIDTH)
                if is_rule and (rule := self._seen(side, visible)):
                    self.rules.append(rule)
                    if not stroked and rule.height > rule.width:
                        self._upright_fills[rule] = path
            is_stroke = stroked and len(points) == 2 and _is_diagonal(*points)
            if min(box.width, box.height) >= _RULE_WIDTH or curved or is_stroke:
                steps = itertools.pairwise(
                    points[:: len(points) // 100 + 1]
                )  # a plot has tiny ones
                slanted = curved or any(_is_diagonal(a, b) for a, b in steps)
                closed = filled or math.dist(points[0], points[-1]) < 1
                self.shapes.append(Shape(seen, points, closed, slanted, filled, stroked, path))

    def _outlines(self, path: Any, matrix: Any) -> Iterator[tuple[list[Point], bool]]:
        """Each outline's points, and whether it has a curve."""
        count = raw.FPDFPath_CountSegments(path)
        self.segments += count
        points: list[Point] = []
        curved = False
        x, y = self._numbers[:2]
        a, b, c, d, e, f = matrix.get()
        for index in range(min(count, _MOST_SEGMENTS)):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            kind = raw.FPDFPathSegment_GetType(segment)
            if points and kind == raw.FPDF_SEGMENT_MOVETO:
                yield points, curved
                points, curved = [], False
            curved = curved or kind == raw.FPDF_SEGMENT_BEZIERTO
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            across, up = x.value, y.value
            points.append((a * across + c * up + e, b * across + d * up + f))
        if points:
            yield points, curved


def _point(segment: Any, matrix: Any) -> Point:
    x, y = ctypes.c_float(), ctypes.c_float()
    raw.FPDFPathSegment_GetPoint(segment, x, y)
    point: Point = matrix.on_point(x.value, y.value)
    return point


def _is_diagonal(a: Point, b: Point) -> bool:
    return min(abs(a[0] - b[0]), abs(a[1] - b[1])) > 0.3


def _intersection(box: Box, other: Box) -> Box:
    """Its width or height is negative if the two do not meet."""
    return Box(
        max(box.left, other.left),
        max(box.top, other.top),
        min(box.right, other.right),
        min(box.bottom, other.bottom),
    )


def address(handle: Any) -> int:
    """Tells pdfium's objects apart. 0 for none."""
    return ctypes.addressof(handle.contents) if handle else 0


def colour(function: Any, *arguments: Any) -> list[int]:
    """Red, green, blue and opacity."""
    parts = [ctypes.c_uint() for _ in range(4)]
    function(*arguments, *parts)
    return [part.value for part in parts]
