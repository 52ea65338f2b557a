"""PDF, a few pages a call, so that a first view does not wait for the last page."""

import pickle
import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gaia_agent.common.document import PageFigure, Part
from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Box
from gaia_agent.layout.inline_frames import drop_inline_frames
from gaia_agent.layout.page import Drawn, lay_out
from gaia_agent.layout.tables.continued import OpenTable, join_tables, leading_table
from gaia_agent.layout.text import HYPHEN
from gaia_agent.readers.input_file import InputFile, PageStep, Parsed, Unreadable, counted
from gaia_agent.readers.pdf.annotations import annotations, attachment, filled_in, tick_fields
from gaia_agent.readers.pdf.block_text import block_text
from gaia_agent.readers.pdf.bullets import drawn_bullets
from gaia_agent.readers.pdf.content import Content
from gaia_agent.readers.pdf.drawings import Drawing, find_drawings
from gaia_agent.readers.pdf.figures import Figures, icons
from gaia_agent.readers.pdf.formulas import page as formulas
from gaia_agent.readers.pdf.marked_content import may_have_layered_forms
from gaia_agent.readers.pdf.overlays import take_lines_on_text, take_watermark
from gaia_agent.readers.pdf.scans import STAMP_CHARS, find_scan_figures, is_scan, picture_share
from gaia_agent.readers.pdf.text import ocr_layer
from gaia_agent.readers.pdf.text.hyphens import Spellings, is_hyphenated
from gaia_agent.readers.pdf.text.misread import count_garbled, find_misread_word
from gaia_agent.readers.pdf.text.prose import clean_text
from gaia_agent.readers.pdf.ticks import with_inline, with_tick_boxes

_OWN_TEXT = "[the words that the file also has as text: {}]"
_BLANK = "(This page is blank: it has no text.)"
_PLAIN = "(Plain text only, without tables, columns or figures: {}. For those, look at page {}.)"
_UNREAD = "(This page is unread: even its plain text took too long, or crashed the reader.)"
_SLOW_PAGES = 3  # after so many, no time is spent on the layout of a document's other pages
_PLAIN_TIME = 2  # as a multiple of the time for a page's layout
_LOOK_BACK = 100  # pages, in search of a table's header
_SPELLING_PAGES = 4  # on each side, in search of how a broken word is spelled
_PROPERTIES = ("Title", "Author", "Subject", "Keywords")


@dataclass(frozen=True)
class _PageEnd:
    """What a page hands on to the next."""

    table: OpenTable | None = None
    figures: frozenset[str] = frozenset()


def read(source: InputFile) -> Parsed:
    with closing(open_pdf(source)) as pdf:
        pages, texts = _PageReader(pdf, source), []
        # Keep calls short: a page that crashes the worker loses the call's other pages too.
        until = time.monotonic() + source.page_seconds / 2
        for number in source.pages:
            texts.append((number, pages.text(number)))
            if time.monotonic() > until:
                break
        parts = [pages.part(number, text) for number, text in texts]
        carried = pages.carry(source.pages[len(parts) - 1]) if parts else {}
        return Parsed(
            parts,
            unit="page",
            page_count=len(pdf),
            scans=pages.scans,
            poor_layers=pages.poor_layers,
            scan_figures=pages.scan_figures,
            carried=carried,
        )


def watch_page(source: InputFile, number: int, times: int = 1) -> AbstractContextManager[object]:
    return source.watch(PageStep(source.name, number, source.page_seconds * times))


def open_pdf(source: InputFile) -> Any:
    try:
        pdf = pdfium.PdfDocument(source.path, password=source.password)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise Unreadable("is encrypted by a certificate or DRM, which is not read") from None
        if error.err_code != raw.FPDF_ERR_PASSWORD:
            raise Unreadable("is a damaged or cut-off PDF; get it again") from None
        if not source.password:
            raise Unreadable("is encrypted; give its password") from None
        try:  # it may be one that only forbids changes, and opens with no password
            pdf = pdfium.PdfDocument(source.path)
        except pdfium.PdfiumError:
            raise Unreadable("is encrypted, and that password is wrong") from None
    pdf.init_forms()
    return pdf


class _PageReader:
    def __init__(self, pdf: Any, source: InputFile) -> None:
        self._pdf = pdf
        self._source = source
        self._figures = Figures(source)
        self._ends = {0: _PageEnd()} | {n: pickle.loads(end) for n, end in source.carried.items()}
        self._began: dict[int, int] = {}  # for a page that goes on with a table, where that began
        self._layers: set[int] = set()  # scans whose own OCR is shown
        self._plain: dict[int, str] = {}  # the pages' texts without layout, for their spellings
        self._layered_forms = may_have_layered_forms(source.path)
        self.scans: list[int] = []
        self.poor_layers: dict[int, str] = {}
        self.scan_figures: dict[int, list[PageFigure]] = {}

    def carry(self, last: int) -> dict[int, bytes]:
        """The last page's end, for the next call. It is bytes, so the parent loads no pdfium."""
        return {last: pickle.dumps(self._ends.get(last, _PageEnd()))}

    def part(self, number: int, text: str) -> Part:
        """It comes after the call's other pages are read, so that their spellings cost nothing."""
        label = self._pdf.get_page_label(number - 1)
        printed = "" if label == str(number) else label
        if number == 1:
            text = _join([text, *self._about()])
        return Part(
            f"page {number}",
            clean_text(text, Spellings(self._texts_near(number, text))),
            printed=printed,
            observed=number in self._layers,
            table_from=self._began.get(number),
        )

    def _texts_near(self, number: int, text: str) -> Iterator[str]:
        yield text
        if not is_hyphenated(text):
            return
        last = min(number + _SPELLING_PAGES, len(self._pdf))
        for near in range(max(number - _SPELLING_PAGES, 1), last + 1):
            if near not in self._plain and self._may_lay_out(near):
                with suppress(pdfium.PdfiumError):  # that page says so when it is read
                    self._plain[near] = self._read_plain(near)
            yield self._plain.get(near, "")

    def text(self, number: int) -> str:
        """The page laid out, or else its plain text. Its broken words are not yet joined."""
        if self._failures(number) > 1:
            return _UNREAD
        if self._failures(number):
            return self._plain_text(number, "its layout took too long, or crashed")
        if not self._may_lay_out(number):
            return self._plain_text(number, f"the layout of {_SLOW_PAGES} other pages failed")
        try:
            with watch_page(self._source, number), closing(self._pdf[number - 1]) as page:
                return _join(self._texts(page, number))
        except Unreadable:  # a limit on the whole file
            raise
        except Exception as error:
            return self._plain_text(number, f"its layout failed with {type(error).__name__}")

    def _failures(self, number: int) -> int:
        return self._source.failures.get((self._source.name, number), 0)

    def _may_lay_out(self, number: int) -> bool:
        failed = sum(name == self._source.name for name, _ in self._source.failures)
        return failed < _SLOW_PAGES and not self._failures(number)

    def _plain_text(self, number: int, cause: str) -> str:
        try:
            text = self._read_plain(number)
        except pdfium.PdfiumError:
            return "(This page is damaged and cannot be read.)"
        if not text.strip() or count_garbled(text) * 3 > len(text):
            self.scans.append(number)
            return ""
        return f"{_PLAIN.format(cause, number)}\n\n{text}"

    def _read_plain(self, number: int) -> str:
        with watch_page(self._source, number, _PLAIN_TIME), closing(self._pdf[number - 1]) as page:
            text = page.get_textpage().get_text_range().replace("\r\n", "\n")
        return re.sub(f"[\x02{HYPHEN}]", f"{HYPHEN}\n", text)

    def _texts(self, page: Any, number: int) -> list[str]:
        content = Content(page, number, layered_forms=self._layered_forms)
        self._plain[number] = content.text
        watermark, words = take_watermark(content.words(), content)
        after = [f"[watermark: {watermark}]" if watermark else ""]
        after.append(f"[not visible on the page: {content.hidden}]" if content.hidden else "")
        after.append("\n".join(annotations(page, content, words, self._source)))
        garbled = count_garbled(content.text)
        if garbled * 3 > len(content.text):
            self.scans.append(number)
            self.scan_figures[number] = find_scan_figures(content, words, number)
            return after
        if content.is_ocr_layer and (
            len(content.text) < STAMP_CHARS or ocr_layer.is_poor(content.text)
        ):
            self.scans.append(number)
            self.poor_layers[number] = clean_text(
                content.text.replace("\r\n", "\n").replace(HYPHEN, f"{HYPHEN}\n")
            )
            return after
        if content.is_ocr_layer:
            self._layers.add(number)
            after.insert(0, ocr_layer.NOTE)
        if is_scan(content, words):
            self.scans.append(number)
            self.scan_figures[number] = find_scan_figures(content, words, number)
            own = " ".join(word.text for word in words)
            return [_OWN_TEXT.format(own) if own else "", *after]
        if sum(len(w.text) for w in words if w.height > 3 * w.width) * 2 > len(content.text):
            return [content.text.replace("\r\n", "\n"), *after]  # written downwards
        if content.has_unclear_formula:
            after.append(formulas.NOTE)
        if garbled:
            after.append(f"({counted(garbled, 'character')} here cannot be decoded; use look.)")
        if misread := find_misread_word(content.text):
            after.append(
                f"(The file's font gives some letters wrongly, as in {misread}; use look.)"
            )
        seen = set(self._ends.get(number - 1, _PageEnd()).figures)
        drawings = find_drawings(content, words)
        if picture_share(content) > 0.9:  # as by a scan that has had OCR; saving each would be slow
            figures = []
            after.insert(0, f"[picture of the whole page; look at page {number}]")
        else:
            figures = self._figures.describe(content, words, drawings, number, seen)
        blocks = _blocks(page, content, words, figures, drawings)
        before = self._open_table(number - 1) if leading_table(blocks, content.page) else None
        table = join_tables(blocks, content.page, number, before)
        if before and any(block.continued_from for block in blocks):
            self._began[number] = before.page
        self._ends[number] = _PageEnd(table, frozenset(seen))
        texts = [block_text(block, content, self._source.tables, number) for block in blocks]
        return [*(texts or [_BLANK]), *after]

    def _open_table(self, number: int) -> OpenTable | None:
        """The table that runs on from that page. Unread pages are laid out back to its start."""
        unread = []
        for earlier in range(number, max(number - _LOOK_BACK, -1), -1):
            if earlier in self._ends or not self._may_lay_out(earlier):
                break
            with (
                suppress(Exception),  # the error is reported when that page itself is read
                watch_page(self._source, earlier),
                closing(self._pdf[earlier - 1]) as page,
            ):
                content = Content(page, earlier, layered_forms=self._layered_forms)
                _, words = take_watermark(content.words(), content)
                blocks = _blocks(page, content, words, [], find_drawings(content, words))
                unread.append((earlier, blocks, content.page))
            if not unread or unread[-1][0] != earlier or not leading_table(*unread[-1][1:]):
                break
        table = self._ends.get(unread[-1][0] - 1 if unread else number, _PageEnd()).table
        for earlier, blocks, area in reversed(unread):
            table = join_tables(blocks, area, earlier, table)
        return table

    def _about(self) -> list[str]:
        known = {key: self._pdf.get_metadata_value(key).strip() for key in _PROPERTIES}
        unset = ("", "untitled", "anonymous", "unspecified")
        told = [f"{key}: {value}" for key, value in known.items() if value.strip("()") not in unset]
        lines = [f"(File properties. {'; '.join(told)})"] if told else []
        if self._pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            lines.append("(This is an XFA form, whose own pages and values are not read.)")
        for index in range(self._pdf.count_attachments()):
            lines += attachment(self._pdf.get_attachment(index), self._source)
        return lines


def _join(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _blocks(
    page: Any, content: Content, words: list[Box], figures: list[Box], drawings: list[Drawing]
) -> list[Block]:
    rules = take_lines_on_text(content.graphics.rules, words)
    words = with_tick_boxes(words, content, tick_fields(page, content), figures)
    frames = [shape.box for shape in content.graphics.shapes if shape.is_visible_frame]
    rules, frames = drop_inline_frames(words, rules, frames)
    charts = [drawing.area for drawing in drawings if drawing.is_chart]
    outlined = [drawing.area for drawing in drawings if drawing.is_text]
    marks = [*icons(content), *drawn_bullets(content.graphics.shapes, words, charts + outlined)]
    marks += filled_in(page, content, words)
    drawn = Drawn(rules, frames, figures, charts, content.page, content.font)
    return lay_out(with_inline(words, marks), drawn)
