"""On a small window, a long article's first view: its start, outline and nearest passages."""

import re
from dataclasses import replace

from gaia_agent.common.document import Document, View
from gaia_agent.readers.view.pages import clip, join_blocks, page_starts
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.links import with_short_links
from gaia_agent.tools.sources.passages import nearest_passages
from gaia_agent.tools.sources.searched import of_document

_HEADING = re.compile(r"^#{1,3} (.+)", re.MULTILINE)
_LONG = 3  # pages
_START_SHARE, _OUTLINE_SHARE = 0.2, 0.2


async def view_for_question(context: ToolContext, document: Document) -> View | None:
    """None where the plain first page will do, or no passage is near the question."""
    chars, question = context.page_chars, context.aim
    if not chars or not question:
        return None
    if sum(len(part.text) for part in document.parts if not part.aside) < _LONG * chars:
        return None
    shown = with_short_links(context, document)
    start = replace(shown.parts[0], text=clip(shown.parts[0].text, int(chars * _START_SHARE)))
    outline = clip(_outline(shown, chars), int(chars * _OUTLINE_SHARE), " …")
    source = f'read source="{document.name}" with' if document.kind == "result" else "use"
    footer = (
        f"[Only the start and the passages nearest the question; {source} find, about or page.]"
    )
    lead = join_blocks(clip("\n".join(document.notes), chars // 4), start.text, outline)
    room = chars - len(lead) - len(footer) - 4
    passages = await nearest_passages(context, of_document(context, document), question, room)
    if not passages.text:
        return None
    return View(join_blocks(lead, passages.text, footer), [start, *passages.shown])


def _outline(document: Document, chars: int) -> str:
    entries = []
    for part, starts in zip(document.parts, page_starts(document, chars), strict=True):
        for heading in _HEADING.finditer(part.text) if not part.aside else ():
            page = max((number for at, number in starts if at <= heading.start()), default=1)
            entries.append(f"{heading[1]} {page}")
    return f"Outline, with pages: {'; '.join(entries)}" if entries else ""
