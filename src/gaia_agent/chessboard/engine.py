"""Asks Stockfish, or another UCI engine, for the best moves."""

import asyncio
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gaia_agent.errors import ToolError
from gaia_agent.settings.sections.chess import ChessSettings

if TYPE_CHECKING:
    import chess
    import chess.engine

INSTALL = "install Stockfish (apt-get or brew install stockfish), or set CHESS_ENGINE_PATH"
GAMES = "/usr/games"  # where Debian puts it, off root's PATH
_GRACE_SECONDS = 20  # to start up and to stop, on a busy machine


@dataclass(frozen=True)
class Variation:
    moves: "list[chess.Move]"
    score: "chess.engine.Score"  # for the side to move


@dataclass(frozen=True)
class EngineAnalysis:
    lines: list[Variation]  # the best first
    by: str


def find_engine(settings: ChessSettings) -> str:
    """Raises `ToolError` if there is none."""
    if settings.engine_path:
        if found := shutil.which(Path(settings.engine_path).expanduser()):
            return found
        raise ToolError(
            f"CHESS_ENGINE_PATH ({settings.engine_path}) is not a program; correct or unset it."
        )
    if found := shutil.which("stockfish", path=os.pathsep.join([*os.get_exec_path(), GAMES])):
        return found
    raise ToolError(f"Stockfish was not found; {INSTALL}.")


async def analyse(board: "chess.Board", settings: ChessSettings) -> EngineAnalysis:
    """The engine is stopped before this ends, whether it returns, fails or is cancelled."""
    import chess.engine

    path = find_engine(settings)
    try:
        transport, engine = await chess.engine.UciProtocol.popen(path)
        try:
            async with asyncio.timeout(settings.seconds + _GRACE_SECONDS):
                return await _search(engine, board, settings)
        finally:
            transport.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(engine.returncode), _GRACE_SECONDS)
    except (OSError, chess.engine.EngineError) as error:
        cause = str(error) or "it did not answer"
        raise ToolError(f"The engine {path} failed ({cause}); {INSTALL}.") from None


async def _search(
    engine: "chess.engine.UciProtocol", board: "chess.Board", settings: ChessSettings
) -> EngineAnalysis:
    import chess.engine

    await engine.initialize()
    if "Threads" in engine.options:
        await engine.configure({"Threads": settings.threads})
    limit = chess.engine.Limit(depth=settings.depth, time=settings.seconds)
    wanted = min(settings.moves if "MultiPV" in engine.options else 1, board.legal_moves.count())
    latest: dict[int, chess.engine.InfoDict] = {}
    found: list[chess.engine.InfoDict] = []
    with await engine.analysis(board, limit, multipv=wanted) as reports:
        async for report in reports:
            if not (report.get("pv") and "score" in report):
                continue
            latest[report.get("multipv", 1)] = report
            # A search stopped in the middle of a move gives only a bound and a partial line.
            exact = not any(r.get("lowerbound") or r.get("upperbound") for r in latest.values())
            if exact and report.get("multipv", 1) == wanted:
                found = list(latest.values())
    if not found:
        raise chess.engine.EngineError("it gave no move")
    lines = [Variation(report["pv"], report["score"].relative) for report in found]
    return EngineAnalysis(
        lines, f"{engine.id.get('name', 'the engine')}, depth {found[0].get('depth')}"
    )
