"""Puts a page's text into its usual spelling: broken words, ligatures and leaders."""

import re
import unicodedata

from gaia_agent.layout.text import HYPHEN
from gaia_agent.readers.pdf.text.hyphens import Spellings, join_broken_words

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•", "\u200b": ""}
# Some Windows programs store Calibri's ligatures as these letters.
_MISNAMED = re.compile("(?<=[a-z])[ƟƩ]|Ɵ(?=[a-z])")
_LEADERS = re.compile(r"\.(?: ?\.){7,}")  # as in a table of contents


def clean_text(text: str, spellings: Spellings | None = None, line_end: str = "\n") -> str:
    """`spellings` are the text's own, unless given. `line_end` follows an unsure hyphen."""
    if HYPHEN in text:
        text = join_broken_words(text, spellings or Spellings([text]), line_end)
    text = _LEADERS.sub("…", text)
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if "Ɵ" in text or "Ʃ" in text:
            text = _MISNAMED.sub(lambda found: "ti" if found[0] == "Ɵ" else "tt", text)
        for sign, spelled in _LIGATURES.items():  # many times quicker than `translate`
            text = text.replace(sign, spelled)
        text = unicodedata.normalize("NFC", text)
    return text
