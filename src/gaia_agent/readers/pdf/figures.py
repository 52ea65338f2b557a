"""Names a page's pictures and drawings, each with its caption and the region that `look` takes."""

import hashlib
import io
import itertools
import re
from contextlib import suppress
from typing import Any

import pypdfium2 as pdfium

from gaia_agent.layout.geometry import Box, around, phrases
from gaia_agent.layout.text import CAPTION
from gaia_agent.readers.input_file import InputFile
from gaia_agent.readers.pdf.content import Content
from gaia_agent.readers.pdf.drawings import Drawing

_ICON_PIXELS = 24
_ICON_POINTS = (5, 20)
_LOSSLESS_PIXELS = 1_000_000  # past this, PNG takes ten times as long as JPEG
_MOST_PIXELS = 25_000_000
_CAPTION_REACH = 80  # points
_SENTENCE = re.compile(r"\S{1,20} ?[\d.]{0,9}\d[a-z]?(?:[,)]| [a-z])")  # as `Figure 2 shows`
_LOGO = 0.15  # the largest share of the page


class Figures:
    """Describes one file's figures. A small one that recurs in place is named only once."""

    def __init__(self, source: InputFile) -> None:
        self._source = source
        self._saved: dict[str, tuple[str, bool]] = {}

    def describe(
        self,
        content: Content,
        words: list[Box],
        drawings: list[Drawing],
        number: int,
        seen: set[str],
    ) -> list[Box]:
        """`seen` holds the keys of the small figures on earlier pages, and gets this page's."""
        found = []
        outlined = {drawing.area for drawing in drawings if drawing.is_text}
        unsure = {drawing.area for drawing in drawings if drawing.may_hide_words}
        for box, image in [
            *content.graphics.pictures,
            *((drawing.area, None) for drawing in drawings),
        ]:
            if image and (_is_ornament(image, box) or _is_icon(box)):
                continue
            digest = _digest(image) if image else ""
            caption, key = _caption(box, words), f"{digest} {[round(e / 4) for e in box.edges]}"
            # Drawings have no digest to compare, so treat one as a logo only if it is very small.
            if not caption and box.width * box.height < content.area * (
                _LOGO if image else _LOGO / 5
            ):
                if key in seen:
                    continue
                seen.add(key)
            name, written = self._picture(image, digest) if image else ("[vector drawing]", False)
            if image:
                about = "it seems to hold text" if written else ""
            elif box in outlined:
                name, about = "[words drawn as shapes]", "they are not in the text"
            elif box in unsure and any(map(box.holds, words)):
                about = "it may have words drawn as shapes, which are not in the text"
            elif any(box.holds(word) and "\ufffd" in word.text for word in words):
                about = "not all its labels can be decoded"
            elif any(map(box.holds, words)):
                about = "its labels are in the text, but not their places or its data"
            else:
                about = "nothing of it is in the text"
            notes = [
                f'"{caption}"' if caption else "",
                about,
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
                    suffix, data, picture = _encode(image)
                    name = self._source.picture(f"{digest}.{suffix}", data)
                    self._saved[digest] = name, _holds_text(picture)
        return self._saved[digest]


def icons(content: Content) -> list[Box]:
    """Pictures the size of a letter, as words. Equal pictures get equal names."""
    found = [(box, image) for box, image in content.graphics.pictures if _is_icon(box)]
    return [Box(*box.edges, f"[icon {_digest(image)[:4]}]") for box, image in found[:300]]


def _is_ornament(image: Any, box: Box) -> bool:
    """A rule or a shading has few pixels across. A low badge has few too, but is not stretched."""
    width, height = image.get_px_size()
    is_badge = height > 10 and 2 < width / height < 12 and 5 < box.height < 1.5 * height
    return min(width, height) <= _ICON_PIXELS and not is_badge


def _is_icon(box: Box) -> bool:
    return all(_ICON_POINTS[0] <= side <= _ICON_POINTS[1] for side in (box.width, box.height))


def _digest(image: Any) -> str:
    return hashlib.sha256(image.get_data()).hexdigest()[:6]


def _caption(area: Box, words: list[Box]) -> str:
    """The first line of the nearest caption; one below is likelier than one above."""

    def distance(line: Box) -> float:
        return max(line.y - area.bottom, 2 * (area.top - line.y))

    lines = phrases(word for word in words if distance(word) < _CAPTION_REACH)
    labelled = (_with_title(line, lines) for line in lines if CAPTION.match(line.text))
    captions = [line for line in labelled if _may_name(line, area)]
    return min(captions, key=distance).text[:150] if captions else ""


def _with_title(start: Box, lines: list[Box]) -> Box:
    """A label such as `Figure 2.` may stand apart from its words."""
    rest = [line for line in lines if line.level_with(start) and line.left > start.left]
    if not rest or len(start.text) >= 14:
        return start
    return around([start, rest[0]], f"{start.text} {rest[0].text}")


def _may_name(line: Box, area: Box) -> bool:
    """Not if it is in another column, names the table that follows, or begins a sentence."""
    if line.overlap(area.left, area.right) <= 0 or _SENTENCE.match(line.text):
        return False
    return line.y < area.y or not line.text.lower().startswith("table")


def _encode(image: Any) -> tuple[str, bytes, Any]:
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
