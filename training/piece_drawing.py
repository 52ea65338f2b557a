"""A canvas and shapes for drawing a chess piece, used by `staunton` and `figurines`."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from piece_sets import SIZE

SIDE = 2 * SIZE
Point = tuple[float, float]


class PieceDrawing:
    """Filled parts with edges. x runs from the axis, y from the top, in squares."""

    def __init__(self, rng: np.random.Generator, black: bool) -> None:
        self.u, self.rng, self.black = rng.uniform, rng, black
        self.fill = np.zeros((SIDE, SIDE), np.uint8)
        self.alpha = np.zeros((SIDE, SIDE), np.uint8)
        self.pen = int(rng.integers(3, 8))
        self.joined = rng.random() < 0.4  # no lines between the parts

    def polygon(self, points: np.ndarray) -> None:
        pixels = _pixels(points)
        cv2.fillPoly(self.alpha, pixels, 255)
        cv2.fillPoly(self.fill, pixels, 255)
        if not self.joined:
            cv2.polylines(self.fill, pixels, True, 0, self.pen)

    def symmetric(self, *profile: Point, smooth: int = 0) -> None:
        half = smooth_outline(profile, smooth)
        self.polygon(np.vstack([half, half[::-1] * (-1, 1)]))

    def ball(self, x: float, y: float, radius: float) -> None:
        turn = np.linspace(0, 2 * np.pi, 24)
        self.polygon(np.c_[x + radius * np.cos(turn), y + radius * np.sin(turn)])

    def line(self, *points: Point, cut: bool = False, weight: float = 1) -> None:
        width = int(self.rng.integers(5, 15) if cut else self.pen * weight)
        cv2.polylines(self.alpha if cut else self.fill, _pixels(points), False, 0, width)

    def spot(self, x: float, y: float, radius: float) -> None:
        cv2.circle(self.fill, _pixels([(x, y)])[0][0].tolist(), int(radius * SIDE), 0, -1)

    def panel(self, points: np.ndarray) -> None:
        """An area in the colour of the inner lines."""
        cv2.fillPoly(self.fill, _pixels(points), 0)

    def invert(self, top: float, bottom: float) -> None:
        rows = np.s_[int(top * SIDE) : int(bottom * SIDE)]
        self.fill[rows] = self.alpha[rows] & ~self.fill[rows]

    def collar(self, y: float, width: float, chance: float) -> None:
        if self.u() < chance:
            self.symmetric((width * self.u(0.7, 1), y), (width, y + self.u(0.04, 0.08)))

    def stem(self, y: float, width: float, foot: float) -> None:
        bend = (width * self.u(0.8, 1.2), self.u(0.62, 0.75))
        self.symmetric((width, y), bend, (foot, self.u(0.78, 0.84)), (foot, 0.86), smooth=2)

    def base(self, width: float) -> None:
        top = self.u(0.76, 0.84)
        if self.u() < 0.4:
            self.collar(top - 0.06, width * 0.75, 1)
        self.symmetric((width * self.u(0.6, 0.9), top), (width, top), (width, 0.9), smooth=2)

    def sprite(self) -> np.ndarray:
        """RGBA. A black piece has light inner lines; a white one may be shaded on one side."""
        shade = 255 - self.fill if self.black else self.fill
        if not self.black and self.u() < 0.2:
            shade = np.minimum(shade, np.roll(self.alpha, -self.rng.integers(5, 14), axis=1))
        edges, _ = cv2.findContours(self.alpha, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        outline = self.pen if self.u() < 0.88 else int(self.u(8, 13))
        cv2.drawContours(shade, edges, -1, 0, outline + 5 * self.black)
        cv2.drawContours(self.alpha, edges, -1, 255, outline)
        whole = np.dstack([np.minimum(shade, self.alpha)] * 3 + [self.alpha])
        return cv2.resize(whole, (SIZE, SIZE), interpolation=cv2.INTER_AREA)


def smooth_outline(points: Sequence[Point] | np.ndarray, rounds: int = 2) -> np.ndarray:
    """Rounds a path's corners by Chaikin's method, keeping its ends."""
    path = np.array(points)
    for _ in range(rounds):
        cut = np.stack([0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]])
        path = np.vstack([path[:1], cut.transpose(1, 0, 2).reshape(-1, 2), path[-1:]])
    return path


def draw(
    shape: Callable[[PieceDrawing], None], black: bool, rng: np.random.Generator
) -> np.ndarray:
    drawing = PieceDrawing(rng, black)
    shape(drawing)
    return drawing.sprite()


def _pixels(points: Sequence[Point] | np.ndarray) -> list[np.ndarray]:
    return [np.int32((np.array(points) + np.array([0.5, 0])) * SIDE)]
