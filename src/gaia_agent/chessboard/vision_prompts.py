"""Prompts for vision models, and the parser of their replies. Code builds the FEN."""

import re
from collections.abc import Sequence

import chess
from PIL import Image, ImageDraw, ImageFont

from gaia_agent.chessboard.recognition.grid import BoardGrid
from gaia_agent.chessboard.recognition.reading import EMPTY, picture_order

_REPLY_FORMAT = (
    "Reply with one line a square, such as `e4: white pawn` or `d5: empty`, and nothing else."
)
_CROP, _MARGIN, _CAPTION, _ACROSS = 192, 16, 40, 4  # pixels, and crops in a row
_PIECES = {chess.piece_name(kind): chess.piece_symbol(kind) for kind in chess.PIECE_TYPES}
_PIECE = rf"(white|black)[\s_*-]+({'|'.join(_PIECES)})"
_SQUARE_THEN_PIECE = re.compile(
    rf"\b([a-h][1-8])\b[^\w\n,;.]*(?:(?:is|has|holds|an?)\s+)*"
    rf"(?:{_PIECE}|(empty|none|nothing|null)|(?<=[\s\"'])([pnbrqk])(?=[\"',]|\s*$))",
    re.IGNORECASE | re.MULTILINE,
)
_PIECE_THEN_SQUARE = re.compile(rf"{_PIECE}(?: is)? (?:on|at) ([a-h][1-8])\b", re.IGNORECASE)


def about_board(bottom: chess.Color | None) -> str:
    return (
        f"List every chess piece on this board. {_naming(bottom)} Leave out empty squares. "
        f"{_REPLY_FORMAT} If the picture shows no chess board, reply `no board`."
    )


def about_squares(squares: Sequence[chess.Square], bottom: chess.Color | None) -> str:
    return (
        f"Look closely at this chess board. {_naming(bottom)} "
        f"What stands on these squares: {_names(squares)}? {_REPLY_FORMAT}"
    )


def about_crops(squares: Sequence[chess.Square]) -> str:
    return (
        "Each tile is one enlarged square of a chess board, under its name. Ignore arrows, "
        f"highlights and coordinates. What stands on these squares: {_names(squares)}? "
        f"{_REPLY_FORMAT}"
    )


def _naming(bottom: chess.Color | None) -> str:
    if bottom is None:
        return "Name squares by the printed coordinates; without any, White's side is rank 1."
    return f"The square at the bottom left is {'a1' if bottom == chess.WHITE else 'h8'}."


def _names(squares: Sequence[chess.Square]) -> str:
    return ", ".join(map(chess.square_name, squares))


def crops(
    picture: Image.Image,
    grid: BoardGrid,
    bottom: chess.Color | None,
    squares: Sequence[chess.Square],
) -> Image.Image:
    """One sheet of captioned squares, because some providers take only a few pictures a request."""
    board = grid.view(picture, _CROP, _MARGIN / _CROP)
    side = _CROP + 2 * _MARGIN
    width, height = side + _MARGIN, side + _CAPTION
    rows = -(-len(squares) // _ACROSS)
    sheet = Image.new("RGB", (width * min(len(squares), _ACROSS), height * rows), "white")
    font = ImageFont.load_default(_CAPTION * 0.7)
    for index, square in enumerate(squares):
        top, left = (_CROP * step for step in divmod(picture_order(bottom).index(square), 8))
        x, y = index % _ACROSS * width + _MARGIN // 2, index // _ACROSS * height
        sheet.paste(board.crop((left, top, left + side, top + side)), (x, y + _CAPTION))
        ImageDraw.Draw(sheet).text((x + _CROP // 2, y + 6), _names([square]), "black", font)
    return sheet


def parse(reply: str) -> dict[chess.Square, str]:
    """What a reply says of each square that it names, in lines, a table or JSON. The last wins."""
    said = [(at, colour, piece, "", "") for colour, piece, at in _PIECE_THEN_SQUARE.findall(reply)]
    contents = {}
    for at, colour, piece, _, letter in said + _SQUARE_THEN_PIECE.findall(reply):
        symbol = _PIECES[piece.lower()] if piece else letter or EMPTY
        white = colour.lower() == "white"
        contents[chess.parse_square(at.lower())] = symbol.upper() if white else symbol
    return contents
