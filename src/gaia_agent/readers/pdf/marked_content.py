"""The marks that a file puts on what it draws: optional layers, and texts that replace glyphs."""

import ctypes
import itertools
import mmap
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pypdfium2.raw as raw

from gaia_agent.readers.pdf.graphics import TextObject, address

Rectangle = tuple[float, float, float, float]  # left, bottom, right and top, as PDF has them

_WIDEST_CLUSTER = 3  # font sizes
_LAYER_ENTRY = re.compile(rb"/OC[\s<]")
_LAYER_MARK = "OC\0".encode("utf-16-le")


def may_have_layered_forms(path: Path) -> bool:
    """pdfium does not give a form's layer, but a form's entries are never compressed."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return bool(_LAYER_ENTRY.search(data))


def find_layers(texts: list[TextObject], *, layered_forms: bool) -> dict[int, tuple[object, ...]]:
    """For the `order` of each text that may be switched off, a key that its layer's texts share."""
    name, length = (ctypes.c_ushort * 64)(), ctypes.c_ulong()

    def layers_of(item: Any) -> Iterator[object]:
        for mark in _marks(item):
            raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
            if length.value == len(_LAYER_MARK) and bytes(name).startswith(_LAYER_MARK):
                is_named = raw.FPDFPageObjMark_GetParamStringValue(
                    mark, b"Name", name, ctypes.sizeof(name), length
                )
                fits = is_named and length.value <= ctypes.sizeof(name)
                yield bytes(name)[: length.value] if fits else address(mark)

    layers = {}
    for text in texts:
        if not text.forms and not raw.FPDFPageObj_CountMarks(text.handle):  # as is usual
            continue
        key = tuple(layer for item in (*text.forms, text.handle) for layer in layers_of(item))
        if layered_forms:
            key += tuple(map(address, text.forms))
        if key:
            layers[text.order] = key
    return layers


def join_clusters(texts: list[TextObject]) -> dict[int, Rectangle]:
    """Switches off all but the largest glyph of each syllable or letter that is drawn as several.

    pdfium would repeat or misplace its `ActualText`. Returns, by the address of the glyph that is
    left, where the whole lies in the coordinates of its form.
    """
    places = {}
    groups = [(span, list(own)) for span, own in itertools.groupby(texts, _actual_text_span)]
    for (span, own), (_, following) in itertools.pairwise([*groups, (0, [])]):
        if not span:
            continue
        inks = [_bounds(text) for text in own]
        main = max(own, key=lambda text: _area(inks[own.index(text)]))
        x, y, size = _start(main)
        left, right = min(x, *(ink[0] for ink in inks)), max(ink[2] for ink in inks)
        if right - left > _WIDEST_CLUSTER * size:
            continue
        if following and abs((after := _start(following[0]))[0] - right) < size / 3:
            right = after[0]
        places[address(main.handle)] = left, y - 0.3 * size, right, y + size
        for text in own:
            raw.FPDFPageObj_SetIsActive(text.handle, text is main)
    return places


def _actual_text_span(text: TextObject) -> int:
    return next((address(mark) for mark in _marks(text.handle) if _has_actual_text(mark)), 0)


def _bounds(text: TextObject) -> Rectangle:
    left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(text.handle, *edges)
    return left.value, bottom.value, right.value, top.value


def _area(edges: Rectangle) -> float:
    return (edges[2] - edges[0]) * (edges[3] - edges[1])


def _start(text: TextObject) -> tuple[float, float, float]:
    """Its origin, and its size if it runs across the page."""
    matrix, size = raw.FS_MATRIX(), ctypes.c_float()
    raw.FPDFPageObj_GetMatrix(text.handle, matrix)
    raw.FPDFTextObj_GetFontSize(text.handle, size)
    return matrix.e, matrix.f, size.value * matrix.a


def place_replaced_letters(
    text_page: Any, texts: list[TextObject], clusters: dict[int, Rectangle]
) -> dict[int, Rectangle]:
    """By index, where letters given as `ActualText` lie. pdfium ignores their form's matrix."""
    replaced = {
        address(text.handle): text
        for text in texts
        if (text.forms or clusters) and _actual_text_span(text)
    }
    if not replaced:
        return {}
    letters = defaultdict(list)
    for index in range(raw.FPDFText_CountChars(text_page)):
        owner = address(raw.FPDFText_GetTextObject(text_page, index))
        if owner in replaced:
            letters[owner].append(index)
    places = {}
    for owner, indexes in letters.items():
        text = replaced[owner]
        left, bottom, right, top = clusters.get(owner) or _bounds(text)
        width = (right - left) / len(indexes)
        for n, index in enumerate(indexes):
            start = left + n * width
            places[index] = text.matrix.on_rect(start, bottom, start + width, top)
    return places


def _has_actual_text(mark: Any) -> bool:
    return bool(raw.FPDFPageObjMark_GetParamValueType(mark, b"ActualText"))


def _marks(item: Any) -> list[Any]:
    return [raw.FPDFPageObj_GetMark(item, n) for n in range(raw.FPDFPageObj_CountMarks(item))]
