"""Rectangles of cells, and their addresses such as `B3:F9`. Rows and columns count from 1."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from .delimited import NumberedRow

Position = tuple[int, int]  # row and column

_RANGE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,9}):\$?([A-Z]{1,3})\$?(\d{1,9})")


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        return f"{letters(self.left)}{self.top}:{letters(self.right)}{self.bottom}"

    def contains(self, other: "Area") -> bool:
        rows = self.top <= other.top and other.bottom <= self.bottom
        return rows and self.left <= other.left and other.right <= self.right

    def crop(self, rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
        """The rows that hold something inside the area, without their cells outside it."""
        for number, cells in rows:
            if number > self.bottom:
                return
            if number >= self.top and any(inside := cells[self.left - 1 : self.right]):
                yield number, inside

    def crop_merges(self, merges: Iterable["Area"]) -> list["Area"]:
        """The merged cells that start inside the area, with columns counted as in `crop`."""
        shift = self.left - 1
        return [
            Area(top, left - shift, bottom, min(right, self.right) - shift)
            for top, left, bottom, right in merges
            if self.top <= top <= self.bottom and self.left <= left <= self.right
        ]


def parse_area(address: str) -> Area | None:
    found = _RANGE.fullmatch(address.strip().upper())
    if not found:
        return None
    return Area(int(found[2]), column_number(found[1]), int(found[4]), column_number(found[3]))


def parse_areas(addresses: str) -> list[Area]:
    """From a list such as `A1:B4 D7`."""
    ranges = (
        address if ":" in address else f"{address}:{address}" for address in addresses.split()
    )
    return list(filter(None, map(parse_area, ranges)))


@cache
def letters(column: int) -> str:
    return letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column > 0 else ""


@cache
def column_number(name: str) -> int:
    return column_number(name[:-1]) * 26 + ord(name[-1].upper()) - 64 if name else 0
