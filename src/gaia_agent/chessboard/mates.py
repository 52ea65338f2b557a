"""A search for short forced mates, for when there is no engine."""

import asyncio
import time
from contextlib import suppress

import chess
from chess.engine import Mate

from gaia_agent.chessboard.engine import Variation
from gaia_agent.settings.sections.chess import ChessSettings


async def find_mates(board: chess.Board, settings: ChessSettings) -> tuple[list[Variation], int]:
    """The shortest mates, and the length in moves up to which the search was complete."""
    search = _MateSearch(board.copy(), time.monotonic() + settings.mate_seconds)
    try:
        return await asyncio.to_thread(search.run, settings.mate_moves, settings.moves)
    finally:
        search.deadline = 0  # stops the thread if this was cancelled


class _MateSearch:
    def __init__(self, board: chess.Board, deadline: float) -> None:
        self.board = board
        self.deadline = deadline

    def run(self, longest: int, wanted: int) -> tuple[list[Variation], int]:
        lines: list[Variation] = []
        searched = 0
        with suppress(TimeoutError):
            while searched < longest and not lines:
                for move in self._candidate_moves(searched + 1):
                    if line := self._forced_mate(move, searched + 1):
                        lines.append(Variation(line, Mate(searched + 1)))
                    if len(lines) == wanted:
                        break
                searched += 1
        return lines, searched

    def _candidate_moves(self, moves: int) -> list[chess.Move]:
        """Checks first, and for the last move nothing else."""
        legal = list(self.board.legal_moves)
        checks = [move for move in legal if self.board.gives_check(move)]
        return checks if moves == 1 else checks + [move for move in legal if move not in checks]

    def _mate(self, moves: int) -> list[chess.Move] | None:
        for length in range(1, moves + 1):
            for move in self._candidate_moves(length):
                if line := self._forced_mate(move, length):
                    return line
        return None

    def _forced_mate(self, move: chess.Move, moves: int) -> list[chess.Move] | None:
        """The line with the longest defence, if this move mates within so many."""
        if time.monotonic() > self.deadline:
            raise TimeoutError
        board = self.board
        board.push(move)
        try:
            if board.is_checkmate():
                return [move]
            if moves == 1:
                return None
            longest: list[chess.Move] = []
            for defence in sorted(board.legal_moves, key=board.is_capture, reverse=True):
                board.push(defence)
                rest = self._mate(moves - 1)
                board.pop()
                if rest is None:
                    return None
                longest = max(longest, [defence, *rest], key=len)
            return [move, *longest] if longest else None  # no defence at all is stalemate
        finally:
            board.pop()
