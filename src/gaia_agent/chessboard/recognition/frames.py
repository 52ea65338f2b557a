"""Finds square frames, for printed diagrams whose shading is too faint for `detection`.

Any square box is a frame, so the caller must check that one holds a position.
"""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gaia_agent.chessboard.recognition.grid import BoardGrid, Floats, in_reading_order

_LARGEST = 1200  # pixels a side; a larger picture is shrunk
_SHORTEST = 140  # pixels, of a frame's side
_REACH = 5  # pixels from the middle of a line to the paper beside it
_STRIP = 8  # a line may rise by one pixel in each strip of this width
_LINES = 40
_CORNERS = np.array([(0, 0), (8, 0), (8, 8), (0, 8)], float)


def find_frames(picture: Image.Image) -> list[BoardGrid]:
    """A grid along the middle of each frame's lines, in the order of `in_reading_order`."""
    grey = picture.convert("L")
    grey.thumbnail((_LARGEST, _LARGEST), Image.Resampling.BOX)
    if min(grey.size) < _SHORTEST:
        return []
    # A diagram that was cut out along its frame has no paper around it.
    pixels = np.asarray(grey, np.float32)
    pixels = np.pad(pixels, _STRIP, constant_values=np.quantile(pixels, 0.9))
    across, down = _lines(pixels) - _STRIP, _lines(pixels.T)[..., ::-1] - _STRIP
    grids: list[BoardGrid] = []
    for top, bottom in permutations(across, 2):
        if (corners := _frame(top, bottom, down)) is None:
            continue
        grid = BoardGrid.through(_CORNERS, corners * picture.width / grey.width)
        near = grid.sides.mean() / 100
        if all(np.abs(grid.outline() - other.outline()).max() > near for other in grids):
            grids.append(grid)
    return in_reading_order(grids)


def _frame(top: Floats, bottom: Floats, uprights: Floats) -> Floats | None:
    """The corners, clockwise from the top left, if two of the uprights close a square."""
    lengths = np.linalg.norm([top[1] - top[0], bottom[1] - bottom[0]], axis=1)
    if not len(uprights) or np.abs(bottom - top - (0, lengths.max())).max() > 0.25 * lengths.max():
        return None
    sides = []
    for ends in np.stack([top, bottom], axis=1):
        misses = np.linalg.norm(uprights - ends, axis=-1).mean(axis=1)
        if misses.min() > 0.15 * lengths.max():
            return None
        sides.append(uprights[misses.argmin()])
    left, right = sides
    pairs = (top, left), (top, right), (bottom, right), (bottom, left)
    return np.array([_intersection(*pair) for pair in pairs])


def _intersection(*lines: Floats) -> Floats:
    ends = np.insert(lines, 2, 1, axis=-1)
    first, second = np.cross(ends[:, 0], ends[:, 1])
    point = np.cross(first, second)
    return np.asarray(point[:2] / point[2])


def _lines(pixels: Floats) -> Floats:
    """The longest thin dark lines that run about left to right, as (line, end, x or y)."""
    gains = _line_evidence(pixels)
    rows = np.arange(gains.shape[1])
    # The best path to each row of each strip, as in a local alignment, so gaps are bridged.
    scores = np.zeros((len(gains) + 1, len(rows)))
    previous = np.zeros(gains.shape, int)
    for strip, gain in enumerate(gains):
        options = np.stack(
            [np.roll(scores[strip], -step) - 0.02 * abs(step) for step in (-1, 0, 1)]
        )
        previous[strip] = (rows + options.argmax(axis=0) - 1) % len(rows)
        scores[strip + 1] = np.maximum(options.max(axis=0) + gain, 0)
    lines: list[Floats] = []
    taken = np.zeros(gains.shape, bool)
    ends = np.where(gains > 0, scores[1:], 0)
    for _ in range(10 * _LINES):
        strip, row = (int(index) for index in np.unravel_index(ends.argmax(), ends.shape))
        if ends[strip, row] < 0.6 * _SHORTEST / _STRIP or len(lines) == _LINES:
            break
        path = []
        while strip >= 0 and scores[strip + 1, row] > 0 and not taken[strip, row]:
            path.append((strip, row))
            band = np.s_[strip, max(0, row - 3) : row + 4]
            taken[band], ends[band] = True, 0
            strip, row = strip - 1, previous[strip, row]
        if len(path) * _STRIP >= _SHORTEST:
            lines.append(_fit_line(np.array(path)))
    return np.array(lines).reshape(-1, 2, 2)


def _line_evidence(pixels: Floats) -> Floats:
    """By (strip, row): near 1 where a dark line crosses the whole strip, and -1 where none does."""
    paper = np.minimum(np.roll(pixels, _REACH, axis=0), np.roll(pixels, -_REACH, axis=0))
    depth = 1 - pixels / (paper + 1)
    nearby = np.maximum.reduce([np.roll(depth, step, axis=0) for step in (-1, 0, 1)])

    def strips(values: Floats) -> Floats:
        return values[:, : values.shape[1] // _STRIP * _STRIP].reshape(len(values), -1, _STRIP)

    crossed = (strips(nearby) > 0.1).sum(axis=2) >= _STRIP - 1
    return np.where(crossed, 0.8 + 0.3 * strips(depth).mean(axis=2).clip(0), -1).T


def _fit_line(path: NDArray[np.integer]) -> Floats:
    x, y = (path[:, 0] + 0.5) * _STRIP, path[:, 1] + 0.5
    ends = np.array([x.min(), x.max()])
    return np.stack([ends, np.polyval(np.polyfit(x, y, 1), ends)], axis=1)
