"""Tells a space from the gaps between a word's letters, which may be set wide or tight.

pdfium goes by a fixed width, so it breaks up spaced headings and listings, and joins tight words.
"""

import itertools
import math
import re
import string
from collections.abc import Iterator, Mapping
from functools import cached_property
from statistics import median_high, median_low

import pypdfium2.raw as raw

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.graphics import Graphics, address
from gaia_agent.readers.pdf.text.letters import Letters

# In font sizes.
_SPACE = 0.13  # the least by which a space is wider than the gaps between letters
_LEAST_SPACING, _WIDEST_SPACING = 0.025, 0.8  # between the letters of a spaced word
_NARROWEST_SPACE = 0.16
_HOOK = 0.13  # by which an f may hang over what follows

_MATHS_ITALIC = re.compile(r"CMMI|CMSSI|MathItalic|MathMI|txmi", re.I)
_LIGATURES = ("fi", "fl", "ff", "ft", "Th", "ﬁ", "ﬂ", "ﬀ", "ﬃ", "ﬄ")
_OPERATOR = re.compile("[=+−<>×∈]")
_OTHER_SCRIPT = re.compile("[\u0590-\u1dff\u2e80-\ud7ff]")  # than Latin, Greek and Cyrillic
_WORD_END = re.compile(r"[^\W\d]|[,;:.)]")
_REACH = 15  # letters, among which the spacing is measured
_FEWEST_SPACED = 4  # single letters in a row that are taken for a spaced word


def find_false_spaces(words: list[Box], ends: Mapping[Box, int], letters: Letters) -> list[int]:
    """The indexes of the words that only go on with the word before them."""
    found, text = [], letters.text
    for n, (before, word) in enumerate(itertools.pairwise(words), 1):
        gap, height = word.left - before.right, word.bottom - word.top
        if gap > 0.17 * height and not (before.text[-1].isupper() and word.text[:2].isupper()):
            continue
        space = word.order - 1
        if ends.get(before) != space or text[space] != " " or word not in ends:
            continue
        if letters.is_inserted(space):
            if _is_inside_word(before, word, ends, letters):
                found.append(n)
        elif before.text.endswith(_LIGATURES) and abs(gap) < 0.04 * height:
            found.append(n)  # InDesign hides a space inside a ligature
    return sorted({*found, *_find_spaced_letters(words, ends, letters)})


def _is_inside_word(before: Box, word: Box, ends: Mapping[Box, int], letters: Letters) -> bool:
    last, first = ends[before] - 1, word.order
    size = max(letters.size(last), letters.size(first))
    if not (word.upright and size) or abs(letters.origin(last)[1] - letters.origin(first)[1]) > 0.3:
        return False
    if before.text[-1].isdigit() and word.text[0].isdigit():  # they may be two narrow cells
        return False
    gap = _gap(letters, last, first, size) + _overhang(letters, last)
    if last in letters.sizes:  # pdfium went by the font's false size
        return gap < _SPACE
    # TeX adds a little after a slanted letter.
    if before.text[-1].isalpha() and _MATHS_ITALIC.search(letters.font(last)):
        return gap < _SPACE + _HOOK / 3
    text = letters.text
    near = range(max(last - _REACH, 0), min(first + _REACH, len(text) - 1))
    inner = [i for i in near if not (text[i].isspace() or text[i + 1].isspace())]
    inner.sort(key=lambda index: abs(index - last))
    spacing = median_high([_gap(letters, i, i + 1, size) for i in inner[:5]] or [0])
    widest = min(spacing + _SPACE, 3 * spacing, _WIDEST_SPACING)
    return spacing > _LEAST_SPACING and spacing - _SPACE < gap < widest


def _gap(letters: Letters, index: int, following: int, size: float) -> float:
    return (letters.origin(following)[0] - letters.box(index).right) / size


def _overhang(letters: Letters, index: int) -> float:
    """A letter's box takes in the ink that hangs over its width, which hides part of a gap."""
    box = letters.box(index)
    if letters.ink(index).right < box.right - 0.01:
        return 0
    return _HOOK if box.text in "fﬀ" else _HOOK / 4


def _find_spaced_letters(
    words: list[Box], ends: Mapping[Box, int], letters: Letters
) -> Iterator[int]:
    """As in `S K I L L S`, where a few pairs may be closer. The words are further apart still."""
    done, joined_end, joined_gap = 0, -1, 0.0
    for n in range(len(words) - 1):
        if n < done or len(words[n].text) > 1 or len(words[n + 1].text) > 1:
            continue
        start, done = n, n + 1
        while start > 0 and _are_spaced(words[start - 1], words[start], ends, letters):
            start -= 1
        while done < len(words) and _are_spaced(words[done - 1], words[done], ends, letters):
            done += 1
        run = words[start:done]
        singles = sum(len(word.text) == 1 for word in run)
        size = letters.size(run[0].order)
        if len(run) < 3 or singles * 2 < len(run) or size < 0.3 * run[0].height:
            continue
        gaps = [(b.left - a.right) / size for a, b in itertools.pairwise(run)]
        usual, text = median_low(gaps), "".join(word.text for word in run)
        is_like_before = start == joined_end and abs(usual - joined_gap) < 0.05
        if usual < _NARROWEST_SPACE or is_like_before or _may_be_word(text):
            joined_end, joined_gap = done, usual
            close = (n for n, gap in enumerate(gaps, start + 1) if gap < usual + _SPACE)
            yield from (n for n in close if not _is_after_typed_space(words[n], letters))


def _is_after_typed_space(word: Box, letters: Letters) -> bool:
    return letters.text[word.order - 1] == " " and not letters.is_inserted(word.order - 1)


def _spacing(word: Box, letters: Letters, size: float) -> float:
    """Between its first two letters."""
    return _gap(letters, word.order, word.order + 1, size) if len(word.text) > 1 else 0


def _are_spaced(before: Box, word: Box, ends: Mapping[Box, int], letters: Letters) -> bool:
    """Whether they are neighbours, and each is a letter or has wide gaps of its own."""
    if word not in ends or not 0 <= word.order - ends.get(before, math.inf) <= 2:
        return False
    if not (0 < word.left - before.right < _WIDEST_SPACING * word.height):
        return False
    return word.level_with(before) and all(
        len(own.text) == 1 or (len(own.text) < 5 and _spacing(own, letters, word.height) > 0.05)
        for own in (before, word)
    )


def _may_be_word(text: str) -> bool:
    """Letters in the alphabet's order are labels, and those without a vowel are symbols."""
    own = "".join(filter(str.isalpha, text)).lower()
    if len(own) < max(_FEWEST_SPACED, 0.55 * len(text)) or _OPERATOR.search(text):
        return False
    if own in string.ascii_lowercase or _OTHER_SCRIPT.search(own):
        return False
    return any(letter in "aeiouаеиоуыя" for letter in own) and len(set(own)) > 2


class MissingSpaces:
    """pdfium may miss a narrow space where one of the page's text objects ends."""

    def __init__(self, letters: Letters, graphics: Graphics) -> None:
        self._letters, self._graphics = letters, graphics

    @cached_property
    def _places(self) -> dict[int, int]:
        return {address(text.handle): n for n, text in enumerate(self._graphics.texts)}

    def find(self, word: Box, end: int) -> list[int]:
        """The indexes of the word's letters that come after such a space."""
        start, text = word.order, self._letters.text
        count = self._letters.count_texts(start, end)
        if count < 2 or _OTHER_SCRIPT.search(word.text):
            return []
        has_dropped = self._place(end - 1) - self._place(start) >= count
        may_have_gap = word.upright and count < min(end - start, 4)
        if not has_dropped and not (
            may_have_gap and self._letters.widest_gap(count) > _SPACE * word.height
        ):
            return []
        return [
            index
            for index in range(start + 1, end)
            if self._letters.count_texts(index - 1, index + 1) > 1
            if self._follows_dropped_space(index)
            or (word.upright and text[index].isalpha() and self._follows_gap(index, word, end))
        ]

    def _place(self, index: int) -> int:
        owner = raw.FPDFText_GetTextObject(self._letters.raw, index)
        return self._places.get(address(owner), 0)

    def _follows_dropped_space(self, index: int) -> bool:
        """pdfium drops a space that is an object of its own, as each letter from Canva is."""
        place = self._place(index)
        if place - self._place(index - 1) != 2:
            return False
        blank = self._graphics.bounds(self._graphics.texts[place - 1])
        width = math.dist((blank.x, blank.y), self._letters.origin(index))
        return blank.width + blank.height < 0.01 and width > _SPACE / 2 * self._letters.size(index)

    def _follows_gap(self, index: int, word: Box, end: int) -> bool:
        """As between an upright name and an italic letter: `cos t`."""
        letters = self._letters
        size = letters.size(index)
        is_level = abs(letters.origin(index)[1] - letters.origin(index - 1)[1]) < 0.3
        if not is_level or size < 0.3 * word.height or not _WORD_END.match(letters.text, index - 1):
            return False
        other = index if index + 1 < end else index - 2
        spacing = max(_gap(letters, other, other + 1, size), 0)
        return _gap(letters, index - 1, index, size) > spacing + _SPACE


def close_gaps_at_clusters(letters: Letters) -> None:
    """pdfium infers a space after a syllable of several glyphs, as it measures only one of them."""
    false: list[int] = []
    for found in re.finditer(r"(?<=\S)\s{1,2}(?=\S)", letters.text):
        start, end = found.span()
        if letters.placed.keys().isdisjoint((start - 1, end)) or not letters.is_inserted(start):
            continue
        before, after = letters.box(start - 1), letters.box(end)
        touches = before.overlap(after.left, after.right) > -0.1 * before.height
        if touches and before.level_with(after):
            false += range(start, end)
    letters.respell(dict.fromkeys(false, ""))
