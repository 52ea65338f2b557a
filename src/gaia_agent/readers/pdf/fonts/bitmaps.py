"""Measures TeX's bitmap fonts, which state no line's height, and may state a pixel's size."""

import re
from collections import defaultdict

import pypdfium2.raw as raw

from gaia_agent.readers.pdf.graphics import address
from gaia_agent.readers.pdf.text.letters import Letters

_PIXEL = 0.5  # points, at most
_SAMPLE = 8  # letters of a page
# In font sizes.
_TALL_LETTER, _SHORT_LETTER = 0.7, 0.44
_ASCENT, _DESCENT = 0.75, 0.25
_SHORT = re.compile("[acegmnopqrsuvwxyz]+")


def measure_bitmap_fonts(letters: Letters) -> None:
    """Gives their letters the height of a line, and a true size."""
    text = letters.text
    sample = range(0, len(text), len(text) // _SAMPLE + 1)
    if letters.quarters or not any(_may_be_bitmap(letters, index) for index in sample):
        return
    fonts = defaultdict(list)
    for index in range(len(text)):
        if _may_be_bitmap(letters, index):
            owner = raw.FPDFText_GetTextObject(letters.raw, index)
            font = address(raw.FPDFTextObj_GetFont(owner))
            fonts[font, letters.size(index)].append(index)
    for (_, stated), indexes in fonts.items():
        own = [index for index in indexes if text[index].isalnum()]
        if not own or any(letters.ink(i).top - letters.box(i).top > _PIXEL for i in own):
            continue
        size = stated if stated > _PIXEL else _estimate_size(letters, own)
        for index in indexes:
            box, baseline = letters.box(index), -letters.origin(index)[1]
            bottom, top = baseline - _DESCENT * size, baseline + _ASCENT * size
            letters.placed[index] = box.left, bottom, box.right, top
            if size != stated:
                letters.sizes[index] = size


def _may_be_bitmap(letters: Letters, index: int) -> bool:
    is_unnamed = not letters.text[index].isspace() and not letters.font(index)
    return is_unnamed and abs(letters.angle(index)) < 0.01


def _estimate_size(letters: Letters, indexes: list[int]) -> float:
    tallest = max(letters.origin(i)[1] - letters.ink(i).top for i in indexes)
    are_short = _SHORT.fullmatch("".join(letters.text[index] for index in indexes))
    return tallest / (_SHORT_LETTER if are_short else _TALL_LETTER)
