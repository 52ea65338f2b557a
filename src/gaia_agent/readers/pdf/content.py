"""What pdfium finds on a page: words, rules and pictures, with their places."""

import ctypes
import itertools
import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gaia_agent.readers.pdf.geometry import HYPHEN, Box, turned
from gaia_agent.readers.pdf.scripts import script_marks

_WORD = re.compile(rf"[^\s{HYPHEN}]+{HYPHEN}?")
_LAST_ALPHABET = "\u2e7f"  # the scripts after it may be written downwards
_RULE_WIDTH = 3  # points; a filled shape that is thinner is a line
_MOST_SEGMENTS = 20_000  # more is a map or a plot, not a table

Point = tuple[float, float]


class Content:
    def __init__(self, page: Any) -> None:
        self._page = page
        self._text_page = page.get_textpage()
        self._ends = raw.FS_RECTF(), raw.FS_RECTF()
        self.text = self._characters()
        self.quarters = self._turn()
        self._marks = dict(script_marks(self._text_page.raw, self.text, self.quarters))
        self._marked = sorted(self._marks)
        self.rules: list[Box] = []
        self.pictures: list[tuple[Box, Any]] = []
        self.segments = 0
        self._collect(
            page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, pdfium.PdfMatrix()
        )

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        return turned(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1), self.quarters)

    def words(self) -> list[Box]:
        words = []
        for match in _WORD.finditer(self.text):
            start, end = match.span()
            word = self._word(start, end)
            # A slant, as of italics, counts as an angle too.
            word.upright = abs((self._angle(start) - self.quarters + 2) % 4 - 2) < 0.3
            words += self._split(start, end) if self._may_be_several(word) else [word]
        return words

    def _may_be_several(self, word: Box) -> bool:
        """pdfium sometimes runs neighbouring cells together, and 3 | 0 would read as 30."""
        if len(word.text) < 2 or not word.upright or word.text[0] > _LAST_ALPHABET:
            return False
        last = self._ends[1]
        line = last.right - last.left if self.quarters % 2 else last.top - last.bottom
        wide = word.right - word.left > len(word.text) * line * 0.6
        return wide or word.height > 1.5 * line or word.text[-1].isdigit()

    def _word(self, start: int, end: int) -> Box:
        first, last = self._ends
        raw.FPDFText_GetLooseCharBox(self._text_page.raw, start, first)
        raw.FPDFText_GetLooseCharBox(self._text_page.raw, end - 1, last)
        word = turned(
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
        edge, letters = self._ends[0], []
        for index in range(start, end):
            raw.FPDFText_GetLooseCharBox(self._text_page.raw, index, edge)
            letters.append(turned(edge.left, edge.bottom, edge.right, edge.top, self.quarters))
        gaps = [
            index
            for index, (a, b) in enumerate(itertools.pairwise(letters), start + 1)
            if max(b.left - a.right, a.left - b.right, abs(a.y - b.y) / 2)
            > 0.4 * max(a.height, b.height)
        ]
        return [self._word(*span) for span in itertools.pairwise([start, *gaps, end])]

    def _characters(self) -> str:
        """The text, such that its indexes are pdfium's."""
        count = self._text_page.count_chars()
        text: str = self._text_page.get_text_range() if count > 0 else ""
        if len(text) != count:
            codes = (raw.FPDFText_GetUnicode(self._text_page.raw, i) for i in range(count))
            text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        return text.replace("\x02", HYPHEN)

    def _angle(self, index: int) -> float:
        return float(raw.FPDFText_GetCharAngle(self._text_page.raw, index)) / (math.pi / 2)

    def _turn(self) -> int:
        sample = range(0, len(self.text), len(self.text) // 60 + 1)
        turns = Counter(round(self._angle(i)) % 4 for i in sample if not self.text[i].isspace())
        return turns.most_common(1)[0][0] if turns else 0

    def _collect(self, parent: Any, count: Any, get: Any, outer: Any) -> None:
        for index in range(count(parent)):
            item = get(parent, index)
            if (kind := raw.FPDFPageObj_GetType(item)) == raw.FPDF_PAGEOBJ_TEXT:
                continue
            if kind == raw.FPDF_PAGEOBJ_PATH and self.segments > _MOST_SEGMENTS:
                continue
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(item, own)
            matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self._add_rules(item, matrix)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                image = pdfium.PdfObject(item, page=self._page, pdf=self._page.pdf)
                self.pictures.append((self.box(*matrix.on_rect(0, 0, 1, 1)), image))
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                self._collect(item, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, matrix)

    def _add_rules(self, path: Any, matrix: Any) -> None:
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        for points in self._outlines(path, matrix):
            if stroke.value:
                boxes = [self.box(*a, *b) for a, b in itertools.pairwise(points)]
            else:
                xs, ys = zip(*points, strict=True)
                boxes = [self.box(min(xs), min(ys), max(xs), max(ys))]
            for box in boxes:
                thin, long = sorted((box.height, box.right - box.left))
                if thin < _RULE_WIDTH < long:
                    self.rules.append(box)

    def _outlines(self, path: Any, matrix: Any) -> Iterator[list[Point]]:
        count = raw.FPDFPath_CountSegments(path)
        self.segments += count
        points: list[Point] = []
        x, y = ctypes.c_float(), ctypes.c_float()
        for index in range(min(count, _MOST_SEGMENTS)):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            if points and raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
                yield points
                points = []
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            points.append(matrix.on_point(x.value, y.value))
        if points:
            yield points
