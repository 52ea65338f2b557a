"""Pairs of letters that come out wrongly: Calibri's ligatures from macOS, and an italic `ff`."""

import ctypes
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2.raw as raw

from gaia_agent.readers.pdf.graphics import TextObject, address
from gaia_agent.readers.pdf.text.letters import Letters

# Only their widths tell them apart, in thousandths of the font's size.
_WIDTHS = {
    "Calibri": {557: "ti", 634: "tt", 612: "tf", 616: "ft", 856: "tti", 912: "ttf"},
    "Calibri-Italic": {557: "ti", 634: "tt", 612: "tf", 611: "ft", 856: "tti", 912: "ttf"},
    "Calibri-Bold": {585: "ti", 656: "tt", 633: "tf", 636: "ft", 895: "tti", 942: "ttf"},
    "Calibri-BoldItalic": {585: "ti", 656: "tt", 633: "tf", 631: "ft", 895: "tti", 942: "ttf"},
}
_EQUALLY_WIDE = {("D", "ft"), ("G", "ft"), ("H", "ft"), ("M", "tti"), ("N", "tt")}
_IN_WORD = re.compile(r"[!-~](?=[a-z])|(?<=[a-z])[!-~]")
_SAMPLE_STEP = 10


def spell_ligatures(letters: Letters, pdf: Any) -> Iterator[tuple[int, str]]:
    """macOS stores them as any other sign: `forma/on`, `h;ps`."""
    if "Quartz" not in pdf.get_metadata_value("Producer"):
        return
    indexes = [found.start() for found in _IN_WORD.finditer(letters.text)]
    if not any("Calibri" in letters.font(index) for index in indexes[::_SAMPLE_STEP]):
        return
    for index in indexes:
        widths = _WIDTHS.get(letters.font(index).rpartition("+")[2], {})
        spelling = widths.get(round(1000 * letters.box(index).width / (letters.size(index) or 1)))
        if not spelling or (letters.text[index], spelling) in _EQUALLY_WIDE:
            continue
        # If the file spells the ligature itself, each of its letters has the whole width.
        neighbours = (n for n in (index - 1, index + 1) if 0 <= n < len(letters.text))
        if not any(letters.box(n).edges == letters.box(index).edges for n in neighbours):
            yield index, spelling


def spell_dropped_fs(letters: Letters, texts: list[TextObject]) -> Iterator[tuple[int, str]]:
    """Two italic fs overlap so far that pdfium takes the second for a copy, and leaves a space."""
    spaces = (found.end() for found in re.finditer("f(?= [a-z])", letters.text))
    spaces_after_italics = [
        n for n in spaces if letters.is_inserted(n) and letters.is_italic(n - 1)
    ]
    if not spaces_after_italics:
        return
    following = {address(a.handle): b.handle for a, b in pairwise(texts)}
    for space in spaces_after_italics:
        first, after = (raw.FPDFText_GetTextObject(letters.raw, n) for n in (space - 1, space + 1))
        second = following.get(address(first))
        if not second or address(second) == address(after):
            continue
        (left, right), (start, end) = _span(first), _span(second)
        width = right - left
        if abs(end - start - width) < width / 50 and width / 5 < start - left < width:
            is_word_end = _span(after)[0] > end
            yield space, "f " if is_word_end else "f"


def _span(item: Any) -> tuple[float, float]:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
    return left.value, right.value
