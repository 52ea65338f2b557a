"""Puts a page's text into its usual spelling: broken words, ligatures and leaders."""

import re
import unicodedata

from gaia_agent.layout.text import HYPHEN
from gaia_agent.readers.pdf.text.hyphens import Spellings, join_broken_words

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•", "\u200b": ""}
_LIGATURES |= {"↦→": "↦", "↪→": "↪", "←↩": "↩"}  # TeX draws these arrows in two parts
_LIGATURES |= {"↦−→": "⟼", "−→": "⟶", "←−": "⟵", "=⇒": "⟹", "⇐⇒": "⟺"}
# Word stores the ligatures of Calibri and Aptos as these letters.
_MISNAMED = {"Ɵ": "ti", "Ʃ": "tt", "Ō": "ft", "ƞ": "tf", "ƫ": "tti", "Ư": "ff"}
_MISNAMED_IN_WORD = re.compile("(?<=[a-z])[ƟƩŌƞƫƯ]|(?<=[AEO])[ƩŌƯ](?=[a-z])|Ɵ(?=[a-z])")
# Forms that nobody would type to find them: bold and italic letters of formulas, the joining forms
# of Arabic, and the Chinese radicals that some programs store for the characters that look alike.
_VARIANTS = re.compile(
    "[ℎ\U0001d400-\U0001d49b\U0001d6a8-\U0001d755\U0001d7ce-\U0001d7d7"
    "\ufb50-\ufbff\ufe80-\ufefc\u2e80-\u2fd5]"
)
_RADICALS = dict(
    zip(
        "⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳",
        "民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟",
        strict=True,
    )
)
_LEADERS = re.compile(r"\.(?: ?\.){7,}")  # as in a table of contents


def clean_text(text: str, spellings: Spellings | None = None, line_end: str = "\n") -> str:
    """`spellings` are the text's own, unless given. `line_end` follows an unsure hyphen."""
    if HYPHEN in text:
        text = join_broken_words(text, spellings or Spellings([text]), line_end)
    text = _LEADERS.sub("…", text)
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if any(sign in text for sign in _MISNAMED):
            text = _MISNAMED_IN_WORD.sub(lambda found: _MISNAMED[found[0]], text)
        for sign, spelled in _LIGATURES.items():  # many times quicker than `translate`
            text = text.replace(sign, spelled)
        text = _VARIANTS.sub(lambda found: usual_form(found[0]), text)
        text = unicodedata.normalize("NFC", text)
    return text


def usual_form(sign: str) -> str:
    return _RADICALS.get(sign) or unicodedata.normalize("NFKC", sign)
