"""Calibri's ligatures, which macOS stores as any other sign: `forma/on`, `h;ps`."""

import re
from collections.abc import Iterator
from typing import Any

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
