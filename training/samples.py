"""Generates labelled samples for the two networks, cropped as the reader crops them."""

from collections.abc import Iterator

import cv2
import numpy as np
from boards import BoardRenderer, font
from piece_styles import PieceStyler
from PIL import Image, ImageDraw

SQUARE, TILE = 36, 42  # training crops each tile to 40 pixels, at a random offset
GLYPHS, PATCH = "12345678abcdefgh", 22
COUNT = 4  # small boards give more styles for the same work

Samples = Iterator[tuple[np.ndarray, int]]


def squares(renderer: BoardRenderer, styler: PieceStyler) -> Samples:
    """RGB tiles, a little wider than a square and a little off it. Class 0 is an empty square."""
    rng, u = renderer.rng, renderer.u
    shares = np.array([2.2, *[1, 0.7, 1.2, 0.9, 1.2, 1.2] * 2])
    while True:
        grid = rng.choice(13, (COUNT, COUNT), p=shares / shares.sum()) - 1
        side = int(u(36, 66))
        labels = ("".join(rng.permutation(list(text))[:COUNT]) for text in (GLYPHS[8:], GLYPHS[:8]))
        wear = u() ** 0.7 if u() < 0.5 else None
        page = renderer.board(grid, styler.sprite, side, tuple(labels) if u() < 0.6 else None, wear)
        page = renderer.degrade(page, side, smallest=24 if (wear or 0) > 0.6 else 17)
        if u() < 0.15:
            page = cv2.cvtColor(cv2.cvtColor(page, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        page = cv2.resize(page, ((COUNT + 2) * SQUARE,) * 2, interpolation=cv2.INTER_AREA)
        if (contrast := u()) < 0.2:
            page = cv2.convertScaleAbs(page, alpha=u(0.65, 1), beta=u(0, 25))
        elif contrast < 0.7:  # as the reader does
            page = cv2.normalize(page, None, 0, 255, cv2.NORM_MINMAX)
        for (row, column), piece in np.ndenumerate(grid):
            centre = (np.array([column, row]) + 1.5) * SQUARE - 0.5 + rng.normal(0, 0.7, 2)
            cut = cv2.getRotationMatrix2D(centre.tolist(), rng.normal(0, 1.5), u(0.95, 1.05))
            cut[:, 2] += (TILE - 1) / 2 - centre
            yield cv2.warpAffine(page, cut, (TILE, TILE), flags=cv2.INTER_CUBIC), piece + 1


def glyphs(renderer: BoardRenderer, styler: PieceStyler) -> Samples:
    """Grey patches with a coordinate at the centre. Class 0 is anything else."""
    rng, u = renderer.rng, renderer.u
    while True:
        side = int(u(36, 66))
        grid, wear = rng.integers(-5, 12, (2, 2)).clip(-1), u() if u() < 0.4 else None
        page = renderer.board(grid, styler.sprite, side, None, wear)
        page = cv2.cvtColor(page, cv2.COLOR_RGB2GRAY)
        for _ in range(100):
            x, y = rng.integers(len(page) - PATCH, size=2)
            patch = np.float32(page[y : y + PATCH, x : x + PATCH])
            label = 0
            if u() < 0.8:
                patch, label = _with_glyph(renderer, patch)
            patch += rng.standard_normal(patch.shape, np.float32) * u(0, 4) * u()
            yield np.uint8(patch.clip(0, 255))[..., None], label


def _with_glyph(renderer: BoardRenderer, patch: np.ndarray) -> tuple[np.ndarray, int]:
    u, label = renderer.u, int(renderer.rng.integers(1, 17))
    text, offset = GLYPHS[label - 1], u(-1.5, 1.5, 2)
    if (kind := u()) < 0.08:
        text, label = renderer.pick("klmnprstuvwxyz+-=#.,KMNRWXY"), 0
    elif kind < 0.14:
        offset, label = np.array([u(5, 11), u(-8, 8)])[:: renderer.pick((1, -1))], 0
        offset *= renderer.pick((1, -1))
    elif kind < 0.35:
        text = text.upper()
    size = int(u(9, 22))
    mask = Image.new("L", (2 * PATCH, 2 * PATCH))
    face = font(renderer.pick(renderer.fonts), 2 * size)
    ImageDraw.Draw(mask).text(tuple(PATCH + 2 * offset), text, 255, face, anchor="mm")
    ink = cv2.resize(np.float32(mask) / 255, (PATCH, PATCH), interpolation=cv2.INTER_AREA)
    ink = cv2.GaussianBlur(ink, (0, 0), u(0.1, size / 15))
    # A coordinate stands on plain ground, but edges and pieces come close to it.
    ground = float(patch[PATCH // 2, PATCH // 2])
    near = cv2.dilate(np.uint8(ink > 0.1), np.ones((int(u(2, 12)),) * 2, np.uint8))
    patch[near > 0] = ground
    lighter = ground < 70 or (ground < 185 and u() < 0.5)
    colour = u(ground + 40, 255) if lighter else u(0, ground - 40)
    return patch + (colour - patch) * ink, label
