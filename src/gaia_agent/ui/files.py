"""Uploads, pictures and downloads. Gradio's own routes have one cache, open to every visitor."""

import asyncio
import base64
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response

from gaia_agent.errors import GaiaError
from gaia_agent.settings import Settings
from gaia_agent.ui.access.middleware import refuse_length
from gaia_agent.ui.state import ServerState

_PRIVATE = {"Cache-Control": "private, no-cache"}


def file_routes(server: ServerState) -> APIRouter:
    routes = APIRouter()

    @routes.post("/gradio_api/upload")
    async def upload(request: Request) -> Response:
        limit = server.settings.ui.upload_mb * 1e6
        if refusal := refuse_length(request, limit, "Attach less at once, or raise ui.upload_mb."):
            return refusal
        uploads = server.session(request.state.visitor).uploads
        async with request.form() as form:
            files = [file for file in form.getlist("files") if isinstance(file, UploadFile)]
            try:
                keys = [await asyncio.to_thread(uploads.add, f.filename, f.file) for f in files]
            except OSError as error:
                return PlainTextResponse(f"The file could not be saved: {error.strerror}.", 507)
        return JSONResponse(keys)

    @routes.get("/gradio_api/upload_progress")
    async def upload_progress() -> Response:
        return Response('data: {"msg": "done"}\n\n', media_type="text/event-stream")

    @routes.api_route("/gradio_api/file={key:path}", methods=["GET", "HEAD"])
    async def download(key: str, request: Request) -> Response:
        try:
            file = server.session(request.state.visitor).uploads.get(key)
        except GaiaError:
            raise HTTPException(403, "That is not one of your uploads.") from None
        return _download(file.path, file.name)

    @routes.get("/files/{key}")
    async def made_file(key: str, request: Request) -> Response:
        path = _shown_file(server, request, key)
        return _download(path, path.name)

    @routes.get("/pictures/{key}")
    async def picture(key: str, request: Request) -> Response:
        path = _shown_file(server, request, key)
        try:
            data, kind = await asyncio.to_thread(_reencoded, path, server.settings)
        except (GaiaError, OSError):
            raise HTTPException(404, "The picture cannot be read.") from None
        return Response(data, headers=_PRIVATE, media_type=kind)

    return routes


def _shown_file(server: ServerState, request: Request, key: str) -> Path:
    if not (path := server.session(request.state.visitor).shown_files.get(key)):
        raise HTTPException(403, "That is not one of your files.")
    if not path.is_file():
        raise HTTPException(404, "The file is gone.")
    return path


def _download(path: Path, name: str) -> Response:
    """Never as a page: the model may have written HTML or SVG with a script in it."""
    kind = "application/octet-stream"
    return FileResponse(path, headers=_PRIVATE, media_type=kind, filename=name)


def _reencoded(path: Path, settings: Settings) -> tuple[bytes, str]:
    """As the model saw it: pixels alone, in a format that every browser shows."""
    from gaia_agent.media.image.pictures import load_picture, picture_block

    block = picture_block(load_picture(path, settings), path.name, settings)
    return base64.b64decode(block["base64"]), block["mime_type"]
