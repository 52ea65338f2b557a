"""Detects a file's text encoding and decodes it."""

import codecs
import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WESTERN = (
    "àâæçéèêëîïôœùûüÿ",
    "äöüßé",
    "áéíñóúüºª",
    "áàâãçéêíóôõúºª",
    "àèéìòù",
    "åäöæøéü",
    "áðéíóúýþæö",
)
_CENTRAL = ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž")
# Statistics fail on short files, but only the right encoding gives letters of one alphabet.
_ALPHABETS = {
    "cp1252": _WESTERN,
    "cp1250": _CENTRAL,
    "iso8859_2": _CENTRAL,
    "cp1254": ("çğıöşüâîi̇",),
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž"),
    "mac_roman": _WESTERN,
    "cp850": _WESTERN,
    "cp852": _CENTRAL,
}
_OTHER_SCRIPTS = [
    "cp932",
    "euc_jis_2004",
    "gb18030",
    "big5hkscs",
    "cp949",
    "cp1251",
    "koi8_r",
    "cp866",
]
_OTHER_SCRIPTS += ["iso8859_5", "cp1253", "cp1255", "cp1256", "cp874"]
_SAMPLE_BYTES = 65536


class Decoded(NamedTuple):
    text: str
    encoding: str
    guessed: bool = False

    @property
    def notes(self) -> list[str]:
        if not self.guessed:
            return []
        if self.encoding == "utf-8":
            return ["Some bytes are not valid UTF-8; they show as \ufffd."]
        return [f"The encoding is not stated; it was read as {self.encoding}."]


def is_text(head: bytes) -> bool:
    if _unicode_form(head):
        return True
    controls = len(re.findall(rb"[\x00-\x06\x0e-\x19\x1c]", head))
    return controls <= (len(head) + 80) // 100  # a stray one, even in a short text


def decode(data: bytes, declared: str | None = None) -> Decoded:
    """Line ends become `\\n`. `declared` is the file's stated encoding, which may be wrong."""
    text, encoding, guessed = decode_exactly(data, declared)
    if "\r" in text:
        text = re.sub(r"\r(?:(?<!\r\r)\r*\n)?", "\n", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.lstrip("\ufeff"))
    return Decoded(text.replace("\0", "").removesuffix("\x1a"), encoding, guessed)


def decode_exactly(data: bytes, declared: str | None = None, western: str = "cp1252") -> Decoded:
    """Leaves line ends and combining accents as they are. `western` is the first guess."""
    if form := _unicode_form(data[:_SAMPLE_BYTES]):
        text = data.decode(form, "replace")
        if form != "utf-8-sig" or "\ufffd" not in text:
            return Decoded(text, form)
        data = data[3:]  # a legacy encoding may follow the mark
    with suppress(UnicodeDecodeError):
        plain = "iso2022_jp" if b"\x1b$B" in data[:_SAMPLE_BYTES] else "utf-8"
        return Decoded(data.decode(plain), plain)
    with suppress(LookupError, UnicodeError):
        if declared and not (name := codecs.lookup(declared).name).startswith("utf"):
            # As in browsers, these names stand for their common supersets.
            wider = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030"}
            return Decoded(data.decode(wider.get(name, name)), wider.get(name, name))
    sample = _non_ascii_sample(data)
    encoding = _guess(sample, western)
    return Decoded(data.decode(encoding, "replace"), encoding, guessed=True)


def _non_ascii_sample(data: bytes) -> bytes:
    first = re.search(rb"[\x80-\xff]", data)
    start = max(0, first.start() - 100) if first else 0
    sample = data[start : start + _SAMPLE_BYTES]
    return sample.rpartition(b"\n")[0] or sample if len(sample) == _SAMPLE_BYTES else sample


def _unicode_form(head: bytes) -> str | None:
    if marked := next((name for mark, name in _BOMS.items() if head.startswith(mark)), None):
        return marked
    if b"\0" not in head:
        return None
    for form in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        text = head[:4096].decode(form, "replace")
        familiar = len(re.findall(r"[\t\n\r -~\xa0-\u06ff]", text))
        if familiar > len(text) * 0.6 and not re.search(r"[\0-\x08]", text):
            return form
    return None


def _guess(sample: bytes, western: str) -> str:
    as_utf8 = sample.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    if len(re.findall(r"[^\0-\x7f]", as_utf8)) - broken > 3 * broken:
        return "utf-8"
    fitting = (name for name in (western, *_ALPHABETS) if _fits_one_alphabet(sample, name))
    in_latin_words = re.search(rb"[A-Za-z]{2}[\x80-\xff]|[\x80-\xff][A-Za-z]{2}", sample)
    if in_latin_words and (latin := next(fitting, None)):
        return latin
    high = len(re.findall(rb"[\x80-\xff]", sample))
    # In Big5 and Shift JIS, a character's second byte may be an ASCII letter.
    runs = rb"(?:[\xa4-\xc6][@-~\xa1-\xfe]){2,}|[\x80-\xff]{3,}|(?:[\x81-\x9f][@-~]){3,}"
    in_runs = sum(map(len, re.findall(runs, sample)))
    if in_runs * 3 > high:
        import chardet

        candidates = [western, *_OTHER_SCRIPTS]
        found = chardet.detect(sample, include_encodings=candidates, no_match_encoding=western)
        if (name := codecs.lookup(found["encoding"] or western).name) != western:
            return name
    return next(fitting, western)


def _fits_one_alphabet(sample: bytes, encoding: str) -> bool:
    text = sample.decode(encoding, "replace")
    # Inside a word, any sign but an apostrophe, a dash or a space counts as a letter.
    inside = re.findall(r"(?<=[^\W\d])[^\0-\x7f’–—…\xa0\xad´·](?=[^\W\d])", text)
    letters = {c for c in set(text) if not c.isascii() and c.isalpha() and c != "µ"} | set(inside)
    used = set("".join(letters).lower())
    if re.search("[\x80-\x9f\ufffd]", text):
        return False
    return any(used <= set(known) for known in _ALPHABETS[encoding])
