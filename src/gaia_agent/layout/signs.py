"""Joins a currency's sign, a closing bracket or a per cent sign to its number.

Accounts set them at the edges of the column, where they would become cells of their own.
"""

import re
from itertools import pairwise

from gaia_agent.layout.geometry import Box, Line, rows_of
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.tables.columns import is_typed_space
from gaia_agent.layout.text import NUMBER, YEAR

_CURRENCY = re.compile(r"(?:US|[ACR])?[$£€¥₹]\(?")
_CLOSING = {")", "%", ")%", "%)"}
_DASHES = {"-", "–", "—", "−", "--"}


def join_signs(words: list[Box], rules: Rules) -> list[Box]:
    signs = [
        w for w in words if w.text[-1] == "$" or w.text in _CLOSING or _CURRENCY.fullmatch(w.text)
    ]
    if not signs:
        return words
    joined: set[Box] = set()
    for line in rows_of(word for word in words if word.upright):
        if not set(line).isdisjoint(signs):
            joined.update(_join_in_line(line, rules))
    return [word for word in words if word not in joined]


def _join_in_line(line: Line, rules: Rules) -> list[Box]:
    """Changes the numbers, and returns the signs that they took in."""
    if any(word.text[0] == "$" for word in line):
        for number, following in pairwise(line):  # the next number's sign may touch this one
            if (
                len(number.text) > 1
                and number.text[-1] == "$"
                and _is_value(number)
                and _is_value(following)
            ):
                number.right -= number.width / len(number.text)
                number.text, following.text = number.text[:-1], f"${following.text}"
    currencies = [n for n, word in enumerate(line) if _CURRENCY.fullmatch(word.text)]
    trailing = all(
        n and _is_value(line[n - 1]) and _is_near(*line[n - 1 : n + 1]) for n in currencies
    )
    joined = []
    for n in [] if trailing else currencies:
        if n + 1 < len(line) and _is_value(line[n + 1]):
            sign, number = line[n : n + 2]
            number.text = sign.text + number.text
            if _is_near(sign, number) and not (n and _is_value(line[n - 1])):
                number.left = sign.left
            joined.append(sign)
    for number, sign in pairwise(line):
        if sign.text in _CLOSING and _is_value(number) and not YEAR.fullmatch(number.text):
            gap = (sign.left - number.right) / max(number.height, 1)
            if rules.walls(number.right, sign.left, sign.y):  # a column of units
                continue
            # In prose and code, `5 %` and `2 )` stay as they are written.
            is_space = (sign.text == "%" and 0.1 < gap < 0.35) or is_typed_space(number, sign)
            if gap < 2 and not is_space:
                number.text += sign.text
                number.right = sign.right if gap < 0.35 else number.right
                joined.append(sign)
    return joined


def _is_value(word: Box) -> bool:
    return word.text.strip("$") in _DASHES or bool(NUMBER.fullmatch(word.text))


def _is_near(word: Box, following: Box) -> bool:
    return following.left - word.right < 0.5 * word.height
