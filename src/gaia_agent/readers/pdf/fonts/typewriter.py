"""Finds the words that are set in a typewriter font. Few files flag such a font."""

import re
from collections import defaultdict
from itertools import islice

import pypdfium2.raw as raw

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.graphics import address
from gaia_agent.readers.pdf.text.letters import Letters

# In any other font, these differ in width.
_NARROW, _BROAD = re.compile(r"[iltr.,:;()]"), re.compile(r"[abdeghm-quwA-HK-Z\d\u0430-\u044f]")
_SAMPLE = 5  # letters; a slanted one may seem wider than it is


def set_pitches(words: list[Box], letters: Letters) -> None:
    fonts: dict[int, dict[Box, int]] = defaultdict(dict)  # each word with a letter in that font
    for word in words:
        # TeX takes a listing's quotes from another font.
        index = word.order + (word.text[0] in "'`" and len(word.text) > 1)
        owner = raw.FPDFText_GetTextObject(letters.raw, index)
        fonts[address(raw.FPDFTextObj_GetFont(owner))][word] = index
    for own in fonts.values():
        narrow, broad = (_least_width(kind, own, letters) for kind in (_NARROW, _BROAD))
        if not narrow or abs(narrow - broad) > 0.06 * narrow:
            continue
        for word, index in own.items():
            pitch = min(narrow, broad) * letters.size(index)
            # A font may only claim one width for all its letters. A listing may spread them.
            if 0.95 * pitch < word.width / len(word.text) < 1.35 * pitch:
                word.pitch = pitch


def _least_width(kind: re.Pattern[str], words: dict[Box, int], letters: Letters) -> float:
    """Of the first few such letters, in font sizes. A word's font may change on its way."""
    font = letters.font(next(iter(words.values())))
    found = (kind.search(letters.text, w.order, w.order + len(w.text)) for w in words if w.upright)
    own = (match.start() for match in found if match and letters.font(match.start()) == font)
    widths = (letters.box(i).width / (letters.size(i) or 1) for i in islice(own, _SAMPLE))
    return min(widths, default=0)
