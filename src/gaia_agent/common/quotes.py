"""Finds a quote in a text, as whole words and whole numbers."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

Span = tuple[int, int]

_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_LONGEST_GAP = 300  # characters that an ellipsis may stand for
# Models straighten a page's typography when they quote it, and leave out a table's edges.
_ALIKE = {mark: f"[{marks}]" for marks in ("'‘’", '"“”', "-‐‑–—−") for mark in marks}
_BETWEEN_WORDS = r"(?:[\s|]|<br>)"
_LINE_END = r"(?:\n| <br> )?"
_LINE_END_HYPHEN = rf"(?:[-\xad]{_LINE_END})?"
_CURRENCY = "$€£¥"
_LINK = re.compile(r"\[([^\[\]\n]*)\]\((?:[^()\s]|\([^()\s]*\))*+\)")
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")

# Thai, Lao, Burmese, Khmer, Chinese and Japanese put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])"
# The dash in `1914-18` is not a minus, and the commas in `Pell,12,300` do not group thousands.
_NUMBER = rf"""
    (?:(?<![\w%)])[-−–][{_CURRENCY}]?)?
    (?:(?<![,\d])(?:\d{{1,3}}(?:,\d\d){{0,3}}(?:[,'\u00a0\u2009\u202f]\d{{3}}){{1,9}}|\d+,\d\d?)
         (?!\d|,\S)
      |\d+
      |(?<![\w.)])(?=\.\d))
    (?:[.:/]\d+)*"""
_TOKEN = re.compile(
    rf"(?:{_LETTER}+(?:[-‐‑\xad]\n?{_LETTER}+|['’]t\b)*|{_NUMBER})(?:{_LETTER}|\d)*", re.VERBOSE
)
_ZEROS = re.compile(r"\.0+")
_TOKEN_REACH = 60


def split_at_ellipses(quote: str) -> list[str]:
    """The stretches of a quote that hold a word, without quotation marks."""
    stretches = (piece.strip().strip('"“”') for piece in _ELLIPSIS.split(quote))
    return [piece for piece in stretches if _WORD.search(piece)]


def without_markup(text: str) -> str:
    """A page as a person sees it, and so as a model quotes it: no link targets and no bold."""
    return _LINK.sub(r"\1", text).replace("**", "")


def search_quote(quote: str, text: str) -> Span | None:
    """Where the quote stands in the text, with whatever an ellipsis in it leaves out.

    White space, a table's edges, the style of marks, a hyphen inside a word, the case of the first
    letter and a closing stop may differ.
    """
    return next(quote_places(quote, text), None)


def quote_places(quote: str, text: str) -> Iterator[Span]:
    """Every place that `search_quote` could give. Those with its closing stop come first."""
    starts = set()
    for form in dict.fromkeys([quote, quote.rstrip(".,;")]):
        for start, end in _search_pieces(split_at_ellipses(form), text):
            if start not in starts:
                starts.add(start)
                yield start, end


def find_quote(quote: str, text: str) -> str | None:
    """The quote as the text has it."""
    span = search_quote(quote, text)
    return text[span[0] : span[1]] if span else None


def _search_pieces(pieces: list[str], text: str) -> Iterator[Span]:
    if not pieces:
        return
    first, *others = map(_pattern, pieces)
    for start, end in _whole_matches(first, text, 0, len(text)):
        for pattern, piece in zip(others, pieces[1:], strict=True):
            limit = end + _LONGEST_GAP + 2 * len(piece)
            following = next(_whole_matches(pattern, text, end, limit), None)
            if following is None:
                break
            end = following[1]
        else:
            yield start, end


def _pattern(quote: str) -> re.Pattern[str]:
    joined = " ".join(re.sub(_BETWEEN_WORDS, " ", quote).split())
    spelled = []
    joined = re.sub(rf"(?<=[{_CURRENCY}]) | (?=%)", "", joined)
    for before, character in zip(f" {joined}", joined, strict=False):
        if before.isalpha() and character.isalpha():
            spelled.append(_LINE_END_HYPHEN)
        elif before == "-" and character.isalpha():
            spelled.append(_LINE_END)
        if character == " ":
            spelled.append(f"{_BETWEEN_WORDS}++")
        elif character in _CURRENCY:  # a table may give the sign a cell of its own
            spelled.append(f"[{character}]{_BETWEEN_WORDS}*+")
        elif character == "%" and spelled:
            spelled.append(f"{_BETWEEN_WORDS}*+%")
        else:
            spelled.append(_ALIKE.get(character) or re.escape(character))
    return re.compile(f"(?i:{spelled[0]}){''.join(spelled[1:])}")


def _whole_matches(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Span]:
    while match := pattern.search(text, start, end):
        if _is_whole(text, *match.span()):
            yield match.span()
        start = match.start() + 1


def _is_whole(text: str, start: int, end: int) -> bool:
    """Whether neither end cuts a word or a number in two, or a number from its sign."""
    if _token_around(text, start):
        return False
    if re.match(r"\w[-−–]\d", text[max(start - 1, 0) : start + 2]) and start:
        return False  # the dash of a range is no minus sign
    cut = _token_around(text, end)
    return not cut or bool(_ZEROS.fullmatch(text, end, cut[1]))  # 12.0 is 12


def _token_around(text: str, at: int) -> Span | None:
    for token in _TOKEN.finditer(text, max(at - _TOKEN_REACH, 0), at + _TOKEN_REACH):
        if token.start() < at < token.end():
            return token.span()
    return None


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def occurs(quote: str, text: str) -> bool:
    """Whether the quote's words follow one another in the text, whatever lies between them."""
    return f" {' '.join(words(quote))} " in f" {' '.join(words(text))} "


def is_supplied(quote: str, arguments: Iterable[Any]) -> bool:
    """Whether the model wrote these words itself, as in `print("a", "b")` for the quote `a b`."""
    # Escapes and string prefixes would pass for letters.
    marks = r"(?<!\\)\\+[nrt]|\b[fr](?=[\"'])"
    return any(occurs(quote, re.sub(marks, " ", str(a))) for a in arguments)
