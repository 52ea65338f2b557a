"""Finds the text that nobody sees: clipped, off the page, covered, white, or switched off."""

import ctypes
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gaia_agent.layout.geometry import Box, around
from gaia_agent.readers.pdf.graphics import Graphics, TextObject, address, colour

_BAND = 20  # points; what may cover text is looked up by its height on the page
_SIDE = 900  # pixels along the longer side of a page that is drawn for comparison
_SAMPLE = 5  # runs of a layer, which show whether it may be switched off
_FAINT = 12  # of 255, the least difference in colour that shows a letter
_SCAN = 0.5  # the least share of the page that a scan's pictures take


class Run(NamedTuple):
    """Letters of one text object, with no space among them. The box's `order` is their index."""

    box: Box
    owner: TextObject


class Visibility:
    """Finds invisible text, in `hidden`. A scan's OCR layer does not count as hidden."""

    def __init__(
        self, page: Any, area: Box, graphics: Graphics, region: Callable[[Box, int], list[int]]
    ) -> None:
        """`region` gives a box's edges on a drawing of the page with so many pixels a side."""
        self._page, self._area, self._graphics, self._region = page, area, graphics, region
        self._paint: dict[int, list[Box]] = defaultdict(list)
        fills = [shape.box for shape in graphics.shapes if shape.filled]
        self._pictures = [box for box, _ in graphics.pictures]
        for box in fills + self._pictures:
            for band in range(int(box.top // _BAND), int(box.bottom // _BAND) + 1):
                self._paint[band].append(box)
        self._last_paint = max((box.order for box in fills + self._pictures), default=0)
        self._white_fills = {s.box for s in graphics.shapes if s.filled and min(s.fill) > 250}
        self._colour = [ctypes.c_uint() for _ in range(4)]
        self.hidden: list[Run] = []
        self.emptied: list[TextObject] = []  # of which nothing is seen
        self.is_ocr_layer = False

    def examine(
        self, text_page: Any, text: str, letter: Callable[[int], Box], layers: Mapping[int, object]
    ) -> None:
        """`layers` has the optional layer of each text that is in one, by its `order`."""
        texts = self._graphics.texts
        unpainted = {own.order for own in texts if self._is_unpainted(own)}
        doubtful = {
            own.order
            for own in texts
            if own.order not in unpainted and self._is_doubtful(own) and not _is_stencil(own)
        }
        whole = text_page.get_text_bounded(*self._page.get_bbox())
        on_page = len("".join(whole.split())) >= len("".join(text.split()))
        marked = unpainted | doubtful | layers.keys()
        suspects = [own for own in texts if own.clip or not on_page or own.order in marked]
        if not suspects:
            return
        runs = list(_runs(text_page.raw, text, letter, suspects))
        outside = [run for run in runs if not self._is_inside(run)]
        inside = [run for run in runs if self._is_inside(run)]
        unseen = [run for run in inside if run.owner.order in unpainted]
        painted = [run for run in inside if run.owner.order not in unpainted]
        switched_off = self._switched_off(painted, layers)
        doubtful -= {run.owner.order for run in switched_off}
        unseen += switched_off
        unseen += self._without_effect([run for run in inside if run.owner.order in doubtful])
        layer = [run for run in unseen if any(picture.holds(run.box) for picture in self._pictures)]
        covered = sum(box.width * box.height for box in self._pictures)
        is_scan = covered > _SCAN * self._area.width * self._area.height
        self.is_ocr_layer = is_scan and _count_letters(layer) * 2 > len("".join(text.split()))
        if not self.is_ocr_layer:
            # Invisible text also makes a picture, or letters that are drawn as shapes, searchable.
            invisible = [run for run in unseen if run.owner.order in unpainted]
            as_shapes = self._graphics.segments > max(5 * _count_letters(invisible), 200)
            as_shapes = as_shapes or bool(self._graphics.unread)  # too many to count
            layer = (
                invisible if as_shapes else [run for run in layer if run.owner.order in unpainted]
            )
        kept = {run.box for run in layer}
        kept.update(
            run.box for run in self._drawn_otherwise([r for r in unseen if r.box not in kept])
        )
        self.hidden = sorted(
            (run for run in outside + unseen if run.box not in kept), key=lambda run: run.box.order
        )
        gone = {run.box for run in self.hidden}
        showing = {run.owner.order for run in runs if run.box not in gone}
        owners = {run.owner.order: run.owner for run in self.hidden}
        self.emptied = [owner for order, owner in owners.items() if order not in showing]

    def _drawn_otherwise(self, unseen: list[Run]) -> list[Run]:
        """A browser draws some words as shapes or masks, and puts transparent text on them."""
        runs = [
            run for run in unseen if not colour(raw.FPDFPageObj_GetFillColor, run.owner.handle)[3]
        ]
        if not runs:
            return []
        edges = self._region(around([run.box for run in runs]), _SIDE)
        active = [text for text in self._graphics.texts if _is_active(text)]
        for text in active:
            raw.FPDFPageObj_SetIsActive(text.handle, False)
        drawn = self._draw(edges)
        for text in active:
            raw.FPDFPageObj_SetIsActive(text.handle, True)

        def has_strokes(box: Box) -> bool:
            left, top, right, bottom = (
                e - edges[n % 2] for n, e in enumerate(self._region(box, _SIDE))
            )
            row = drawn.crop((left, (top + bottom) // 2, right, (top + bottom) // 2 + 1))
            channels = (channel.tobytes() for channel in row.split())
            inked = ((abs(level - own[0]) > _FAINT for level in own) for own in channels)
            return any(len(list(itertools.groupby(own))) > 1.5 * len(box.text) for own in inked)

        seen = [run.box.padded(run.box.height, 0) for run in runs if has_strokes(run.box)]
        # A thin letter may show no stroke at this size, but its neighbours do.
        return [run for run in runs if any(box.holds(run.box) for box in seen)]

    def _is_unpainted(self, text: TextObject) -> bool:
        mode: int = raw.FPDFTextObj_GetTextRenderMode(text.handle)
        return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)

    def _is_inside(self, run: Run) -> bool:
        """Whether the run is on the page and not clipped away. Slight clipping is allowed."""
        clip = run.owner.clip
        if clip and (clip.height <= 0 or not clip.padded(0, run.box.height / 4).holds(run.box)):
            return False
        return self._area.holds(run.box)

    def _is_doubtful(self, text: TextObject) -> bool:
        """Whether something is painted over it, or it is white with nothing darker behind it."""
        red, green, blue, alpha = self._colour
        known = raw.FPDFPageObj_GetFillColor(text.handle, red, green, blue, alpha)
        if known and not alpha.value:
            return True
        white = known and min(red.value, green.value, blue.value) > 250
        if not white and text.order > self._last_paint:
            return False
        box = self._graphics.bounds(text)
        if not math.isfinite(box.y):
            return False
        near = [
            paint
            for paint in self._paint.get(int(box.y // _BAND), ())
            if paint.top < box.y < paint.bottom
            and paint.overlap(box.left, box.right) > min(3, box.width / 2)
        ]
        if any(paint.order > text.order for paint in near):
            return True
        return bool(white) and all(paint in self._white_fills for paint in near)

    def _switched_off(self, runs: list[Run], layers: Mapping[int, object]) -> list[Run]:
        """Each layer is tried alone, since a translation may lie just where the shown text does."""
        by_layer = defaultdict(list)
        for run in runs:
            if run.owner.order in layers:
                by_layer[layers[run.owner.order]].append(run)
        off = []
        for own in by_layer.values():
            if self._without_effect(own[:_SAMPLE]):
                off += self._without_effect(own)
        return off

    def _without_effect(self, runs: list[Run]) -> list[Run]:
        """The runs whose area renders the same without them. Paint over text may be transparent."""
        if not runs:
            return []
        from PIL import ImageChops

        owners = {run.owner.order: run.owner for run in runs}.values()
        edges = self._region(around([run.box for run in runs]), _SIDE)
        shown = self._draw(edges)
        for owner in owners:
            raw.FPDFPageObj_SetIsActive(owner.handle, False)
        changes = ImageChops.difference(shown, self._draw(edges))
        for owner in owners:
            raw.FPDFPageObj_SetIsActive(owner.handle, True)

        def has_effect(box: Box) -> bool:
            # Letters are judged by their middle, away from their neighbours. A full stop has none.
            inner = box.padded(-box.width / 10, -box.height / 5)
            own = self._region(inner if any(map(str.isalnum, box.text)) else box, _SIDE)
            left, top, right, bottom = (edge - edges[n % 2] for n, edge in enumerate(own))
            part = changes.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
            return max(part.tobytes()) > 3

        return [run for run in runs if not has_effect(run.box)]

    def _draw(self, edges: list[int]) -> Any:
        """That part of the page, without its annotations."""
        left, top, right, bottom = edges
        size = max(right - left, 1), max(bottom - top, 1)
        bitmap = pdfium.PdfBitmap.new_native(*size, raw.FPDFBitmap_BGR)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
        raw.FPDF_RenderPageBitmap(bitmap, self._page, -left, -top, _SIDE, _SIDE, 0, 0)
        return bitmap.to_pil()


def _is_active(text: TextObject) -> bool:
    active = ctypes.c_int()
    raw.FPDFPageObj_GetIsActive(text.handle, active)
    return bool(active.value)


def _is_stencil(text: TextObject) -> bool:
    """Whether what is painted next shows through its letters, as in a heading with a gradient."""
    return bool(raw.FPDFTextObj_GetTextRenderMode(text.handle) == raw.FPDF_TEXTRENDERMODE_CLIP)


def _runs(
    text_page: Any, text: str, letter: Callable[[int], Box], owners: list[TextObject]
) -> Iterator[Run]:
    by_address = {address(owner.handle): owner for owner in owners}

    def owner_at(index: int) -> int:
        return address(raw.FPDFText_GetTextObject(text_page, index))

    for word in re.finditer(r"\S+", text):
        start, end = word.span()
        first = owner_at(start)
        is_one = first == owner_at(end - 1)
        parts = (
            [(first, range(start, end))]
            if is_one
            else itertools.groupby(range(start, end), owner_at)
        )
        for key, own in parts:
            if key in by_address:
                indexes = list(own)
                ends = [letter(indexes[0]), letter(indexes[-1])]
                yield Run(around(ends, text[indexes[0] : indexes[-1] + 1]), by_address[key])


def _count_letters(runs: list[Run]) -> int:
    return sum(len(run.box.text) for run in runs)
