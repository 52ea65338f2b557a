"""A sheet's formulas: which are copies of one another, and which have no result."""

from collections.abc import Iterator, Mapping

from gaia_agent.readers.sheets import addresses
from gaia_agent.tabular.areas import letters

Position = tuple[int, int]  # row, column


class Formulas:
    """`computed` has LibreOffice's results, for a sheet that was saved without its own."""

    def __init__(self, computed: Mapping[Position, str]) -> None:
        self.count = self.uncomputed = 0
        self.originals: dict[Position, str] = {}
        self._computed = computed
        self._first: dict[str, Position] = {}  # by the formula's relative form
        self._copies: dict[Position, addresses.Cells] = {}

    def add(self, row: int, column: int, formula: str, stored: str, *, computed: bool) -> str:
        """The text of the cell's result."""
        self.count += 1
        first = self._first.setdefault(addresses.relative(formula, row, column), (row, column))
        if first == (row, column):
            self.originals[first] = formula
        else:
            self._copies.setdefault(first, addresses.Cells()).add(row, column)
        if computed:
            return stored
        if (row, column) in self._computed:
            return self._computed[row, column]
        self.uncomputed += 1
        return f"{stored} [not computed]".lstrip()

    def copies(self) -> Iterator[str]:
        for (row, column), cells in self._copies.items():
            where = addresses.list_cells(cells.blocks(), one_by_one=False)
            yield f"Formula of {letters(column)}{row} copied to: {where}"
