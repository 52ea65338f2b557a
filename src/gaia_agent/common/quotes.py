"""Finds the quotes in a reply, and a quote in a text."""

import re
from collections.abc import Iterable
from typing import Any

_QUOTED = re.compile(r'"([^"\n]+)"|“([^“”\n]+)”|^> *"?([^\n]+?)"?$', re.MULTILINE)
_CODE = re.compile(r"`([^`\n]+)`")
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
# Models straighten a page's typography when they quote it.
_ALIKE = {mark: f"[{marks}]" for marks in ("'‘’", '"“”', "-‐‑–—−") for mark in marks}
_LINK = re.compile(r"\[([^\[\]\n]*)\]\((?:[^()\s]|\([^()\s]*\))*+\)")
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")


def quoted_in(reply: str) -> list[str]:
    return ["".join(groups) for groups in _QUOTED.findall(reply)]


def code_in(reply: str) -> list[str]:
    return _CODE.findall(reply)


def pieces(quotes: Iterable[str]) -> list[str]:
    """Each quote once, without its marks. One with an ellipsis is several."""
    split = (piece.strip().strip('"“”') for quote in quotes for piece in _ELLIPSIS.split(quote))
    return list(dict.fromkeys(piece for piece in split if _WORD.search(piece)))


def without_markup(text: str) -> str:
    """A page as a person sees it, and so as a model quotes it: no link targets and no bold."""
    return _LINK.sub(r"\1", text).replace("**", "")


def search_quote(quote: str, text: str) -> re.Match[str] | None:
    """Only white space, the style of marks and a closing stop may differ."""
    return _search(quote, text) or _search(quote.rstrip(".,;"), text)


def find_quote(quote: str, text: str) -> str | None:
    """The quote as the text has it."""
    found = search_quote(quote, text)
    return found[0] if found else None


def _search(quote: str, text: str) -> re.Match[str] | None:
    parts = quote.split()
    if not any(character.isalnum() for character in quote):
        return None
    spelled = ("".join(_ALIKE.get(c) or re.escape(c) for c in part) for part in parts)
    # A quote of "12" occurs in none of "3120", "3.12" and "12.5".
    before = r"(?<![0-9])(?<![0-9]\.)" * parts[0][0].isdigit()
    after = r"(?![0-9]|\.0*[1-9])" * parts[-1][-1].isdigit()
    return re.search(before + r"\s+".join(spelled) + after, text)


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
