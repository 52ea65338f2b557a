"""What a piece of text on a page looks like: an amount, a year, a list's marker, a caption."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

# Stands where a word is broken at the end of a line.
HYPHEN = "\ufffe"

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# With any signs around it, and perhaps a footnote's mark; or a sum such as $1.2M.
NUMBER = re.compile(r"\W{0,8}\d[\d\W]*(?:(?<=\^)[a-z])?|[$£€]\d[\d.,]*(?:[kKmMB]|bn)")
YEAR = re.compile(r"(1[89]|20)\d\d([-–/]\d+)?(\^\w+|\^\(\w\)|\*| ?\(\w\))?")
LIST_MARKER = re.compile(
    r"[^\w\s]|o|\(?(\d{1,3}|[a-z]|[ivx]+)[.)]|\(?[A-Z]\)|\[\w+]|\[icon [\w-]+]"
    r"|[A-Z]?\d+(\.\d+)+\.?"
)
CAPTION = re.compile(
    r"(fig\w{0,4}|chart|graph\w{0,4}|exhibit|plate|map|photo|scheme|diagram|illustration|tab(?:le|leau|la|ela|elle)?"
    r"|abb\w{0,6}|gráfico|рис\w{0,4}|图|図|그림)\.?\s{0,3}(?-i:[A-Z]{0,2}[-.]?\d|[IVX]+\b)",
    re.I,
)
NOTE = re.compile(r"(sources?|notes?|nb|quelle|fuente) ?:", re.I)
_UNFINISHED = re.compile(rf"(?:[,&/{HYPHEN}]|\b(?:and|or|of|to|in|for|from|by|on|the|with))$")
_NOTE_MARK = re.compile(r"\^?\(\d(?:[,/]\d)*\)")
_PLACEHOLDER = re.compile(r"\W+|n\.?/?[ad]\.?|nil|none|tb[acd]", re.I)


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) * 2 > sum(map(str.isalpha, text))


def join_words(pieces: Iterable[str]) -> str:
    return " ".join(filter(None, pieces))


def is_amount(text: str) -> bool:
    """Whether it is a number, but no year, a date's `31,` or a unit such as `($000)`."""
    if not NUMBER.fullmatch(text) or YEAR.fullmatch(text) or text.endswith(","):
        return False
    return text.strip("()$£€'’ ") != "000"


def is_placeholder(text: str) -> bool:
    """Whether it stands for a missing value, as a dash does."""
    return bool(_PLACEHOLDER.fullmatch(text))


def is_wordy(text: str) -> bool:
    return any(map(str.isalpha, text)) and not is_placeholder(text) and not NUMBER.fullmatch(text)


def is_unfinished(text: str) -> bool:
    """Whether its ending shows that the text continues on the next line."""
    return bool(_UNFINISHED.search(text[-9:]))


def count_words(text: str) -> float:
    words = sum(any(map(str.isalpha, word)) for word in text.split())
    if text.isascii():
        return words
    return words + sum(character >= "\u2e80" for character in text) / 2  # Chinese, Japanese


def could_be_names(cells: Sequence[str]) -> bool:
    """Whether a row of words could name columns, and is not an entry with its number or address."""
    words = [word for cell in cells for word in cell.split()]
    has_digits = any(map(str.isdigit, "".join(w for w in words if not YEAR.match(w.strip("(")))))
    is_short = all(count_words(cell) <= 8 for cell in cells)
    return is_short and not has_digits and not any("@" in w or "www." in w for w in words)


def holds_data(cells: Sequence[str]) -> bool:
    """Whether a row has amounts. Years and consecutive numbers are taken as column names."""
    if any(map(is_wordy, cells)):
        cells = [cell for cell in cells if not _NOTE_MARK.fullmatch(cell)]
    amounts = [cell.strip("()") for cell in cells if is_amount(cell)]
    if len(amounts) < 3 or not all(cell.isdecimal() and len(cell) < 9 for cell in amounts):
        return bool(amounts)
    return any(int(b) != int(a) + 1 for a, b in pairwise(amounts))
