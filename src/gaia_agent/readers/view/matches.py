"""Counts a phrase's matches in each part of some files, before any is laid out or shown."""

import html
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from gaia_agent.common.document import Part
from gaia_agent.readers.search.searched_file import SearchedFile
from gaia_agent.readers.view.patterns import Phrase, is_whole_word

_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_WORD = re.compile(r"(?:\w|(?<=\d)[.,](?=\d))*")
_WORD_REACH, _WORDS_SAMPLED = 20, 200


@dataclass
class PartMatches:
    """`whole` counts the matches that are whole words, and `inside` the others."""

    index: int
    part: Part
    whole: int
    inside: int
    longer_words: Counter[str] = field(default_factory=Counter)  # a sample

    @property
    def count(self) -> int:
        return self.whole + self.inside


@dataclass
class FileMatches:
    file: SearchedFile
    phrase: Phrase
    parts: list[PartMatches]

    @property
    def count(self) -> int:
        return sum(each.count for each in self.parts)

    @property
    def whole(self) -> int:
        return sum(each.whole for each in self.parts)


def match_files(
    files: Sequence[SearchedFile], text: str, pages: Collection[int] | None = None
) -> list[FileMatches]:
    """The files that hold the text as it is spelled, or failing that, nearly so."""
    for loose in (False, True):
        phrases = [Phrase(text, loose=loose, any_hyphens=is_pdf) for is_pdf in (False, True)]
        found = []
        for file in files:
            phrase = phrases[file.document.kind == "pdf"]
            wanted = enumerate(file.document.parts)
            counts = (
                match_part(phrase, index, part)
                for index, part in wanted
                if pages is None or index + 1 in pages
            )
            if parts := [each for each in counts if each.count]:
                found.append(FileMatches(file, phrase, parts))
        if found:
            return found
    return []


def match_part(phrase: Phrase, index: int, part: Part) -> PartMatches:
    found = PartMatches(index, part, 0, 0)
    for match in phrase.matches(part.text):
        if is_whole_word(match):
            found.whole += 1
            continue
        found.inside += 1
        if found.inside <= _WORDS_SAMPLED:
            found.longer_words[_longer_word(match)] += 1
    return found


def markup_of(file: SearchedFile) -> SearchedFile:
    """A web page's source, with the escapes of HTML and JSON spelled out."""

    def spell(found: re.Match[str]) -> str:
        return bytes.fromhex(found[0].replace("\\u", "")).decode("utf-16-be", "replace")

    parts = [
        replace(part, text=html.unescape(_ESCAPES.sub(spell, part.text)).replace("\\/", "/"))
        for part in file.document.sources
    ]
    return SearchedFile(replace(file.document, parts=parts, kind="markup", unit=""), file.url)


def _longer_word(match: re.Match[str]) -> str:
    text, (start, end) = match.string, match.span()
    backwards = text[max(0, start - _WORD_REACH) : start + 1][::-1]
    before, after = _WORD.match(backwards), _WORD.match(text, end - 1, end + _WORD_REACH)
    assert before
    assert after
    return " ".join((before[0][:0:-1] + match[0] + after[0][1:]).lower().split())
