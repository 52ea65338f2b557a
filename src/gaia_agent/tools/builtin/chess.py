"""The `chess` tool."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator

from gaia_agent.errors import ToolError, installed, require
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.files import locate, origin
from gaia_agent.tools.tool import ToolResult, tool

if TYPE_CHECKING:
    from PIL import Image

    from gaia_agent.chessboard.vision import VisionModels

_MODULES = ("chess", "onnxruntime")


def _spelt_out(side: object) -> object:
    word = str(side).strip().lower()
    return {"w": "white", "b": "black", "": None}.get(word, word)


Player = Annotated[Literal["white", "black"] | None, BeforeValidator(_spelt_out)]


@tool(
    signature="chess(image or fen)",
    evidence="computed",
    offered=lambda services: installed(*_MODULES),
)
async def chess(
    context: ToolContext,
    image: Annotated[str, "File name or URL of a picture of the board"] = "",
    fen: Annotated[str, "The position as FEN, in place of image"] = "",
    side: Annotated[Player, "Whose move it is"] = None,
    page: Annotated[int | None, "Page number, if image is a PDF"] = None,
    bottom: Annotated[Player, "The side at the bottom; only to correct a wrong reading"] = None,
) -> ToolResult:
    """Reads a chess board exactly, and gives its FEN and the engine's best move in SAN."""
    require("chess", *_MODULES)
    from gaia_agent.chessboard import report
    from gaia_agent.chessboard.review import read_position
    from gaia_agent.tools.sources.pictures import open_picture

    if bool(image.strip()) == bool(fen.strip()):
        raise ToolError("Give either `image` or `fen`, and `side` for who moves.")
    settings = context.settings.chess
    if fen.strip():
        return ToolResult(await report.on_fen(fen, _colour(side), settings))
    name = await locate(context, image)
    picked = await open_picture(context, name, page)
    mover = _colour(side)
    reading = await read_position(
        picked.image, settings, _vision_models(context), mover, _colour(bottom)
    )
    text = await report.on_reading(reading, mover, settings)
    pictures = [picked.name] if picked.name else []
    return ToolResult(text, source=origin(context, name) or name, pictures=pictures)


def _colour(side: str | None) -> bool | None:
    return None if side is None else side == "white"


def _vision_models(context: ToolContext) -> "VisionModels":
    from gaia_agent.chessboard.vision import VisionModels

    media = context.services.media

    async def ask(pictures: "list[Image.Image]", question: str, model: int) -> str:
        return await media.ask_vision(pictures, question, context.meter, start=model)

    models = context.services.models.variety("vision") if media.can_see else 0
    return VisionModels(ask, models, context.settings.chess.vision_rounds)
