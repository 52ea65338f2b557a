"""The rules that decide whether two answers match."""

import math
import re
import string
from decimal import Decimal

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_NO_UNITS = str.maketrans("", "", "$%,")
_SEPARATOR = re.compile("[,;]")
_FORMATTED_NUMBER = re.compile(r"-?\$?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?%?")
_NO_ANSWER = re.compile(
    r"(?:not[ _](?:found|answerable)|unanswerable|cannot be (?:answered|determined))(?:\.|:.*)?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"(?:\d+(?:\.\d+)?|(?<![\w.])\.\d+)(?:e[-+]?\d{1,3}\b)?")
# A hyphen between words and a mark that ends a sentence change no meaning.
_SYMBOL = re.compile(r"[#&*+/<=>@\\^|~()\[\]{}]|(?<!\w)-|-(?!\w)|(?<=\d)!")


def leaderboard_match(given: str, expected: str) -> bool:
    """GAIA's official rule, quirks included. The expected answer picks how they are compared."""
    if _number(expected) is not None:
        return _item_match(given, expected)
    if _SEPARATOR.search(expected):
        items, wanted = _SEPARATOR.split(given), _SEPARATOR.split(expected)
        return len(items) == len(wanted) and all(map(_item_match, items, wanted))
    return _squeeze(given).translate(_NO_PUNCTUATION) == _squeeze(expected).translate(
        _NO_PUNCTUATION
    )


def course_match(given: str, expected: str) -> bool:
    """The Agents Course's rule."""
    return given.strip().lower() == expected.strip().lower()


def means_not_found(expected: str) -> bool:
    """Whether an expected answer says that the question has none."""
    return bool(_NO_ANSWER.fullmatch(expected.strip()))


def agree(a: str, b: str) -> bool:
    """Whether two attempts say the same.

    Each must pass if the other were the expected answer. That rule drops punctuation, so their
    numbers and symbols must be the same too: 1.5 km is not 15 km, and C is not C++.
    """
    a, b = _plain_number(a), _plain_number(b)
    if course_match(a, b):
        return True
    passes = leaderboard_match(a, b) and leaderboard_match(b, a)
    return passes and _figures_and_symbols(a) == _figures_and_symbols(b)


def _figures_and_symbols(text: str) -> tuple[list[Decimal], list[str]]:
    figures = [Decimal(figure) for figure in _FIGURE.findall(text.lower())]
    return figures, _SYMBOL.findall(text.strip())


def _item_match(given: str, expected: str) -> bool:
    if (wanted := _number(expected)) is None:
        return _squeeze(given) == _squeeze(expected)
    number = _number(given.translate(_NO_UNITS))
    return wanted == (math.inf if number is None else number)


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _squeeze(text: str) -> str:
    return re.sub(r"\s", "", text).lower()


def _plain_number(text: str) -> str:
    """`$7,315` as `7315`, which the rule would otherwise take for a list of two."""
    return text.translate(_NO_UNITS) if _FORMATTED_NUMBER.fullmatch(text.strip()) else text
