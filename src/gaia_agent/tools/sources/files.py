"""Finds the workspace file behind a source, and records which files came from the web."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gaia_agent.common.excerpt import Excerpt
from gaia_agent.errors import ToolError
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.downloads import (
    PageWithheld,
    is_address,
    refuse_withheld,
    save_download,
)
from gaia_agent.tools.sources.links import resolve_link
from gaia_agent.tools.sources.permission import is_service_address, permit_address
from gaia_agent.tools.tool import ToolResult


class SourceFile(NamedTuple):
    """`name` is the workspace file, `url` the address to cite, `notes` what the model must know."""

    name: str
    url: str = ""
    notes: Sequence[str] = ()


def screen_text(context: ToolContext, text: str, url: str, name: str = "") -> ToolResult:
    """Checks the text made from a downloaded picture or recording for a leaked answer."""
    if url and context.withholds(url, text):
        if name:
            context.workspace.remove(name)
        raise PageWithheld
    excerpts = [Excerpt(text, name, url, kind="observed")]
    return ToolResult(text, source=url or name, material=bool(url), excerpts=excerpts)


def note_origin(context: ToolContext, name: str, url: str, notes: Sequence[str] = ()) -> None:
    """Marks a workspace file as from the web, so that any later reading of it is screened.

    Its notes are kept too: read by its name, it must break into the same pages as by its address.
    """
    record = {"format_version": 1, "url": url, "notes": list(notes)}
    _origin_file(context, name).write_text(json.dumps(record))


def origin(context: ToolContext, name: str) -> str:
    """The address that a workspace file came from; empty for any other file."""
    return _read_origin(context, name).url


async def locate(context: ToolContext, source: str) -> str:
    """The workspace name of a file, or of a URL after fetching it."""
    return (await locate_with_origin(context, source, None)).name


async def locate_with_origin(context: ToolContext, source: str, as_of: str | None) -> SourceFile:
    source = resolve_link(context, source)
    if is_address(source):
        return await fetch_to_workspace(context, source.strip(), as_of)
    if as_of:
        raise ToolError("as_of is for web addresses; leave it out for a file.")
    try:
        context.workspace.open(source).close()
    except ToolError as error:
        if re.match(r"www\.|[\w.-]+\.(com|org|net|edu|gov|io)(/|$)", source):
            raise ToolError(f"{error} For a web page, start with https://.") from None
        raise
    name = (context.workspace.root / source).relative_to(context.workspace.root).as_posix()
    return _read_origin(context, name)


async def fetch_to_workspace(
    context: ToolContext, url: str, as_of: str | None = None
) -> SourceFile:
    from gaia_agent.web.resolve import obtain

    # With a date, the address goes to the archive or to Wikipedia alone.
    is_live = not (as_of or "").strip() and not is_service_address(url, context.settings.web)
    if is_live:
        url = await permit_address(context, url)
    try:
        found = await obtain(context.web, url, as_of, partial(refuse_withheld, context))
    finally:
        context.web.advise(context.meter)
    name = await save_download(context, found.page, found.url)
    if is_live:  # where it was redirected to
        context.note_given("\n".join([*found.page.addresses, found.url]))
    notes = [f"{found.url} is saved in the workspace as {name}.", *found.notes]
    note_origin(context, name, found.url, notes)
    return SourceFile(name, found.url, notes)


def _read_origin(context: ToolContext, name: str) -> SourceFile:
    if not (path := _origin_file(context, name)).exists():
        return SourceFile(name)
    record = json.loads(path.read_text())
    return SourceFile(name, record["url"], record["notes"])


def _origin_file(context: ToolContext, name: str) -> Path:
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
    return context.workspace.private / f"origin-{digest}"
