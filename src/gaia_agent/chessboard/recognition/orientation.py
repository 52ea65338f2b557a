"""Infers which side is at the bottom, from the printed coordinates or from the pieces."""

from math import log

import chess
import numpy as np
from PIL import Image

from gaia_agent.chessboard.recognition.grid import BoardGrid, Floats
from gaia_agent.chessboard.recognition.network import log_probabilities

_PATCH, _STRIDE = 22, 2  # of the glyph network
_SQUARES = (40, 72)  # pixels a square, for large labels and for small ones
_DIGITS, _LETTERS = np.arange(8, 0, -1), np.arange(9, 17)  # classes, with White at the bottom
_LEAST_LABELS = 3
_PLAIN_LEAD = 5  # labels more for one side, which make a second look needless

# Roughly how often a piece stands on each rank, counted from its own side.
_RANKS = {
    "p": (0.01, 0.38, 0.22, 0.22, 0.1, 0.04, 0.02, 0.01),
    "k": (0.52, 0.18, 0.1, 0.07, 0.05, 0.035, 0.025, 0.02),
}
_OTHER_RANKS = (0.2, 0.15, 0.15, 0.13, 0.11, 0.09, 0.09, 0.08)
_WHITE_IS_USUAL = 2.0  # log-odds


def by_coordinates(picture: Image.Image, grid: BoardGrid) -> chess.Color | None:
    """Looks along each edge, inside and outside, for 1 to 8 or a to h at one place a square."""
    grey = picture.convert("L")
    labels = np.zeros(2)  # the most found in one row, with Black and with White at the bottom
    for square in _SQUARES:
        view = np.asarray(grid.view(grey, square, 1))[None, ..., None]
        along = np.s_[square - _PATCH // 2 : 9 * square + _PATCH // 2]
        depth = round(1.4 * square) + _PATCH // 2
        files = np.concatenate([view[:, :depth, along], view[:, -depth:, along]])
        ranks = np.concatenate([view[:, along, :depth], view[:, along, -depth:]])
        letters = log_probabilities("glyphs", files).swapaxes(1, 2)
        digits = log_probabilities("glyphs", ranks)
        for strips, expected in ((letters, _LETTERS), (digits, _DIGITS)):
            found = [_count(strips, order, square) for order in (expected[::-1], expected)]
            labels = np.maximum(labels, found)
        if labels.max() - labels.min() > _PLAIN_LEAD:
            break
    if labels.max() < _LEAST_LABELS or labels.max() < 2 * labels.min():
        return None
    return bool(labels.argmax())


def _count(strips: Floats, expected: np.ndarray, square: int) -> float:
    """`strips` is (edge, along, across, class). Sums each label's probability at the best place."""
    steps = square // _STRIDE
    labels = [strips[:, i * steps : (i + 1) * steps, :, glyph] for i, glyph in enumerate(expected)]
    return float(np.exp(labels).sum(axis=0).max())


def by_pieces(cells: str) -> tuple[chess.Color, bool]:
    """The likelier side at the bottom, and whether the evidence is strong."""
    evidence = 0.0
    for index, piece in enumerate(cells):
        if piece != ".":
            ranks = _RANKS.get(piece.lower(), _OTHER_RANKS)
            rank = 7 - index // 8 if piece.isupper() else index // 8
            evidence += log(ranks[rank] / ranks[7 - rank])
    odds = evidence + _WHITE_IS_USUAL
    return odds >= 0, abs(odds) > 5
