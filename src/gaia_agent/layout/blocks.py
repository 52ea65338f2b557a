"""The paragraphs, tables and figures that a page is made of."""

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
    continued_from: int = 0  # the page on which the table began, if that is an earlier one
