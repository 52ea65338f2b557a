"""The perspective transform from board coordinates to a picture's pixels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class BoardGrid:
    """Maps board coordinates, from (0, 0) at the top left to (8, 8), to the picture's pixels."""

    matrix: Floats

    @classmethod
    def upright(cls, left: float, top: float, square: float) -> "BoardGrid":
        return cls(np.array([[square, 0, left], [0, square, top], [0, 0, 1]]))

    @classmethod
    def through(cls, points: Floats, pixels: Floats, weights: Floats | float = 1) -> "BoardGrid":
        """The grid that maps four or more points to their pixels, by least squares."""
        source, zeros = np.insert(points, 2, 1, axis=1), np.zeros((len(points), 3))
        across = np.hstack([source, zeros, -pixels[:, :1] * points])
        down = np.hstack([zeros, source, -pixels[:, 1:] * points])
        system = np.vstack([across * weights, down * weights])
        solution = np.linalg.lstsq(system, (pixels * weights).T.ravel(), rcond=None)[0]
        return cls(np.append(solution, 1).reshape(3, 3))

    def pixels(self, points: ArrayLike) -> Floats:
        mapped = np.insert(np.asarray(points, float), 2, 1, axis=-1) @ self.matrix.T
        return np.asarray(mapped[..., :2] / mapped[..., 2:])

    def outline(self, margin: float = 0) -> Floats:
        near, far = -margin, 8 + margin
        return self.pixels([(near, near), (far, near), (far, far), (near, far)])

    @property
    def sides(self) -> Floats:
        """The lengths of the top, right, bottom and left edges."""
        corners = self.outline()
        return np.asarray(np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1))

    @property
    def box(self) -> tuple[int, int, int, int]:
        corners = self.outline().clip(0)
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
        return round(left), round(top), round(right), round(bottom)

    def covers(self, other: "BoardGrid") -> bool:
        """Whether the other's centre lies on this board."""
        (left, top, right, bottom), (x, y) = self.box, other.pixels((4, 4))
        return bool(left < x < right and top < y < bottom)

    def same_place(self, other: "BoardGrid") -> bool:
        return self.covers(other) and other.covers(self)

    def inset(self, margin: float) -> "BoardGrid":
        return BoardGrid(self.matrix @ BoardGrid.upright(margin, margin, 1 - margin / 4).matrix)

    def shift(self, columns: float, rows: float) -> "BoardGrid":
        return BoardGrid(self.matrix @ BoardGrid.upright(columns, rows, 1).matrix)

    def rotate(self, quarters: int) -> "BoardGrid":
        quarter = np.array([[0, -1, 8], [1, 0, 0], [0, 0, 1]])
        return BoardGrid(self.matrix @ np.linalg.matrix_power(quarter, quarters))

    def view(self, picture: Image.Image, square: int, margin: float) -> Image.Image:
        """The board seen straight on, `square` pixels a square, with `margin` squares around it."""
        around = self.outline(margin)
        left, top = np.floor(around.min(axis=0)).clip(0, np.subtract(picture.size, 1))
        right, bottom = np.ceil(around.max(axis=0)).clip((left + 1, top + 1), picture.size)
        # A perspective transform does not smooth what it shrinks, so scaling is a step of its own.
        scale = 8 * square / self.sides.mean()
        size = max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale))
        part = picture.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom), 3)
        to_part = np.diag([size[0] / (right - left), size[1] / (bottom - top), 1])
        to_part = to_part @ BoardGrid.upright(-left, -top, 1).matrix
        matrix = to_part @ self.matrix @ BoardGrid.upright(-margin, -margin, 1 / square).matrix
        side = round((8 + 2 * margin) * square)
        return part.transform(
            (side, side),
            Image.Transform.PERSPECTIVE,
            (matrix / matrix[2, 2]).ravel()[:8].tolist(),
            Image.Resampling.BICUBIC,
            fillcolor="gray",
        )


def in_reading_order(boards: list[BoardGrid]) -> list[BoardGrid]:
    """Sorts boards of about the largest size first, then by row and from the left."""
    largest = max((board.sides.mean() for board in boards), default=0)

    def place(board: BoardGrid) -> tuple[bool, int, int]:
        left, top, _, bottom = board.box
        row = min(other.box[1] for other in boards if top < other.box[3] and other.box[1] < bottom)
        return bool(board.sides.mean() < 0.9 * largest), row, left

    return sorted(boards, key=place)
