"""Classifies each square. Squares are counted as in the picture, row by row from the top."""

from collections import Counter

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from gaia_agent.chessboard.recognition.grid import BoardGrid, Floats
from gaia_agent.chessboard.recognition.network import log_probabilities, normalise

CLASSES = ".PNBRQKpnbrqk"
_TILE = 40
_SQUARES = (34, 36, 38)  # pixels a square in a tile; the network learnt on about 36
_PLAINLY_EMPTY = 0.995  # from this probability, one view of a square is enough
# Real boards hold more empty squares and pawns than the training samples do, by these log-ratios.
_PRIOR = np.array([2, *[0.7, 0, 0, 0, 0, 0] * 2])
# What a reading must gain in log-probability to be worth a broken rule, or a promoted piece.
# Both are below a confident square's lead, so that an illegal diagram is read as it is drawn.
_ILLEGAL, _PROMOTED = 4.5, 1.5


def classify(picture: Image.Image, grid: BoardGrid) -> Floats:
    """Log-probabilities of `CLASSES` for the 64 squares, averaged over sizes and mirror images."""
    tiles = np.stack([_tiles(picture, grid, square) for square in _SQUARES])
    scores = _mean_scores(tiles[1:2])
    if (again := np.exp(scores[:, 0]) < _PLAINLY_EMPTY).any():
        views = tiles[:, again]
        scores[again] = _mean_scores(np.concatenate([views, views[..., ::-1, :]]))
    return scores


def uncertainty(scores: Floats) -> float:
    """The summed negative log-probability of each square's best class."""
    return float(-scores.max(axis=1).sum())


def quick_uncertainty(picture: Image.Image, grid: BoardGrid) -> float:
    """From one view of each square, to compare ways of placing a grid."""
    return uncertainty(_mean_scores(_tiles(picture, grid, _SQUARES[1])[None]))


def _tiles(picture: Image.Image, grid: BoardGrid, square: int) -> NDArray[np.uint8]:
    board = np.asarray(_full_contrast(grid.view(picture, square, (_TILE - square) / 2 / square)))
    tiles = sliding_window_view(board, (_TILE, _TILE, 3))[::square, ::square]
    return tiles.reshape(64, _TILE, _TILE, 3)


def _mean_scores(views: NDArray[np.uint8]) -> Floats:
    """From tiles by (view, square) to log-probabilities by square."""
    scores = log_probabilities("squares", np.concatenate(views))
    return normalise(scores.reshape(len(views), -1, len(CLASSES)).mean(axis=0) + _PRIOR)


def _full_contrast(board: Image.Image) -> Image.Image:
    """Stretches the whole board's contrast, so that faded black pieces do not pass for white."""
    darkest, lightest = np.quantile(np.asarray(board.convert("L")), (0.002, 0.998))
    if lightest - darkest < 100:  # a nearly empty board, whose grain must not be blown up
        return board
    levels = np.interp(np.arange(256), (darkest, lightest), (0, 255)).round()
    return board.point(levels.astype(int).tolist() * 3)


def likeliest(scores: Floats) -> str:
    """The 64 classes that best fit both the scores and what a chess position can hold."""

    def score(cells: str) -> float:
        return sum(float(scores[i, CLASSES.index(c)]) for i, c in enumerate(cells)) - _cost(cells)

    best = "".join(CLASSES[index] for index in scores.argmax(axis=1))
    close = np.argwhere(scores > scores.max(axis=1, keepdims=True) - _ILLEGAL - _PROMOTED)
    while _cost(best):
        changed = max((best[:i] + CLASSES[c] + best[i + 1 :] for i, c in close), key=score)
        if score(changed) <= score(best):
            break
        best = changed
    return best


def _cost(cells: str) -> float:
    counts = Counter(cells)
    broken = (cells[:8] + cells[56:]).lower().count("p")
    promoted = 0
    for pawn, knight, bishop, rook, queen, king in (list(CLASSES[1:7]), list(CLASSES[7:])):
        usual = {knight: 2, bishop: 2, rook: 2, queen: 1}
        extra = sum(max(0, counts[piece] - most) for piece, most in usual.items())
        broken += abs(counts[king] - 1) + max(0, counts[pawn] + extra - 8)
        promoted += extra
    return _ILLEGAL * broken + _PROMOTED * promoted
