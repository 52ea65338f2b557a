"""Measures the letters of a word, and groups them into terms."""

import re

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.formulas.signs import (
    MAY_BE_LARGE,
    ONLY_IN_FORMULAS,
)
from gaia_agent.readers.pdf.formulas.terms import (
    ASCENT,
    AXIS,
    DESCENT,
    Term,
)
from gaia_agent.readers.pdf.text.letters import NOTHING, Letters

_LARGE_SIGN = re.compile(f"[{re.escape(MAY_BE_LARGE)}]")


def read_terms(word: Box, end: int, letters: Letters, bars: list[Box]) -> list[Term]:
    """A term for each stretch of the word that has one size and baseline."""
    start = word.order
    is_one_text = letters.count_texts(start, end) == 1
    cuts = [
        b.right for b in bars if word.left < b.right < word.right and 0 < word.y - b.y < word.height
    ]
    if is_one_text and not cuts and not _LARGE_SIGN.search(word.text):
        terms = [_read_letter(start, word, letters)]
        terms[0].text, terms[0].right, terms[0].last = word.text, word.right, end - 1
    else:
        terms = []
        for index in range(start, end):
            if letters.text[index] == NOTHING:
                continue
            letter = _read_letter(index, word, letters)
            if not terms or any(terms[-1].x < cut < letter.x for cut in cuts):  # as a root ends
                terms.append(letter)
            elif _continues(terms[-1], letter):
                terms[-1].text += letter.text
                terms[-1].right, terms[-1].last = max(terms[-1].right, letter.right), index
            else:
                terms.append(letter)
    if letters.text[start - 1 : start] == " ":
        terms[0].spaced = word.text[0].isalnum() or not letters.is_inserted(start - 1)
    return [term for term in terms if term.text and term.size > 0]


def _read_letter(index: int, word: Box, letters: Letters) -> Term:
    (left, baseline), size = letters.origin(index), letters.size(index)
    box = letters.box(index)
    if size < 0.15 * box.height:  # a bitmap font may give its size in dots
        size = box.height
    top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
    text = letters.spell(index, index + 1)
    term = Term(text, left, box.right, top, bottom, baseline, size, index, index, [word])
    if not text or text not in MAY_BE_LARGE or (ink := letters.ink(index)).height <= 0:
        return term
    is_large = ink.bottom > baseline + 0.33 * size or ink.height > 1.2 * size
    if is_large or text in ONLY_IN_FORMULAS:
        term.sign, term.top, term.bottom = text, ink.top, ink.bottom
        # Such a sign is centred on its line, wherever its own baseline is.
        if abs(ink.y + AXIS * size - baseline) > 0.15 * size:
            term.baseline, term.built = ink.y + AXIS * size, True
    return term


def _continues(term: Term, letter: Term) -> bool:
    if term.sign or letter.sign or abs(term.size - letter.size) > 0.05 * term.size:
        return False
    is_next = -0.4 * term.size < letter.left - term.right < 0.3 * term.size
    return is_next and abs(term.baseline - letter.baseline) < 0.05 * term.size
