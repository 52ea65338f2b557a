"""Gives the model short references for links, and turns them back into addresses."""

from dataclasses import replace
from pathlib import Path

from gaia_agent.common.document import Document
from gaia_agent.errors import ToolError
from gaia_agent.readers.view.links import REFERENCE, shorten_links
from gaia_agent.tools.context import ToolContext
from gaia_agent.util.state_files import read_state, write_state

_NOTE = "To follow a link, give its ~reference as the source."
_FILE = "links.json"
_KINDS = ("html", "eml", "msg", "mbox")


def with_short_links(context: ToolContext, document: Document) -> Document:
    """The document as the model sees it. Code, which has no `page_chars`, gets full addresses."""
    if not context.page_chars or document.kind not in _KINDS:
        return document
    addresses = load_links(context.workspace.private)
    known = len(addresses)
    parts = [
        replace(
            part,
            text=shorten_links(part.text, addresses),
            header=shorten_links(part.header, addresses),
        )
        for part in document.parts
    ]
    if len(addresses) > known:
        save_links(context.workspace.private, addresses)
    if parts == list(document.parts):
        return document
    return replace(document, parts=parts, notes=[*document.notes, _NOTE])


def resolve_link(context: ToolContext, source: str) -> str:
    """The address behind a reference; any other source as it is."""
    if not REFERENCE.fullmatch(source.strip()) or (context.workspace.root / source).exists():
        return source
    if address := load_links(context.workspace.private).get(source.strip()):
        return address
    raise ToolError(f"No page that was read has the link {source}; copy it again from the page.")


def load_links(folder: Path) -> dict[str, str]:
    """The address of each reference."""
    return dict(read_state(folder / _FILE).get("links", {}))


def save_links(folder: Path, addresses: dict[str, str]) -> None:
    write_state(folder / _FILE, links=addresses)
