"""Reads the amounts of a printed table, such as `$1,237`, `(5.4)` and `—`, as numbers."""

import re

from .numbers import is_number

_CURRENCY = re.compile("[$€£¥]")
_DASHES = ("-", "–", "—")


def plain_amounts(rows: list[list[str]]) -> tuple[list[list[str]], list[int]]:
    """The rows with bare numbers in each column of amounts, and the positions of those columns."""
    # Without a currency, brackets are as likely to hold a standard error as a loss.
    is_money = any(_CURRENCY.search(cell) for row in rows for cell in row)
    plain, changed = [list(row) for row in rows], []
    for position in range(max(map(len, rows), default=0)):
        holders = [row for row in plain if position < len(row) and row[position]]
        cells = [row[position] for row in holders]
        numbers = [_bare(cell, is_money) for cell in cells]
        currencies = set(_CURRENCY.findall("".join(cells)))
        are_amounts = any(numbers) and all(map(is_number, filter(None, numbers)))
        if are_amounts and len(currencies) < 2 and numbers != cells:
            changed.append(position)
            for row, number in zip(holders, numbers, strict=True):
                row[position] = number
    return plain, changed


def _bare(cell: str, is_money: bool) -> str:
    """The amount as a plain number, or empty for a dash. Other text stays non-numeric."""
    text = _CURRENCY.sub("", cell).strip()
    if text in _DASHES:
        return ""
    if is_money and text.startswith("(") and text.endswith(")"):
        return f"-{text[1:-1].strip()}"
    return f"-{text[1:].strip()}" if text.startswith(_DASHES) else text or cell
