"""A document cut down to the passages that answer a question."""

import asyncio
from dataclasses import replace

from gaia_agent.common.document import Document, Part
from gaia_agent.tools.context import ToolContext

_NEAREST = "Only the passages nearest the question; use page or find for the rest."
_NONE_NEAR = "No passage is near that question; try find, or other words."
_CHOSEN = (
    "Only the passages that a reader model chose, in the document's own words; "
    "use page or find for the rest."
)


async def passages_about(context: ToolContext, document: Document, about: str) -> Document:
    """By the reader model where there is one, and by retrieval for whatever it did not read."""
    if context.services.models.has("reader"):
        parts, notes = await _by_reader(context, document, about)
    else:
        parts, notes = await _by_retrieval(context, document, about)
    return replace(document, parts=parts, notes=[*document.notes, *notes], overview="", unit="")


async def _by_retrieval(
    context: ToolContext, document: Document, about: str
) -> tuple[list[Part], list[str]]:
    parts = await context.services.retrieval.passages(document, about, context.meter)
    return parts, [_NEAREST if parts else _NONE_NEAR]


async def _by_reader(
    context: ToolContext, document: Document, about: str
) -> tuple[list[Part], list[str]]:
    from gaia_agent.retrieval.reader import select
    from gaia_agent.retrieval.splitting import split

    settings = context.settings.retrieval.model_copy(update={"overlap_chars": 0})
    pieces = await asyncio.to_thread(split, document.parts, settings)
    chosen = await select(pieces, about, context.services.models, context.meter)
    notes = [_CHOSEN] if chosen.passages else []
    if chosen.misquotes:
        notes.append(f"Its quotes that are not in the text, and so left out: {chosen.misquotes}.")
    if chosen.unread:
        share = f"{len(chosen.unread)} of the document's {len(pieces)} pieces"
        notes.append(f"The reader model gave nothing for {share}. {chosen.causes[0]}")
    elif not chosen.passages:
        notes.append("The reader model found nothing that answers the question.")
    if not chosen.passages:
        parts, nearest = await _by_retrieval(context, document, about)
        return parts, [*notes, *nearest]
    if not chosen.unread:
        return chosen.passages, notes
    parts, _ = await _by_retrieval(context, replace(document, parts=chosen.unread), about)
    return [*chosen.passages, *parts], [*notes, "Of those, any near the question come last."]
