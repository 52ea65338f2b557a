"""Finds boards by their 49 inner corners, where two light and two dark squares meet.

Pieces, arrows and labels leave most of these corners clear, and hatching averages out to grey.
A coarse search over all sizes and places gives candidates; each is then fitted to the corners.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageChops, ImageStat

from gaia_agent.chessboard.recognition.grid import BoardGrid, Floats, in_reading_order

_COARSE, _FINE = 8, 28  # pixels a square, while searching and while fitting
_CANDIDATES = 24
_TILTS = (0, 5, -5)  # degrees; each search tolerates about three more
_COLOURFUL = 8  # levels; tinted paper stays below this
_LATTICE = np.stack(np.meshgrid(*[np.arange(-1.0, 10)] * 2), axis=-1)  # (x, y) by row
_INNER = np.s_[2:9, 2:9]


def find_boards(picture: Image.Image) -> list[BoardGrid]:
    """The whole 8 by 8 boards that are seen about straight on, the largest first."""
    for grey, degrees in _searches(picture):
        if boards := _confirm_boards(grey, _tilted_candidates(grey, degrees)):
            return in_reading_order(boards)
    return []


def _searches(picture: Image.Image) -> Iterator[tuple[Image.Image, float]]:
    grey = picture.convert("L")
    yield from ((grey, degrees) for degrees in _TILTS)
    # Squares may differ in hue alone. Blue counts least in grey, so it shows what grey hides.
    blue = picture.getchannel("B")
    if ImageStat.Stat(ImageChops.difference(grey, blue)).stddev[0] > _COLOURFUL:
        yield blue, 0


def _confirm_boards(grey: Image.Image, candidates: Iterator[BoardGrid]) -> list[BoardGrid]:
    boards: list[BoardGrid] = []
    tried: list[BoardGrid] = []
    for candidate in candidates:
        if any(board.covers(candidate) and not _much_larger(candidate, board) for board in boards):
            continue
        if sum(other.covers(candidate) for other in tried) >= 3:
            continue
        tried.append(candidate)
        if (board := _fit_grid(grey, candidate)) and not any(map(board.same_place, boards)):
            boards.append(board)
        if len(tried) == _CANDIDATES:
            break
    # Hatching can pass for a tiny board inside a real one.
    return [b for b in boards if not any(o.covers(b) and _much_larger(o, b) for o in boards)]


def _much_larger(one: BoardGrid, other: BoardGrid) -> bool:
    return bool(one.sides.mean() > 1.5 * other.sides.mean())


def _quadrants(grey: Floats, reach: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Mean greys to the top left, bottom right, top right and bottom left of each point.

    Index (0, 0) is the point (reach, reach).
    """
    height, width = grey.shape
    rows = np.add.reduce([grey[i : height - reach + 1 + i] for i in range(reach)])
    means = np.add.reduce([rows[:, i : width - reach + 1 + i] for i in range(reach)]) / reach**2
    near, far = np.s_[:-reach], np.s_[reach:]
    return means[near, near], means[far, far], means[near, far], means[far, near]


def _crossing(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """How much lighter (or, if negative, darker) both `a` and `b` are than both `c` and `d`."""
    lighter = np.maximum(np.minimum(a, b) - np.maximum(c, d), 0)
    return np.asarray(lighter - np.maximum(np.minimum(c, d) - np.maximum(a, b), 0))


def _tilted_candidates(grey: Image.Image, degrees: float) -> Iterator[BoardGrid]:
    centre, turn = np.divide(grey.size, 2), np.radians(degrees)
    back = np.eye(3)
    back[:2, :2] = (np.cos(turn), -np.sin(turn)), (np.sin(turn), np.cos(turn))
    back[:2, 2] = centre - back[:2, :2] @ centre
    return (BoardGrid(back @ grid.matrix) for grid in _candidates(grey.rotate(degrees)))


def _candidates(grey: Image.Image) -> Iterator[BoardGrid]:
    found = []
    square = max(11.0, (grey.width * grey.height) ** 0.5 / 90)
    source = grey
    while square * 7 < min(grey.size):
        size = round(grey.width * _COARSE / square), round(grey.height * _COARSE / square)
        if (factor := source.width // (2 * size[0])) > 1:
            source = source.resize(
                (source.width // factor, source.height // factor), Image.Resampling.BOX
            )
        scores = _chequer_scores(np.asarray(source.resize(size, Image.Resampling.BOX), np.float32))
        for _ in range(12):
            y, x = (int(index) for index in np.unravel_index(scores.argmax(), scores.shape))
            if scores[y, x] < 0.16:
                break
            left, top = ((at + 2 - _COARSE) * square / _COARSE for at in (x, y))
            found.append((float(scores[y, x]), left, top, square))
            span = 6 * _COARSE
            scores[max(0, y - span) : y + span, max(0, x - span) : x + span] = 0
        square *= 1.04
    return (BoardGrid.upright(*place) for _, *place in sorted(found, reverse=True))


def _chequer_scores(grey: Floats) -> Floats:
    """From 0 to 1: whether 7 by 7 corners of alternating sign start at each point."""
    crossing = _crossing(*_quadrants(grey, 2))
    scores = crossing / (np.abs(crossing) + 5)  # a faint board counts nearly as a bold one does
    for _ in range(2):
        length = len(scores) - 6 * _COARSE
        total = scores[:length].copy()
        for step in range(1, 7):
            add = np.subtract if step % 2 else np.add
            add(total, scores[step * _COARSE : step * _COARSE + length], out=total)
        scores = total.T
    # Slanted stripes alternate too, but they do so half a square further on as well.
    half, around = _COARSE // 2, np.pad(np.abs(scores), _COARSE // 2)
    stripes = np.maximum(around[:-_COARSE, :-_COARSE], around[_COARSE:, _COARSE:])
    return np.asarray((around[half:-half, half:-half] - stripes) / 49)


def _fit_grid(grey: Image.Image, grid: BoardGrid) -> BoardGrid | None:
    for reach in (0.35, 0.3, 0.2):
        offsets, strengths = _corners(grey, grid, reach)
        clear = strengths > max(2, 0.25 * float(np.quantile(strengths[_INNER], 0.75)))
        if clear[_INNER].sum() < 20:
            return None
        seen = grid.pixels(_LATTICE + offsets)[_INNER][clear[_INNER]]
        grid = _fit_homography(_LATTICE[_INNER][clear[_INNER]], seen, grid)
        if not _straight_on(grid):
            return None
        # A tilted board is often first caught a square off.
        counts = sliding_window_view(clear, (7, 7)).sum(axis=(2, 3))
        if reach > 0.2 and counts.max() > counts[2, 2]:
            row, column = np.unravel_index(counts.argmax(), counts.shape)
            grid = grid.shift(int(column) - 2, int(row) - 2)
    exact = clear & (np.abs(offsets).max(axis=-1) < 0.12)
    inner = exact[_INNER]
    whole = inner.sum() >= 32 and min(inner.sum(axis=0).min(), inner.sum(axis=1).min()) >= 2
    edges = (exact[1, 2:9], exact[9, 2:9], exact[2:9, 1], exact[2:9, 9])
    goes_on = any(edge.sum() >= 6 for edge in edges)  # a draughts board, or a chequered backdrop
    centres = grid.outline(-0.5)
    in_picture = (centres > 0).all() and (centres < grey.size).all()
    return grid if whole and in_picture and not goes_on else None


def _straight_on(grid: BoardGrid) -> bool:
    top, right, bottom, left = grid.sides
    return bool(
        0.85 < top / bottom < 1.18 and 0.85 < left / right < 1.18 and 0.7 < top / left < 1.4
    )


def _corners(grey: Image.Image, grid: BoardGrid, reach: float) -> tuple[Floats, Floats]:
    """For each lattice point: the offset to the nearest corner, in squares, and its contrast."""
    box, radius = 6, round(reach * _FINE)
    a, b, c, d = _quadrants(np.asarray(grid.view(grey, _FINE, 2), np.float32), box)
    crossing = _crossing(a, b, c, d)
    # The crossing alone misses a corner that a piece touches; the sum alone also fires on edges.
    # Greys are held near those of the squares, or a black piece would outweigh faint shading.
    dark, light = np.quantile(a[2 * _FINE : 10 * _FINE : 3, 2 * _FINE : 10 * _FINE : 3], (0.3, 0.8))
    a, b, c, d = np.clip([a, b, c, d], dark - (light - dark) / 4, light + (light - dark) / 4)
    both = np.stack([crossing + (a + b - c - d) / 4, crossing])
    first = _FINE - box - radius
    windows = sliding_window_view(both, (2 * radius + 1,) * 2, axis=(1, 2))
    windows = windows[:, first::_FINE, first::_FINE][:, :11, :11]
    windows = windows * ((-1.0) ** _LATTICE.sum(axis=-1))[..., None, None]
    responses, contrasts = (windows * np.sign(windows[1][_INNER].sum())).reshape(2, 11, 11, -1)
    best = responses.argmax(axis=-1)[..., None]
    weights = np.maximum(responses - 0.8 * np.take_along_axis(responses, best, -1), 0) + 1e-9
    places = np.stack(np.meshgrid(*[np.arange(-radius, radius + 1)] * 2), axis=-1).reshape(-1, 2)
    offsets = weights @ places / weights.sum(axis=-1, keepdims=True) / _FINE
    return offsets, np.take_along_axis(contrasts, best, -1)[..., 0]


def _fit_homography(points: Floats, pixels: Floats, near: BoardGrid) -> BoardGrid:
    """The grid that maps the points to the pixels best, with stray ones weighted down."""
    targets = BoardGrid(np.linalg.inv(near.matrix)).pixels(pixels)
    weights = np.ones((len(points), 1))
    for _ in range(6):
        correction = BoardGrid.through(points, targets, weights)
        misses = np.linalg.norm(correction.pixels(points) - targets, axis=1, keepdims=True)
        weights = 1 / (1 + (misses / 0.06) ** 2)
    return BoardGrid(near.matrix @ correction.matrix)
