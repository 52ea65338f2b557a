"""Finds a phrase in a text, whatever its case, line breaks and markup."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from gaia_agent.readers.tables import is_in_load_line
from gaia_agent.readers.view.links import LINK_TARGET

_LOOK_ADVICE_CHARS = 60
_ALIKE = ("'’‘ʼ", '"“”„', "-‐‑–—−")
# What may lie between two words of a phrase: a line's end, a cell's edge, a link's address.
_BETWEEN = rf"(?:{LINK_TARGET}|<br>|[\s\[\]*|>])"
_LOOSE_JOINT = rf"(?:{LINK_TARGET}|[\[*^_\xad]|(?<=\d)[, ](?=\d\d\d))*+"
_INNER_HYPHEN = re.compile(r"(?<=[^\W\d])[-‐‑](?=[^\W\d])")
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"  # of a script that puts spaces between its words
_INSIDE_A_WORD = re.compile(
    rf"(?<={_LETTER})(?={_LETTER})|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)",
)


class Phrase:
    """It ignores case and the kind of quote or dash.

    `loose` also ignores accents and digit groups, and looks in the addresses of links.
    `any_hyphens` ignores a hyphen inside a word, which a PDF may have only for a line's end.
    """

    def __init__(self, text: str, *, loose: bool = False, any_hyphens: bool = False) -> None:
        self._loose = loose
        self._any_hyphens = any_hyphens or loose
        self._in_links = loose or "/" in text
        words = unicodedata.normalize("NFC", text).split()
        self._pattern = re.compile(f"{_BETWEEN}+?".join(map(self._spell, words)), re.I)

    def matches(self, text: str) -> Iterator[re.Match[str]]:
        for match in self._pattern.finditer(text):
            if is_in_load_line(text, match.start()) or _is_in_look_advice(text, match.start()):
                continue  # our words and figures, not the document's
            if self._in_links or not _is_in_link_target(text, match.start()):
                yield match

    def occurs_in(self, text: str) -> bool:
        return any(self.matches(text))

    def _spell(self, word: str) -> str:
        if self._any_hyphens:
            word = _INNER_HYPHEN.sub("", word)
        alike = _alike_signs(self._loose)
        spelled = []
        for index, sign in enumerate(word):
            if index and self._any_hyphens and word[index - 1 : index + 1].isalpha():
                spelled.append(r"(?:[-‐‑](?:\n| <br> )?)?")
            if index and self._loose:
                spelled.append(_LOOSE_JOINT)
            if sign.lower() in alike:
                spelled.append(f"[{re.escape(alike[sign.lower()])}]")
            else:
                spelled.append(r"\\?\|" if sign == "|" else re.escape(sign))  # as in a table's cell
        return "".join(spelled)


def _is_in_look_advice(text: str, at: int) -> bool:
    """Whether this is within the page number or the region that a figure's mark gives `look`."""
    start = text.rfind("look page=", max(at - _LOOK_ADVICE_CHARS, 0), at)
    return start >= 0 and "}" not in text[start:at] and ", region=[" in text[start : start + 30]


def is_whole_word(match: re.Match[str]) -> bool:
    return not any(_INSIDE_A_WORD.match(match.string, edge) for edge in match.span())


@cache
def _alike_signs(loose: bool) -> dict[str, str]:
    """For each sign, all that it matches."""
    groups = list(_ALIKE)
    if loose:
        families: dict[str, str] = {}
        for letter in map(chr, [*range(0x61, 0x7B), *range(0xC0, 0x250)]):
            base = unicodedata.normalize("NFD", letter)[0].lower()
            families[base] = families.get(base, "") + letter
        groups += [*families.values(), ".,"]
    return {sign: group for group in groups for sign in group}


def _is_in_link_target(text: str, at: int) -> bool:
    opened = text.rfind("](", max(0, at - 500), at)
    target = re.compile(LINK_TARGET).match(text, opened) if opened >= 0 else None
    return bool(target and target.end() > at)
