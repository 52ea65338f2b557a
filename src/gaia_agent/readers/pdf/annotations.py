"""What lies over a page: links, form values and comments."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2.raw as raw

from gaia_agent.readers.pdf.content import Content
from gaia_agent.readers.pdf.geometry import Box

_MARKINGS = {
    raw.FPDF_ANNOT_HIGHLIGHT: "Highlighted",
    raw.FPDF_ANNOT_UNDERLINE: "Underlined",
    raw.FPDF_ANNOT_SQUIGGLY: "Underlined",
    raw.FPDF_ANNOT_STRIKEOUT: "Struck through",
}
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)


def annotations(page: Any, content: Content, words: list[Box]) -> list[str]:
    found: list[str] = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            found += _described(page.pdf, annotation, content, words)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return list(dict.fromkeys(found))


def _described(pdf: Any, annotation: Any, content: Content, words: list[Box]) -> Iterator[str]:
    def covered() -> str:
        edge = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, edge)
        area = content.box(edge.left, edge.bottom, edge.right, edge.top)
        return " ".join(word.text for word in words if area.holds(word))

    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_LINK:
        action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
        if action and (
            address := _string(raw.FPDFAction_GetURIPath, pdf, action, encoding="utf-8")
        ):
            yield f"Link: [{covered()}]({address})"
    elif kind == raw.FPDF_ANNOT_WIDGET:
        yield from _field(pdf.formenv, annotation)
    elif kind != raw.FPDF_ANNOT_POPUP:
        if kind in _MARKINGS:
            yield f"{_MARKINGS[kind]}: {covered()}"
        if comment := _entry(annotation, b"Contents"):
            author = _entry(annotation, b"T")
            yield f"Comment{f' by {author}' if author else ''}: {comment}"


def _field(form: Any, annotation: Any) -> Iterator[str]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind < 0:  # the file has lost its list of fields, as merged files do
        name, value = _entry(annotation, b"T"), _entry(annotation, b"V")
    else:
        name = _string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if kind in _TICKED:
        value = "not ticked" if value in ("", "Off") else f"ticked ({value})"
    if (label := _entry(annotation, b"TU")) and label != name:
        name += f" ({label})"
    if name and kind != raw.FPDF_FORMFIELD_PUSHBUTTON:
        yield f"Form field {name}: {value or '(blank)'}"


def _entry(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(function: Callable[..., int], *arguments: Any, encoding: str = "utf-16-le") -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw.decode(encoding, "replace").rstrip("\0").split())
