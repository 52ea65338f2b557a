"""Renders boards as screens and books show them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from piece_styles import behind, grown
from PIL import Image, ImageDraw, ImageFont
from print_wear import smooth_noise, worn

THEMES = (
    *("f0d9b5 b58863", "eeeed2 769656", "ebecd0 739552", "dee3e6 8ca2ad", "ffffdd 86a666"),
    *("ffce9e d18b47", "eae9d2 4b7399", "9f90b0 7d4a8d", "ffffff b0b0b0", "ececec c1c18e"),
    *("ffffff 303030", "8b8a89 696867"),
)
MARKS = ("ffff33", "9bc700", "14551e", "eb6150", "ffaa00", "003088", "15781b", "52b0dc", "882020")
FONTS = (
    *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSerif-Bold", "DejaVuSansMono"),
    *("FreeSans", "FreeSansBold", "FreeSerif", "FreeSerifBold", "FreeSerifItalic", "FreeMonoBold"),
    *("NotoSans-Regular", "NotoSans-Bold", "NotoSerif-Regular", "NotoSerif-Bold"),
)

# Given an index into `PIECES` and whether it is printed in one ink: a premultiplied sprite.
Sprite = Callable[[int, bool], np.ndarray]


def rgb(code: str) -> np.ndarray:
    return np.float32(list(bytes.fromhex(code))) / 255


@cache
def font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def blend(area: np.ndarray, colour: np.ndarray | float, alpha: np.ndarray) -> None:
    x, y, width, height = cv2.boundingRect(np.uint8(alpha > 0))
    box = np.s_[y : y + height, x : x + width]
    area[box] += (colour - area[box]) * alpha[box][..., None]


class BoardRenderer:
    def __init__(self, packages: Path, rng: np.random.Generator) -> None:
        self.rng, self.u = rng, rng.uniform
        self.fonts = [min(packages.glob(f"fonts-*/**/{name}.ttf")) for name in FONTS]

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def board(
        self,
        grid: np.ndarray,
        sprite: Sprite,
        side: int,
        labels: tuple[str, str] | None,
        wear: float | None,
    ) -> np.ndarray:
        """The board in a margin one square wide. In `grid`, -1 is an empty square.

        `labels` holds the files from the left and the ranks from the top. `wear` is None for a
        screen, and for print the severity of its wear, from 0 to 1.
        """
        printed = wear is not None
        count = len(grid)
        page = np.empty(((count + 2) * side, (count + 2) * side, 3), np.float32)
        page[:] = 1 if printed else self.pick((1, self.u(0.1, 0.25), self.u(0, 1, 3)))
        area = page[side:-side, side:-side]
        (self._print_squares if printed else self._paint_squares)(area, side)
        self._frame(page, side, printed)
        squares = [
            (area[row * side : (row + 1) * side, column * side : (column + 1) * side], piece)
            for (row, column), piece in np.ndenumerate(grid)
        ]
        marked = 0 if printed else self.pick((0, 2, 4)) / count**2
        for square, _ in squares:
            if self.u() < marked:
                self._highlight(square)
        if labels:
            self._label(page, side, labels, inside=not printed and self.u() < 0.7)
        # Books also print the shaded pieces of screens, in grey.
        one_ink = printed and (wear > 0.3 or self.u() < 0.5)
        self._place(squares, lambda piece: sprite(piece, one_ink), printed)
        for _ in range(0 if self.u() < (0.93 if printed else 0.6) else self.rng.integers(1, 3)):
            self._arrow(area, side)
        if not printed and self.u() < 0.2:
            self._badge(area, side)
        return worn(page, side, wear, self.rng) if printed else np.uint8(page.clip(0, 1) * 255)

    def _paint_squares(self, area: np.ndarray, side: int) -> None:
        u, kind = self.u, self.u()
        shades = [rgb(code) for code in self.pick(THEMES).split()]
        if kind < 0.4:
            light = u(0.6, 1) - u(0, 0.22, 3)
            shades = [light, light * u(0.35, 0.85) * (1 - u(0, 0.5, 3) * u())]
        elif kind < 0.62:
            shades = [self._add_texture(shade, side) for shade in shades]
        for row, column in np.ndindex(len(area) // side, len(area) // side):
            box = np.s_[row * side : (row + 1) * side, column * side : (column + 1) * side]
            area[box] = shades[(row + column) % 2]
        if u() < 0.2:
            cells = self.rng.integers(4, len(area) // 2, 2)
            grain = np.float32(self.rng.normal(0, u(0.01, 0.05), cells))
            area += cv2.resize(grain, area.shape[:2])[..., None]
        if u() < 0.1:
            area[::side] = area[:, ::side] = u(0, 0.6)

    def _add_texture(self, shade: np.ndarray, side: int) -> np.ndarray:
        """A square of wood, marble or metal."""
        rng, u = self.rng, self.u
        grain = smooth_noise(rng, side, rng.integers(2, side // 2, 2)[:: self.pick((1, -1))])
        veins = np.exp(-abs(smooth_noise(rng, side, rng.integers(2, 7, 2))) * u(3, 12))
        texture = grain * u(0.01, 0.07) + veins * u(-0.25, 0.15) * (u() < 0.4)
        return (shade * u(0.8, 1) + texture[..., None]).clip(0, 1)

    def _print_squares(self, area: np.ndarray, side: int) -> None:
        rng, u, kind = self.rng, self.u, self.u()
        y, x = np.indices(area.shape[:2], np.float32)
        dark = (y // side + x // side) % 2
        if u() < 0.3:  # each square is a piece of type, with a gap around it
            gap = int(u(1, side / 20 + 1))
            dark *= (x % side >= gap) & (y % side >= gap)
        period, uneven = max(side / u(3.5, 13), 3), u() < 0.5
        wobble = smooth_noise(rng, len(area), 24) * u(0, 0.12) * uneven
        weight = 1 + smooth_noise(rng, len(area), rng.integers(3, 30)) * u(0, 0.3) * uneven

        def stripes(along: np.ndarray, share: float) -> np.ndarray:
            phase = along / period + wobble
            distance = abs(phase - np.floor(phase) - 0.5) * 2
            return np.clip((share * weight - distance) * period / 2 + 0.5, 0, 1)

        if kind < 0.65:
            ink = stripes(self.pick((x + y, x + y, x + y, x + y, x - y, x, y)), u(0.12, 0.5))
        elif kind < 0.72:
            ink = np.maximum(stripes(x + y, 0.2), stripes(x - y, 0.2))
        elif kind < 0.82:
            ink = stripes(x + y, u(0.4, 0.7)) * stripes(x - y, u(0.4, 0.7))
        else:
            ink = u(0.12, 0.45)
        area -= (dark * ink)[..., None]

    def _frame(self, page: np.ndarray, side: int, printed: bool) -> None:
        gap = 0
        for _ in range(self.pick((1, 1, 2) if printed else (0, 0, 1))):
            width = int(self.u(1, side / 12 + 1))
            near, far = side - gap - width // 2 - 1, len(page) - side + gap + width // 2
            cv2.rectangle(page, (near, near), (far, far), (0, 0, 0), width)
            gap += width + 3

    def _highlight(self, square: np.ndarray) -> None:
        side, kind = len(square), self.u()
        distance = np.hypot(*(np.mgrid[:side, :side] + 0.5) / side - 0.5)
        colour = rgb(self.pick(MARKS))
        if kind < 0.5:
            alpha = np.full_like(distance, self.u(0.3, 0.75))
        elif kind < 0.62:  # a king in check
            colour, alpha = rgb("ff0000"), np.clip(1.5 - 2.6 * distance, 0, 1)
        elif kind < 0.77:  # a legal move
            colour = colour * self.pick((0, 1))
            alpha = (distance < self.u(0.1, 0.18)) * self.u(0.12, 0.6)
        elif kind < 0.92:
            alpha = (abs(distance - 0.45) < self.u(0.02, 0.05)) * self.u(0.3, 0.9)
        else:
            alpha = np.pad(np.zeros((side - 6, side - 6)), 3, constant_values=0.9)
        blend(square, colour, alpha)

    def _label(self, page: np.ndarray, side: int, labels: tuple[str, str], inside: bool) -> None:
        u, (files, ranks) = self.u, labels
        size = max(8, round(side * (u(0.16, 0.28) if inside else u(0.24, 0.5))))
        face, end = font(self.pick(self.fonts), size), len(page) - side
        files = files.upper() if u() < 0.2 else files
        if inside:
            edge = size * 0.6
            along_x, along_y = self.pick((edge, side - edge)), edge * 1.1
            rows, columns = [end - edge], [self.pick((side + edge * 0.8, end - edge * 0.8))]
        else:
            edge, sides = size * 0.5 + side * u(0.12, 0.3), self.pick((1, 1, 2))
            along_x = along_y = side / 2
            rows, columns = [end + edge, side - edge][:sides], [side - edge, end + edge][:sides]
        mask = Image.new("L", page.shape[:2])
        draw = ImageDraw.Draw(mask)
        for index, (file, rank) in enumerate(zip(files, ranks, strict=True), 1):
            for y in rows:
                draw.text((index * side + along_x, y), file, 255, face, anchor="mm")
            for x in columns:
                draw.text((x, index * side + along_y), rank, 255, face, anchor="mm")
        ink = np.array(mask)
        at = np.nonzero(ink)
        middle = page[side : 2 * side, side : 3 * side].mean() if inside else 0.5
        colour = np.where(page[at].mean(1, keepdims=True) > middle, 0, 1)
        page[at] += (colour - page[at]) * ink[at][:, None] / 255 * u(0.5, 1)

    def _place(
        self,
        squares: list[tuple[np.ndarray, int]],
        sprite: Callable[[int], np.ndarray],
        printed: bool,
    ) -> None:
        halo = self.u(1, 7) if printed and self.u() < 0.75 else 0
        shadow = self.u(0.2, 0.6) if not printed and self.u() < 0.25 else 0
        for square, piece in squares:
            if piece < 0:
                continue
            image = sprite(piece)
            if halo:
                image = behind(image, grown(image, halo), 1)
            if shadow:
                cast = np.roll(cv2.blur(image[..., 3], (7, 7)), (3, 3), (0, 1))
                image = behind(image, cast * shadow, 0)
            image = cv2.resize(image, square.shape[:2], interpolation=cv2.INTER_AREA)
            square *= 1 - image[..., 3:]
            square += image[..., :3]

    def _arrow(self, area: np.ndarray, side: int) -> None:
        start, end = (self.rng.integers(len(area) // side, size=(2, 2)) + 0.5) @ (1, 1j) * side
        if start == end:
            return
        length, width = abs(end - start), side * self.u(0.05, 0.12)
        neck, tail = length - width * self.u(3, 4.5), self.pick((0, side * 0.35))
        half = np.array([tail + width * 1j, neck + width * 1j, neck + width * 2.4j, length])
        points = np.r_[half, half[::-1].conj()] * (end - start) / length + start
        mask = np.zeros(area.shape[:2], np.uint8)
        cv2.fillPoly(mask, [np.int32(np.c_[points.real, points.imag])], 255, cv2.LINE_AA)
        blend(area, rgb(self.pick(MARKS)), mask * np.float32(self.u(0.3, 0.8) / 255))

    def _badge(self, area: np.ndarray, side: int) -> None:
        """The disc with which game reviews mark a move, at a square's corner."""
        x, y = (self.rng.integers(len(area) // side, size=2) + np.array([0.92, 0.08])) * side
        colour = rgb(self.pick(MARKS)).tolist()
        cv2.circle(area, (int(x), int(y)), int(side * self.u(0.15, 0.24)), colour, -1)
        cv2.line(area, (int(x), int(y - side / 9)), (int(x), int(y + side / 9)), (1, 1, 1), 2)

    def degrade(self, picture: np.ndarray, side: int, smallest: int = 20) -> np.ndarray:
        """Blurs, coarsens and compresses a picture whose squares are `side` pixels wide."""
        u, size = self.u, picture.shape[1::-1]
        if u() < 0.25:
            picture = cv2.GaussianBlur(picture, (0, 0), side * u(0.005, 0.022))
        if u() < 0.3:
            scale = min(1, u(smallest, 44) / side)
            how = self.pick((cv2.INTER_AREA, cv2.INTER_AREA, cv2.INTER_LINEAR))
            picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=how)
        if u() < 0.5:
            quality = [cv2.IMWRITE_JPEG_QUALITY, int(u(30, 95))]
            picture = cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], cv2.IMREAD_COLOR)
        return cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC)
