"""A page's letters by pdfium's index: what each spells, its font, and where it lies."""

import ctypes
import itertools
import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

from gaia_agent.layout.geometry import Box
from gaia_agent.layout.text import HYPHEN
from gaia_agent.readers.pdf.marked_content import Rectangle
from gaia_agent.readers.pdf.rotation import turn_box, unturn_point

NOTHING = "\u2060"  # holds the index of a letter that spells nothing, and keeps its word together

_SURROGATES = re.compile("[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]")
_ITALIC_FONT = re.compile("ital|obli|math|tex-i|cmmi", re.I)
_MATHS_FONT = re.compile("math|katex|mjx", re.I)
_ITALIC = 0x40  # among a font's flags
_UNNAMED = re.compile("[\x1c-\x1f]")  # a ligature's code, which Python would take for a space


class Letters:
    """`text` has one character for each index. `spell` gives what a stretch of it stands for."""

    def __init__(self, text_page: Any, quarters: int) -> None:
        self.text_page = text_page
        self.raw = text_page.raw
        self.quarters = quarters
        self.placed: dict[int, Rectangle] = {}  # letters that pdfium misplaces
        self.sizes: dict[int, float] = {}  # of the letters whose font states a false one
        self.text = self._read_text()
        self._spellings: dict[int, str] = {}
        self._respelled: list[int] = []
        self._numbers = [ctypes.c_double() for _ in range(4)]
        self._name = ctypes.create_string_buffer(128)
        self._edges, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self.respell(dict(_join_surrogates(self.text)))

    def _read_text(self) -> str:
        count = self.text_page.count_chars()
        text: str = self.text_page.get_text_range() if count > 0 else ""
        if len(text) != count:
            codes = (raw.FPDFText_GetUnicode(self.raw, i) for i in range(count))
            text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        # pdfium gives a glyph that the file maps to U+0000, often a ligature, as a line-end hyphen.
        text = re.sub(HYPHEN, self._spell_hyphen, text)
        return _UNNAMED.sub("\ufffd", text.replace("\x02", HYPHEN))

    def _spell_hyphen(self, found: re.Match[str]) -> str:
        return HYPHEN if raw.FPDFText_GetUnicode(self.raw, found.start()) else "\ufffd"

    def respell(self, spellings: dict[int, str]) -> None:
        """A letter may stand for several, or for none."""
        if not spellings:
            return
        text = list(self.text)
        for index, spelling in spellings.items():
            text[index] = spelling[:1] or NOTHING
            self._spellings.pop(index, None)
            if len(spelling) != 1:
                self._spellings[index] = spelling
        self.text = "".join(text)
        self._respelled = sorted(self._spellings)

    def spell(self, start: int, end: int) -> str:
        own = self._respelled
        if not own or bisect_left(own, start) == bisect_left(own, end):
            return self.text[start:end]
        return "".join(self._spellings.get(i, self.text[i]) for i in range(start, end))

    def measure(self, index: int, edges: Any) -> None:
        """Fills `edges` with a letter's, in PDF coordinates."""
        if index in self.placed:
            edges.left, edges.bottom, edges.right, edges.top = self.placed[index]
        else:
            raw.FPDFText_GetLooseCharBox(self.raw, index, edges)

    def box(self, index: int) -> Box:
        """It is as high as a line of its font."""
        edge = self._edges
        self.measure(index, edge)
        box = turn_box(edge.left, edge.bottom, edge.right, edge.top, self.quarters)
        box.text, box.order = self.text[index], index
        return box

    def ink(self, index: int) -> Box:
        left, right, bottom, top = self._numbers
        raw.FPDFText_GetCharBox(self.raw, index, left, right, bottom, top)
        return turn_box(left.value, bottom.value, right.value, top.value, self.quarters)

    def origin(self, index: int) -> tuple[float, float]:
        """Where it starts, and its baseline."""
        x, y = self._numbers[:2]
        raw.FPDFText_GetCharOrigin(self.raw, index, x, y)
        point = turn_box(x.value, y.value, x.value, y.value, self.quarters)
        return point.left, point.top

    def size(self, index: int) -> float:
        if index in self.sizes:
            return self.sizes[index]
        raw.FPDFText_GetMatrix(self.raw, index, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return abs(float(raw.FPDFText_GetFontSize(self.raw, index))) * scale

    def angle(self, index: int) -> float:
        """In quarter turns. A slant, as of italics, counts too."""
        return float(raw.FPDFText_GetCharAngle(self.raw, index)) / (math.pi / 2)

    def font(self, index: int) -> str:
        """A Type 3 font has no name."""
        name = self._name
        name.value = b""
        raw.FPDFText_GetFontInfo(self.raw, index, name, len(name), None)
        return name.value.decode("latin1")

    def is_italic(self, index: int) -> bool:
        flags = ctypes.c_int()
        raw.FPDFText_GetFontInfo(self.raw, index, None, 0, flags)
        return bool(flags.value & _ITALIC or _ITALIC_FONT.search(self.font(index)))

    def is_mathematical(self, index: int) -> bool:
        return bool(_MATHS_FONT.search(self.font(index)))

    def count_texts(self, start: int, end: int) -> int:
        """How many of the page's text objects draw those letters."""
        return int(raw.FPDFText_CountRects(self.raw, start, end - start))

    def widest_gap(self, count: int) -> float:
        """Between the ink of the text objects that `count_texts` has just counted."""
        left, top, right, bottom = self._numbers
        inks = []
        for n in range(count):
            raw.FPDFText_GetRect(self.raw, n, left, top, right, bottom)
            inks.append(turn_box(left.value, bottom.value, right.value, top.value, self.quarters))
        return max(after.left - before.right for before, after in itertools.pairwise(inks))

    def is_inserted(self, index: int) -> bool:
        """Whether it is a space or a line's end that pdfium inferred."""
        return bool(raw.FPDFText_IsGenerated(self.raw, index) == 1)

    def index_at(self, x: float, y: float, reach: float) -> int:
        """The letter whose ink is at that point, or else the nearest in reach. Negative if none."""
        point = unturn_point(x, y, self.quarters)
        return int(raw.FPDFText_GetCharIndexAtPos(self.raw, *point, 2 * reach, 2 * reach))


def _join_surrogates(text: str) -> Iterator[tuple[int, str]]:
    """pdfium gives a letter past U+FFFF two indexes. Half of one is unknown."""
    for found in _SURROGATES.finditer(text):
        yield found.start(), found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if len(found[0]) == 2:
            yield found.start() + 1, ""
