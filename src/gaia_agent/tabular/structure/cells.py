"""Tells names from data, by how a row's cells compare with their columns."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from ..numbers import MISSING, is_value

YEAR = re.compile(r"(1[5-9]|2[01])\d\d")
_USUAL_NAME = re.compile(r"(?i)(\w+[ _])?(name|id|title|description|category|status|e-?mail)")


def may_be_data(names: list[str], below: list[list[str]], *, stands_out: bool = False) -> bool:
    """Whether a header could as well be a row of data.

    It is surely a header only if its look or some name is unlike the cells below it, and no name
    is like them.
    """
    if not below:
        return any(map(is_value, names))
    pairs = with_columns(names, below)
    if any(has_form_of(name, cells) for name, cells in pairs if not YEAR.fullmatch(name)):
        return True
    return not stands_out and not any(_is_unlike(name, cells) for name, cells in pairs)


def heads_values(row: list[str], below: list[list[str]]) -> bool:
    """Whether the row has a word above a column of numbers, amounts or dates."""
    return any(is_word(cell) and are_values(cells) for cell, cells in with_columns(row, below))


def may_continue(names: list[str], below: list[list[str]]) -> bool:
    """Whether the next row could be the header's second: it has words where the names have gaps."""
    if len(below) < 2 or any(map(is_value, below[0])):
        return False
    return bool(gaps_filled(names, below[0], below[1:]))


def with_columns(row: list[str], below: list[list[str]]) -> list[tuple[str, list[str]]]:
    """Each of the row's cells with the filled cells below it, where there are both."""
    columns = (list(filter(None, cells)) for cells in itertools.zip_longest(*below, fillvalue=""))
    return [(cell, cells) for cell, cells in zip(row, columns, strict=False) if cell and cells]


def is_word(cell: str) -> bool:
    return cell not in MISSING and not is_value(cell) and bool(re.search(r"[^\W_]|[#%$€£]", cell))


def are_values(cells: list[str]) -> bool:
    first = cells[:30]
    return sum(map(is_value, first)) * 2 > len(first)


def _is_unlike(name: str, cells: list[str]) -> bool:
    """Whether it is a usual name, a word over values or codes, or new among a few labels."""
    if name in cells or not (is_word(name) or YEAR.fullmatch(name)):
        return False
    if _USUAL_NAME.fullmatch(name):
        return True
    if are_values(cells):
        return is_word(name) or not any(map(YEAR.fullmatch, cells))
    first = cells[:30]
    if sum(map(_has_digit, first)) * 2 > len(first):
        return not _has_digit(name)
    # The share of labels that occur only once estimates the chance that another is new.
    once = sum(count == 1 for count in Counter(cells).values())
    return (once + 1) * 30 <= len(cells)


def has_form_of(cell: str, cells: list[str]) -> bool:
    """Whether it has digits, and differs from most of the cells only in those."""
    first = cells[:30]
    return _has_digit(cell) and list(map(_form, first)).count(_form(cell)) * 2 > len(first)


def _form(cell: str) -> str:
    return re.sub(r"\d[\d.,]*", "9", cell[:100])


def _has_digit(cell: str) -> bool:
    return bool(re.search(r"\d", cell))


def gaps_filled(names: list[str], row: list[str], below: list[list[str]]) -> list[int]:
    """The well-filled columns, right of the first name, that have a cell in `row` but no name."""
    first = filled_positions(names)[0]
    gaps = (n for n in filled_positions(row) if n > first and not any(names[n : n + 1]))
    return [n for n in gaps if sum(any(cells[n : n + 1]) for cells in below) * 2 > len(below)]


def filled_positions(row: Sequence[str]) -> list[int]:
    return [index for index, cell in enumerate(row) if cell]
