"""Serves pictures. Gradio's own routes have one cache, open to every visitor."""

import asyncio
import io
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from starlette.responses import Response

from gaia_agent.errors import GaiaError
from gaia_agent.settings import Settings

routes = APIRouter()

_MOST_PNG_PIXELS = 6_000_000  # more is a photograph, whose PNG would be huge


@routes.get("/pictures/{key}")
async def get_picture_of_a_run(key: str, request: Request) -> Response:
    server = request.app.state.server
    if not (path := server.session(request.state.visitor).shown_pictures.get(key)):
        raise HTTPException(403, "That is not one of your pictures.")
    return await picture_response(path, server.settings)


async def picture_response(path: Path, settings: Settings, page: int = 1) -> Response:
    """Its pixels alone, at full size, in a format that every browser shows."""
    try:
        data, kind = await asyncio.to_thread(_encode, path, settings, page)
    except (GaiaError, OSError):
        raise HTTPException(404, "The picture is gone, or cannot be read.") from None
    return Response(data, media_type=f"image/{kind}")


def _encode(path: Path, settings: Settings, page: int) -> tuple[bytes, str]:
    from gaia_agent.media.image.pictures import load_picture

    picture, data = load_picture(path, settings, page), io.BytesIO()
    kind = "png" if picture.width * picture.height <= _MOST_PNG_PIXELS else "jpeg"
    picture.save(data, kind, compress_level=1, quality=90)
    return data.getvalue(), kind
