"""Lists the hits that fit in a reply: by page, by view or by file. Whole words come first."""

import asyncio
import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from gaia_agent.common.document import Document, View
from gaia_agent.readers.view.hits import Hit, HitFinder, hit_size, list_hits
from gaia_agent.readers.view.links import full_offsets
from gaia_agent.readers.view.matches import (
    FileMatches,
    PartMatches,
    match_part,
)
from gaia_agent.readers.view.pages import (
    check_page,
    clip,
    format_pages,
    join_blocks,
    page_starts,
)
from gaia_agent.util.listing import listing

_CHARS_PER_FILE = 300
_FEW_HITS = 20  # up to this many, a hit in a table comes with the rows beside it
_BATCH = 8  # pages that are laid out at once
_MOST_LAID_OUT, _MOST_LAID_OUT_IN_A_FOLDER = 40, 4  # pages; the others are shown as plain text
_AMOUNTS = re.compile(r"\d\)?%? \$? ?\(?\d")


class HitLister:
    """Lists as many hits as fit in `room` characters."""

    def __init__(
        self, found: Sequence[FileMatches], room: float, around: int, chars: int | None
    ) -> None:
        self._found = found
        self._room = room
        self._around = around
        self._chars = chars
        self._with_rows = sum(each.count for each in found) <= _FEW_HITS

    async def by_page(self) -> View:
        """Of one PDF or deck. Its pages are laid out only as their hits are shown."""
        (file,) = self._found
        queue = sorted(file.parts, key=lambda each: not each.whole)
        whole: list[Hit] = []
        inside: list[Hit] = []
        for start in range(0, len(queue), _BATCH):
            batch = queue[start : start + _BATCH]
            ahead = whole if batch[0].whole else whole + inside
            if len(_take_while_they_fit(ahead, self._room)) < len(ahead):
                break
            pages = [each.index + 1 for each in batch] if start < _MOST_LAID_OUT else []
            for hit in self._hits(file, batch, await file.file.for_showing(pages)):
                (whole if hit.is_whole_word else inside).append(hit)
        shown = _take_while_they_fit(
            whole + sorted(inside, key=lambda hit: hit.part.page or 0), self._room
        )
        text, parts = list_hits(shown)
        return View(join_blocks(text, _pages_left(file, shown)), parts)

    async def by_view(self, number: int) -> View:
        """Of one file with no pages of its own. Each hit names the view that holds it."""
        (file,) = self._found
        better = await file.file.for_showing()
        has_views = self._chars and better.kind != "markup"

        def split_into_pages() -> list[list[Hit]]:
            starts = page_starts(better, self._chars) if self._chars and has_views else None
            hits = self._hits(file, file.parts, better, starts)
            hits.sort(key=lambda hit: not hit.is_whole_word)
            pages, start = [], 0
            while start < len(hits):
                pages.append(_take_while_they_fit(hits, self._room, start))
                start += len(pages[-1])
            return pages

        pages = await asyncio.to_thread(split_into_pages)
        check_page("this search", number, len(pages), "page")
        text, parts = list_hits(pages[number - 1])
        return View(join_blocks(text, _next_page(number, len(pages))), parts)

    async def by_file(self, number: int) -> View:
        """The count of each file, and then the hits, of which each file gets its share."""
        ranked = sorted(self._found, key=lambda file: (-file.whole, -file.count))
        size = max(int(min(self._room / _CHARS_PER_FILE, len(ranked))), 1)
        page_count = math.ceil(len(ranked) / size)
        check_page("this search", number, page_count, "page")
        files = ranked[(number - 1) * size : number * size]
        counts = "\n".join(map(_describe_file, files))
        room = self._room - len(counts)
        most_parts = None if math.isinf(room) else int(room / len(files) / 50) + 1
        layouts_left = _MOST_LAID_OUT_IN_A_FOLDER
        each_file = []
        for file in files:
            parts = sorted(file.parts, key=lambda each: not each.whole)[:most_parts]
            with_rows = [each.index + 1 for each in parts if _is_in_a_plain_row(file, each)]
            pages = with_rows[: min(layouts_left, max(_MOST_LAID_OUT_IN_A_FOLDER // len(files), 1))]
            layouts_left -= len(pages)
            better = await file.file.for_showing(pages)
            hits = await asyncio.to_thread(self._hits, file, parts, better)
            each_file.append(sorted(hits, key=lambda hit: not hit.is_whole_word))
        shown = _share_out(each_file, room)
        text, stretches = list_hits(shown)
        total, listed = sum(file.count for file in files), sum(hit.count for hit in shown)
        rest = f"[Shown: {listed:,} of their {total:,} hits. For more, use find on one file.]"
        footers = [rest if listed < total else "", _next_page(number, page_count)]
        return View(join_blocks(counts, text, "\n".join(filter(None, footers))), stretches)

    def _hits(
        self,
        file: FileMatches,
        wanted: Sequence[PartMatches],
        better: Document,
        starts: Sequence[Sequence[tuple[int, int]]] | None = None,
    ) -> list[Hit]:
        """The hits, taken and counted from the laid-out text if it has them."""
        finder = HitFinder(file.phrase, self._around, self._with_rows)
        hits = []
        for each in wanted:
            part = better.parts[each.index]
            views = starts[each.index] if starts else []
            again = each if part is each.part else match_part(file.phrase, each.index, part)
            if again.count >= (1 if better.kind == "pdf" else each.count):
                each.whole, each.inside = again.whole, again.inside
            else:
                offsets = full_offsets(each.part.text, part.text, [at for at, _ in views])
                views = [(at, view) for at, (_, view) in zip(offsets, views, strict=True)]
                part = each.part
            hits += finder.hits(part, views)
        return hits


def _take_while_they_fit(hits: Sequence[Hit], room: float, start: int = 0) -> list[Hit]:
    """The first is always taken, and is cut if it must be."""
    taken: list[Hit] = []
    for index in range(start, len(hits)):
        size = hit_size(hits[index], taken[-1] if taken else None)
        if size > room:
            return taken or [hits[index].cut_to(int(room))]
        taken.append(hits[index])
        room -= size
    return taken


def _share_out(each_file: Sequence[Sequence[Hit]], room: float) -> list[Hit]:
    """The first hit of every file, then the second of every file, and so on while they fit."""
    taken: list[list[Hit]] = [[] for _ in each_file]
    for turn, hits in enumerate(zip_longest(*each_file)):
        for own, hit in zip(taken, hits, strict=True):
            if hit and len(own) == turn:
                size = hit_size(hit, own[-1] if own else None)
                if size <= room:
                    own.append(hit)
                    room -= size
    return [hit for own in taken for hit in own]


def _is_in_a_plain_row(file: FileMatches, each: PartMatches) -> bool:
    """Whether amounts follow a hit on a PDF's page, which then needs its table's header."""
    text = each.part.text
    lines = (text[m.start() : m.end() + 100].partition("\n")[0] for m in file.phrase.matches(text))
    return file.file.document.kind == "pdf" and any(map(_AMOUNTS.search, lines))


def _describe_file(file: FileMatches) -> str:
    document = file.file.document
    line = f"{document.name}: {file.count:,}"
    if file.whole < file.count:
        line += f" ({file.count - file.whole:,} inside a longer word)"
    if document.unit:
        pages = [str(each.index + 1) for each in file.parts]
        line += f" on {document.unit}{'s' if len(pages) > 1 else ''} {listing(pages)}"
    return line


def _pages_left(file: FileMatches, shown: Sequence[Hit]) -> str:
    listed: Counter[int | None] = Counter()
    for hit in shown:
        listed[hit.part.page] += hit.count
    if (count := listed.total()) >= file.count:
        return ""
    left = [each for each in file.parts if each.count > listed[each.part.page]]
    whole_left = [each for each in left if each.whole > listed[each.part.page]]
    pages = [each.index + 1 for each in whole_left or left]
    where = clip(format_pages([each.index + 1 for each in left]).replace(",", ", "), 90, " …")
    onward = f"Next: page={pages[0]}-{left[-1].index + 1}."
    if pages[0] == shown[0].part.page:  # it has more hits than one reply holds
        onward = f"For all of page {pages[0]}, read it without find."
    return f"[Shown: {count:,} of {file.count:,} hits. The rest are on pages {where}. {onward}]"


def _next_page(number: int, count: int) -> str:
    if count == 1:
        return ""
    onward = f"Next: page={number + 1}." if number < count else "This is the end."
    return f"[Shown: page {number} of {count} of the hits. {onward}]"
