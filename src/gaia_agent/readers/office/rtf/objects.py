"""Equations and embedded objects in RTF."""

import re
import struct

from lxml import etree

from gaia_agent.readers.input_file import InputFile
from gaia_agent.readers.office.equations import from_omml
from gaia_agent.readers.office.objects import embedded_object, packaged_file

_TOKEN = re.compile(
    rb"(\{)(?:\\\*)?(?:\\m([a-zA-Z]+) ?)?|(\})|\\u(-?\d+) ?(?:\\'..|[^\\{}])?"
    rb"|\\'(..)|\\[a-zA-Z]+-?\d* ?|\\?([^\r\n])",
)


def equation(data: bytes, start: int) -> tuple[str, int]:
    """The equation whose group is open at `start`, and where its closing brace is.

    RTF spells OMML with groups: `{\\mf ...}` is the element `f`.
    """
    open_groups = [etree.Element("oMath")]
    for token in _TOKEN.finditer(data, start):
        opening, name, closing, code, byte, letter = token.groups()
        if opening:
            parent = open_groups[-1]
            open_groups.append(etree.SubElement(parent, name.decode()) if name else parent)
        elif closing and len(open_groups) == 1:
            return from_omml(open_groups[0]), token.start()
        elif closing:
            open_groups.pop()
        elif code or byte or letter:
            raw = bytes.fromhex(byte.decode()) if byte else letter
            _add(
                open_groups[-1], chr(int(code) % 65536) if code else raw.decode("cp1252", "replace")
            )
    return from_omml(open_groups[0]), len(data)


def _add(element: etree._Element, sign: str) -> None:
    sign = sign if sign.isprintable() else "\ufffd"
    parent = element.getparent()
    if parent is not None and str(parent.tag).endswith("Pr"):
        element.set("val", element.get("val", "") + sign)
    else:
        etree.SubElement(element, "t").text = sign


def ole_object(source: InputFile, data: bytes) -> str:
    """From an OLE 1 record: a version, a format, three counted strings and the counted content."""
    fields, position = [], 8
    try:
        for _ in range(4):
            (length,) = struct.unpack_from("<I", data, position)
            fields.append(data[position + 4 : position + 4 + length])
            position += 4 + length
        if fields[0] == b"Package\0":
            return source.embedded_document(*packaged_file(fields[3]))
    except (struct.error, ValueError):
        return source.embedded_document("object.bin", data)
    return embedded_object(source, "object.bin", fields[3])
