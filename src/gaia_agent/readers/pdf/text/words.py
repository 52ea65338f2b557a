"""Groups a page's letters into words, where pdfium's own spaces may be missing or wrong."""

import itertools
import re
from operator import attrgetter
from statistics import median

import pypdfium2.raw as raw

from gaia_agent.layout.geometry import Box
from gaia_agent.layout.text import HYPHEN, RIGHT_TO_LEFT
from gaia_agent.readers.pdf.graphics import Graphics
from gaia_agent.readers.pdf.rotation import turn_box
from gaia_agent.readers.pdf.text import bidi
from gaia_agent.readers.pdf.text.letters import NOTHING, Letters
from gaia_agent.readers.pdf.text.spacing import MissingSpaces, find_false_spaces

_WORD = re.compile(rf"[^\s{HYPHEN}]+{HYPHEN}?")
_LAST_ALPHABET = "\u2e7f"  # the scripts after it may be written downwards
_INK_SPACE = 0.24  # of the font's size, from a letter's ink to the start of the next
_BODY_HEIGHT = 12  # points
_MOST_INITIALS = 200  # more are a grid of letters
_LEADER = re.compile(r"\.(?: {0,2}\.){3,}")
_TWO_VALUES = re.compile(r"\s{0,3}(?:\W{0,3}\d\S{0,20}|[-–—†#]) {1,20}(?:\W{0,3}\d|[-–—†#(])")


class Words:
    """A word's `order` is the index of its first letter, and `ends` has that after its last."""

    def __init__(self, letters: Letters, graphics: Graphics) -> None:
        self._letters = letters
        self._missing = MissingSpaces(letters, graphics)
        self._quarters = letters.quarters
        self._edges = raw.FS_RECTF(), raw.FS_RECTF()
        self.ends: dict[Box, int] = {}

    def read(self) -> list[Box]:
        words, text = [], self._letters.text
        for match in _WORD.finditer(_LEADER.sub(_blank_in_table, text)):
            start, end = match.span()
            word = self._word(start, end)
            if not word.text:
                continue
            word.upright = abs((self._letters.angle(start) - self._quarters + 2) % 4 - 2) < 0.3
            for part in self._split(word) if self._may_be_several(word) else [word]:
                starts = self._missing.find(part, self.ends[part]) if part in self.ends else []
                words += self._cut(part, starts) if starts else [part]
        words = self._join(words, find_false_spaces(words, self.ends, self._letters))
        self._trim_heights(words)
        if RIGHT_TO_LEFT.search(text):
            words = bidi.reorder(
                words, self._letters_of, lambda g: self._letters.origin(g.order)[1]
            )
        return self._join_initials(_without_doubles(words))

    def _join_initials(self, words: list[Box]) -> list[Box]:
        """A word's first letter may be drawn long before or after the rest of it."""
        initials = [word for word in words if len(word.text) == 1 and word.text.isupper()]
        if not initials or len(initials) > _MOST_INITIALS:
            return words
        joined, levels = set(), {round(initial.top) for initial in initials}
        level = (word for word in words if round(word.top) in levels)
        rests = {(round(w.left), round(w.top)): w for w in level if w.text[:2].islower()}
        for initial in initials:
            x, y = round(initial.right), round(initial.top)
            near = (rests.get((x + shift, y)) for shift in (0, -1, 1))
            rest = next(filter(None, near), None)
            if rest and _is_rest_of(rest, initial):
                rest.text, rest.left = initial.text + rest.text, initial.left
                self.ends.pop(rest, None)
                joined.add(initial)
        return [word for word in words if word not in joined]

    def _cut(self, word: Box, starts: list[int]) -> list[Box]:
        spans = itertools.pairwise([word.order, *starts, self.ends[word]])
        parts = [self._word(*span) for span in spans]
        for part in parts:
            part.upright = word.upright
        return parts

    def _join(self, words: list[Box], continuing: list[int]) -> list[Box]:
        """Joins the word at each of those places to the one before it."""
        spaces = [i for n in continuing for i in range(self.ends[words[n - 1]], words[n].order)]
        self._letters.respell(dict.fromkeys(spaces, ""))
        for n in reversed(continuing):
            words[n - 1 : n + 1] = [self._word(words[n - 1].order, self.ends[words[n]])]
        return words

    def _trim_heights(self, words: list[Box]) -> None:
        """A font for mathematics may claim the height of its tallest bracket for every letter."""
        heights = [word.bottom - word.top for word in words]
        usual = min(median(heights or [0]), _BODY_HEIGHT)
        for word, height in zip(words, heights, strict=True):
            if height < 1.5 * usual or not word.upright:
                continue
            size = self._letters.size(word.order)
            ink = self._letters.ink(word.order)
            if height > 1.7 * size and ink.height < size:
                baseline = self._letters.origin(word.order)[1]
                word.top = min(baseline - 0.9 * size, ink.top)
                word.bottom = max(baseline + 0.25 * size, ink.bottom)

    def _letters_of(self, word: Box) -> list[Box]:
        """The word's letters, and the following space unless pdfium inserted it."""
        end = self.ends.get(word, word.order + len(word.text))
        if self._letters.text[end : end + 1] == " " and self._letters.box(end).width > 0.5:
            end += 1
        return self._boxes(word.order, end)

    def _boxes(self, start: int, end: int) -> list[Box]:
        box, text = self._letters.box, self._letters.text
        return [box(index) for index in range(start, end) if text[index] != NOTHING]

    def _may_be_several(self, word: Box) -> bool:
        """pdfium sometimes runs neighbouring cells together, and 3 | 0 would read as 30."""
        if len(word.text) < 2 or not word.upright or word.text[0] > _LAST_ALPHABET:
            return False
        if not word.text.isascii() and RIGHT_TO_LEFT.search(word.text):
            return False
        first, last = self._edges
        if (last.left < first.left and not self._quarters) or _repeats(word.text):
            return True  # perhaps printed twice
        line = last.right - last.left if self._quarters % 2 else last.top - last.bottom
        wide = word.right - word.left > len(word.text) * line * 0.6
        if wide or word.height > 1.5 * line or word.text[-1].isdigit():
            return True
        # A font may give all its letters one large width.
        ends: list[float] = [
            e.top - e.bottom if self._quarters % 2 else e.right - e.left for e in self._edges
        ]
        return (
            min(ends) > 0.48 * line
            and abs(ends[0] - ends[1]) < 0.01
            and word.width < 0.9 * ends[0] * len(word.text)
        )

    def _word(self, start: int, end: int) -> Box:
        first, last = self._edges
        self._letters.measure(start, first)
        self._letters.measure(end - 1, last)
        left, right = min(first.left, last.left), max(first.right, last.right)
        bottom, top = min(first.bottom, last.bottom), max(first.top, last.top)
        word = turn_box(left, bottom, right, top, self._quarters)
        word.text, word.order = self._letters.spell(start, end), start
        self.ends[word] = end
        return word

    def _split(self, word: Box) -> list[Box]:
        start, end = word.order, self.ends[word]
        if not self._quarters and self._is_unbroken(start, end):
            return [word]
        letters = self._boxes(start, end)
        pairs = list(itertools.pairwise(letters))
        if all(abs(b.left - a.right) < 0.5 and a.top == b.top for a, b in pairs):  # as is usual
            return [word]
        copies = [b for a, b in pairs if a.text == b.text and _is_on(a, b)]
        if len(copies) * 2 >= len(letters):  # each letter is printed twice
            word.text = "".join(letter.text for letter in letters if letter not in copies)
            del self.ends[word]
            return [word]
        overlapping = sum(a.left < b.left < a.right - 0.15 * a.height for a, b in pairs)
        if overlapping * 2 > len(pairs):
            return self._split_by_ink(letters)

        def apart(a: Box, b: Box) -> bool:
            gap = max(b.left - a.right, a.left - b.right, abs(a.y - b.y) / 2)
            starts_again = b.text == letters[0].text and b.left < a.left - 0.8 * b.width
            return starts_again or gap > 0.4 * max(a.height, b.height)

        return self._cut(word, [b.order for a, b in pairs if apart(a, b)])

    def _is_unbroken(self, start: int, end: int) -> bool:
        """Whether each letter begins where the one before ends. It makes no boxes, to be quick."""
        edges = self._edges[0]
        self._letters.measure(start, edges)
        for index in range(start + 1, end):
            right, top = edges.right, edges.top
            self._letters.measure(index, edges)
            if abs(edges.left - right) >= 0.5 or edges.top != top:
                return False
        return True

    def _split_by_ink(self, letters: list[Box]) -> list[Box]:
        """Where the font's widths are too large, only the letters' own shapes show the spaces."""
        for letter in letters:
            letter.right = self._letters.ink(letter.order).right
            if letter.text == "f":  # its hook hangs over the next letter
                letter.right -= letter.height / 15
        space = _INK_SPACE * (round(self._letters.size(letters[0].order)) or letters[0].height)
        starts = [
            n for n in range(1, len(letters)) if letters[n].left - letters[n - 1].right > space
        ]
        words = []
        for start, end in itertools.pairwise([0, *starts, len(letters)]):
            words.append(self._word(letters[start].order, letters[end - 1].order + 1))
            words[-1].right = letters[end - 1].right
        return words


def _is_rest_of(word: Box, initial: Box) -> bool:
    touches = abs(word.left - initial.right) < 0.06 * word.height
    is_drawn_apart = not 0 < word.order - initial.order < 4
    return touches and is_drawn_apart and word.upright and len(word.text) > 1


def _is_on(letter: Box, other: Box) -> bool:
    is_level = abs(letter.top - other.top) < letter.height / 4
    return is_level and abs(letter.left - other.left) < letter.width / 3


def _without_doubles(words: list[Box]) -> list[Box]:
    """Removes words that are printed twice in one place, keeping the first."""
    copies = set()
    near: list[Box] = []  # the same word, on the same line
    for word in sorted(words, key=attrgetter("text", "top")):
        if near and near[-1].text == word.text:
            reach = min(word.height, word.width) / 4
            near = [other for other in near if word.top - other.top < reach]
            for other in near:
                if abs(other.left - word.left) < reach:
                    copies.add(max(word, other, key=attrgetter("order")))
            near.append(word)
        else:
            near = [word]
    return [word for word in words if word not in copies]


def _blank_in_table(leader: re.Match[str]) -> str:
    """Blanks leader dots before a row of numbers, or the first number would join the label."""
    return " " * len(leader[0]) if _TWO_VALUES.match(leader.string, leader.end()) else leader[0]


def _repeats(text: str) -> bool:
    """Whether it is one text several times over, as `NoNo`, or each letter is, as `NNoo`."""
    if len(text) < 4:
        return False
    if text in (text + text)[1:-1]:
        return True
    return text[0] == text[1] and all(len(list(run)) > 1 for _, run in itertools.groupby(text))
