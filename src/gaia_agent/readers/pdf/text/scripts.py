"""Exponents and footnote marks, without which 10⁶ would read as 106."""

import ctypes
import itertools
import math
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.rotation import turn_box

# pdfium may put a space or a line's end before a raised letter.
_CANDIDATE = re.compile(
    r"(?<=\S)\s{0,2}[-−–+]?\d+|(?<=\d)(?:\r\n)?(?:[a-z]\b|\(\w\))|(?<=[^\s\d])(?:\r\n)?[a-h]\b"
)
_NOTE_START = re.compile(r"(?<!\S)(?:\d{1,3}(?=[^\W\d])|[a-h](?=[A-Z]))")


def script_marks(page: Any, text: str, quarters: int) -> Iterator[tuple[int, str]]:
    """The index at which each raised (`^`) or lowered (`_`) number starts, and its mark."""
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()

    def origin(index: int) -> Box:
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        return turn_box(x.value, y.value, x.value, y.value, quarters)

    def size(index: int) -> float:
        raw.FPDFText_GetMatrix(page, index, matrix)
        return abs(float(raw.FPDFText_GetFontSize(page, index))) * math.hypot(matrix.c, matrix.d)

    for found in _NOTE_START.finditer(text):
        mark, word = found.start(), found.end()
        if size(mark) < 0.9 * size(word) and origin(word).top - origin(mark).top > 0.15 * size(
            word
        ):
            yield mark, "^"
            yield word, " "
    for found in _CANDIDATE.finditer(text):
        first, last = found.start() - 1, found.end() - 1
        if abs(origin(first).top - origin(last).top) < 0.3:
            continue
        inked = (index for index in range(first, last + 1) if not text[index].isspace())
        for before, index in itertools.pairwise(inked):
            base, script, em = origin(before), origin(index), size(before)
            if not (0 < script.left - base.left < 1.3 * em and size(index) < 0.9 * em):
                continue
            rise = (base.top - script.top) / em
            if 0.15 < rise < 0.7:
                yield index, "^"
            elif -0.6 < rise < -0.05 and text[before].isdigit():  # H2O reads well as it is
                yield index, "_"
