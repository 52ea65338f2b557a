"""What pdfium finds on a page: its words and graphics, with their places."""

import ctypes
import itertools
import math
import re
from collections import Counter
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.fonts.bitmaps import measure_bitmap_fonts
from gaia_agent.readers.pdf.fonts.ligatures import spell_dropped_fs
from gaia_agent.readers.pdf.fonts.spelling import spell_glyphs
from gaia_agent.readers.pdf.fonts.typewriter import set_pitches
from gaia_agent.readers.pdf.formulas.page import write_formulas
from gaia_agent.readers.pdf.graphics import Graphics, colour
from gaia_agent.readers.pdf.marked_content import find_layers, join_clusters, place_replaced_letters
from gaia_agent.readers.pdf.rotation import turn_box, unturn_point
from gaia_agent.readers.pdf.text.accents import join_accents
from gaia_agent.readers.pdf.text.letters import NOTHING, Letters
from gaia_agent.readers.pdf.text.spacing import close_gaps_at_clusters
from gaia_agent.readers.pdf.text.underscores import with_underscores
from gaia_agent.readers.pdf.text.words import Words
from gaia_agent.readers.pdf.visibility import Visibility

_SHAPED_SCRIPT = re.compile("[\u0590-\u109f\u1780-\u17ff]")  # from Hebrew to Burmese, and Khmer
_FAR_AWAY = 100_000  # points
_GLANCE = 400  # pixels along a page's longer side
_FAINT = 12  # of 255


class TextStyle(NamedTuple):
    size: int
    pale: bool
    slanted: bool


class Content:
    """`text` is what can be seen, and `hidden` the rest."""

    def __init__(self, page: Any, number: int, *, layered_forms: bool = False) -> None:
        self._page, self._number = page, number
        self.quarters = 0
        self._load_text()
        self.quarters = self._letters.quarters = self._turn()
        if self._is_upside_down():
            self._load_text()
        self.page = self.box(*page.get_bbox())
        self.area = max(self.page.width * self.page.height, 1)
        self.graphics = Graphics(page, self.box)
        self._layers = find_layers(self.graphics.texts, layered_forms=layered_forms)
        is_shaped = _SHAPED_SCRIPT.search(self._letters.text)
        self._clusters = join_clusters(self.graphics.texts) if is_shaped else {}
        if self._clusters:
            self._load_text()
        visibility = self._examine()
        self.is_ocr_layer = visibility.is_ocr_layer
        self.hidden = self._take_hidden(visibility)
        self.has_unclear_formula = False  # known once the words are read
        self._letters.respell(dict(spell_dropped_fs(self._letters, self.graphics.texts)))
        join_accents(self._letters)
        if self._clusters:
            close_gaps_at_clusters(self._letters)
        self.text = self._letters.spell(0, len(self._letters.text))

    def _load_text(self) -> None:
        if self._is_upside_down():  # pdfium orders a line's pieces from the left, as it is shown
            self._page.set_rotation(180)
            self._text_page = self._page.get_textpage()
            self._page.set_rotation(0)
        else:
            self._text_page = self._page.get_textpage()
        self._letters = Letters(self._text_page, self.quarters)
        spell_glyphs(self._letters, self._page.pdf, self._number)

    def _is_upside_down(self) -> bool:
        return self.quarters == 2 and not self._page.get_rotation()

    def _examine(self) -> Visibility:
        letters = self._letters
        letters.placed = place_replaced_letters(letters.raw, self.graphics.texts, self._clusters)
        measure_bitmap_fonts(letters)
        visibility = Visibility(self._page, self.page, self.graphics, self._pixels)
        visibility.examine(self._text_page, letters.text, letters.box, self._layers)
        return visibility

    def _take_hidden(self, visibility: Visibility) -> str:
        hidden = blanked = [run.box for run in visibility.hidden]
        if visibility.emptied:
            # pdfium drops a text that lies on an equal one, even if that one is switched off.
            for own in visibility.emptied:
                raw.FPDFPageObj_SetIsActive(own.handle, False)
                raw.FPDFPageObj_Transform(own.handle, 1, 0, 0, 1, _FAR_AWAY, 0)
            self._load_text()
            blanked = [run.box for run in self._examine().hidden]
        indexes = (box.order + n for box in blanked for n in range(len(box.text)))
        self._letters.respell(dict.fromkeys(indexes, " "))
        hidden = [box for box in hidden if not self._is_shown(box)]
        text = hidden[0].text if hidden else ""
        for before, box in itertools.pairwise(hidden):
            text += box.text if box.order == before.order + len(before.text) else f" {box.text}"
        return text.replace(NOTHING, "")

    def _is_shown(self, hidden: Box) -> bool:
        """Whether a copy is seen in its place, as of a link that has another colour in print."""
        if hidden.text not in self._letters.text:
            return False
        index = self._letters.index_at(hidden.x, hidden.y, hidden.height / 3)
        near = self._letters.text[max(index - len(hidden.text) + 1, 0) : index + len(hidden.text)]
        return index >= 0 and hidden.text in near

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        return turn_box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1), self.quarters)

    def words(self) -> list[Box]:
        """A formula's bars are taken from `graphics`, as they become part of its words."""
        reader = Words(self._letters, self.graphics)
        words = reader.read()
        if self.is_ocr_layer:  # its sizes and baselines are guesses
            return words
        set_pitches(words, self._letters)
        graphics = self.graphics
        words, bars, self.has_unclear_formula = write_formulas(
            words, reader.ends, self._letters, graphics
        )
        if taken := {bar.edges for bar in bars}:
            graphics.rules = [rule for rule in graphics.rules if rule.edges not in taken]
            graphics.dashes = [dash for dash in graphics.dashes if dash.edges not in taken]
        return with_underscores(words, graphics)

    def has_ink(self) -> bool:
        """Whether anything shows on the page but one colour."""
        scale = _GLANCE / max(self.page.width, self.page.height, 1)
        drawn = self._page.render(scale=scale, draw_annots=False, may_draw_forms=False).to_pil()
        # A background may stop short of the last pixels.
        inner = drawn.crop((0, 0, max(drawn.width - 1, 1), max(drawn.height - 1, 1)))
        darkest, lightest = inner.convert("L").getextrema()
        return bool(lightest - darkest > _FAINT)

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

    def font(self, word: Box) -> str:
        return "" if self.is_ocr_layer else self._letters.font(word.order)

    def style(self, word: Box) -> TextStyle:
        *rgb, alpha = colour(raw.FPDFText_GetFillColor, self._text_page.raw, word.order)
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._text_page.raw, word.order, matrix)
        pale = alpha < 180 or 150 < sum(rgb) / 3 < 250  # white text stands on a dark ground
        slanted = abs(math.atan2(matrix.b, matrix.a) / (math.pi / 2) % 1 - 0.5) < 0.4
        return TextStyle(round(self._letters.size(word.order)), pale, slanted)

    def _turn(self) -> int:
        text, angle = self._letters.text, self._letters.angle
        sample = range(0, len(text), len(text) // 60 + 1)
        turns = Counter(round(angle(i)) % 4 for i in sample if not text[i].isspace())
        return turns.most_common(1)[0][0] if turns else 0
