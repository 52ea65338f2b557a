"""Bytes to text. w3lib decodes a declared charset as browsers do, and chardet guesses others."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

# The encodings to guess among. Rarer ones would win on short files, and garble them.
WESTERN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
COMMON = (
    *WESTERN,
    *("utf-16-le", "utf-16-be", "cp1250", "iso8859_2", "cp1254", "cp1257", "cp850", "mac_roman"),
    *("cp1251", "koi8_r", "cp866", "cp1253", "cp1255", "cp1256", "cp874"),
    *("cp932", "euc_jis_2004", "iso2022_jp_2", "gb18030", "big5hkscs", "cp949"),
)
DOS = ("ascii", "utf-8", "cp850", "cp852", "cp866", "cp932", "gb18030", "big5hkscs", "cp949")
# Signs such as £ fit several encodings about equally, and Windows-1252 is by far the commonest.
_HEAD_START: dict[str | None, float] = {"cp1252": 0.01, "cp850": 0.005, "mac-roman": 0.005}


class Decoded(NamedTuple):
    text: str
    encoding: str
    guessed: bool = False

    @property
    def notes(self) -> list[str]:
        if self.guessed:
            return [f"The encoding is not stated; it was read as {self.encoding}."]
        if "\ufffd" in self.text:
            return [f"Characters that could not be read as {self.encoding} show as \ufffd."]
        return []


def decode(data: bytes, declared: str | None = None) -> Decoded:
    """Text for reading: line ends become `\\n`, and accents are joined to their letters."""
    text, encoding, guessed = decode_exactly(data, declared)
    if "\r" in text:
        text = re.sub(r"\r(?:(?<!\r\r)\r*\n)?", "\n", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.lstrip("\ufeff"))
    return Decoded(text.replace("\0", "").removesuffix("\x1a"), encoding, guessed)


def decode_exactly(
    data: bytes, declared: str | None = None, among: Sequence[str] = COMMON
) -> Decoded:
    """The text as it is stored. `declared` is a charset's label; an unknown one is ignored."""
    if declared:
        from w3lib.encoding import html_to_unicode, resolve_encoding

        if codec := resolve_encoding(declared):
            encoding, text = html_to_unicode(f"charset={codec}", data)
            return Decoded(text, encoding)
    encoding = _guess(data, among)
    is_legacy = not encoding.startswith("utf")
    return Decoded(data.decode(encoding, "replace"), encoding, guessed=is_legacy)


def declared_in_markup(data: bytes) -> str | None:
    """The charset that a `<meta>` tag or an XML declaration names."""
    from w3lib.encoding import html_body_declared_encoding

    return html_body_declared_encoding(data)


def is_text(head: bytes) -> bool:
    """Whether a file that starts so is text. One stray control character is allowed."""
    controls = len(re.findall(rb"[\x00-\x06\x0e-\x19\x1c]", head))
    if controls <= (len(head) + 80) // 100:
        return True
    return _guess(head, COMMON).startswith(("utf-16", "utf-32"))


def _guess(data: bytes, among: Sequence[str]) -> str:
    # chardet's models take 35 MB. UTF-16 has zero bytes, and ISO-2022 has escapes.
    if data.isascii() and b"\0" not in data and b"\x1b" not in data:
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=among,
        compat_names=False,
        no_match_encoding="utf-8",
    )
    best = max(guesses, key=lambda each: each["confidence"] + _HEAD_START.get(each["encoding"], 0))
    return "utf-8" if best["encoding"] in (None, "ascii") else str(best["encoding"])
