"""Turns text into the stems that are indexed and searched, and tells titles from row labels."""

import re
import unicodedata

import Stemmer

from gaia_agent.retrieval.lexical import STOP_WORDS

# Letters and digits part, so that FY2019 has its year. Chinese and Japanese go by the character.
_WORD = re.compile(r"\d+|[^\W\d_\u2e80-\u9fff]+|[\u2e80-\u9fff]")
_HYPHENATED = re.compile(r"\b([^\W\d_]{1,30})-(?:\n| <br> )?([^\W\d_]{1,30})\b")
_AMPERSAND = re.compile(r"(?<=\w)&(?=\w)")
_LINK_TARGET = re.compile(r"\]\([^\s)]{1,2000}\)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_AMOUNT = re.compile(r"[-−+($€£]{0,3}(?:\d[\d,.]*)?[%)x]{0,2}|[—–]|n/?a", re.I)
_YEAR = re.compile(r"(19|20)\d\d")
_CAPTION = re.compile(r"(fig(ure)?|table|chart|exhibit|map|appendix|note|box)\.? ?[A-Z]?\d", re.I)
_TITLE_CHARS, _TITLE_WORDS = 90, 12


class Words:
    """A stemmer must stay on one thread, so each task makes its own."""

    def __init__(self) -> None:
        self._stemmer = Stemmer.Stemmer("english")

    def stems(self, text: str) -> list[str]:
        """In order, without stop words, so that `cost of sales` is two stems side by side."""
        words = [word for word in _WORD.findall(_normalise(text)) if word not in STOP_WORDS]
        return list(self._stemmer.stemWords(words))

    def joined_stems(self, text: str) -> list[str]:
        """Each word with a hyphen as one word, since the hyphen may only mark a line's end."""
        pairs = _HYPHENATED.findall(_normalise(text)) if "-" in text else []
        return list(self._stemmer.stemWords([first + second for first, second in pairs]))


def row_label(line: str) -> str:
    """The words that start a table's row, in Markdown or in plain text; empty for other lines."""
    if line.startswith("|"):
        return line[1:200].partition("|")[0].strip()
    if len(line) > 200 or line[-1:].isalpha():
        return ""
    words = line.split()
    count = len(words)
    while count and _AMOUNT.fullmatch(words[count - 1]):
        count -= 1
    amounts = [word for word in words[count:] if any(map(str.isdigit, word))]
    is_row = len(amounts) > 1 and not all(map(_YEAR.fullmatch, amounts)) and line[-1] != "."
    return " ".join(words[:count]) if is_row else ""


def is_caption(line: str) -> bool:
    return bool(_CAPTION.match(line))


def is_title(line: str) -> bool:
    """A Markdown heading, or a short line in which most words start with a capital."""
    if line.startswith("#"):
        return True
    if len(line) > _TITLE_CHARS or line.endswith((".", ",", ";")) or line[:1].islower():
        return False
    words = [word for word in line.split() if word[0].isalpha() and word not in STOP_WORDS]
    capitals = sum(word[0].isupper() for word in words)
    return 0 < len(words) <= _TITLE_WORDS and (capitals * 3 >= len(words) * 2 or len(words) <= 3)


def _normalise(text: str) -> str:
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return _AMPERSAND.sub("and", _LINK_TARGET.sub("]", text)).casefold()
