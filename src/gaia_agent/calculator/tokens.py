"""Splits an expression, as people and models write it, into numbers, names and signs."""

import re
import unicodedata
from collections.abc import Iterator

from gaia_agent.errors import ToolError

_SPELLINGS = str.maketrans(
    {
        **dict.fromkeys("×·⋅∗", "*"),
        **dict.fromkeys("−–—", "-"),
        **dict.fromkeys("÷⁄∕", "/"),
        **dict.fromkeys("$€£¥₹`", " "),
        "{": "(",
        "}": ")",
        "π": " pi ",
    }
)
_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_VULGAR = re.compile(r"(?<!\d)(\d*) ?([¼-¾⅐-⅞])")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\u00a0\u2009\u202f'’](?=\d{3}(?!\d))")
_NEGATIVE_MODULUS = re.compile(r"\s%\s*(?=-\S)")  # 17 % -5, unlike 17% - 5
_MODULE = re.compile(r"\b(?:math|numpy|np|statistics)\.")
_TAIL = r"(?:\.\d*)?(?:e[-+]?\d+)?"
_GROUPED = re.compile(rf"[1-9]\d{{0,2}}(?:,\d{{3}})+(?!\d){_TAIL}")
_TOKEN = re.compile(
    rf"0x[\da-f]+|0b[01]+|0o[0-7]+|(?:\d+(?:_\d+)*|(?=\.\d)){_TAIL}|[a-z_]\w*|\*\*|//|!!|\S",
    re.ASCII,
)
_WORDS = {"x": "*", "times": "*", "of": "*", "plus": "+", "minus": "-", "**": "^"}


def tokens(expression: str) -> Iterator[str]:
    text = _plain(expression)
    lists: list[bool] = []  # for each open bracket, whether commas separate values in it
    position, previous = 0, ""
    while found := _TOKEN.search(text, position):
        token = found[0]
        if grouped := _GROUPED.match(text, found.start()):
            if lists and lists[-1]:
                _refuse_if_unclear(grouped, text)
            else:
                found, token = grouped, grouped[0].replace(",", "")
        if token in ("(", "["):
            is_call = previous[:1].isalpha() and previous not in (*_WORDS, "sqrt")
            lists.append(is_call or (token == "[" and bool(lists) and lists[-1]))
        elif token in (")", "]") and lists:
            lists.pop()
        position, previous = found.end(), token
        yield _WORDS.get(token, token)


def _refuse_if_unclear(grouped: re.Match[str], text: str) -> None:
    """Refuses max(1,250, 900), where a comma may mark thousands, but allows max(1,250,900)."""
    if re.search(r",\s", text) or re.search(r",0", grouped[0]):
        raise ToolError(
            f"{grouped[0]!r} could be one number or several. Inside a function, write numbers "
            "without thousands separators, and put a space after each comma."
        )


def _plain(expression: str) -> str:
    text = _RAISED.sub(lambda raised: f"^({raised[0]})", expression)
    text = _VULGAR.sub(lambda mixed: f"({mixed[1] or 0}+{mixed[2]})", text)
    text = unicodedata.normalize("NFKC", _SPACED_THOUSANDS.sub("", text)).translate(_SPELLINGS)
    text = re.sub(r"(?<=[\d)])x(?=[\d(])(?<!\b0x)", "*", text.lower())
    text = _NEGATIVE_MODULUS.sub(" mod ", text)
    return _MODULE.sub("", text).strip().removeprefix("=").rstrip("=? \n")
