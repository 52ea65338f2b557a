"""Works out what to search for: a question's words, phrases, synonyms and the places it names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import yaml

from gaia_agent.common.document import Part
from gaia_agent.retrieval.passages.words import Words

Stems = tuple[str, ...]

# What each kind of term is worth. A word of the question is worth 1.
_FRAMING, _PAIR, _JOINED, _SYNONYM, _QUOTED = 0.15, 0.7, 0.4, 0.6, 1.5
# These are shares of the best score.
_NAMED_STATEMENT, _NEEDED_STATEMENT, _ANY_CAPTION = 1.0, 0.7, 0.25
_LONGEST = 2000  # characters of a question
_MOST_PAGES, _MOST_ASKS = 20, 4
_NUMBERS = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    *("nineteen", "twenty"),
)
_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth"),
    *("sixth", "seventh", "eighth", "ninth", "tenth"),
)
_NUMBER = rf"(?:\d{{1,4}}|{'|'.join(_NUMBERS)})\b"
_PAGES = re.compile(
    r"\b(?:pages?|slides?|pp?\.) ?\(?(?:no\.? ?|number )?"
    rf"({_NUMBER}(?:(?:, ?| and | ?[-–] ?| to ){_NUMBER}){{0,9}})"
)
_NTH_PAGE = re.compile(
    rf"\b(?:(?P<nth>{'|'.join(_ORDINALS)}|\d{{1,3}}(?=st|nd|rd|th))(?:st|nd|rd|th)?[ -])?"
    r"(?P<end>(?:to[ -])?(?:last|final|back)[ -])?"
    r"(?P<cover>(?<=the )cover|front cover|cover page|(?:title|front) page)?"
    r"(?(cover)|(?:page|slide))\b"
)
_CAPTION = re.compile(
    r"\b(fig(?:ure)?|table|chart|exhibit|map|appendix|note|box)s?\.? ?([a-z]?\d{1,3})\b"
)
_ILLUSTRATION = re.compile(r"\b(figure|table|chart|map|exhibit)s?\b")
_IN_QUOTES = re.compile(r"""(?<!\w)["“'‘`]([^"“”`\n]{3,100}?)["”'’`](?!\w)""")
_FISCAL_YEAR = re.compile(r"\bfy ?'?(19|20)?(\d\d)\b")
_BETWEEN_ASKS = re.compile(r"[;?]| and | vs\.? | versus ")
_SENTENCE_END = re.compile(r"(?<=[.?!;])(?<!e\.g\.)(?<!i\.e\.) ")
_SAYS_HOW_TO_ANSWER = re.compile(
    r"\b(?:round|format|formatted|write|answer|respond|return me|give me|state)\b.{0,80}?"
    r"\b(?:decimals?|format|list|integer|int|float|string|yes|units?|millions?|billions?|why)\b"
)


class Term(NamedTuple):
    """One thing to look for, in any of its spellings."""

    spellings: tuple[Stems, ...]
    weight: float

    @property
    def is_one_word(self) -> bool:
        return len(self.spellings) == 1 and len(self.spellings[0]) == 1


@dataclass(frozen=True)
class Query:
    text: str
    terms: Sequence[Term]
    asks: Sequence[frozenset[str]]  # the stems of each thing, if it asks for several
    statements: Sequence[Term]  # titles of standard tables that it names or needs
    captions: Sequence[Term]  # such as `figure 5`, or `table` for any

    @property
    def stems(self) -> set[str]:
        terms = (*self.terms, *self.statements, *self.captions)
        return {stem for term in terms for spelling in term.spellings for stem in spelling}


class _Vocabulary(NamedTuple):
    framing: frozenset[str]
    synonyms: list[tuple[Stems, ...]]
    statements: list[tuple[tuple[Stems, ...], tuple[Stems, ...]]]


def parse_question(question: str) -> Query:
    words, known = Words(), _vocabulary()
    text = " ".join(question[:_LONGEST].split()).casefold()
    text = _FISCAL_YEAR.sub(lambda found: f"{found[1] or 20}{found[2]}", text)
    weights: dict[tuple[Stems, ...], float] = {}

    def want(spellings: tuple[Stems, ...], weight: float) -> None:
        weights[spellings] = max(weight, weights.get(spellings, 0))

    asking = []
    for number, sentence in enumerate(_SENTENCE_END.split(text)):
        is_aside = number > 0 and "?" not in sentence and _SAYS_HOW_TO_ANSWER.search(sentence)
        stems = words.stems(_PAGES.sub("page", sentence))
        each = [_FRAMING if is_aside or stem in known.framing else 1.0 for stem in stems]
        for stem, weight in zip(stems, each, strict=True):
            want(((stem,),), weight)
        for pair, pair_weights in zip(pairwise(stems), pairwise(each), strict=True):
            want((pair,), _PAIR * min(pair_weights))
        if not is_aside:
            asking.append(sentence)
            for stem in words.joined_stems(sentence):
                want(((stem,),), _JOINED)
            for quoted in _IN_QUOTES.findall(sentence):
                if phrase := tuple(words.stems(quoted)):
                    want((phrase,), _QUOTED)
    asked, said = words.stems(" ".join(asking)), words.stems(text)
    for spellings in known.synonyms:
        if _has_any(asked, spellings):
            want(spellings, _SYNONYM)
    statements = [
        Term(titles, _NAMED_STATEMENT if _has_any(said, titles) else _NEEDED_STATEMENT)
        for titles, measures in known.statements
        if _has_any(said, titles) or _has_any(asked, measures)
    ]
    terms = [Term(spellings, weight) for spellings, weight in weights.items()]
    text = " ".join(asking)
    clauses = (frozenset(words.stems(each)) - known.framing for each in _BETWEEN_ASKS.split(text))
    asks = [stems for stems in clauses if not all(map(str.isdigit, stems))]
    asks = asks if 1 < len(asks) <= _MOST_ASKS else []
    return Query(text, terms, asks, statements, list(_captions(text, words)))


def named_pages(query: Query, parts: Sequence[Part]) -> list[int]:
    """The pages that a question names. A number may be the file's own, or the printed one."""
    count = max((part.page or 0 for part in parts), default=0)
    pages = []
    for number, may_be_printed in _page_numbers(query.text, count):
        if may_be_printed:
            pages += [p.page for p in parts if p.page and str(number) in p.printed.split(" and ")]
        pages.append(number)
    return [page for page in dict.fromkeys(pages) if 1 <= page <= count]


def _page_numbers(text: str, count: int) -> Iterator[tuple[int, bool]]:
    for listed in _PAGES.findall(text):
        found = re.findall(_NUMBER, listed)
        numbers = [int(each) if each.isdigit() else _NUMBERS.index(each) + 1 for each in found]
        is_range = len(numbers) == 2 and re.search("[-–]| to ", listed)
        for number in range(numbers[0], numbers[1] + 1)[:_MOST_PAGES] if is_range else numbers:
            yield number, True
    for named in _NTH_PAGE.finditer(text):
        nth = named["nth"] or "1"
        number = int(nth) if nth.isdigit() else _ORDINALS.index(nth) + 1
        if named["end"]:
            yield count + 1 - number, False
        elif named["nth"] or named["cover"]:
            yield number, not named["cover"]


def _captions(text: str, words: Words) -> Iterator[Term]:
    numbered = _CAPTION.findall(text)
    for kind, number in numbered:
        kinds = ["figure", "fig"] if kind.startswith("fig") else [kind]
        yield Term(tuple(tuple(words.stems(f"{each} {number}")) for each in kinds), 1.0)
    for kind in () if numbered else dict.fromkeys(_ILLUSTRATION.findall(text)):
        kinds = [kind] if kind in ("table", "exhibit") else [kind, "figure", "fig"]
        yield Term(tuple(tuple(words.stems(each)) for each in kinds), _ANY_CAPTION)


def _has_any(stems: Sequence[str], phrases: Sequence[Stems]) -> bool:
    text = f" {' '.join(stems)} "
    return any(f" {' '.join(phrase)} " in text for phrase in phrases)


@cache
def _vocabulary() -> _Vocabulary:
    saved = yaml.safe_load(files(__package__).joinpath("vocabulary.yaml").read_text("utf-8"))
    words = Words()

    def phrases(texts: list[str]) -> tuple[Stems, ...]:
        return tuple(filter(None, (tuple(words.stems(text)) for text in texts)))

    return _Vocabulary(
        frozenset(words.stems(saved["framing"])),
        [phrases(names) for names in saved["synonyms"]],
        [(phrases(each["titles"]), phrases(each["measures"])) for each in saved["statements"]],
    )
