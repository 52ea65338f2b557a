"""A cell's style, and the cells of a sheet that have each part of one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from gaia_agent.readers.office.colours import describe_colour
from gaia_agent.readers.office.symbols import from_sign_font
from gaia_agent.readers.sheets import addresses
from gaia_agent.readers.sheets.conditional import Colours, Position, is_same_colour
from gaia_agent.tabular.areas import letters

_FILL, _FONT = "Fill", "Font colour"
_MEANINGFUL = (_FILL, _FONT, "Struck through")  # the other labels are shown on request


@dataclass(frozen=True, eq=False)
class Style:
    """Colours are six hex digits. `marks` are words such as `Bold`."""

    fill: str = ""
    colour: str = ""
    number_format: str = ""
    marks: tuple[str, ...] = ()
    sign_font: str = ""  # such as Wingdings, which draws a tick for `ü`

    def add_signs(self, text: str) -> str:
        """The text, with what `sign_font` draws for it in brackets."""
        drawn = from_sign_font(self.sign_font, text)
        return text if drawn == text else f"{text} ({drawn})"

    @cached_property
    def labels(self) -> list[str]:
        """The style's labels for a cell with a value. An empty cell gets only `background`."""
        labels = list(self.background)
        if self.colour not in ("", "000000"):
            labels.append(f"{_FONT} {describe_colour(self.colour)}")
        labels += self.marks
        if self.number_format.lower() not in ("", "general", "@"):
            labels.append(f"Format {self.number_format}")
        return labels

    @cached_property
    def background(self) -> list[str]:
        return [f"{_FILL} {describe_colour(self.fill)}"] if self.fill else []


class StyledCells:
    """The cells that have each label, such as `Bold` or a fill."""

    def __init__(self) -> None:
        self._cells: dict[str, addresses.Cells] = defaultdict(addresses.Cells)

    def mark(self, labels: Iterable[str], row: int, column: int, last_row: int = 0) -> None:
        for label in labels:
            self._cells[label].add(row, column, last_row)

    def recolour(self, drawn: Mapping[Position, Colours], values: set[Position]) -> None:
        """Gives cells the colours that they are drawn in, where those are not their own."""
        self._replace(_FILL, {at: colours.fill for at, colours in drawn.items()}, "FFFFFF")
        fonts = {at: colours.font for at, colours in drawn.items() if at in values}
        self._replace(_FONT, fonts, "000000")

    def _replace(self, kind: str, drawn: dict[Position, str], default: str) -> None:
        changed = {at: rgb for at, rgb in drawn.items() if rgb not in ("", default)}
        for label in [label for label in self._cells if label.startswith(kind)]:
            own = label.removeprefix(f"{kind} #")[:6] if label.startswith(f"{kind} #") else ""
            for at in self._cells[label].among(drawn):
                if is_same_colour(own, drawn[at]):
                    changed.pop(at, None)
                elif at in changed:
                    self._cells[label].remove(*at)
        for (row, column), rgb in sorted(changed.items()):
            self._cells[f"{kind} {describe_colour(rgb)}"].add(row, column)

    def lines(self, *, meaningful: bool) -> list[str]:
        """The colours and strikes, or else the number formats and fonts."""
        lines = []
        for label, cells in sorted(self._cells.items()):
            if label.startswith(_MEANINGFUL) == meaningful and (blocks := cells.blocks()):
                coloured = label.startswith((_FILL, _FONT))  # questions count and compare these
                lines.append(f"{label}: {addresses.list_cells(blocks, one_by_one=coloured)}")
        return lines

    def fill_map(self, values: int, most_rows: int) -> list[str]:
        """Draws the fills as a grid when they are the content, as in a plan or a maze."""
        fills = sorted(label for label in self._cells if label.startswith("Fill #"))
        blocks = [(n, b) for n, fill in enumerate(fills, 1) for b in self._cells[fill].blocks()]
        bottom, right = (max((block[side] for _, block in blocks), default=0) for side in (2, 3))
        if not 1 < len(fills) < 20 or bottom > most_rows or right > 100:
            return []
        keys = {(y, x): str(n) for n, (top, x, end, _) in blocks for y in range(top, end + 1)}
        if len(keys) < max(2 * values, 9):
            return []
        legend = ", ".join(f"{n} = {fill.removeprefix('Fill ')}" for n, fill in enumerate(fills, 1))
        columns = range(1, right + 1)
        return [
            f"Map of fills ({legend}, . = none):",
            " ".join(["row:", *map(letters, columns)]),
            *(
                " ".join([f"{row:3}:", *(keys.get((row, x), ".") for x in columns)])
                for row in range(1, bottom + 1)
            ),
        ]
