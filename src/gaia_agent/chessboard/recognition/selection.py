"""Chooses which board in a picture to read, and which way up it is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import chess
import numpy as np
from PIL import Image

from gaia_agent.chessboard.recognition import squares
from gaia_agent.chessboard.recognition.detection import find_boards
from gaia_agent.chessboard.recognition.frames import find_frames
from gaia_agent.chessboard.recognition.grid import BoardGrid, Floats

_MOST_TRIED = 8  # boards, and frames; each costs a pass of the network
_INSETS = (0.04, 0.14)  # squares from a frame's line to the board, without and with a gap
_TURN_ABOVE = 3.0  # the uncertainty at which a board may be lying sideways
_FRAME_BELOW = 6.0  # the uncertainty up to which a frame's contents pass for a board


@dataclass(frozen=True)
class ClassifiedBoard:
    grid: BoardGrid
    scores: Floats  # log-probabilities, by square and class
    notes: tuple[str, ...] = ()

    @cached_property
    def cells(self) -> str:
        """The likeliest classes, in the picture's order."""
        return squares.likeliest(self.scores)


def select_board(picture: Image.Image) -> ClassifiedBoard | None:
    """The first of the largest boards that holds a legal position, or else the very first."""
    grids = find_boards(picture)
    illegal = []
    for board in _classify_boards(picture, grids):
        if _is_legal(board.cells):
            break
        illegal.append(board)
    else:
        if not illegal:
            return None
        board, illegal = illegal[0], []
    others = [grid for grid in grids if not grid.same_place(board.grid)]
    skipped = [each.grid for each in illegal if not each.grid.same_place(board.grid)]
    return replace(board, notes=(*board.notes, *_other_boards_notes(board.grid, others, skipped)))


def _classify_boards(picture: Image.Image, grids: list[BoardGrid]) -> Iterator[ClassifiedBoard]:
    for grid in grids[:_MOST_TRIED]:
        yield _classify(picture, grid)
    frames = find_frames(picture)[:_MOST_TRIED]
    while frames:
        # A double frame, or a line of text beside one, gives several frames for one board.
        same = [frame for frame in frames if frame.same_place(frames[0])]
        frames = [frame for frame in frames if not frame.same_place(frames[0])]
        fits = [frame.inset(inset) for frame in same for inset in _INSETS]
        best = min(fits, key=lambda grid: squares.quick_uncertainty(picture, grid))
        board = _classify(picture, best)
        if squares.uncertainty(board.scores) < _FRAME_BELOW and _is_legal(board.cells):
            yield replace(board, notes=("The board was found by its frame, not by its shading.",))


def _classify(picture: Image.Image, grid: BoardGrid) -> ClassifiedBoard:
    """Classifies the squares. If they are unclear, it tries the board rotated, as in a scan."""
    scores = squares.classify(picture, grid)
    if squares.uncertainty(scores) > _TURN_ABOVE:
        by_turns = [squares.quick_uncertainty(picture, grid.rotate(turns)) for turns in range(4)]
        if min(by_turns) < 0.5 * by_turns[0]:
            grid = grid.rotate(int(np.argmin(by_turns)))
            scores = squares.classify(picture, grid)
    return ClassifiedBoard(grid, scores)


def _is_legal(cells: str) -> bool:
    """With either side at the bottom, and either side to move."""
    board = chess.Board.empty()
    for order in (cells, cells[::-1]):
        pieces = zip(map(chess.square_mirror, chess.SQUARES), order, strict=True)
        board.set_piece_map({at: chess.Piece.from_symbol(c) for at, c in pieces if c != "."})
        for board.turn in chess.COLORS:
            if board.is_valid():
                return True
    return False


def _other_boards_notes(
    chosen: BoardGrid, others: list[BoardGrid], skipped: list[BoardGrid]
) -> Iterator[str]:
    if others:
        yield (
            f"The picture holds {len(others) + 1} boards. This is the one at {chosen.box} (left, "
            f"top, right, bottom); to read another, crop it out with a margin: {_boxes(others)}."
        )
    if skipped:
        yield f"Passed over, because no legal position was read there: {_boxes(skipped)}."


def _boxes(grids: list[BoardGrid]) -> str:
    return ", ".join(str(grid.box) for grid in grids)
