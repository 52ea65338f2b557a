"""The quotes that a solver's reply gives as its evidence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gaia_agent.common.quotes import split_at_ellipses

_NUMBERED = re.compile(r"[ *-]*\[(\d{1,2})\][*:]* +(\S.*)")
_QUOTED = re.compile(r'"([^"]+)"|“([^“”]+)”|^> *+"?([^\n]+?)"?$')
_CODE = re.compile(r"`([^`\n]+)`")
_LONGEST_QUOTE = 20  # lines
_LEAST_WORDS = 3  # shorter text in quotation marks is often a name, not a quote


@dataclass(frozen=True)
class Quote:
    """`line` is where the reply gives it, which may name the file or page that is meant."""

    text: str
    line: str = ""
    number: int | None = None  # as the solver numbered it
    is_claimed: bool = True  # clearly presented as a source's words, so not finding it is a failure


def quotes_in(reply: str) -> list[Quote]:
    """The quotes on numbered lines such as `[1] "..."`, or if there are none, any quoted text."""
    quotes = list(_numbered_quotes(reply)) or list(_loose_quotes(reply))
    return [quote for quote in dict.fromkeys(quotes) if split_at_ellipses(quote.text)]


def _numbered_quotes(reply: str) -> Iterator[Quote]:
    lines = reply.splitlines()
    for index, line in enumerate(lines):
        if found := _NUMBERED.fullmatch(line):
            rest = _until_closed(found[2], lines[index + 1 : index + _LONGEST_QUOTE])
            for text in _quoted_in(rest) or _CODE.findall(rest) or [rest]:
                yield Quote(text, line, int(found[1]))


def _until_closed(start: str, following: list[str]) -> str:
    """A quote of a program's output may run over several lines."""
    text = start
    for line in following:
        if not _is_open(text) or _NUMBERED.fullmatch(line):
            break
        text += f"\n{line}"
    return start if _is_open(text) else text


def _is_open(text: str) -> bool:
    return text.count('"') % 2 == 1 or text.count("“") > text.count("”")


def _loose_quotes(reply: str) -> Iterator[Quote]:
    for line in reply.splitlines():
        for text in _quoted_in(line):
            yield Quote(text, line, is_claimed=len(text.split()) >= _LEAST_WORDS)
        for text in _CODE.findall(line):
            yield Quote(text, line, is_claimed=False)


def _quoted_in(text: str) -> list[str]:
    return ["".join(groups) for groups in _QUOTED.findall(text)]
