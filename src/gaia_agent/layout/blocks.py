"""The paragraphs, tables and figures that a page is made of."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gaia_agent.layout.geometry import Box, Line, Span


@dataclass(eq=False)
class Block:
    """A table has `rows` and `columns`.

    Its first `header_rows` rows name the columns; it may have none. A merged cell is repeated.
    Ruled tables and figures have no `lines`.
    """

    area: Box
    text: str = ""
    lines: list[Line] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    columns: list[Span] = field(default_factory=list)
    header_rows: int = 0
    is_unclear: bool = False  # whether cells may well be in the wrong place
    is_scattered: bool = False  # whether it begins texts that have no sure order
    continued_from: int = 0  # the page on which the table began, if that is an earlier one


def with_asides(blocks: list[Block], asides: Iterable[tuple[Box, list[Block]]]) -> list[Block]:
    """Puts each area's blocks before the text to its right, or after the text to its left."""
    places = {block: (index, 1) for index, block in enumerate(blocks)}
    for area, own in asides:
        places |= dict.fromkeys(own, (_count_before(area, blocks), 0))
    return sorted(places, key=places.__getitem__)


def _count_before(area: Box, blocks: list[Block]) -> int:
    for index, block in enumerate(blocks):
        level = [line for line in block.lines if area.top < line[0].y < area.bottom]
        if level and area.x < level[0][0].left:
            return index
        if not level and block.area.top > area.top:
            return index
    return len(blocks)
