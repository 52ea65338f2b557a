"""Settings of the chess tool."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from gaia_agent.settings.section import Section

VARIABLES = {"CHESS_ENGINE_PATH": "chess.engine_path"}


class ChessSettings(Section):
    engine_path: str | None
    depth: PositiveInt
    seconds: PositiveFloat
    threads: PositiveInt
    moves: PositiveInt
    line_plies: PositiveInt
    mate_moves: PositiveInt
    mate_seconds: PositiveFloat
    confidence: Annotated[float, Field(ge=0, le=1)]
    max_doubtful: NonNegativeInt
    vision_rounds: NonNegativeInt
