"""Writes the tool's reply: the position, any doubts, and the best moves."""

import chess

from gaia_agent.chessboard import position
from gaia_agent.chessboard.engine import EngineAnalysis, Variation, analyse
from gaia_agent.chessboard.mates import find_mates
from gaia_agent.chessboard.recognition.reading import BoardReading
from gaia_agent.errors import ToolError
from gaia_agent.settings.sections.chess import ChessSettings


async def on_fen(fen: str, side: chess.Color | None, settings: ChessSettings) -> str:
    return await _report(*position.from_fen(fen, side), settings)


async def on_reading(
    reading: BoardReading, side: chess.Color | None, settings: ChessSettings
) -> str:
    board, notes = position.from_placement(reading.placement, side, reading.bottom)
    return await _report(board, [*_reading_notes(reading), *notes], settings)


def _reading_notes(reading: BoardReading) -> list[str]:
    notes = list(reading.notes)
    if reading.bottom is not None:
        notes.append(f"{position.name(reading.bottom)} is at the bottom, {reading.bottom_by}.")
    doubts = [f"{chess.square_name(at)} ({why})" for at, why in sorted(reading.doubts.items())]
    if doubts:
        notes.append(f"Squares in doubt: {'; '.join(doubts)}.")
    return notes


async def _report(board: chess.Board, notes: list[str], settings: ChessSettings) -> str:
    if faults := position.faults(board):
        problem = f"Illegal position: {'; '.join(faults)}. FEN as read: {board.fen()}"
        raise ToolError(" ".join([problem, "(correct `side`, or give a mended `fen`).", *notes]))
    if ending := position.ending(board):
        outcome = [f"The game is over: {ending}. There is no move to find."]
    else:
        outcome = await _moves(board, settings)
    return "\n".join([f"FEN: {board.fen()}", *outcome, *notes, _diagram(board)])


async def _moves(board: chess.Board, settings: ChessSettings) -> list[str]:
    try:
        return _describe_moves(board, await analyse(board, settings), settings)
    except ToolError as no_engine:
        lines, searched = await find_mates(board, settings)
        limit = f"The built-in search finds short forced mates and can do no more. {no_engine}"
    if lines:
        return [
            *_describe_moves(board, EngineAnalysis(lines, "the built-in search"), settings),
            limit,
        ]
    found = f"there is no forced mate in {searched} or fewer" if searched else "time ran out"
    return [f"No best move is known: {found}.", limit]


def _describe_moves(
    board: chess.Board, analysis: EngineAnalysis, settings: ChessSettings
) -> list[str]:
    def notation(line: Variation) -> str:
        return board.variation_san(
            line.moves[: None if line.score.is_mate() else settings.line_plies]
        )

    best, *others = analysis.lines
    return [
        f"Best move for {position.name(board.turn)}: {board.san(best.moves[0])}",
        f"Evaluation: {_score(best, board.turn)} ({analysis.by})",
        f"Line: {notation(best)}",
        *(
            f"Runner-up: {board.san(line.moves[0])}, {_score(line, board.turn)}: {notation(line)}"
            for line in others
        ),
    ]


def _score(line: Variation, side: chess.Color) -> str:
    if mate := line.score.mate():
        return f"mate in {abs(mate)} for {position.name(side if mate > 0 else not side)}"
    return f"{(line.score.score() or 0) / 100:+.2f} for {position.name(side)}"


def _diagram(board: chess.Board) -> str:
    ranks = [f"{8 - index} {row}" for index, row in enumerate(str(board).splitlines())]
    return "\n".join(["Diagram (capitals are White):", *ranks, "  a b c d e f g h"])
