"""Cell addresses. Rows and columns count from 1."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable

from gaia_agent.tabular.areas import column_number, letters

CellRange = tuple[int, int, int, int]  # top, left, bottom, right

_MAX_LISTED = 60  # up to this many cells are named one by one
_REFERENCE = re.compile(
    r""""[^"]*"|'[^']*'|\[[^]]*]?|(?<![\w.])(\$?)([A-Z]{1,3})(\$?)(\d+)(?![\w(!])"""
    r"|(?<![\w.$])(\$?)([A-Z]{1,3}):(\$?)([A-Z]{1,3})(?![\w(!$])"
)


class Cells:
    """A set of cells, added from top to bottom and kept as runs."""

    def __init__(self) -> None:
        self._ends: dict[int, list[int]] = defaultdict(list)  # each run's first and last row

    def add(self, row: int, column: int, last_row: int = 0) -> None:
        ends = self._ends[column]
        if ends and ends[-1] == row - 1:
            ends[-1] = last_row or row
        else:
            ends += (row, last_row or row)

    def among(self, cells: Container[tuple[int, int]]) -> list[tuple[int, int]]:
        """Those of its cells that are in `cells`, each a row and a column."""
        own = ((y, x) for top, x, bottom, _ in self.blocks() for y in range(top, bottom + 1))
        return [cell for cell in own if cell in cells]

    def remove(self, row: int, column: int) -> None:
        ends = self._ends[column]
        for index in range(0, len(ends), 2):
            first, last = ends[index : index + 2]
            if first <= row <= last:
                rest = [(first, row - 1), (row + 1, last)]
                ends[index : index + 2] = [end for run in rest if run[0] <= run[1] for end in run]
                return

    def blocks(self) -> list[CellRange]:
        return [
            (top, column, bottom, column)
            for column, ends in self._ends.items()
            for top, bottom in zip(ends[::2], ends[1::2], strict=True)
        ]


def span(top: int, left: int, bottom: int, right: int) -> str:
    first, last = f"{letters(left)}{top}", f"{letters(right)}{bottom}"
    return first if first == last else f"{first}:{last}"


def list_cells(blocks: Iterable[CellRange], *, one_by_one: bool = True) -> str:
    """Lists the cells: a few by address, many as ranges."""
    joined: list[CellRange] = []
    for top, left, bottom, right in sorted(blocks, key=lambda b: (b[0], b[2], b[1])):
        if joined and joined[-1][::2] == (top, bottom) and joined[-1][3] == left - 1:
            left = joined.pop()[1]
        joined.append((top, left, bottom, right))
    if not one_by_one or sum((b - t + 1) * (r - c + 1) for t, c, b, r in joined) > _MAX_LISTED:
        return ", ".join(span(*block) for block in joined)
    cells = ((y, x) for t, c, b, r in joined for y in range(t, b + 1) for x in range(c, r + 1))
    return ", ".join(f"{letters(column)}{row}" for row, column in sorted(cells))


def runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    for number in sorted(numbers):
        found.append((found.pop()[0] if found and found[-1][1] >= number - 1 else number, number))
    return found


def relative(formula: str, row: int, column: int) -> str:
    """The formula with its relative references as distances, which is the same for its copies."""
    return _rewrite_references(formula, lambda n: f"[{n - row}]", lambda n: f"[{n - column}]")


def shift_formula(formula: str, down: int, across: int) -> str:
    """Moves a formula's relative references, as copying it to another cell does."""
    return _rewrite_references(formula, lambda n: str(n + down), lambda n: letters(n + across))


def _rewrite_references(
    formula: str, row: Callable[[int], str], column: Callable[[int], str]
) -> str:
    """Rewrites each row and column of a reference, by its number, unless `$` fixes it."""

    def across(fixed: str, name: str) -> str:
        return fixed + name if fixed else column(column_number(name))

    def reference(m: re.Match[str]) -> str:
        if m[2]:
            return across(m[1], m[2]) + (f"${m[4]}" if m[3] else row(int(m[4])))
        return f"{across(m[5], m[6])}:{across(m[7], m[8])}" if m[6] else m[0]

    return _REFERENCE.sub(reference, formula)
