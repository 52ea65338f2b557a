"""Augments piece sprites with other proportions, colours, outlines and shading."""

import cv2
import figurines
import numpy as np
import staunton
from piece_drawing import draw
from piece_sets import SIZE

# How often each set is drawn on a screen and in print; the rest have (1, 0.3). Sets of unusual
# shape are rarer, and those without dark outlines cannot be printed in one ink.
WEIGHTS = {
    "cburnett": (3.5, 2.5),
    "celtic": (2, 0),
    "chessnut": (1, 1),
    "DejaVuSans": (0.7, 1),
    "DejaVuSansMono": (0.3, 0.4),
    "fantasy": (1, 0),
    "FreeSerif": (1.5, 3),
    "green": (0.4, 0.7),
    "kaneo": (2, 0.3),
    "kilfiger": (0.6, 0.7),
    "NotoSansSymbols2-Regular": (1, 2),
    "pirouetti": (1, 0),
    "pixel": (0.4, 0),
    "SkakNew": (1.5, 3),
    "spatial": (0.25, 0),
    "Symbola_hint": (0.7, 2),
}
DRAWN = 700  # sets in each of the two styles that the code draws
Y, X = np.mgrid[:SIZE, :SIZE].astype(np.float32) / SIZE


class PieceStyler:
    def __init__(self, sets: dict[str, np.ndarray], rng: np.random.Generator) -> None:
        self.rng, self.sets = rng, list(sets.values())
        weights = [np.array([WEIGHTS.get(name, (1, 0.3)) for name in sets])]
        weights[0] *= 0.5 / weights[0].sum(axis=0)
        for style, shares in ((staunton, (0.28, 0.06)), (figurines, (0.22, 0.44))):
            pieces = [(shape, black) for black in (False, True) for shape in style.PIECES]
            self.sets += [[draw(*piece, rng) for piece in pieces] for _ in range(DRAWN)]
            weights.append(np.tile(np.divide(shares, DRAWN), (DRAWN, 1)))
        self.shares = np.cumsum(np.vstack(weights), axis=0).T

    def sprite(self, piece: int, printed: bool) -> np.ndarray:
        """A premultiplied float sprite of `PIECES[piece]`."""
        u, black = self.rng.uniform, piece >= 6
        if printed or u() < 0.4:
            sprite = self._reshape(self._chosen(piece, printed))
            if printed:
                return self._add_ink(sprite, black)
            if u() < 0.6:
                return sprite
            low, high = (self._dark(), u(0.5, 1)) if black else (u(0, 0.4), self._light())
            sprite[..., :3] = low * sprite[..., 3:] + (high - low) * sprite[..., :3]
            return self._add_outline(sprite, u(0.7, 1) if black else u(0, 0.4), chance=0.25)
        # Lines and fill of either colour's drawing serve for both colours.
        inverted = u() < 0.25
        sprite = self._reshape(self._chosen(piece % 6 + 6 * inverted, printed))
        if inverted:
            sprite[..., :3] = sprite[..., 3:] - sprite[..., :3]
        return self._paint(sprite, black)

    def _chosen(self, piece: int, printed: bool) -> np.ndarray:
        """The piece from a random set, sometimes on the base of another piece."""
        first, second = np.searchsorted(self.shares[int(printed)], self.rng.random(2))
        sprite = self.sets[first][piece].copy()
        if self.rng.random() < (0.06 if printed else 0.2):
            cut = int(SIZE * self.rng.uniform(0.68, 0.8))
            sprite[cut:] = self.sets[second][self.rng.integers(6) + 6 * (piece >= 6)][cut:]
        return premultiply(sprite)

    def _reshape(self, sprite: np.ndarray) -> np.ndarray:
        u = self.rng.uniform
        strength, rows = u(0, 1.2), Y[:, :1]
        height = u(0.86, 1.16)
        width = height * u(0.86, 1.12) * (1 + 0.14 * strength * np.sin(rows * u(3, 9) + u(0, 7)))
        ys = (rows - 0.5 - u(-0.05, 0.04)) / height + 0.5
        ys += strength * u(-0.07, 0.07) * np.sin(np.pi * rows)
        xs = (X - 0.5 - u(-0.03, 0.03)) / width + 0.5
        maps = (np.float32(xs * SIZE), np.float32(np.repeat(ys, SIZE, 1) * SIZE))
        return cv2.remap(sprite, *maps, cv2.INTER_LINEAR)

    def _add_ink(self, sprite: np.ndarray, black: bool) -> np.ndarray:
        """One ink, with lines of varying weight. Some white pieces let the hatching through."""
        u, alpha = self.rng.uniform, sprite[..., 3]
        ink = alpha - sprite[..., 1]
        if u() < 0.3:
            ink = np.minimum(cv2.GaussianBlur(ink, (0, 0), u(0.8, 1.4)) * u(1.2, 2.2), 1)
        alpha = ink if not black and u() < 0.06 else np.maximum(alpha, ink)
        return cv2.merge([alpha - ink] * 3 + [alpha])

    def _light(self) -> np.ndarray:
        u = self.rng.uniform
        tint = np.array([0, u(0.05, 0.2), u(0.2, 0.5)]) * u() * (u() < 0.45)
        return np.float32(u(0.84, 1) - tint)

    def _dark(self) -> np.ndarray:
        u = self.rng.uniform
        if u() < 0.2:
            return np.float32(u(0, [0.6, 0.25, 0.4]))
        return np.float32(u(0, 0.43) + u(0, 0.06, 3))

    def _paint(self, sprite: np.ndarray, black: bool) -> np.ndarray:
        """Fills a line drawing with a shaded colour."""
        u, alpha = self.rng.uniform, sprite[..., 3]
        body = np.minimum(sprite[..., 1] / max(sprite[..., 1].max(), 0.3), alpha)
        if u() < 0.3:
            body = np.maximum(body, cv2.erode(alpha, _disc(u(2, 5))) * u(0.6, 1))
        line = u(0, 0.2) if black else u(0, 0.5)
        if black and u() < 0.2:
            line = u(0.5, 0.9)
            body = np.maximum(body, cv2.erode(alpha, _disc(2)) * u(0.7, 1))
        light = (X - 0.5) * u(-0.5, 0.5) + (Y - 0.5) * u(-0.3, 0.15)
        rim = alpha - np.roll(alpha, (int(u(-6, 7)), int(u(-14, 15))), (0, 1))
        light = light * u() + rim * u(0, 0.22) * (1 if black else -1)
        colour = self._dark() if black else self._light()
        planes = [np.clip(c + light, 0, 1) * body + line * (alpha - body) for c in colour]
        return self._add_outline(cv2.merge([*planes, alpha]), line, chance=0.35)

    def _add_outline(self, sprite: np.ndarray, shade: float, chance: float) -> np.ndarray:
        if self.rng.random() > chance:
            return sprite
        return behind(sprite, grown(sprite, self.rng.uniform(1, 3.9)), shade)


def premultiply(sprite: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(sprite, cv2.COLOR_RGBA2mRGBA) / np.float32(255)


def grown(sprite: np.ndarray, radius: float) -> np.ndarray:
    return cv2.dilate(sprite[..., 3], _disc(radius))


def behind(sprite: np.ndarray, alpha: np.ndarray, shade: float) -> np.ndarray:
    seen = alpha * (1 - sprite[..., 3])
    return sprite + cv2.merge([seen * np.float32(shade)] * 3 + [seen])


def _disc(radius: float) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * int(radius) + 1,) * 2)
