"""Searches files for a text, and lists the hits with their places."""

import asyncio
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gaia_agent.common.document import View
from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import counted
from gaia_agent.readers.search.searched_file import SearchedFile
from gaia_agent.readers.view.hit_lists import HitLister
from gaia_agent.readers.view.matches import (
    FileMatches,
    markup_of,
    match_files,
)
from gaia_agent.readers.view.page_ranges import page_numbers, view_number
from gaia_agent.readers.view.pages import (
    clip,
    clip_notes,
    format_pages,
    join_blocks,
)

_MOST_CHARS = 12_000  # of one reply, since a common word would fill any
_FRAME_CHARS = 330  # for the count and the closing line
_MOST_TRIED = 16  # pages that are laid out when their plain text has no hit


@dataclass(frozen=True)
class Found:
    view: View
    count: int
    place: str = ""  # the pages that were searched, if not all


async def find(
    files: Sequence[SearchedFile],
    text: str,
    chars: int | None,
    page: str | None = None,
    around: int = 400,
    notes: Sequence[str] = (),
) -> Found:
    """In one PDF or deck, `page` limits the search. Elsewhere it picks a page of the hits."""
    if not text.strip():
        raise ToolError("find needs some text to look for.")
    first = files[0].document
    has_pages = len(files) == 1 and bool(first.unit)
    pages = set(page_numbers(page, first)) if page and has_pages else None
    number = None if has_pages else view_number(page, "This search")
    place = (
        f"{first.unit}{'s' if len(pages) > 1 else ''} {format_pages(sorted(pages))}"
        if pages
        else ""
    )
    where = ", ".join(filter(None, [first.name, place]))
    found = await asyncio.to_thread(match_files, files, text, pages)
    if not found and has_pages:
        found = await _match_laid_out(files[0], text, pages)
    is_in_markup = False
    if not found and not pages:
        found = await asyncio.to_thread(lambda: match_files(list(map(markup_of, files)), text))
        is_in_markup = bool(found)
    remarks = clip_notes(replace(first, notes=notes), chars) if chars else "\n".join(notes)
    room = max(min(chars, _MOST_CHARS) - len(remarks) - _FRAME_CHARS, 200) if chars else math.inf
    lister = HitLister(found, room, min(around, chars // 4) if chars else around, chars)
    if not found:
        view = View("")
    elif len(files) > 1:
        view = await lister.by_file(number or 1)
    elif found[0].file.document.unit:
        view = await lister.by_page()
    else:
        view = await lister.by_view(number or 1)
    if len(files) > 1:
        where = f"{len(found):,} of {len(files):,} files" if found else f"{len(files):,} files"
    if is_in_markup:
        where = f"the source of {where} (scripts or markup), and none in its text"
    summary = _summarise(found, files, text, where)
    reply = join_blocks("\n".join(filter(None, [summary, remarks])), view.text)
    return Found(View(reply, view.shown), sum(each.count for each in found), place)


async def _match_laid_out(
    file: SearchedFile, text: str, pages: set[int] | None
) -> list[FileMatches]:
    """A page's plain text may have its words in another order, and it lacks the layout's marks."""
    parts = [part for part in file.document.parts if pages is None or part.page in pages]
    if len(parts) > _MOST_TRIED:
        # The plain text has `x1` where the layout writes `x_1`.
        words = re.findall(r"\w+", text.casefold().replace("_", ""))
        texts = ((part, re.sub("[ _]", "", part.text.casefold())) for part in parts)
        parts = [part for part, plain in texts if words and all(word in plain for word in words)]
    numbers = [part.page for part in parts[:_MOST_TRIED] if part.page]
    if not numbers or file.document.kind != "pdf":
        return []
    laid_out = SearchedFile(await file.for_showing(numbers), file.url)
    return match_files([laid_out], text, numbers)


def _summarise(
    found: Sequence[FileMatches], files: Sequence[SearchedFile], text: str, where: str
) -> str:
    count, whole = sum(each.count for each in found), sum(each.whole for each in found)
    summary = f'{counted(count, "hit")} for "{clip(text, 100, "…")}" in {where}.'
    if not count:
        summary += " Try one word, or another spelling."
        documents = (file.document for file in files)
        if any(d.kind == "pdf" or any("[picture " in p.text for p in d.parts) for d in documents):
            summary += " Pictures beside text are not searched."
    elif whole < count:
        words: Counter[str] = Counter()
        for each in (part for file in found for part in file.parts):
            words.update(each.longer_words)
        longer = clip(", ".join(word for word, _ in words.most_common(3)), 70, "…")
        summary += f" Inside a longer word ({longer}): "
        summary += f"{count - whole:,}, listed last." if whole else "all."
    return summary
