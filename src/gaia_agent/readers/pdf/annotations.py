"""A page's annotations: links, form values and comments."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gaia_agent.layout.geometry import Box, phrases
from gaia_agent.layout.text import count_words
from gaia_agent.readers.input_file import InputFile
from gaia_agent.readers.pdf.content import Content
from gaia_agent.readers.pdf.ticks import EMPTY, TICKED

_MARKINGS = {
    raw.FPDF_ANNOT_HIGHLIGHT: "Highlighted",
    raw.FPDF_ANNOT_UNDERLINE: "Underlined",
    raw.FPDF_ANNOT_SQUIGGLY: "Underlined",
    raw.FPDF_ANNOT_STRIKEOUT: "Struck through",
}
_DRAWN = {raw.FPDF_ANNOT_STAMP: "stamp", raw.FPDF_ANNOT_INK: "handwriting"}
_DRAWN |= dict.fromkeys((raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_LINE), "mark")
_TICK_FIELDS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TEXT_FIELD = raw.FPDF_FORMFIELD_TEXTFIELD
_LINE = 10  # points
_LISTS = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def annotations(page: Any, content: Content, words: list[Box], source: InputFile) -> list[str]:
    found: list[str] = []
    for annotation in _each(page):
        found += _describe_annotation(page.pdf, annotation, content, words)
        if attached := raw.FPDFAnnot_GetFileAttachment(annotation):
            found += attachment(pdfium.PdfAttachment(attached, page.pdf), source)
    return list(dict.fromkeys(found))


def attachment(file: Any, source: InputFile) -> list[str]:
    try:
        return [source.embedded_document(file.get_name(), bytes(file.get_data()))]
    except pdfium.PdfiumError:
        return [f"[embedded file {file.get_name()}, which cannot be read]"]


def tick_fields(page: Any, content: Content) -> list[Box]:
    """A form's tick boxes and radio buttons, as words that show their state."""
    form = page.pdf.formenv
    return [
        Box(*_area(field, content).edges, EMPTY if _entry(field, b"AS") in ("", "Off") else TICKED)
        for field in _each(page)
        if form and raw.FPDFAnnot_GetFormFieldType(form, field) in _TICK_FIELDS
    ]


def filled_in(page: Any, content: Content, words: list[Box]) -> list[Box]:
    """What was typed into a form's fields or onto the page, as words in its place."""
    found, form = [], page.pdf.formenv
    for annotation in _each(page):
        kind, text = raw.FPDFAnnot_GetSubtype(annotation), ""
        if kind == raw.FPDF_ANNOT_FREETEXT:
            text = _entry(annotation, b"Contents")
        elif form and raw.FPDFAnnot_GetFormFieldType(form, annotation) == _TEXT_FIELD:
            text = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
        if not text or raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            continue
        area = _area(annotation, content)
        if any(area.holds(word) and word.text in text for word in words):  # it is printed too
            continue
        y = min(area.y, area.top + _LINE)
        right = min(area.right - 1, area.left + len(text) * _LINE / 2)
        found.append(Box(area.left + 1, y - _LINE / 2, right, y + _LINE / 2, text))
    return found


def _each(page: Any) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _area(annotation: Any, content: Content) -> Box:
    edge = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, edge)
    return content.box(edge.left, edge.bottom, edge.right, edge.top)


def _marked_lines(annotation: Any, content: Content) -> Iterator[Box]:
    """The stretch that it covers of each line. Its area takes in the rest of those lines too."""
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        if raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad):
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            yield content.box(min(xs), min(ys), max(xs), max(ys))


def _describe_annotation(
    pdf: Any, annotation: Any, content: Content, words: list[Box]
) -> Iterator[str]:
    area = _area(annotation, content)

    def covered_text() -> str:
        lines = list(_marked_lines(annotation, content)) or [area]
        covered = {word for line in lines for word in filter(line.holds, words)}
        return " ".join(word.text for word in filter(covered.__contains__, words))

    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_LINK:
        action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
        if action and (
            address := _string(raw.FPDFAction_GetURIPath, pdf, action, encoding="utf-8")
        ):
            yield f"Link: [{covered_text()}]({address})"
    elif kind == raw.FPDF_ANNOT_WIDGET:
        yield from _field(pdf.formenv, annotation, area, words)
    elif kind != raw.FPDF_ANNOT_POPUP:
        if kind in _MARKINGS:
            yield f"{_MARKINGS[kind]}: {covered_text()}"
        if comment := _entry(annotation, b"Contents"):
            author = _entry(annotation, b"T")
            yield f"Comment{f' by {author}' if author else ''}: {comment}"
        elif kind in _DRAWN:
            yield f"[{_DRAWN[kind]} drawn on the page] {{look at region={content.region(area)}}}"


def _field(form: Any, annotation: Any, area: Box, words: list[Box]) -> Iterator[str]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind < 0:  # the file has lost its list of fields, as merged files do
        name, value = _entry(annotation, b"T"), _entry(annotation, b"V")
    else:
        name = _string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if kind in _TICK_FIELDS:
        # The value is the whole group's; each box has a state of its own.
        state = _entry(annotation, b"AS") or value
        value = "not ticked" if state in ("", "Off") else f"ticked ({value or state})"
    elif kind in _LISTS:
        value = ", ".join(_chosen(form, annotation)) or value
    if (label := _entry(annotation, b"TU")) and label != name:
        name += f" ({label})"
    if name and kind != raw.FPDF_FORMFIELD_PUSHBUTTON:
        printed = None if label else _printed_label(area, words, after=kind in _TICK_FIELDS)
        place = ""
        if printed and printed.text.rstrip(":") != name:
            side = "under" if _is_over(printed, area) else "beside"
            place = f' {{{side} "{printed.text}"}}'
        yield f"Form field {name}: {value or '(blank)'}{place}"


def _chosen(form: Any, annotation: Any) -> Iterator[str]:
    """The labels of the selected options. The field's value may be a code, or only the first."""
    for index in range(raw.FPDFAnnot_GetOptionCount(form, annotation)):
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, index):
            yield _string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index)


def _printed_label(area: Box, words: list[Box], *, after: bool) -> Box | None:
    """The nearest words on the field's line or over it, as a name such as `f1_01` says nothing."""
    reach = area.padded(0, 3 * _LINE)
    near = [word for word in words if word.level_with(reach) and re.search(r"\w", word.text)]
    line = phrases(word for word in near if word.level_with(area))
    close = [box for box in line if -1 < box.left - area.right < 2 * box.height]
    if after and close:
        return close[0]
    before = max((b for b in line if b.x < area.left), key=lambda box: box.right, default=None)
    if before and (area.left - before.right < 2 * before.height or _is_label(before.text)):
        return before
    over = (box for box in phrases(near) if _is_over(box, area))
    return max(over, key=lambda box: box.y, default=before)


def _is_label(text: str) -> bool:
    """Whether it is more like a label than a line of another column's prose."""
    return text.endswith((":", "?")) or (count_words(text) < 6 and not text[0].islower())


def _is_over(label: Box, field: Box) -> bool:
    is_flush = abs(label.left - field.left) < label.height and label.x > field.left
    return is_flush and -label.height < field.top - label.bottom < label.height


def _entry(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(function: Callable[..., int], *arguments: Any, encoding: str = "utf-16-le") -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw.decode(encoding, "replace").rstrip("\0").split())
