"""Decides whether a hyphen at a line's end only breaks a word, or is part of its spelling."""

import re
from collections.abc import Iterable
from functools import cached_property

from gaia_agent.layout.text import HYPHEN

_BROKEN = re.compile(rf"(?P<before>-?)\b(?P<head>\w+){HYPHEN}\s+(?P<tail>\w+)(?=(?P<after>-?))")
_IN_ADDRESS = re.compile(r"(?:://|www\.|\w@|\.[a-z]{2,3}/)\S{0,200}$")
_LONGEST_ADDRESS = 200
_SECOND_HALF = re.compile(rf"{HYPHEN}\s*\w*")
# Syllables that are no words, so that a hyphen beside them only breaks the line.
_ENDING = re.compile(
    r"(?:[a-z]?[ai]?[stcg]ion(?:al|ally)?|[a-z]?(?:ing|ed|ity|ities|ive|ous|[ae]nce|ical|ically)"
    r"|ated?|ized?|ily"
    r"|ment|ness|ly|ties|ture|tial|cial|cal|cally|tic|ble|ple|ter|der|ber|tor|cy|ty|ry|ers|[crt]?ies)s?"
)
# Words that look like those endings, as in `twenty-five` and `inner-city`.
_WORD = re.compile(r"(?:[dfghl]ive|city|[krsw]ing|[bflrw]ed|dance|fence|[nr]ation(?:al)?|tie)s?")
_BEGINNING = re.compile(r"co[mnlr]|di[sf]|a[bcfpl]|e[fmnv]|i[ml]|o[bcfp]|su[cfgp]")
_STEM_LETTERS = 4  # of the second half; with fewer, `re-cover` would be known from `recoil`
_FEWEST_BREAKS = 3  # on a page whose words were broken by a hyphenation program


class Spellings:
    """How some texts spell their words. The halves of a broken word count as no words."""

    def __init__(self, texts: Iterable[str]) -> None:
        """They are read only if a word is asked for."""
        self._texts = texts

    @cached_property
    def _text(self) -> str:
        text = _normalise("\n".join(self._texts))
        return _SECOND_HALF.sub(HYPHEN, text)

    def has(self, start: str, *, whole: bool = False) -> bool:
        """Whether a word starts so or, with `whole`, is just that or its plural."""
        text, index = self._text, -1
        while (index := text.find(start, index + 1)) >= 0:
            after = text[index + len(start) : index + len(start) + 2].removeprefix("s")[:1]
            is_open = after.isalpha() or after == HYPHEN
            if not text[index - 1 : index].isalpha() and not (whole and is_open):
                return True
        return False


def join_broken_words(text: str, spellings: Spellings, line_end: str = "\n") -> str:
    """Where nothing tells `re-sign` from `resign`, `line_end` stays after the hyphen."""

    def join(found: re.Match[str]) -> str:
        if "\n\n" in found[0] and not found["tail"][0].islower():  # as a page's number follows
            return found[0]
        joint = _joint(found, spellings)
        if joint is None:
            joint = f"-{line_end}"
        return f"{found['before']}{found['head']}{joint}{found['tail']}"

    return _BROKEN.sub(join, text).replace(HYPHEN, "-")


def is_hyphenated(text: str) -> bool:
    """Whether it breaks so many words that other pages are worth reading for their spellings."""
    return text.count(HYPHEN) >= _FEWEST_BREAKS


def _normalise(text: str) -> str:
    return text.lower().replace("ﬁ", "fi").replace("ﬂ", "fl")


def _joint(found: re.Match[str], spellings: Spellings) -> str | None:
    """What stands between the halves in the word's own spelling; None if that is unknown."""
    head, tail = _normalise(found["head"]), _normalise(found["tail"])
    if not head.isalpha() or not tail[0].isalpha() or spellings.has(f"{head}-{tail}"):
        return "-"
    if _IN_ADDRESS.search(
        found.string, max(found.start() - _LONGEST_ADDRESS, 0), found.end("head")
    ):
        return "-"
    if spellings.has((head + tail).removesuffix("s"), whole=True):
        return ""
    if found["tail"].istitle() or (found["tail"].isupper() and found["head"].islower()):
        return "-"
    if found["tail"].islower() and _ENDING.fullmatch(tail) and not _WORD.fullmatch(tail):
        return ""
    if found["head"][1:].islower() and _BEGINNING.fullmatch(head):
        return ""
    if found["before"] or found["after"]:  # a word with hyphens of its own is broken at one
        return "-"
    if spellings.has(head + tail[:_STEM_LETTERS]) and not spellings.has(tail, whole=True):
        return ""
    return None
