"""Puts a page's text into its usual spelling: broken words, ligatures and leaders."""

import re
import unicodedata

from gaia_agent.layout.text import HYPHEN

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•", "\u200b": ""}
# Some Windows programs store Calibri's ligatures as these letters.
_MISNAMED = re.compile("(?<=[a-z])[ƟƩ]|Ɵ(?=[a-z])")
_LEADERS = re.compile(r"\.(?: ?\.){7,}")  # as in a table of contents
_BROKEN = re.compile(rf"\b(\w+){HYPHEN}\s+(\w+)")
# Syllables that are no words, so that a hyphen beside them only breaks the line.
_ENDING = re.compile(
    r"(?:[a-z]?[ai]?[stcg]ion(?:al|ally)?|[a-z]?(?:ing|ed|ity|ities|ive|ous|[ae]nce|ical|ically)"
    r"|ment|ness|ly|ties|ture|tial|cial|cal|cally|tic|ble|ple|ter|der|ber|tor|cy|ty|ry|ers|[crt]?ies)s?"
)
_BEGINNING = re.compile(r"co[mnlr]|di[sf]|a[bcfpl]|e[fmnv]|i[ml]|o[bcfp]|su[cfgp]")


def clean_text(text: str, page_text: str = "") -> str:
    """`page_text` shows how words are spelled, where `text` is only a part of its page."""
    if HYPHEN in text:
        text = _join_broken_words(text, page_text or text)
    text = _LEADERS.sub("…", text)
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if "Ɵ" in text or "Ʃ" in text:
            text = _MISNAMED.sub(lambda found: "ti" if found[0] == "Ɵ" else "tt", text)
        for sign, spelled in _LIGATURES.items():  # many times quicker than `translate`
            text = text.replace(sign, spelled)
        text = unicodedata.normalize("NFC", text)
    return text


def _join_broken_words(text: str, page_text: str) -> str:
    """A hyphen stays unless it surely only breaks the line, since `re-sign` is not `resign`."""
    lower = page_text.lower()
    words = set(re.findall(r"\w+", _BROKEN.sub(" ", lower)))

    def join(found: re.Match[str]) -> str:
        head, tail = found[1].lower(), found[2]
        if not tail.islower() or not head.isalpha() or f"{head}-{tail}" in lower:
            return f"{found[1]}-{tail}"
        is_known = not words.isdisjoint(
            {head + tail, f"{head}{tail}s", (head + tail).removesuffix("s")}
        )
        is_syllable = _ENDING.fullmatch(tail) or (
            found[1][1:].islower() and _BEGINNING.fullmatch(head)
        )
        return found[1] + tail if is_known or is_syllable else f"{found[1]}-{tail}"

    return _BROKEN.sub(join, text).replace(HYPHEN, "-")
