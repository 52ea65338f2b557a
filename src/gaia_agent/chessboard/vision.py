"""Asks two vision models until they agree. If they never do, the preferred one decides."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import chess
from PIL import Image

from gaia_agent.chessboard import vision_prompts
from gaia_agent.chessboard.recognition.reading import EMPTY, describe
from gaia_agent.errors import GaiaError

# Given pictures, a question and which model to prefer (0 is the first): its reply.
AskModel = Callable[[list[Image.Image], str, int], Awaitable[str]]
# The picture and the question to ask about some squares.
SquarePrompt = Callable[[Sequence[chess.Square]], tuple[Image.Image, str]]
SquareLabels = dict[chess.Square, str]


@dataclass
class VisionResult:
    contents: SquareLabels = field(default_factory=dict)
    # Squares that one model decided, with the reason; the rest of `contents` is agreed on.
    unsettled: dict[chess.Square, str] = field(default_factory=dict)


@dataclass
class VisionModels:
    """The vision models, for one picture. One that fails is not asked again."""

    ask: AskModel
    models: int
    rounds: int
    failures: dict[int, GaiaError] = field(default_factory=dict)

    async def read_board(
        self, picture: Image.Image, bottom: chess.Color | None
    ) -> VisionResult | None:
        """None if no model sees a board."""
        opinions = await self._poll(picture, vision_prompts.about_board(bottom))
        empty = dict.fromkeys(chess.SQUARES, EMPTY)
        boards = [empty | each if set(each.values()) - {EMPTY} else {} for each in opinions]
        if not any(boards):
            return None

        def show(squares: Sequence[chess.Square]) -> tuple[Image.Image, str]:
            return picture, vision_prompts.about_squares(squares, bottom)

        return await self._settle(chess.SQUARES, boards, show)

    async def read_squares(self, prior: SquareLabels, show: SquarePrompt) -> VisionResult:
        """`prior` is the network's reading, which confirms a single model that agrees with it."""
        squares = list(prior)
        opinions = await self._poll(*await asyncio.to_thread(show, squares))
        result = await self._settle(squares, opinions, show)
        for square in squares:
            if {each[square] for each in opinions if square in each} == {prior[square]}:
                result.unsettled.pop(square, None)
        return result

    async def _settle(
        self, squares: Sequence[chess.Square], opinions: list[SquareLabels], show: SquarePrompt
    ) -> VisionResult:
        def disputed() -> list[chess.Square]:
            first, second = opinions
            return [at for at in squares if at not in first or first[at] != second.get(at)]

        for _ in range(self.rounds):
            if len(self._working()) < 2 or not (asked := disputed()):
                break
            again = await self._poll(*await asyncio.to_thread(show, asked))
            for opinion, newer in zip(opinions, again, strict=True):
                opinion.update({at: newer[at] for at in asked if at in newer})
        result, still = VisionResult(), disputed()
        for square in squares:
            if said := [opinion[square] for opinion in opinions if square in opinion]:
                result.contents[square] = said[0]
                if square in still:
                    result.unsettled[square] = _disagreement(said)
        return result

    def _working(self) -> list[int]:
        return [model for model in range(min(self.models, 2)) if model not in self.failures]

    async def _poll(self, picture: Image.Image, question: str) -> list[SquareLabels]:
        """Two opinions, the preferred model's first. One that is missing is empty."""

        async def opinion(model: int) -> SquareLabels:
            if model not in self._working():
                return {}
            try:
                return vision_prompts.parse(await self.ask([picture], question, model))
            except GaiaError as error:
                self.failures[model] = error
                return {}

        async with asyncio.TaskGroup() as group:
            asked = [group.create_task(opinion(model)) for model in range(2)]
        return [task.result() for task in asked]


def _disagreement(said: list[str]) -> str:
    if len(said) == 1:
        return f"{describe(said[0])}, says one vision model"
    return f"{describe(said[0])}, says the preferred vision model; the other, {describe(said[1])}"
