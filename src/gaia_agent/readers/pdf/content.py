"""What pdfium finds on a page: its words and graphics, with their places."""

import ctypes
import itertools
import math
import re
from bisect import bisect
from collections import Counter
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from gaia_agent.layout.geometry import Box
from gaia_agent.layout.text import HYPHEN, RIGHT_TO_LEFT
from gaia_agent.readers.office.symbols import in_font
from gaia_agent.readers.pdf.graphics import Graphics, colour
from gaia_agent.readers.pdf.marked_content import find_layers, place_replaced_letters
from gaia_agent.readers.pdf.rotation import turn_box, unturn_point
from gaia_agent.readers.pdf.text import bidi
from gaia_agent.readers.pdf.text.scripts import script_marks
from gaia_agent.readers.pdf.visibility import Visibility

_WORD = re.compile(rf"[^\s{HYPHEN}]+{HYPHEN}?")
_UNNAMED = re.compile("[\x1c-\x1f]")  # a ligature's code, which Python would take for a space
_SOFT_HYPHEN = "\xad"
_LAST_ALPHABET = "\u2e7f"  # the scripts after it may be written downwards
_INK_SPACE = 0.24  # of the font's size, from a letter's ink to the start of the next
_LEADER = re.compile(r"\.(?: {0,2}\.){3,}")
_TWO_VALUES = re.compile(r"\s{0,3}(?:\W{0,3}\d\S{0,20}|[-–—†#]) {1,20}(?:\W{0,3}\d|[-–—†#(])")
# What may be a symbol font's code: a private one, or a letter that stands alone.
_MAYBE_SYMBOL = re.compile(r"[\uf020-\uf0ff]|(?<!\S)[oqnx3-8O-T£¨þýüû](?!\S)")


class TextStyle(NamedTuple):
    size: int
    pale: bool
    slanted: bool


class Content:
    """`text` is what can be seen, and `hidden` the rest."""

    def __init__(self, page: Any, *, layered_forms: bool = False) -> None:
        self._page = page
        self._ends = raw.FS_RECTF(), raw.FS_RECTF()
        self.quarters = 0
        self._load_text()
        self.quarters = self._turn()
        if self._is_upside_down():
            self._load_text()
        self.page = self.box(*page.get_bbox())
        self.area = max(self.page.width * self.page.height, 1)
        self.graphics = Graphics(page, self.box)
        self._layers = find_layers(self.graphics.texts, layered_forms=layered_forms)
        self._placed = place_replaced_letters(self._text_page.raw, self.graphics.texts)
        visibility = self._examine()
        self.is_ocr_layer = visibility.is_ocr_layer
        self.hidden = self._take_hidden(visibility)
        self._marks = dict(script_marks(self._text_page.raw, self.text, self.quarters))
        self._marked = sorted(self._marks)

    def _load_text(self) -> None:
        if self._is_upside_down():  # pdfium orders a line's pieces from the left, as it is shown
            self._page.set_rotation(180)
            self._text_page = self._page.get_textpage()
            self._page.set_rotation(0)
        else:
            self._text_page = self._page.get_textpage()
        self.text = _MAYBE_SYMBOL.sub(self._symbol, self._characters())
        if _SOFT_HYPHEN in self.text:
            self.text = re.sub(_SOFT_HYPHEN, self._hyphen, self.text)

    def _is_upside_down(self) -> bool:
        return self.quarters == 2 and not self._page.get_rotation()

    def _examine(self) -> Visibility:
        visibility = Visibility(self._page, self.page, self.graphics, self._pixels)
        visibility.examine(self._text_page, self.text, self._letter, self._layers)
        return visibility

    def _take_hidden(self, visibility: Visibility) -> str:
        if not visibility.hidden:
            return ""
        boxes = [run.box for run in visibility.hidden]
        hidden = boxes[0].text
        for before, box in itertools.pairwise(boxes):
            hidden += box.text if box.order == before.order + len(before.text) else f" {box.text}"
        if visibility.emptied:
            # pdfium drops a letter that lies on an equal one, even if that one is covered.
            for text in visibility.emptied:
                raw.FPDFPageObj_SetIsActive(text.handle, False)
            self._load_text()
            self._placed = place_replaced_letters(self._text_page.raw, self.graphics.texts)
            boxes = [run.box for run in self._examine().hidden]
        letters = list(self.text)
        for box in boxes:
            letters[box.order : box.order + len(box.text)] = " " * len(box.text)
        self.text = "".join(letters)
        return hidden

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        return turn_box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1), self.quarters)

    def words(self) -> list[Box]:
        words = []
        for match in _WORD.finditer(_LEADER.sub(_blank_in_table, self.text)):
            start, end = match.span()
            word = self._word(start, end)
            # A slant, as of italics, counts as an angle too.
            word.upright = abs((self._angle(start) - self.quarters + 2) % 4 - 2) < 0.3
            words += self._split(start, end) if self._may_be_several(word) else [word]
        return bidi.reorder(words, self._letters) if RIGHT_TO_LEFT.search(self.text) else words

    def region(self, box: Box) -> list[float]:
        """Left, top, right and bottom, as shares of the page as it is drawn."""
        left, top, right, bottom = (edge / 10 for edge in self._pixels(box, 1000))
        edges = math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
        return [edge / 100 for edge in edges]

    def _pixels(self, box: Box, side: int) -> list[int]:
        """Its edges on a square drawing of the page."""
        x, y, corners = ctypes.c_int(), ctypes.c_int(), []
        for corner in ((box.left, box.top), (box.right, box.bottom)):
            point = unturn_point(*corner, self.quarters)
            raw.FPDF_PageToDevice(self._page.raw, 0, 0, side, side, 0, *point, x, y)
            corners.append((x.value, y.value))
        xs, ys = zip(*corners, strict=True)
        return [min(max(edge, 0), side) for edge in (min(xs), min(ys), max(xs), max(ys))]

    def style(self, word: Box) -> TextStyle:
        *rgb, alpha = colour(raw.FPDFText_GetFillColor, self._text_page.raw, word.order)
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._text_page.raw, word.order, matrix)
        size = raw.FPDFText_GetFontSize(self._text_page.raw, word.order)
        pale = alpha < 180 or 150 < sum(rgb) / 3 < 250  # white text stands on a dark ground
        slanted = abs(math.atan2(matrix.b, matrix.a) / (math.pi / 2) % 1 - 0.5) < 0.4
        return TextStyle(round(abs(size) * math.hypot(matrix.c, matrix.d)), pale, slanted)

    def _hyphen(self, found: re.Match[str]) -> str:
        """A font may name its ordinary hyphen the soft one, which is not shown in a view."""
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self._text_page.raw, found.start(), left, right, bottom, top)
        has_ink = right.value > left.value and top.value > bottom.value
        return "-" if has_ink else found[0]

    def _symbol(self, found: re.Match[str]) -> str:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._text_page.raw, found.start(), name, len(name), None)
        return in_font(name.value.decode("latin1"), found[0])

    def _measure(self, index: int, edges: Any) -> None:
        """Fills `edges` with a letter's."""
        if index in self._placed:
            edges.left, edges.bottom, edges.right, edges.top = self._placed[index]
        else:
            raw.FPDFText_GetLooseCharBox(self._text_page.raw, index, edges)

    def _letter(self, index: int) -> Box:
        edge = self._ends[0]
        self._measure(index, edge)
        box = turn_box(edge.left, edge.bottom, edge.right, edge.top, self.quarters)
        box.text, box.order = self.text[index], index
        return box

    def _letters(self, word: Box) -> list[Box]:
        """The word's letters, and the following space unless pdfium inserted it."""
        end = word.order
        for sign in word.text:  # some are marks that are not on the page
            end += self.text[end : end + 1] == sign
        real = self.text[end : end + 1] == " " and self._letter(end).width > 0.5
        return [self._letter(index) for index in range(word.order, max(end + real, word.order + 1))]

    def _may_be_several(self, word: Box) -> bool:
        """pdfium sometimes runs neighbouring cells together, and 3 | 0 would read as 30."""
        if len(word.text) < 2 or not word.upright or word.text[0] > _LAST_ALPHABET:
            return False
        if not word.text.isascii() and RIGHT_TO_LEFT.search(word.text):
            return False
        first, last = self._ends
        if (last.left < first.left and not self.quarters) or _repeats(word.text):
            return True  # perhaps printed twice
        line = last.right - last.left if self.quarters % 2 else last.top - last.bottom
        wide = word.right - word.left > len(word.text) * line * 0.6
        if wide or word.height > 1.5 * line or word.text[-1].isdigit():
            return True
        # A font may give all its letters one large width.
        ends: list[float] = [
            e.top - e.bottom if self.quarters % 2 else e.right - e.left for e in self._ends
        ]
        return (
            min(ends) > 0.48 * line
            and abs(ends[0] - ends[1]) < 0.01
            and word.width < 0.9 * ends[0] * len(word.text)
        )

    def _word(self, start: int, end: int) -> Box:
        first, last = self._ends
        self._measure(start, first)
        self._measure(end - 1, last)
        word = turn_box(
            min(first.left, last.left),
            min(first.bottom, last.bottom),
            max(first.right, last.right),
            max(first.top, last.top),
            self.quarters,
        )
        word.text, word.order = self.text[start:end], start
        if bisect(self._marked, start - 1) < bisect(self._marked, end - 1):
            word.text = "".join(self._marks.get(i, "") + self.text[i] for i in range(start, end))
        return word

    def _split(self, start: int, end: int) -> list[Box]:
        letters = [self._letter(index) for index in range(start, end)]
        pairs = list(itertools.pairwise(letters))
        if all(abs(b.left - a.right) < 0.5 and a.top == b.top for a, b in pairs):  # as is usual
            return [self._word(start, end)]
        copies = [b for a, b in pairs if a.text == b.text and abs(a.left - b.left) < a.width / 3]
        if len(copies) * 2 >= len(letters):  # each letter is printed twice
            word = self._word(start, end)
            word.text = "".join(letter.text for letter in letters if letter not in copies)
            return [word]
        overlapping = sum(a.left < b.left < a.right - 0.15 * a.height for a, b in pairs)
        if overlapping * 2 > len(pairs):
            return self._split_by_ink(letters)

        def apart(a: Box, b: Box) -> bool:
            gap = max(b.left - a.right, a.left - b.right, abs(a.y - b.y) / 2)
            starts_again = b.text == letters[0].text and b.left < a.left - 0.8 * b.width
            return starts_again or gap > 0.4 * max(a.height, b.height)

        gaps = [b.order for a, b in pairs if apart(a, b)]
        return [self._word(*span) for span in itertools.pairwise([start, *gaps, end])]

    def _split_by_ink(self, letters: list[Box]) -> list[Box]:
        """Where the font's widths are too large, only the letters' own shapes show the spaces."""
        edges = [ctypes.c_double() for _ in range(4)]
        for letter in letters:
            raw.FPDFText_GetCharBox(self._text_page.raw, letter.order, *edges)
            left, right, bottom, top = (edge.value for edge in edges)
            letter.right = turn_box(left, bottom, right, top, self.quarters).right
            if letter.text == "f":  # its hook hangs over the next letter
                letter.right -= letter.height / 15
        space = _INK_SPACE * (self.style(letters[0]).size or letters[0].height)
        starts = [
            n for n in range(1, len(letters)) if letters[n].left - letters[n - 1].right > space
        ]
        words = []
        for start, end in itertools.pairwise([0, *starts, len(letters)]):
            words.append(self._word(letters[start].order, letters[end - 1].order + 1))
            words[-1].right = letters[end - 1].right
        return words

    def _characters(self) -> str:
        """The page's text, with one character for each of pdfium's indexes."""
        count = self._text_page.count_chars()
        text: str = self._text_page.get_text_range() if count > 0 else ""
        if len(text) != count:
            codes = (raw.FPDFText_GetUnicode(self._text_page.raw, i) for i in range(count))
            text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        return _UNNAMED.sub("\ufffd", text.replace("\x02", HYPHEN))

    def _angle(self, index: int) -> float:
        return float(raw.FPDFText_GetCharAngle(self._text_page.raw, index)) / (math.pi / 2)

    def _turn(self) -> int:
        sample = range(0, len(self.text), len(self.text) // 60 + 1)
        turns = Counter(round(self._angle(i)) % 4 for i in sample if not self.text[i].isspace())
        return turns.most_common(1)[0][0] if turns else 0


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
