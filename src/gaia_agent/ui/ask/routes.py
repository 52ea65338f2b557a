"""The routes by which the Ask tab lists, opens, starts and stops questions."""

import asyncio
import json
from dataclasses import replace
from typing import Any, cast
from uuid import uuid4

from fastapi import APIRouter, Request
from starlette.datastructures import FormData, UploadFile
from starlette.responses import FileResponse, Response

from gaia_agent.agent.job import Job
from gaia_agent.agent.turns.saved_turn import resumed_job
from gaia_agent.common.steps import list_steps
from gaia_agent.errors import UsageError
from gaia_agent.settings.sections.agent import Effort
from gaia_agent.ui.access.middleware import refuse_length
from gaia_agent.ui.ask.dependencies import TURN_PATH, Server, Session, Turn
from gaia_agent.ui.ask.efforts import effort_choices
from gaia_agent.ui.ask.examples import SAMPLE_FILES
from gaia_agent.ui.ask.uploads import save_uploads
from gaia_agent.ui.conversation.turns import ShownTurn
from gaia_agent.ui.conversation.visitor_conversations import NotOnServer
from gaia_agent.ui.rendering import render
from gaia_agent.ui.session import remove
from gaia_agent.ui.viewer.sources import step_picture_url
from gaia_agent.util.listing import listing

routes = APIRouter()
Reply = dict[str, Any]

_ALREADY_ASKED = "That question had already arrived, so it was not asked again."
_LIST_ROWS = 100
_TEXT_BYTES = 2_000_000  # of the question, and of the list of file names


@routes.get("/ask/options")
async def get_options(server: Server, session: Session) -> Reply:
    settings = server.latest
    return {
        "banner": render("ask/local_model", space=server.space) if server.local_model else "",
        "efforts": [choice._asdict() for choice in effort_choices(settings)],
        "effort": settings.effort.default,
        "upload_mb": settings.ui.upload_mb,
        "most_files": settings.limits.attachments,
        "refresh_seconds": settings.ui.refresh_seconds,
        "running": session.conversations.running_id,
    }


@routes.get("/ask/samples/{name}")
async def get_sample(name: str, _: Server) -> Response:
    if name not in SAMPLE_FILES:
        raise NotOnServer("There is no such example.")
    return FileResponse(SAMPLE_FILES[name], media_type="application/octet-stream")


@routes.get("/ask/conversations")
async def list_conversations(session: Session, search: str = "", rows: int = _LIST_ROWS) -> Reply:
    running = session.conversations.running_id
    listed = await asyncio.to_thread(session.conversations.search, search)
    values = {"listed": listed, "rows": rows, "more": _LIST_ROWS, "search": search}
    html = await asyncio.to_thread(render, "ask/list", running=running, **values)
    return {"html": html, "running": running}


@routes.get("/ask/conversations/{id}")
async def open_conversation(id: str, session: Session, start: int = 1) -> Reply:
    """Its turns from number `start` on."""
    turns = await asyncio.to_thread(session.conversations.turns, id)
    return {"turns": await asyncio.to_thread(list, map(_describe, turns[max(start, 1) - 1 :]))}


@routes.delete("/ask/conversations/{id}")
async def delete_conversation(id: str, session: Session) -> None:
    await session.conversations.delete(id)


@routes.post("/ask/questions", response_model=None)
async def ask(request: Request, server: Server, session: Session) -> Reply | Response:
    """Takes `question`, `effort`, `files_only`, `conversation`, `files` and their `names`.

    A request that repeats an earlier one with its `key` gets that conversation, and asks nothing.
    """
    limit = server.settings.ui.upload_mb * 1e6
    if refusal := refuse_length(request, limit, "Attach less at once, or raise ui.upload_mb."):
        return refusal
    conversations = session.conversations
    engine = await server.current_engine()
    most_files, folder = engine.settings.limits.attachments, session.folder / uuid4().hex
    try:
        async with request.form(max_files=most_files, max_part_size=_TEXT_BYTES) as form:
            uploads = await asyncio.to_thread(save_uploads, _files_in(form), folder)
        job = Job(
            str(form.get("question", "")).replace("\r\n", "\n"),  # as a form writes line ends
            uploads.attachments,
            cast(Effort | None, form.get("effort")),  # the job checks it
            files_only="files_only" in form,
        )
        id = str(form.get("conversation", ""))
        if key := str(form.get("key", "")):
            request_id = await asyncio.to_thread(conversations.make_request_id, key, job, id)
            if asked := await asyncio.to_thread(conversations.find_request, request_id, id):
                await remove(folder)
                return {"conversation": asked.id, "note": _ALREADY_ASKED}
            job = replace(job, request_id=request_id)
        conversation = await conversations.ask(engine, job, id, folder)
    except Exception:
        await remove(folder)
        raise
    note = f"Left out, as hidden or for secrets: {listing(uploads.left_out)}."
    return {"conversation": conversation.id, "note": note if uploads.left_out else ""}


@routes.post(f"{TURN_PATH}/resume")
async def resume(turn: Turn, server: Server, session: Session) -> None:
    if not turn.can_resume:
        raise UsageError("That question has ended since, so it cannot go on. Ask a new one.")
    engine = await server.current_engine()
    await session.conversations.ask(engine, resumed_job(turn.conversation), turn.conversation.id)


@routes.post(f"{TURN_PATH}/stop")
async def stop(turn: Turn) -> None:
    if turn.run:
        turn.run.stop()


@routes.post(f"{TURN_PATH}/confirm")
async def confirm(turn: Turn, confirmation: str, allow: bool) -> None:
    if turn.run:
        turn.run.reply(confirmation, allow)


@routes.get(f"{TURN_PATH}/steps")
async def get_steps(turn: Turn) -> Reply:
    steps = list_steps(await asyncio.to_thread(turn.events))
    return {"html": render("ask/steps", steps=steps, picture=lambda p: step_picture_url(turn, p))}


def _describe(turn: ShownTurn) -> Reply:
    """`events` tells the page when to fetch the steps again."""
    return {
        "number": turn.index + 1,
        "url": turn.url,
        "html": render("ask/turn", turn=turn),
        "running": turn.answer is None,
        "can_stop": bool(turn.run and turn.run.running and not turn.run.stopped),
        "files_only": turn.files_only,
        "events": len(turn.run.events) if turn.run else 0,
    }


def _files_in(form: FormData) -> list[tuple[str, Any]]:
    """The uploads with their names, which are sent separately as browsers alter file names."""
    files = [file.file for file in form.getlist("files") if isinstance(file, UploadFile)]
    try:
        return list(zip(map(str, json.loads(str(form.get("names", "[]")))), files, strict=True))
    except (ValueError, TypeError):
        raise UsageError("`names` must be a JSON list with a name for each file.") from None
