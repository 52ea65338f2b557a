"""Joins a letter and an accent that is drawn apart from it, as TeX's older fonts have them."""

import re
import unicodedata

from gaia_agent.layout.text import HYPHEN
from gaia_agent.readers.pdf.text.letters import NOTHING, Letters

_SLASH = "\u0338"
_COMBINING = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c"
        "\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(
    f"[{''.join(_COMBINING)}\u0300-\u030c\u20d7{_SLASH}]|∼(?=\\s{{0,2}}=)|(?<==)∼|(?<==\r\n)∼"
)
_DOTTED = {"ı": "i", "ȷ": "j"}


def join_accents(letters: Letters) -> None:
    spellings: dict[int, str] = {}
    for found in _ACCENT.finditer(letters.text):
        accent = found.start()
        if (base := _find_base(letters, accent)) is None:
            continue
        letter = spellings.get(base) or letters.spell(base, base + 1)
        mark = _COMBINING.get(found[0], found[0])
        joined = unicodedata.normalize("NFC", _DOTTED.get(letter, letter) + mark)
        spellings[base] = joined.replace("=∼", "≅")
        spellings[accent] = ""
    letters.respell(spellings)
    accents = [index for index, spelling in spellings.items() if not spelling]
    letters.respell({i: sign for accent in accents for i, sign in _close_gap(letters, accent)})


def _find_base(letters: Letters, accent: int) -> int | None:
    """The letter under the accent. pdfium may list the two far apart."""
    ink, size = letters.ink(accent), letters.size(accent)
    if ink.width <= 0:
        return None
    if letters.text[accent] in (_SLASH, "∼"):  # it lies on a sign that is drawn next to it
        near = range(max(accent - 3, 0), min(accent + 4, len(letters.text)))
        signs = (i for i in near if i != accent and not letters.text[i].isspace())
        return next((i for i in signs if letters.box(i).padded(0, size / 4).holds(ink)), None)
    level = letters.origin(accent)[1] - 0.2 * size
    base = letters.index_at(ink.x - 0.05 * size, level, 0.2 * size)
    if base < 0 or base == accent or _ACCENT.match(letters.text[base]):
        return None
    if not letters.text[base].isalnum() or letters.size(base) < 0.8 * size:
        return None
    box = letters.box(base)
    return base if box.left < ink.x < box.right else None


def _close_gap(letters: Letters, accent: int) -> list[tuple[int, str]]:
    """New spellings for the accent's index and the spaces that pdfium put around it."""
    text, start, end = letters.text, accent, accent + 1

    def is_filler(index: int) -> bool:
        return text[index] == NOTHING or letters.is_inserted(index)

    while start > 0 and is_filler(start - 1):
        start -= 1
    while end < len(text) and is_filler(end):
        end += 1
    is_inside = False
    if start > 0 and end < len(text) and not (text[start - 1].isspace() or text[end].isspace()):
        before, after = letters.box(start - 1), letters.box(end)
        gap = (after.left - before.right) / max(after.height, 1)
        is_inside = before.level_with(after) and -0.4 < gap < 0.12
        if before.text == "-" and after.y > before.bottom:  # the accent hid this from pdfium
            return [(start - 1, HYPHEN), *((index, " ") for index in range(start, end))]
    return [(index, "" if is_inside else " ") for index in range(start, end)]
