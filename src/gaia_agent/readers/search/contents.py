"""Reads an outline from a printed table of contents, for a PDF that has no bookmarks."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gaia_agent.common.document import Heading, Part
from gaia_agent.readers.search.page_numbers import pages_printed_as

_ENTRY = re.compile(r"(.{4,120}?)[ .…]{1,9}((?:[A-Z]-)?\d{1,4})")
_WORD = re.compile(r"[^\W\d_]{3,}")
_ENDS_IN_AMOUNT = re.compile(r"(?:[$%(,-]| \(?(?!(?:19|20)\d\d$)[\d,.]{1,11}\)?)$")
_LEAST_ENTRIES = 4
_MOST_ENTRIES = 200  # on one page
_TITLE_WORDS = 4


def outline_from_contents(parts: Sequence[Part]) -> list[Heading]:
    """A page lists contents if its lines end in rising numbers, of pages that bear their words."""
    outline = []
    for part in parts:
        lines = (line.strip() for line in part.text.split("\n"))
        listed = (_ENTRY.fullmatch(line) for line in lines if line[-1:].isdigit())
        entries = [entry for entry in listed if entry and _is_title(entry[1])][:_MOST_ENTRIES]
        numbers = [int(entry[2].rpartition("-")[2]) for entry in entries]
        rising = sum(before <= after for before, after in pairwise(numbers))
        if len(entries) < _LEAST_ENTRIES or rising < 0.75 * (len(entries) - 1):
            continue
        headings = list(filter(None, (_locate(entry[1], entry[2], parts) for entry in entries)))
        if len(headings) * 2 > len(entries):
            outline += headings
    return sorted(dict.fromkeys(outline), key=lambda heading: heading.page)


def _is_title(text: str) -> bool:
    """A table's row has more numbers before its last."""
    return bool(_WORD.search(text)) and not _ENDS_IN_AMOUNT.search(text[-12:])


def _locate(title: str, printed: str, parts: Sequence[Part]) -> Heading | None:
    words = _WORD.findall(title.casefold())[:_TITLE_WORDS]
    for page in pages_printed_as(parts, printed):
        text = parts[page - 1].text.casefold()
        if all(word in text for word in words):
            return Heading(0, title.strip(" .…"), page)
    return None
