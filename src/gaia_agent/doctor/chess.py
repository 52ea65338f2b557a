"""The chess engine check of `gaia doctor`."""

from gaia_agent.chessboard.engine import INSTALL, find_engine
from gaia_agent.doctor.check import Check
from gaia_agent.errors import ToolError
from gaia_agent.settings import Settings


async def check(settings: Settings) -> list[Check]:
    try:
        return [Check("chess engine", True, find_engine(settings.chess))]
    except ToolError as error:
        return [Check("chess engine", False, str(error).partition(";")[0], INSTALL)]
