"""Chooses how a source is shown: as a PDF's page, a picture, a recording, or text and tables."""

import asyncio
import base64
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from gaia_agent.answer import Evidence
from gaia_agent.common.document import Part
from gaia_agent.common.quotes import without_markup
from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import ToolError
from gaia_agent.readers.detect import HEAD_BYTES, media_kind
from gaia_agent.readers.input_file import InputFile
from gaia_agent.settings import Settings
from gaia_agent.tools.context import Services
from gaia_agent.ui.conversation.turns import ShownTurn
from gaia_agent.ui.rendering import render
from gaia_agent.ui.viewer.marks import mark_quote
from gaia_agent.ui.viewer.pdf_page import DRAW_PAGE, DrawnPage
from gaia_agent.ui.viewer.sources import Source, find_cited_step
from gaia_agent.ui.viewer.text_pages import lay_out_page
from gaia_agent.util.markdown_text import link_target

View = dict[str, Any]  # the values of the template, of which `kind` chooses the rest


async def render_source(
    source: Source, turn: ShownTurn, services: Services, page: int | None
) -> str:
    view: View = {"kind": "nothing"}
    try:
        if source.path:
            view = await _view_file(source, source.path, turn, services, page)
        elif source.evidence:
            view = await asyncio.to_thread(_view_step, turn, source.evidence, page)
    except ToolError as error:
        view = {"kind": "problem", "problem": str(error)}
    link = _link_to(source.evidence) if source.evidence else None
    return await asyncio.to_thread(render, "ask/source", source=source, link=link, **view)


async def _view_file(
    source: Source, path: Path, turn: ShownTurn, services: Services, page: int | None
) -> View:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    kind, evidence = media_kind(head, source.name), source.evidence
    number = page or (evidence and evidence.page) or 1
    if kind == "picture":
        return await asyncio.to_thread(_view_picture, path, services.settings, number)
    if kind:
        return {"kind": kind}
    # Readers unpack what a file holds, so they get a workspace that is thrown away.
    with TemporaryDirectory(prefix="gaia-view-", ignore_cleanup_errors=True) as folder:
        workspace, readers = Workspace(Path(folder)), services.readers
        if head.lstrip(b"\xef\xbb\xbf\r\n\t ").startswith(b"%PDF-"):
            request = InputFile(path, source.name, readers.settings, Path(folder), pages=[number])
            drawn = await readers.run(DRAW_PAGE, request, workspace)
            return await asyncio.to_thread(_view_pdf_page, drawn, evidence)
        name = await asyncio.to_thread(workspace.save, source.download_name, path)
        opened = await readers.open(workspace, name, url=(evidence and evidence.url) or "")
        document = await opened.whole(None)  # without a meter, nothing is paid for
    step = await asyncio.to_thread(find_cited_step, turn, evidence) if evidence else None
    read = step.text if step else ""
    laid_out = await asyncio.to_thread(
        lay_out_page, document.parts, _if_quotable(evidence), page, read
    )
    return {"kind": "text", "page": laid_out, "step": None, "notes": document.notes}


def _view_picture(path: Path, settings: Settings, number: int) -> View:
    """A scanned TIFF has pages, and an animation has frames."""
    from gaia_agent.media.image.pictures import count_pages

    count = count_pages(path, settings).total
    return {"kind": "picture", "page": {"number": min(max(number, 1), count), "page_count": count}}


def _view_pdf_page(page: DrawnPage, evidence: Evidence | None) -> View:
    quoted = _if_quotable(evidence)
    is_cited = bool(quoted and page.number == quoted.page)
    marks = mark_quote(without_markup(quoted.quote) if quoted and is_cited else "", page.text)
    return {
        "kind": "pdf",
        "page": page,
        "picture": f"data:image/jpeg;base64,{base64.b64encode(page.jpeg).decode()}",
        "is_cited": is_cited,
        "places": marks.places,
        "rectangles": [box for span in marks.spans for box in page.rectangles(*span)],
    }


def _view_step(turn: ShownTurn, evidence: Evidence, page: int | None) -> View:
    """The text as the model was shown it, from the trace."""
    if not (step := find_cited_step(turn, evidence)):
        return {"kind": "nothing"}
    anywhere = evidence.model_copy(update={"sheet": None, "page": None, "cells": None})
    laid_out = lay_out_page([Part("", step.text)], _if_quotable(anywhere), page)
    return {"kind": "text", "page": laid_out, "step": step, "notes": []}


def _if_quotable(evidence: Evidence | None) -> Evidence | None:
    """None unless it has words that the source holds."""
    return evidence if evidence and evidence.quote and evidence.kind != "absent" else None


def _link_to(evidence: Evidence) -> str | None:
    """The source's address on the web, at the cited time or page."""
    if not (address := link_target(evidence.url)):
        return None
    if "#" in address:
        return address
    if evidence.seconds is not None:
        parts = urlsplit(address)
        if (parts.hostname or "").removeprefix("www.") in ("youtube.com", "youtu.be"):
            return f"{address}{'&' if parts.query else '?'}t={int(evidence.seconds)}"
        return f"{address}#t={int(evidence.seconds)}"
    return f"{address}#page={evidence.page}" if evidence.page else address
