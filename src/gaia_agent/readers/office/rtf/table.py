"""A table in RTF, which has no columns: each row says where its own cells end."""

from dataclasses import dataclass, field

from gaia_agent.readers.tables import DocumentTables

WORDS = ("trowd", "cellx", "clvmrg", "clmrg")
_NEAR = 60  # twips within which two edges are one


@dataclass
class RtfTable:
    cells: list[str] = field(default_factory=list)  # of the row that is open
    _layout: list[tuple[int, str]] = field(default_factory=list)  # right edges, and merges
    _merge: str = ""
    _rows: list[tuple[list[str], list[tuple[int, str]]]] = field(default_factory=list)

    def define(self, word: str, number: int) -> None:
        """Takes one of `WORDS`."""
        if word == "trowd":
            self._layout = []
        elif word == "cellx":
            self._layout.append((number, self._merge))
        self._merge = word if word.endswith("mrg") else ""

    def end_row(self) -> None:
        if self.cells:
            self._rows.append((self.cells, self._layout))
        self.cells = []

    def take(self, tables: DocumentTables) -> str:
        """The finished rows as Markdown, which are then forgotten."""
        rows, self._rows = self._rows, []
        widest = max((layout for _, layout in rows), key=len, default=[])
        grid: list[list[str]] = []
        for cells, layout in rows:
            row: list[str] = []
            for text, (edge, merge) in zip(cells, layout, strict=False):
                if not text and merge == "clvmrg" and grid:
                    text = "".join(grid[-1][len(row) : len(row) + 1])
                elif not text and merge == "clmrg" and row:
                    text = row[-1]
                end = sum(other <= edge + _NEAR for other, _ in widest)
                across = end - len(row) if len(layout) < len(widest) else 1
                row += [text, *["" if len(text) > 80 or len(cells) == 1 else text] * (across - 1)]
            grid.append(row + cells[len(layout) :])
        return tables.add(grid) if grid else ""
