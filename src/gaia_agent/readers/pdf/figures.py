"""Names a page's pictures and drawings, each with its caption and the region that `look` takes."""

import hashlib
import io
import itertools
import re
from bisect import bisect
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pypdfium2 as pdfium

from gaia_agent.readers.input_file import InputFile
from gaia_agent.readers.pdf.content import Content
from gaia_agent.readers.pdf.geometry import Box, around, phrases

_ICON_PIXELS = 24
_ICON_POINTS = (5, 20)
_LOSSLESS_PIXELS = 1_000_000  # past this, PNG takes ten times as long as JPEG
_MOST_PIXELS = 25_000_000
_CAPTION = re.compile(
    r"(fig\w*|chart|graph\w*|exhibit|plate|map|photo|scheme|diagram|illustration|table|abb\w*"
    r"|gráfico|рис\w*|图|図|그림)\.?\s*[A-Z]?[\dIVX]",
    re.I,
)
_CAPTION_REACH, _LABEL_REACH = 80, 24  # points
_LOGO = 0.15  # the largest share of the page
_GRID = 14  # points; shapes in neighbouring squares of this size are one drawing


class Figures:
    """Of one file. A small figure that recurs in the same place is named only the first time."""

    def __init__(self, source: InputFile) -> None:
        self._source = source
        self._saved: dict[str, tuple[str, bool]] = {}

    def named(self, content: Content, words: list[Box], number: int, seen: set[str]) -> list[Box]:
        """`seen` holds the keys of the small figures on earlier pages, and gets this page's."""
        found = []
        for box, image in [
            *content.graphics.pictures,
            *((area, None) for area in drawings(content, words)),
        ]:
            if image and (min(image.get_px_size()) <= _ICON_PIXELS or _is_icon(box)):
                continue
            digest = _digest(image) if image else ""
            caption, key = _caption(box, words), f"{digest} {[round(e / 4) for e in box.edges]}"
            # Drawings have no digest, so only one too small for a chart can be a logo.
            if not caption and box.width * box.height < content.area * (
                _LOGO if image else _LOGO / 5
            ):
                if key in seen:
                    continue
                seen.add(key)
            name, written = self._picture(image, digest) if image else ("[vector drawing]", False)
            notes = [
                f'"{caption}"' if caption else "",
                "it seems to hold text" * written
                if image
                else "its labels are in the text, but not its data",
                f"look page={number}, region={content.region(box)}",
            ]
            found.append(Box(*box.edges, f"{name} {{{'; '.join(filter(None, notes))}}}", -1))
        return found

    def _picture(self, image: Any, digest: str) -> tuple[str, bool]:
        """Its placeholder, and whether it seems to hold text."""
        if digest not in self._saved:
            self._saved[digest] = "[picture, not saved]", False
            width, height = image.get_px_size()
            if width * height <= _MOST_PIXELS and self._source.takes_pictures:
                with suppress(pdfium.PdfiumError, OSError):
                    suffix, data, picture = _encoded(image)
                    name = self._source.picture(f"{digest}.{suffix}", data)
                    self._saved[digest] = name, _holds_text(picture)
        return self._saved[digest]


def icons(content: Content) -> list[Box]:
    """Pictures the size of a letter, as words. Equal pictures get equal names."""
    found = [(box, image) for box, image in content.graphics.pictures if _is_icon(box)]
    return [Box(*box.edges, f"[icon {_digest(image)[:4]}]") for box, image in found[:300]]


def drawings(content: Content, words: list[Box]) -> Iterator[Box]:
    """The areas of charts and diagrams, as against the shading and frames of text."""
    centres = sorted((word.y, word.x) for word in words)

    def holds_text(box: Box) -> bool:
        level = centres[bisect(centres, (box.top,)) : bisect(centres, (box.bottom,))]
        return any(box.left <= x <= box.right for _, x in level)

    shapes = [
        shape
        for shape in content.graphics.shapes
        if shape.box.width * shape.box.height < 0.7 * content.area
        if shape.segments > 24 or not shape.closed or not holds_text(shape.box)
    ]
    marks = {shape.box: shape for shape in shapes}
    for group in _touching([*marks, *content.graphics.rules]) if marks else ():
        area, own = around(group), [marks[box] for box in group if box in marks]
        text = sum(word.width * word.height for word in words if area.holds(word))
        drawn = sum(shape.segments for shape in own if shape.slanted) > 3 or len(own) > 2
        if drawn and min(area.width, area.height) > 40 and text < 0.1 * area.width * area.height:
            near = Box(
                area.left - 2 * _LABEL_REACH,
                area.top - _LABEL_REACH,
                area.right + _LABEL_REACH,
                area.bottom + _LABEL_REACH,
            )
            labels = (p for p in phrases(words) if near.holds(p) and p.text.count(" ") < 4)
            yield around([area, *(p for p in labels if not _CAPTION.match(p.text))])


def _touching(boxes: list[Box]) -> Iterator[list[Box]]:
    squares: dict[tuple[int, int], list[Box]] = {}
    covered = set()
    for box in boxes:
        left, top, right, bottom = (int(min(max(edge, -3000), 3000) // _GRID) for edge in box.edges)
        if (left, top, right, bottom) not in covered:
            covered.add((left, top, right, bottom))
            for square in itertools.product(range(left, right + 1), range(top, bottom + 1)):
                squares.setdefault(square, [])
        squares[left, top].append(box)
    while squares:
        square, group = squares.popitem()
        reached = [square]
        for x, y in reached:
            for near in itertools.product((x - 1, x, x + 1), (y - 1, y, y + 1)):
                if near in squares:
                    reached.append(near)
                    group += squares.pop(near)
        yield group


def _is_icon(box: Box) -> bool:
    return all(_ICON_POINTS[0] <= side <= _ICON_POINTS[1] for side in (box.width, box.height))


def _digest(image: Any) -> str:
    return hashlib.sha256(image.get_data()).hexdigest()[:6]


def _caption(area: Box, words: list[Box]) -> str:
    """The first line of the nearest caption; one below is likelier than one above."""

    def distance(line: Box) -> float:
        return max(line.y - area.bottom, 2 * (area.top - line.y))

    near = [word for word in words if distance(word) < _CAPTION_REACH]
    lines = [
        line for line in phrases(near) if line.left < area.right and area.left < line.right + 150
    ]
    if not (start := min((x for x in lines if _CAPTION.match(x.text)), key=distance, default=None)):
        return ""
    if start.text.lower().startswith("table") and start.y > area.y:  # of the table that follows
        return ""
    rest = [line.text for line in lines if line.level_with(start) and line.left > start.left]
    return " ".join([start.text, *rest[: len(start.text) < 14]])[:150]


def _encoded(image: Any) -> tuple[str, bytes, Any]:
    from PIL import Image

    if image.get_filters(skip_simple=True) == ["DCTDecode"]:
        data = bytes(image.get_data(decode_simple=True))
        return "jpg", data, Image.open(io.BytesIO(data))
    file, picture = io.BytesIO(), image.get_bitmap().to_pil()
    if picture.width * picture.height > _LOSSLESS_PIXELS:
        picture.convert("RGB").save(file, "JPEG", quality=92)
        return "jpg", file.getvalue(), picture
    picture.save(file, "PNG", compress_level=1)
    return "png", file.getvalue(), picture


def _holds_text(picture: Any) -> bool:
    """A guess without OCR: a plain background, and rows of pixels that cross many thin strokes."""
    picture.draft("L", (600, 600))
    grey = picture.convert("L")
    grey = grey.reduce(max(grey.width // 1000, 1))
    counts = grey.histogram()
    background = max(range(256), key=counts.__getitem__)
    if sum(counts[max(background - 12, 0) : background + 13]) < 0.4 * grey.width * grey.height:
        return False
    ink = grey.point([abs(level - background) > 60 for level in range(256)]).tobytes()
    rows = (ink[start : start + grey.width] for start in range(0, len(ink), grey.width))
    strokes = re.compile(b"(?:\1{1,%d}\0{1,%d}){7}" % (grey.width // 40 + 3, grey.width // 25 + 6))
    lines = itertools.groupby(row.count(b"\0\1") > 6 and bool(strokes.search(row)) for row in rows)
    return any(written and sum(1 for _ in run) > 3 for written, run in lines)
