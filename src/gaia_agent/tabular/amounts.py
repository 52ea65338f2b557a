"""Reads columns of amounts, such as `$1,237`, `(5.4)` and `—`, as numbers."""

import itertools
import re
from collections.abc import Sequence

from .numbers import CURRENCIES, GAP, MISSING, PLACEHOLDERS, Column, currencies_in, is_number

# Between digits, as in `5€50`, the sign stands for a decimal point, and cannot be dropped.
_CURRENCY = re.compile(rf"(?<!\d)[{CURRENCIES}]|[{CURRENCIES}](?! ?\d)")
_DASHES = ("-", "–", "—")


def make_amounts_bare(columns: Sequence[Column]) -> list[Column]:
    """Puts bare numbers in each text column that holds only amounts. Returns those columns."""
    texts = [column for column in columns if not column.numeric]
    bare = {index: chunks for index, c in enumerate(texts) if (chunks := _bare_chunks(c))}
    is_money = bool(bare) and any(currencies_in(column.chunks) for column in texts)
    changed = []
    for index, chunks in bare.items():
        column = texts[index]
        # Without a currency, brackets are as likely to hold a standard error as a loss.
        if not _holds(column.chunks, "(") or (is_money and not _is_bracketed_aside(column)):
            column.written, column.chunks = column.chunks, chunks
            changed.append(column)
    for column in texts:
        if not column.note and not column.written:
            _note_words_among_amounts(column)
    return changed


def _is_bracketed_aside(column: Column) -> bool:
    """Whether all its numbers are in brackets and lack a currency, as years or area codes may."""
    numbers = (cell for cell in column.cells() if is_number(_bare(cell)))
    return not currencies_in(column.chunks) and all(cell.startswith("(") for cell in numbers)


def _note_words_among_amounts(column: Column) -> None:
    """Says why a column of prices with a `Free` in it stays text."""
    first = list(itertools.islice(filter(None, column.cells()), 30))
    prices = [cell for cell in first if _CURRENCY.search(cell) and is_number(_bare(cell))]
    if len(prices) * 2 > len(first):
        cells = (cell for cell in column.cells() if cell not in MISSING and _bare(cell))
        column.note_words(cell for cell in cells if not is_number(_bare(cell)))


def amounts_note(column: Column) -> str:
    """What `make_amounts_bare` did to the column. `{}` stands for its name."""
    changes = [f"without the {sign}" for sign in currencies_in(column.written)]
    if _holds(column.written, "("):
        changes.append("with (5) as -5")
    cells = (cell for chunk in column.written for cell in chunk.split(GAP))
    if blank := next((cell for cell in cells if cell and not _bare(cell)), ""):
        changes.append(f"with {blank!r} as missing")
    return f"Loaded as numbers, {' and '.join(changes) or 'with a dash as minus'}: {{}}."


def _bare_chunks(column: Column) -> list[str]:
    """Empty unless every cell is an amount in one currency, and some are not plain numbers."""
    chunks, has_numbers = [], False
    for chunk in column.chunks:
        cells = chunk.split(GAP)
        bare = {}
        for cell in dict.fromkeys(cells):
            bare[cell] = text = _bare(cell)
            if is_number(text):
                has_numbers = True
            elif text and text not in MISSING:
                return []
        chunks.append(GAP.join(map(bare.__getitem__, cells)))
    are_amounts = has_numbers and len(currencies_in(column.chunks)) < 2
    return chunks if are_amounts and chunks != column.chunks else []


def _bare(cell: str) -> str:
    """The amount as a plain number, or empty for a dash. Other text stays non-numeric."""
    text = _CURRENCY.sub("", cell).strip()
    if text in PLACEHOLDERS:
        return ""
    if text.startswith("(") and text.endswith(")"):
        return f"-{text[1:-1].strip()}"
    return f"-{text[1:].strip()}" if text.startswith(_DASHES) else text or cell


def _holds(chunks: list[str], sign: str) -> bool:
    return any(sign in chunk for chunk in chunks)
