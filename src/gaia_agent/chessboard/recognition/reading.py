"""Reads a position from a picture with the bundled networks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import chess
import numpy as np
from PIL import Image

from gaia_agent.chessboard.recognition import orientation, squares
from gaia_agent.chessboard.recognition.grid import BoardGrid
from gaia_agent.chessboard.recognition.selection import select_board
from gaia_agent.settings.sections.chess import ChessSettings

EMPTY = "."
Contents = Mapping[chess.Square, str]  # a FEN letter, or EMPTY


@dataclass(frozen=True)
class BoardReading:
    contents: Contents
    bottom: chess.Color | None
    bottom_by: str  # what told which side is at the bottom
    doubts: Mapping[chess.Square, str]  # why each is in doubt
    notes: tuple[str, ...] = ()
    # These two are there when the network did the reading.
    grid: BoardGrid | None = None
    probabilities: Mapping[chess.Square, Mapping[str, float]] = field(default_factory=dict)

    @property
    def placement(self) -> str:
        """The first field of the FEN."""
        board = chess.BaseBoard.empty()
        for square, content in self.contents.items():
            if content != EMPTY:
                board.set_piece_at(square, chess.Piece.from_symbol(content))
        return board.board_fen()

    def confidence(self, square: chess.Square) -> float:
        return self.probabilities[square][self.contents[square]]

    def with_note(self, note: str) -> "BoardReading":
        return replace(self, notes=(*self.notes, note))


def picture_order(bottom: chess.Color | None) -> list[chess.Square]:
    """The squares in the order of the picture, row by row from the top left."""
    from_white = [chess.square(file, rank) for rank in range(7, -1, -1) for file in range(8)]
    return from_white[::-1] if bottom == chess.BLACK else from_white


def describe(content: str) -> str:
    if content == EMPTY:
        return "empty"
    piece = chess.Piece.from_symbol(content)
    return f"{chess.COLOR_NAMES[piece.color]} {chess.piece_name(piece.piece_type)}"


def read_board(
    picture: Image.Image, settings: ChessSettings, bottom: chess.Color | None = None
) -> BoardReading | None:
    """Reads an RGB picture with the networks alone. None if it shows no flat board."""
    if (board := select_board(picture)) is None:
        return None
    grid, scores, cells = board.grid, board.scores, board.cells
    bottom, bottom_by = _bottom(picture, grid, cells) if bottom is None else (bottom, "as given")
    order = picture_order(bottom)
    contents = dict(zip(order, cells, strict=True))
    probabilities = {
        square: dict(zip(squares.CLASSES, row, strict=True))
        for square, row in zip(order, np.exp(scores).tolist(), strict=True)
    }
    doubts = {
        square: _doubt(contents[square], chances)
        for square, chances in probabilities.items()
        if chances[contents[square]] < settings.confidence
    }
    return BoardReading(contents, bottom, bottom_by, doubts, board.notes, grid, probabilities)


def _bottom(picture: Image.Image, grid: BoardGrid, cells: str) -> tuple[chess.Color, str]:
    if (bottom := orientation.by_coordinates(picture, grid)) is not None:
        return bottom, "by the printed coordinates"
    bottom, sure = orientation.by_pieces(cells)
    hedge = "" if sure else ", which is a guess here; pass `bottom` if it is wrong"
    return bottom, f"by where the pawns and kings stand{hedge}"


def _doubt(content: str, chances: Mapping[str, float]) -> str:
    rival = max((other for other in chances if other != content), key=chances.__getitem__)
    return ", ".join(f"{describe(each)} {chances[each]:.0%}" for each in (content, rival))
