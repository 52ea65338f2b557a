"""Detects a file's format from its content, and from its extension where that is unclear."""

import re
import zipfile
from pathlib import Path, PurePosixPath

from gaia_agent.readers.input_file import Unreadable
from gaia_agent.tabular.datasets import dataset_kind
from gaia_agent.tabular.delimited import looks_delimited
from gaia_agent.tabular.encoding import decode, is_text

HEAD_BYTES = 16384

_MEDIA = {
    "picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II[*+]\0|MM\0[*+]|RIFF....WEBP|BM....\0\0\0\0"
    rb"|....ftyp(avif|hei[cxms]|hev[cx]|mif1|msf1)"
    rb"|\0\0\0\x0cjP  |\0\0\x01\0[\x01-\x20]\0|P[4-6]\n(#|\d+ \d+\n)",
    "audio": rb"ID3[\x02-\x04]|RIFF....WAVE|RF64|fLaC|FORM....AIF|#!AMR|caff\0|\.snd\0"
    rb"|....ftypM4[AB]|OggS\0(?!.{0,80}theora)|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]",
    "video": rb"....(ftyp|moov|mdat)|RIFF....AVI |\x1a\x45\xdf\xa3|FLV\x01|OggS|\0\0\x01[\xba\xb3]"
    rb"|\x30\x26\xb2\x75|G.{187}G.{187}G.{187}G",
}
_AUDIO_SUFFIXES = {".m4a", ".m4b", ".mka", ".weba", ".wma", ".aac", ".opus", ".mp3"}
COMPRESSED_SIGNATURE = rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ\0|\x28\xb5\x2f\xfd|P\*M\x18"
_SIGNATURES = {
    "gz": COMPRESSED_SIGNATURE,
    "7z": rb"7z\xbc\xaf",
    "tar": rb".{257}ustar[\0 ]",
    "pdf": rb"(\xef\xbb\xbf)?\s*%PDF-",
    "parquet": rb"PAR1\x15",
    "sqlite": rb"SQLite format 3\0",
    "rtf": rb"(\xef\xbb\xbf)?\s*\{\\rtf",
}
_UNSUPPORTED_ARCHIVES = {
    "a RAR archive": rb"Rar!\x1a",
    "an LZ4 archive": rb"\x04\x22\x4d\x18",
    "an lzip archive": rb"LZIP\x01",
    "an LZMA archive": rb"\x5d\0\0..\xff{8}",
    "a .Z archive": rb"\x1f\x9d",
    "a cpio archive": rb"07070[127][0-9A-Fa-f]{70}",
    "an ar archive": rb"!<arch>\n",
    "a CAB archive": rb"MSCF\0\0\0\0",
    "a xar archive": rb"xar!\0",
    "a Git bundle": rb"# v[23] git bundle\n",
    "an Outlook data file": rb"!BDN....S[MO]",
    "a winmail.dat archive": rb"\x78\x9f\x3e\x22",
}
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_MAIL_KINDS = ("eml", "mbox")
_ZIP_PARTS = {
    r"word/document\d*\.xml": "docx",
    r"xl/workbook\.xml": "xlsx",
    r"xl/workbook\.bin": "xlsb",
    r"ppt/presentation\.xml": "pptx",
    r"meta-inf/container\.xml": "epub",
}
_OPEN_DOCUMENT = {"spreadsheet": "ods", "text": "odt", "presentation": "odp", "graphics": "odp"}
_OLE_STREAMS = {
    "WordDocument": "doc",
    "PowerPoint Document": "ppt",
    "Workbook": "xls",
    "Book": "xls",
    "__properties_version1.0": "msg",
}
_TEXT_HEADS = {
    "html": r"(?i)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype\s+html|html|head|body)[\s>]",
    "pdb": r"(HEADER {4}|CRYST1 |MODEL {5}|REMARK ).*^(ATOM  |HETATM|REMARK)"
    r"|(ATOM  |HETATM)[ \d]{5} ",
    "cif": r"(\s*#[^\n]*\n)*\s*data_\S+\s.*^(loop_|_\w)",
    "xml": r"\s*<\?xml\s",
    "mbox": r"From \S+ (?=[^\n]*\d\d:\d\d)[^\n]*\n[\w-]+: ",
    "eml": r"(?=([\w-]+:[^\n]*\n([ \t][^\n]*\n)*+)*?(MIME-Version: 1|Message-I[Dd]: <))",
}
_TEXT_SUFFIXES = {
    "csv": ".csv .tsv .tab .psv",
    "html": ".html .htm .xhtml",
    "json": ".json .jsonl .ndjson .jsonld .geojson",
    "ipynb": ".ipynb",
    "xml": ".xml .svg .rss .atom .kml .gpx .rdf",
    "pdb": ".pdb .ent",
    "cif": ".cif .mmcif",
    "eml": ".eml .mht .mhtml",
    "mbox": ".mbox .mbx",
}
# A text file with one of these extensions is misnamed, so the extension is ignored.
_BINARY_SUFFIXES = ".xls .xlsx .xlsm .ods .doc .docx .odt .ppt .pptx .pdf .zip .epub .parquet"


def media_kind(head: bytes, name: str) -> str | None:
    """`picture`, `audio` or `video`, from a file's first bytes."""
    kind = _first(_MEDIA, head)
    if kind == "video" and is_text(head):
        return None
    if kind == "video" and PurePosixPath(name).suffix.lower() in _AUDIO_SUFFIXES:
        return "audio"
    return kind


def unsupported_archive(head: bytes) -> str | None:
    """Such as `a RAR archive`."""
    return _first(_UNSUPPORTED_ARCHIVES, head)


def looks_like_mail(head: bytes, name: str) -> bool:
    """Whether it may be a MIME message or a mailbox, judged without decoding it."""
    suffix, text = PurePosixPath(name).suffix.lower(), head.decode("latin-1")
    return any(
        suffix in _TEXT_SUFFIXES[kind].split() or re.match(_TEXT_HEADS[kind], text, re.S | re.M)
        for kind in _MAIL_KINDS
    )


def detect(path: Path, name: str) -> str:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    suffix = PurePosixPath(name).suffix.lower()
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")):
        return _zip_kind(path)
    if head.startswith(OLE_SIGNATURE):
        return _ole_kind(path, suffix)
    if kind := _first(_SIGNATURES, head) or dataset_kind(head):
        return kind
    if suffix == ".pdf" and b"%PDF-" in head[:2048]:
        return "pdf"
    if kind := unsupported_archive(head):
        raise Unreadable(f"is {kind}, which is not read; repack it as zip or tar")
    if is_text(head):
        return _text_kind(decode(head).text, suffix)
    if suffix in (".xls", ".tar"):  # their oldest versions have no signature
        return suffix[1:]
    raise Unreadable(
        f"is of an unknown binary format (it starts with {head[:8].hex(' ')}); "
        "it is damaged, or needs a program of its own"
    )


def _first(patterns: dict[str, bytes], head: bytes) -> str | None:
    return next((kind for kind, mark in patterns.items() if re.match(mark, head, re.S)), None)


def _zip_kind(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if "mimetype" in names:
                with archive.open("mimetype") as file:
                    declared = re.search(r"opendocument\.([a-z]+)", file.read(200).decode("latin1"))
                if declared and declared[1] in _OPEN_DOCUMENT:
                    return _OPEN_DOCUMENT[declared[1]]
    except zipfile.BadZipFile:
        raise Unreadable("is a damaged or cut-off zip or Office file; get it again") from None
    listing = "\n".join(names).lower().replace("\\", "/")
    marked = (kind for mark, kind in _ZIP_PARTS.items() if re.search(f"^{mark}$", listing, re.M))
    return next(marked, "zip")


def _ole_kind(path: Path, suffix: str) -> str:
    from xlrd.compdoc import CompDoc

    container = CompDoc(path.read_bytes(), ignore_workbook_corruption=True)
    streams = {container.dirlist[index].name.lower() for index in container.dirlist[0].children}
    if "encryptedpackage" in streams:
        raise Unreadable("is an encrypted Office file; save a copy without the password")
    for stream, kind in _OLE_STREAMS.items():
        if stream.lower() in streams:
            return kind
    raise Unreadable(f"is an old Microsoft format ({suffix}) that is not read; save it as PDF")


def _text_kind(head: str, suffix: str) -> str:
    named = next((kind for kind, ends in _TEXT_SUFFIXES.items() if suffix in ends.split()), None)
    marked = next((k for k, mark in _TEXT_HEADS.items() if re.match(mark, head, re.S | re.M)), None)
    if marked == "xml" and (flat := re.search(r'mimetype="[\w./]+opendocument\.([a-z]+)', head)):
        return _OPEN_DOCUMENT.get(flat[1], "xml")
    if marked and not (marked == "xml" and named == "html"):
        return marked
    vague = suffix in ("", ".txt", ".dat", ".data", ".bin", *_BINARY_SUFFIXES.split())
    if (vague or named) and re.match(r'\s*(\{\s*"|\[\s*[{\["])', head):
        notebook = named == "ipynb" or re.match(r'\s*\{\s*"cells":\s*\[.*"cell_type"', head, re.S)
        return "ipynb" if notebook else "json"
    if named:
        return named
    if vague and re.match(r"(?i)\s*<(table|div|meta|p|h1|title)[\s>]", head):
        return "html"
    if vague and looks_delimited(head):
        return "csv"
    if suffix in _BINARY_SUFFIXES.split():
        return "misnamed"
    return "text"
