"""Reads a picture with the networks, and asks vision models about doubtful squares."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

import chess
from PIL import Image

from gaia_agent.chessboard import position, vision_prompts
from gaia_agent.chessboard.recognition.reading import EMPTY, BoardReading, describe, read_board
from gaia_agent.chessboard.vision import VisionModels
from gaia_agent.errors import ToolError
from gaia_agent.settings.sections.chess import ChessSettings

_SUSPECTS = 4  # the likeliest squares to hide a missing king or a wrong piece


async def read_position(
    picture: Image.Image,
    settings: ChessSettings,
    vision: VisionModels,
    side: chess.Color | None = None,
    bottom: chess.Color | None = None,
) -> BoardReading:
    reading = await asyncio.to_thread(read_board, picture, settings, bottom)
    if reading is None:
        reading = await _read_whole_board(picture, vision, bottom, "No flat board was found")
        if reading is None:
            raise _no_board(vision)
    elif len(reading.doubts) > settings.max_doubtful:
        reading = await _read_unfamiliar(picture, reading, vision, bottom)
    elif squares := sorted({*reading.doubts, *_suspects(reading, side)}):
        reading = await _review_squares(picture, reading, squares, vision, side)
    for failure in dict.fromkeys(map(str, vision.failures.values())):
        reading = reading.with_note(f"A vision model failed: {failure}")
    return reading


def _no_board(vision: VisionModels) -> Exception:
    if len(vision.failures) == min(vision.models, 2) > 0:
        return vision.failures[0]
    if vision.models:
        return ToolError("No chess board was found in the picture, by vision models either.")
    return ToolError(
        "No chess board was found in the picture, and there is no vision model to ask. "
        "Give a straight-on picture of the whole board, or a `fen`."
    )


async def _read_whole_board(
    picture: Image.Image, vision: VisionModels, bottom: chess.Color | None, reason: str
) -> BoardReading | None:
    if (result := await vision.read_board(picture, bottom)) is None:
        return None
    if len(result.unsettled) == len(chess.SQUARES):
        doubts, who = {}, "one vision model read it, unchecked: any square may be wrong"
    else:
        doubts, who = result.unsettled, "two vision models read it"
    naming = " Which side is at the bottom was left to vision." if bottom is None else ""
    return BoardReading(
        result.contents, bottom, "as given", doubts, (f"{reason}, so {who}.{naming}",)
    )


async def _read_unfamiliar(
    picture: Image.Image, reading: BoardReading, vision: VisionModels, bottom: chess.Color | None
) -> BoardReading:
    """A board whose pieces the network does not know, such as real ones seen from above."""
    assert reading.grid
    board = await asyncio.to_thread(reading.grid.view, picture, 100, 1)
    seen = await _read_whole_board(board, vision, bottom, "The pieces are unfamiliar")
    return seen or reading.with_note("The pieces are unfamiliar, so this reading is unreliable.")


async def _review_squares(
    picture: Image.Image,
    reading: BoardReading,
    squares: list[chess.Square],
    vision: VisionModels,
    side: chess.Color | None,
) -> BoardReading:
    def show(asked: Sequence[chess.Square]) -> tuple[Image.Image, str]:
        assert reading.grid
        sheet = vision_prompts.crops(picture, reading.grid, reading.bottom, asked)
        return sheet, vision_prompts.about_crops(asked)

    if not vision.models:
        return reading
    result = await vision.read_squares({at: reading.contents[at] for at in squares}, show)
    doubts = {at: why for at, why in reading.doubts.items() if at not in result.contents}
    reviewed = replace(
        reading,
        contents={**reading.contents, **result.contents},
        doubts=doubts | result.unsettled,
    )
    if _faults(reviewed, side) and not _faults(reading, side):
        refused = {
            at: f"{describe(reading.contents[at])}; vision's {describe(said)} was refused"
            for at, said in result.contents.items()
            if said != reading.contents[at]
        }
        kept = replace(reviewed, contents=reading.contents, doubts={**reviewed.doubts, **refused})
        return kept.with_note("The vision models' changes would make the position illegal.")
    if agreed := [chess.square_name(at) for at in result.contents if at not in result.unsettled]:
        return reviewed.with_note(f"Vision settled {', '.join(agreed)}.")
    return reviewed


def _faults(reading: BoardReading, side: chess.Color | None) -> list[str]:
    return position.faults(position.from_placement(reading.placement, side, reading.bottom)[0])


def _suspects(reading: BoardReading, side: chess.Color | None) -> list[chess.Square]:
    """The squares whose misreading could explain an illegal position."""
    board, _ = position.from_placement(reading.placement, side, reading.bottom)
    if not position.faults(board):
        return []
    suspects = list(chess.SquareSet(board.pawns & chess.BB_BACKRANKS))
    for colour, king in ((chess.WHITE, "K"), (chess.BLACK, "k")):
        kings = board.pieces(chess.KING, colour)
        if not kings:
            chances = {at: chance[king] for at, chance in reading.probabilities.items()}
            suspects += sorted(chances, key=chances.__getitem__)[-_SUSPECTS:]
        checkers = [at for square in kings for at in board.attackers(not colour, square)]
        if len(kings) > 1 or checkers:
            suspects += [*kings, *checkers]
    occupied = [at for at, content in reading.contents.items() if content != EMPTY]
    return suspects or sorted(occupied, key=reading.confidence)[:_SUSPECTS]
