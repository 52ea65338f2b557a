"""Cuts files down to the passages that answer a question."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gaia_agent.common.document import View
from gaia_agent.common.tables import line_start
from gaia_agent.readers.input_file import counted
from gaia_agent.readers.tables import blank_load_lines
from gaia_agent.readers.view.page_ranges import page_numbers, view_number
from gaia_agent.readers.view.pages import check_page, clip, join_blocks
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.searched import Searched

if TYPE_CHECKING:
    from gaia_agent.retrieval.passages.selection import Candidate
    from gaia_agent.retrieval.passages.splitting import Piece

_NEAREST = "Only the passages nearest the question; use page or find for the rest."
_NONE_NEAR = "No passage is near that question; try find, or other words."
_CHOSEN = (
    "Only the passages that a reader model chose, in the document's own words; "
    "use page or find for the rest."
)
_LEAST_ROOM = 200
_MOST_FOR_A_READER = 2_000_000  # characters; it would leave most of a longer text unread


async def passages_about(
    context: ToolContext, searched: Searched, about: str, chars: int | None, page: str | None
) -> View:
    """By the reader model where there is one, and by retrieval for whatever it did not read.

    In one PDF or deck, `page` limits the search. Elsewhere it picks a page of the passages.
    """
    first = searched.files[0].document
    has_pages = len(searched.files) == 1 and bool(first.unit)
    pages = set(page_numbers(page, first)) if page and has_pages else None
    number = (None if has_pages else view_number(page, "This search")) or 1
    most = context.settings.retrieval.passage_chars
    notes = [clip("\n".join(searched.notes), min(chars or most, most) // 3)]
    is_too_long = (
        sum(len(p.text) for f in searched.files for p in f.document.parts) > _MOST_FOR_A_READER
    )
    has_reader = context.services.models.has("reader") and not (searched.is_folder and is_too_long)
    if has_reader and (
        view := await _by_reader(context, searched, about, pages, number, chars, notes)
    ):
        return view
    check_page("this search", number, 1, "page")
    lead = "\n".join(filter(None, [*notes, _NEAREST]))
    room = max(min(chars or most, most) - len(lead) - 2, _LEAST_ROOM)
    view = await nearest_passages(context, searched, about, room, pages=pages)
    if not view.text:
        return View("\n".join(filter(None, [*notes, _NONE_NEAR])))
    return View(join_blocks(lead, view.text), view.shown)


async def nearest_passages(
    context: ToolContext,
    searched: Searched,
    question: str,
    chars: int,
    count: int | None = None,
    pages: Collection[int] | None = None,
    *,
    by_words_only: bool = False,
) -> View:
    """At most `chars` characters from `count` pages or sections, with no call to a chat model."""
    from gaia_agent.retrieval.passages.selection import select_lines

    cache = context.services.readers.cache
    documents = [(file.document, cache if file.may_be_cached else None) for file in searched.files]
    nearest = await context.services.retrieval.nearest(
        documents, question, pages, context.meter, by_words_only=by_words_only
    )
    await asyncio.to_thread(cache.trim)
    best = nearest.candidates[:count]
    by_file = Counter(searched.files[file].document.name for file, _ in best)
    counts = ""
    if len(searched.files) > 1 and best:
        listed = ", ".join(f"{name} ({number})" for name, number in by_file.most_common())
        counts = f"Passages by file, of {len(searched.files):,} searched: {listed}."
        counts = clip(counts, chars // 4, " …")
    elif len(best) < len(nearest.candidates) and searched.files[0].document.unit:
        numbers = dict.fromkeys(str(each.section.order + 1) for _, each in nearest.candidates)
        counts = f"Nearest pages, the best first: {', '.join(numbers)}."
    candidates = await _for_showing(searched, best)
    room = chars - len(counts) - 2 if counts else chars
    view = await asyncio.to_thread(select_lines, candidates, nearest.weights, room)
    return View(join_blocks(counts, view.text), view.shown)


async def _for_showing(
    searched: Searched, best: Sequence[tuple[int, "Candidate"]]
) -> list["Candidate"]:
    """The same sections in the text that is shown, numbered through all files, the best first."""
    pages: defaultdict[int, list[int]] = defaultdict(list)
    for file, candidate in best:
        pages[file] += filter(None, [candidate.section.part.page])
    better, offsets, offset = {}, {}, 0
    for file in pages:
        better[file] = await searched.files[file].for_showing(sorted(pages[file]))
        offsets[file] = offset
        offset += len(better[file].parts)
    candidates = []
    for file, candidate in best:
        section = candidate.section
        part = better[file].parts[section.order]
        # Load lines hold the file's name, and so would match many a question better than any row.
        part = replace(part, text=blank_load_lines(part.text))
        start, end = _same_stretch(section, part.text)
        section = replace(section, part=part, order=offsets[file] + section.order)
        candidates.append(candidate._replace(section=replace(section, start=start, end=end)))
    return candidates


def _same_stretch(section: "Piece", better: str) -> tuple[int, int]:
    """The section's span in `better`: a whole page, or else the same lines."""
    text = section.part.text
    if section.part.page:
        return 0, len(better)
    if len(text) == len(better):
        return section.start, section.end
    old, new = text.split("\n"), better.split("\n")

    def move(offset: int) -> int:
        number = min(text.count("\n", 0, offset), len(new) - 1)
        share = (offset - line_start(text, offset)) / max(len(old[number]), 1)
        column = round(share * len(new[number]))
        if 0 < column < len(new[number]):
            column = new[number].rfind(" ", 0, column + 1) + 1
        return sum(len(line) + 1 for line in new[:number]) + column

    return move(section.start), move(section.end)


async def _by_reader(
    context: ToolContext,
    searched: Searched,
    about: str,
    pages: Collection[int] | None,
    number: int,
    chars: int | None,
    notes: list[str],
) -> View | None:
    """None if it chose nothing. What went wrong is added to `notes`."""
    from gaia_agent.retrieval.passages.reader import select
    from gaia_agent.retrieval.passages.splitting import split

    parts = []
    for file in searched.files:
        wanted = [p.page for p in file.document.parts if p.page and (not pages or p.page in pages)]
        # The model reads a folder's PDFs as plain text, since laying them all out takes minutes.
        document = await file.for_showing([] if searched.is_folder else wanted)
        parts += [part for part in document.parts if not pages or part.page in pages]
    size = context.settings.retrieval.piece_chars
    pieces = await asyncio.to_thread(
        lambda: [piece for order, part in enumerate(parts) for piece in split(part, order, size)]
    )
    chosen = await select(pieces, about, context.services.models, context.meter)
    if chosen.passages:
        notes.append(_CHOSEN)
    if chosen.misquotes:
        notes.append(f"Its quotes that are not in the text, and so left out: {chosen.misquotes}.")
    if chosen.unread:
        share = f"{len(chosen.unread)} of the document's {len(pieces)} pieces"
        notes.append(f"The reader model gave nothing for {share}. {chosen.causes[0]}")
    elif not chosen.passages:
        notes.append("The reader model found nothing that answers the question.")
    if not chosen.passages:
        return None
    passages = list(chosen.passages)
    if chosen.unread:
        notes.append("Of those, any that are near the question are here too.")
        passages += await _nearest_of(context, chosen.unread, about)
    lead = "\n".join(filter(None, notes))
    room = max(chars - len(lead) - 100, _LEAST_ROOM) if chars else None
    return await asyncio.to_thread(_page_of, passages, lead, room, number, len(searched.files) == 1)


async def _nearest_of(context: ToolContext, pieces: Sequence["Piece"], about: str) -> list["Piece"]:
    from gaia_agent.retrieval.lexical import Bm25Index

    scores = await asyncio.to_thread(lambda: Bm25Index([p.text for p in pieces]).scores(about))
    best = sorted(range(len(pieces)), key=lambda index: -scores[index])
    return [pieces[index] for index in best[: context.settings.retrieval.passages] if scores[index]]


def _page_of(
    passages: Sequence["Piece"], lead: str, room: int | None, number: int, is_one_file: bool
) -> View:
    from gaia_agent.retrieval.passages.joining import Joiner

    joiner = Joiner()
    groups: list[list[Piece]] = [[]]
    for piece in sorted(passages, key=lambda piece: (piece.order, piece.start)):
        if room and groups[-1] and len(joiner.join([*groups[-1], piece]).text) > room:
            groups.append([])
        groups[-1].append(piece)
    check_page("this search", number, len(groups), "page")
    view, footer = joiner.join(groups[number - 1]), ""
    if number < len(groups):
        page = groups[number][0].part.page if is_one_file else None
        left = counted(sum(map(len, groups[number:])), "more passage")
        footer = f"[Not shown: {left}. Next: page={f'{page}-' if page else number + 1}.]"
    return View(join_blocks(lead, view.text, footer), view.shown)
