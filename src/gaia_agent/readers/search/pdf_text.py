"""A PDF's plain text, which is many times quicker to get than its layout. Runs in the worker."""

import ctypes
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gaia_agent.common.document import Document, Heading, Part
from gaia_agent.layout.text import HYPHEN, RIGHT_TO_LEFT
from gaia_agent.readers.input_file import InputFile, PageStep
from gaia_agent.readers.pdf.read import open_pdf, watch_page
from gaia_agent.readers.pdf.text.misread import count_garbled, needs_mending
from gaia_agent.readers.pdf.text.ocr_layer import is_poor
from gaia_agent.readers.pdf.text.prose import clean_text
from gaia_agent.readers.search.contents import outline_from_contents
from gaia_agent.readers.search.page_numbers import with_printed_numbers
from gaia_agent.readers.search.search_text import SearchText

_STAMP_CHARS = 200  # a scan may bear a stamp or a page number as real text
_OUTLINE_SEGMENTS = 400  # what a line of letters takes, if they are drawn as shapes
_PAGES_TIMED_TOGETHER = 50
_MOST_BOOKMARKS = 5000
_PROPERTIES = ("Title", "Author", "Subject", "Keywords")


def read(source: InputFile) -> SearchText:
    parts, pending = [], []
    with closing(open_pdf(source)) as pdf:
        for number, (text, needs_layout) in enumerate(_read_pages(pdf, source), 1):
            if number == 1:
                text = "\n".join(filter(None, [text, *map(pdf.get_metadata_value, _PROPERTIES)]))
                needs_layout = needs_layout or pdf.count_attachments() > 0
            label = pdf.get_page_label(number - 1)
            printed = "" if label == str(number) else label
            parts.append(Part(f"page {number}", text, page=number, printed=printed))
            if needs_layout:
                pending.append(number)
        outline = list(_bookmarks(pdf))
    source.check_text_size(sum(len(part.text) for part in parts))
    parts = with_printed_numbers(parts)
    outline = outline or outline_from_contents(parts)
    return SearchText(Document(source.name, "pdf", parts, unit="page", outline=outline), pending)


def _read_pages(pdf: Any, source: InputFile) -> list[tuple[str, bool]]:
    """Reads the pages in batches under one time limit, as a limit per page adds 10%.

    After a timeout, each page gets its own limit.
    """
    pages = []
    for first in range(1, len(pdf) + 1, _PAGES_TIMED_TOGETHER):
        numbers = range(first, min(first + _PAGES_TIMED_TOGETHER, len(pdf) + 1))
        together = PageStep(f"{source.name}, as plain text", first, source.page_seconds)
        if not source.failures:
            with source.watch(together):
                pages += [_read_page(pdf, number) for number in numbers]
            continue
        for number in numbers:
            has_failed = source.failures.get((source.name, number))
            with watch_page(source, number):
                pages.append(("", True) if has_failed else _read_page(pdf, number))
    return pages


def _read_page(pdf: Any, number: int) -> tuple[str, bool]:
    """Its text, and whether it has words that only its layout or OCR can give."""
    try:
        with closing(pdf[number - 1]) as page:
            with closing(page.get_textpage()) as text_page:
                text = text_page.get_text_range()
            links, has_other_annotations = _annotations(page)
            may_be_scan = len(text) < _STAMP_CHARS and _has_graphics(page, text)
            may_be_scan = may_be_scan or (_may_have_ocr_layer(page) and is_poor(text))
    except pdfium.PdfiumError:
        return "", True
    text = text.replace("\r\n", "\n").replace("\x02", HYPHEN).replace(HYPHEN, f"{HYPHEN}\n")
    is_illegible = count_garbled(text) * 3 > len(text) or bool(RIGHT_TO_LEFT.search(text))
    is_illegible = is_illegible or needs_mending(text)
    text = clean_text("\n".join([text, *links]))
    return text, may_be_scan or is_illegible or has_other_annotations


def _has_graphics(page: Any, text: str) -> bool:
    """A picture, or so many shapes that they may be letters. With no text, any shape may be."""
    if not text.strip():
        return bool(raw.FPDFPage_CountObjects(page))
    segments = 0
    for item in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            return True
        segments += raw.FPDFPath_CountSegments(item)
        if segments > _OUTLINE_SEGMENTS:
            return True
    return False


def _may_have_ocr_layer(page: Any) -> bool:
    """Whether a large picture is drawn first or last, as a scan is under or over its text."""
    count = raw.FPDFPage_CountObjects(page)
    edges = left, bottom, right, top = [ctypes.c_float() for _ in range(4)]
    for index in {0, 1, count - 2, count - 1}:
        item = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFPageObj_GetType(item) in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
            raw.FPDFPageObj_GetBounds(item, *edges)
            area = (right.value - left.value) * (top.value - bottom.value)
            if area > page.get_width() * page.get_height() / 2:
                return True
    return False


def _annotations(page: Any) -> tuple[list[str], bool]:
    """The page's links to addresses, and whether it has comments, form fields or the like."""
    links, has_others = [], False
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(annotation) != raw.FPDF_ANNOT_LINK:
            has_others = True
        elif action := raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation)):
            address = ctypes.create_string_buffer(2000)
            raw.FPDFAction_GetURIPath(page.pdf, action, address, len(address))
            if address.value:
                links.append(f"Link: []({address.value.decode(errors='replace')})")
        raw.FPDFPage_CloseAnnot(annotation)
    return list(dict.fromkeys(links)), has_others


def _bookmarks(pdf: Any) -> Iterator[Heading]:
    for bookmark in islice(pdf.get_toc(), _MOST_BOOKMARKS):
        with suppress(pdfium.PdfiumError, UnicodeError):
            target = bookmark.get_dest()
            index = target.get_index() if target else None
            title = " ".join(bookmark.get_title().split())
            if title and index is not None and index < len(pdf):
                yield Heading(bookmark.level, title, index + 1)
