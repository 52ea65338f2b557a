"""The geometry of lines of text on a page that is rotated by `angle`."""

import math
from itertools import takewhile
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Quad = NDArray[np.float32]  # four corners, clockwise
Pixels = NDArray[Any]

_GUTTER_WIDTH = 0.6  # in line heights; a space between words is about half that
_GUTTER_LINES = 3  # a gutter parts at least this many other lines


def _sides(quad: Quad) -> list[complex]:
    """The long side and the short one."""
    sides = [complex(*(quad[1] - quad[0])), complex(*(quad[3] - quad[0]))]
    return sorted(sides, key=abs, reverse=True)


def elongation(quad: Quad) -> float:
    long, short = _sides(quad)
    return abs(long) / max(abs(short), 1)


def common_direction(lines: list[Quad]) -> float:
    """The text's angle, from -π/2 to π/2. Long lines weigh most, and outliers are ignored."""
    sides = np.array([_sides(quad)[0] for quad in lines])
    # Squaring doubles the angle, which makes opposite directions the same.
    doubled = (sides / abs(sides)) ** 2
    longest = doubled[np.argsort(-abs(sides))[:200]]
    agreeing = abs(np.angle(np.outer(np.conj(longest), doubled))) < math.radians(30)
    # A page seldom lies diagonally, but a chart's labels often do.
    weights = (agreeing @ abs(sides)) * np.where(abs(longest.imag) < 0.5, 4, 1)
    return float(np.angle((sides[agreeing[weights.argmax()]] ** 2).sum())) / 2


def _rotate(quad: Quad, angle: float) -> Pixels:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.asarray(quad @ np.array([[cos, -sin], [sin, cos]]))


def _from_top_left(quad: Quad, angle: float) -> Quad:
    edges = _rotate(np.roll(quad, -1, axis=0) - quad, angle)
    rightwards = edges[:, 0] / np.maximum(np.hypot(*edges.T), 1e-6)
    return np.roll(quad, -int(rightwards.argmax()), axis=0)


def cut_out(pixels: Pixels, quad: Quad, angle: float) -> Pixels:
    """The line, as it would be on the page set upright."""
    corners = _from_top_left(quad, angle)
    width, height = (max(round(math.dist(corners[0], corners[i])), 2) for i in (1, 3))
    target = np.array([[0, 0], [width, 0], [width, height]], np.float32)
    # OpenCV warps nothing over 32,767 pixels a side, so it is given only the line's surroundings.
    origin = np.clip(corners.min(axis=0) - 2, 0, np.array(pixels.shape[1::-1]) - 1).astype(int)
    end = np.maximum(corners.max(axis=0).astype(int) + 3, origin + 1)
    around = pixels[origin[1] : end[1], origin[0] : end[0]]
    warp = cv2.getAffineTransform((corners[:3] - origin).astype(np.float32), target)
    return cv2.warpAffine(
        around, warp, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def bounds(quad: Quad, angle: float) -> tuple[float, float, float, float]:
    """Left, top, right and bottom on the page set upright."""
    xs, ys = np.sort(_rotate(quad, angle), axis=0).T
    return float(xs[:2].mean()), float(ys[:2].mean()), float(xs[2:].mean()), float(ys[2:].mean())


def split_at_gutters(pixels: Pixels, quad: Quad, angle: float) -> list[Quad]:
    """The detector runs lines on across a narrow gutter, so this splits them at blank columns."""
    corners = _from_top_left(quad, angle)
    across, down = corners[1] - corners[0], corners[3] - corners[0]
    width, height = math.hypot(*across), math.hypot(*down)
    if width < 8 * height:
        return [quad]
    reach = _GUTTER_LINES * down
    strip = cut_out(pixels, corners + np.array([-reach, -reach, reach, reach]), angle)
    grey = cv2.cvtColor(strip, cv2.COLOR_BGR2GRAY)
    _, light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    ink = light != (light.mean() > 0.5)
    lines = [np.asarray(line.any(axis=0)) for line in np.array_split(ink, 2 * _GUTTER_LINES + 1)]
    least = _GUTTER_WIDTH * height
    gaps = [gap for gap in _blanks(lines[_GUTTER_LINES], least) if _is_gutter(lines, gap, least)]
    margin = height / 5
    starts = [0, *(right - margin for _, right in gaps)]
    ends = [*(left + margin for left, _ in gaps), width]
    pieces = (corners[0] + np.outer(xs, across) / width for xs in zip(starts, ends, strict=True))
    return [np.array([a, b, b + down, a + down], np.float32) for a, b in pieces]


def _blanks(inked: Pixels, least: float) -> list[tuple[int, int]]:
    marks = np.flatnonzero(inked)
    return [(marks[i], marks[i + 1]) for i in np.flatnonzero(np.diff(marks) > least)]


def _is_gutter(lines: list[Pixels], gap: tuple[int, int], least: float) -> bool:
    """Whether the middle line's gap goes on, unbroken, between the text of enough others."""

    def is_parted(line: Pixels) -> bool:
        return any(min(b, gap[1]) - max(a, gap[0]) > 0.8 * least for a, b in _blanks(line, least))

    def is_clear(line: Pixels) -> bool:
        return is_parted(line) or not line[gap[0] + 1 : gap[1]].any()

    sides = (lines[_GUTTER_LINES - 1 :: -1], lines[_GUTTER_LINES + 1 :])
    return (
        sum(is_parted(line) for side in sides for line in takewhile(is_clear, side))
        >= _GUTTER_LINES
    )
