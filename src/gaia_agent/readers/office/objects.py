"""Takes the file out of an embedded OLE object."""

import io
import struct
from contextlib import suppress

from gaia_agent.readers.input_file import InputFile

_OLE = b"\xd0\xcf\x11\xe0"
_SUFFIXES = {b"%PDF": ".pdf", b"PK\x03\x04": ".zip"}
_OFFICE = {b"word/": ".docx", b"xl/": ".xlsx", b"ppt/": ".pptx"}


def embedded_object(source: InputFile, leaf: str, content: bytes) -> str:
    """Its text or, for a long or unreadable one, its name in the workspace."""
    if not content.startswith(_OLE):
        return source.embedded_document(leaf, content)
    import olefile

    with suppress(OSError, ValueError, struct.error), olefile.OleFileIO(io.BytesIO(content)) as ole:
        if ole.exists("Equation Native"):
            return "[equation from an old editor, which is not read; look at its picture or page]"
        if ole.exists("\x01Ole10Native"):
            leaf, content = packaged_file(ole.openstream("\x01Ole10Native").read()[4:])
        for stream in filter(ole.exists, ("Package", "CONTENTS", "package_stream")):
            content = ole.openstream(stream).read()
            leaf = (leaf.rpartition(".")[0] or leaf) + _suffix(content)
    return source.embedded_document(leaf, content)


def packaged_file(data: bytes) -> tuple[str, bytes]:
    """The name and content of a file that Windows' Object Packager has wrapped."""
    label, _, rest = data[2:].split(b"\0", 2)
    (path_length,) = struct.unpack_from("<I", rest, 4)
    (size,) = struct.unpack_from("<I", rest, 8 + path_length)
    return label.decode("cp1252", "replace"), rest[12 + path_length :][:size]


def _suffix(content: bytes) -> str:
    suffix = _SUFFIXES.get(content[:4], ".bin")
    offices = (own for folder, own in _OFFICE.items() if folder + b"_rels/" in content)
    return next(offices, suffix) if suffix == ".zip" else suffix
