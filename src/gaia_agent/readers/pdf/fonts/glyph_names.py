"""The names that a page's fonts give their glyphs. pdfium drops those that it does not know."""

import ctypes
import io
import logging
import re
from collections import defaultdict
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_OBJECT = re.compile(rb"\n(\d{1,9}) 0 obj\r\n(<<[^\r]{0,20000})")
_BASE_FONT = re.compile(rb"/BaseFont/([^/<>\[\s]{1,127})")
_ENCODING = re.compile(rb"/Encoding (\d{1,9}) 0 R")
_DIFFERENCES = re.compile(rb"/Differences\[([^\]]{0,20000})")
_CODE_OR_NAME = re.compile(rb"/[^/\s]{1,127}|\d{1,3}")
_BUILT_IN = re.compile(rb"dup (\d{1,3}) ?/([^/\s]{1,127}) put")
_COMPACT = b"\x01\x00"  # how a Type 1 font starts in its compact format, CFF


def read_differences(pdf: Any, number: int) -> dict[str, dict[int, str]]:
    """By font and code, the names in the encodings that the file gives for a page.

    pdfium has no call for them. But it saves a page with each dictionary on one plain line.
    Type 3 fonts have no name to tell them apart, so they get the names on which they agree.
    """
    file = io.BytesIO()
    with closing(pdfium.PdfDocument.new()) as copy:
        copy.import_pages(pdf, [number - 1])
        copy.save(file)
    objects = dict(_OBJECT.findall(file.getvalue()))
    fonts: dict[str, dict[int, str]] = defaultdict(dict)
    for entries in objects.values():
        base = _BASE_FONT.search(entries)
        if not base and b"/Subtype/Type3" not in entries:
            continue
        font = without_subset(base[1].decode("latin1")) if base else ""
        reference = _ENCODING.search(entries)
        found = _DIFFERENCES.search(objects.get(reference[1], b"") if reference else entries)
        code = 0
        for item in _CODE_OR_NAME.findall(found[1] if found else b""):
            if item.isdigit():
                code = int(item)
            else:
                name = item[1:].decode("latin1")
                is_disputed = not font and fonts[font].get(code, name) != name
                fonts[font][code] = "" if is_disputed else name
                code += 1
    return fonts


def read_built_in(text_page: Any, index: int) -> dict[int, str]:
    """By code, the names in the program of that letter's font, if it is a Type 1 font."""
    program = _read_program(text_page, index)
    if program.startswith(_COMPACT):
        return _read_compact_names(program)
    header, is_type_1, _ = program.partition(b"eexec")
    entries = _BUILT_IN.findall(header) if is_type_1 else []
    return {int(code): name.decode("latin1") for code, name in entries}


def _read_compact_names(program: bytes) -> dict[int, str]:
    from fontTools.cffLib import CFFFontSet

    fonts = CFFFontSet()
    try:
        fonts.decompile(io.BytesIO(program), None)
        names = fonts[0].Encoding
    except Exception:  # fontTools raises whatever a damaged or different font leads to
        return {}
    is_own = isinstance(names, list)  # else it only names a standard encoding
    return {code: name for code, name in enumerate(names) if is_own and name != ".notdef"}


def read_true_type_names(text_page: Any, index: int) -> dict[int, str]:
    """By code, the names in that letter's font, if it is a TrueType font that has kept them."""
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it warns of harmless padding
    try:
        font = TTFont(io.BytesIO(_read_program(text_page, index)))
        tables = font["cmap"].tables if "post" in font else []
        return {code: name for table in tables for code, name in table.cmap.items()}
    except Exception:  # fontTools raises whatever a damaged or different font leads to
        return {}


def _read_program(text_page: Any, index: int) -> bytes:
    font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(text_page, index))
    size = ctypes.c_size_t()
    raw.FPDFFont_GetFontData(font, None, 0, size)
    data = (ctypes.c_uint8 * size.value)()
    raw.FPDFFont_GetFontData(font, data, size.value, size)
    return bytes(data)


def without_subset(font: str) -> str:
    return font.rpartition("+")[2]
