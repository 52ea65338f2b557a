"""Puts right-to-left text in reading order.

pdfium's own order depends on the program that wrote the file, and it reverses the letters of a
ligature. So such lines are rebuilt from where their glyphs lie.
"""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator

from gaia_agent.layout.geometry import Box, around, rows_of
from gaia_agent.layout.text import RIGHT_TO_LEFT, is_right_to_left
from gaia_agent.tabular.scripts import RAISED

# Each glyph gets a class letter: R or L (direction), D (digit), s or t (sign in or after a number).
_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "D", "AN": "D", "CS": "s", "ES": "s", "ET": "t"}
_LEFT_RUN = re.compile(r"D*L(?:[^R]*[LD])?|D+(?:sD+)*t?")
_RIGHT_RUN = re.compile(r"R(?:[^L]*R)?")
_CLOSED_FIRST = re.compile(r"[^][(){}]*[)\]}].*[(\[{][^][(){}]*$")  # and opened last
_MIRRORED = str.maketrans("()[]{}", ")(][}{")
_ARABIC_LETTER = re.compile("[\u0621-\u064a\u0671-\u06d3]")
_ARABIC_SPACE, _SPACE, _WIDE_SPACE, _CELL_GAP = 0.07, 0.13, 0.4, 0.75  # of a line's height
_RISE = 0.15  # of a line's height


def reorder(
    words: list[Box], letters: Callable[[Box], list[Box]], baseline: Callable[[Box], float]
) -> list[Box]:
    """`letters` gives a word's characters, with the space after it, in pdfium's order."""
    page_direction = is_right_to_left("".join(word.text for word in words))
    found: list[Box] = []
    for row in rows_of(words):
        if not any(RIGHT_TO_LEFT.search(word.text) for word in row):
            found += row
            continue
        glyphs = [glyph for word in row for glyph in _glyphs(letters(word))]
        for phrase in _phrases(_with_marks(glyphs)):
            found += _words(phrase, page_direction, baseline)
    return sorted(found, key=lambda word: word.order)


def _glyphs(letters: list[Box]) -> Iterator[Box]:
    """The letters of a ligature share one box."""
    reversed_by_pdfium = letters[0].left >= [box for box in letters if box.text != " "][-1].left
    for _, own in itertools.groupby(letters, key=lambda box: (box.left, box.right)):
        boxes = list(own)
        text = "".join(box.text for box in boxes)
        if reversed_by_pdfium and RIGHT_TO_LEFT.search(text):
            text = text[::-1]
        # These Arabic ligatures have only one valid order, so fix them if pdfium reversed them.
        text = re.sub("^([آأإا])ل$", r"ل\1", text).replace("هللا", "الله")
        yield around(boxes, "".join(sorted(text, key=lambda c: bool(unicodedata.combining(c)))))


def _with_marks(glyphs: list[Box]) -> list[Box]:
    """From left to right, with each vowel mark joined to the letter that it lies on."""
    bases = [glyph for glyph in glyphs if not unicodedata.combining(glyph.text[0])] or glyphs
    letters = [base for base in bases if base.text != " "] or bases
    for mark in (glyph for glyph in glyphs if glyph not in bases):
        min(letters, key=lambda base: abs(base.x - mark.x)).text += mark.text
    return sorted(bases, key=lambda glyph: glyph.x)


def _phrases(glyphs: list[Box]) -> Iterator[list[Box]]:
    """Splits the glyphs at wide gaps. Each space inside a phrase becomes one space box."""
    phrase: list[Box] = []
    spaced = False
    for glyph in glyphs:
        if glyph.text == " ":
            spaced = True
            continue
        gap = (glyph.left - phrase[-1].right) / max(glyph.height, 1) if phrase else 0
        if gap > _CELL_GAP:
            yield phrase
            phrase = []
        elif phrase and (spaced or gap > _least_space(phrase[-1], glyph)):
            phrase.append(Box(0, 0, 0, 0, " "))
        phrase.append(glyph)
        spaced = False
    if phrase:
        yield phrase


def _least_space(glyph: Box, other: Box) -> float:
    """The letters of an Arabic word touch, so its fonts may have very narrow spaces."""
    if _ARABIC_LETTER.match(glyph.text) and _ARABIC_LETTER.match(other.text):
        return _ARABIC_SPACE
    return _WIDE_SPACE if _adjoin(glyph, other) else _SPACE


def _adjoin(glyph: Box, other: Box) -> bool:
    """Whether pdfium saw no space between them."""
    first, second = sorted((glyph, other), key=lambda box: box.order)
    return second.order - first.order <= len(first.text)


def _words(
    phrase: list[Box], page_direction: bool, baseline: Callable[[Box], float]
) -> Iterator[Box]:
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(g.text[0]), "n") for g in phrase)
    starts_right = page_direction and classes.rfind("R") > classes.rfind("L")
    whole = starts_right or classes.count("R") > classes.count("L")
    order = min(glyph.order for glyph in phrase if glyph.text != " ")
    runs = [(0, len(phrase))] if whole else [run.span() for run in _RIGHT_RUN.finditer(classes)]
    for start, end in runs:
        for run in _LEFT_RUN.finditer(classes, start, end):
            phrase[slice(*run.span())] = phrase[slice(*run.span())][::-1]
        phrase[start:end] = phrase[start:end][::-1]
    # Some files store right-to-left brackets mirrored. Flip them if a closing one comes first.
    if runs and _CLOSED_FIRST.match("".join(g.text for g in phrase)):
        for glyph in phrase:
            glyph.text = glyph.text.translate(_MIRRORED)
    for before, glyph in itertools.pairwise(phrase):  # an exponent, or a footnote's mark
        may_be_mark = glyph.text.isdigit() and before.text != " "
        if may_be_mark and baseline(before) - baseline(glyph) > _RISE * before.height:
            glyph.text = RAISED + glyph.text
    for is_space, own in itertools.groupby(phrase, key=lambda glyph: glyph.text == " "):
        if not is_space:
            word = around(glyphs := list(own), "".join(glyph.text for glyph in glyphs))
            word.order = order
            yield word
