"""The routes that show, play and download a turn's sources and files."""

import asyncio
import mimetypes
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends
from starlette.responses import FileResponse, Response

from gaia_agent.ui.ask.dependencies import TURN_PATH, Server, Turn
from gaia_agent.ui.conversation.visitor_conversations import NotOnServer
from gaia_agent.ui.pictures import picture_response
from gaia_agent.ui.viewer.sources import Source, SourceKind, find_source, find_step_picture
from gaia_agent.ui.viewer.views import render_source

routes = APIRouter()

_SOURCE_PATH = TURN_PATH + "/{kind}/{item}"


async def _source(turn: Turn, kind: SourceKind, item: int) -> Source:
    return await asyncio.to_thread(find_source, turn, kind, item)


NamedSource = Annotated[Source, Depends(_source)]


@routes.get(TURN_PATH + "/pictures/{name:path}")
async def get_step_picture(turn: Turn, name: str, server: Server) -> Response:
    return await picture_response(find_step_picture(turn, name), server.settings)


@routes.get(_SOURCE_PATH)
async def view(
    turn: Turn, source: NamedSource, server: Server, page: int | None = None
) -> dict[str, str]:
    """Without `page`, it opens at the quote."""
    return {"html": await render_source(source, turn, server.engine.services, page)}


@routes.get(f"{_SOURCE_PATH}/picture")
async def get_picture(source: NamedSource, server: Server, page: int = 1) -> Response:
    return await picture_response(_path_of(source), server.settings, page)


@routes.get(f"{_SOURCE_PATH}/download")
async def download(source: NamedSource) -> Response:
    """Sends it as a download, never a page: model-written HTML or SVG may contain a script."""
    kind = mimetypes.guess_type(source.download_name)[0] or ""
    if not kind.startswith(("audio/", "video/")):
        kind = "application/octet-stream"
    return FileResponse(_path_of(source), media_type=kind, filename=source.download_name)


def _path_of(source: Source) -> Path:
    if not source.path:
        raise NotOnServer(f"{source.name} is no longer on the server.")
    return source.path
