"""Chooses the file name and the bytes under which a fetched page is saved."""

import codecs
import mimetypes
import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from gaia_agent.tabular.encoding import declared_in_markup
from gaia_agent.web.page import Page

_UNFIT = re.compile(r'[\x00-\x20\\/:*?"<>|\ud800-\udfff]+')
_SUFFIX = re.compile(r"\.\d?[a-z][a-z\d]{0,7}", re.I)
_SCRIPTS = {".php", ".asp", ".aspx", ".jsp", ".cgi", ".cfm", ".do", ".ashx", ".html", ".htm"}
_OFFICE = "application/vnd.openxmlformats-officedocument."
# The standard table differs from system to system.
_SUFFIXES = {
    "application/octet-stream": "",
    "application/xml": ".xml",
    "application/gzip": ".gz",
    "application/epub+zip": ".epub",
    "application/ld+json": ".jsonld",
    "application/vnd.oasis.opendocument.spreadsheet": ".ods",
    "audio/wav": ".wav",
    "image/webp": ".webp",
    "text/markdown": ".md",
    f"{_OFFICE}spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}wordprocessingml.document": ".docx",
    f"{_OFFICE}presentationml.presentation": ".pptx",
}


def as_file(page: Page) -> tuple[str, bytes]:
    return file_name(page), _file_bytes(page)


def file_name(page: Page) -> str:
    """The server's name or the address's, with a suffix that fits the content."""
    address = urlsplit(page.url)
    leaf = re.split(r"[/\\]", page.filename or unquote(address.path).rstrip("/"))[-1]
    if not leaf:
        leaf = (address.hostname or "").replace(".", "-")
    path = PurePosixPath(_UNFIT.sub("_", leaf).strip("._-") or "download")
    own = path.suffix if _SUFFIX.fullmatch(path.suffix) else ""
    stem = path.name.removesuffix(own)[:100]
    if page.body.startswith(b"%PDF"):
        return f"{stem}.pdf"
    if page.is_html and _is_web_page(page, own):
        return f"{stem}.html"
    if (own and own.lower() not in _SCRIPTS) or "html" in page.media_type:
        return stem + own
    return stem + _SUFFIXES.get(page.media_type, mimetypes.guess_extension(page.media_type) or "")


def _is_web_page(page: Page, suffix: str) -> bool:
    """Misconfigured servers label plain data as HTML."""
    return not suffix or suffix.lower() in _SCRIPTS or page.text.lstrip().startswith("<")


def _file_bytes(page: Page) -> bytes:
    """The bytes to save. Text is converted to UTF-8, since a file has no charset header."""
    is_text = page.is_html or page.media_type in ("text/plain", "text/csv")
    if not is_text or not page.charset or b"\0" in page.body[:1024]:
        return page.body
    recoded = page.text.encode()
    names_another = page.is_html and declared_in_markup(recoded) not in (None, "utf-8")
    if recoded == page.body.removeprefix(codecs.BOM_UTF8) and not names_another:
        return page.body
    # A byte order mark overrides any charset that the page names itself.
    return codecs.BOM_UTF8 + recoded if page.is_html else recoded
