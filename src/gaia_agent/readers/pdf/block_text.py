"""Writes a block of a page as Markdown, with what a reader must know about a table."""

from colorsys import rgb_to_hsv

from gaia_agent.layout.blocks import Block
from gaia_agent.layout.text import is_right_to_left
from gaia_agent.readers.pdf.content import Content
from gaia_agent.readers.pdf.graphics import Graphics
from gaia_agent.readers.pdf.text.hyphens import Spellings
from gaia_agent.readers.pdf.text.prose import clean_text
from gaia_agent.readers.tables import DocumentTables

_UNCLEAR = "(This table's layout is unclear, so a value may be in the wrong cell; use look.)"
_SCATTERED = "(This page has scattered texts, so their order may be wrong; use look.)"
_COLOURED = "(This table's cells have colours, which may mean something; use look.)"
_FEWEST_COLOURS = 3  # a header and stripes take two


def block_text(block: Block, content: Content, tables: DocumentTables, page: int) -> str:
    lines = [_SCATTERED] if block.is_scattered else []
    if not block.rows:
        return "\n".join([*lines, block.text])
    if block.continued_from:
        header = ", under its header" if block.header_rows else ""
        lines.append(f"[table continued from page {block.continued_from}{header}]")
    if block.is_unclear:
        lines.append(_UNCLEAR)
    if _count_colours(block, content.graphics) >= _FEWEST_COLOURS:
        lines.append(_COLOURED)
    step = -1 if is_right_to_left("".join(block.rows[0])) else 1
    spellings, line_end = Spellings([content.text]), "" if tables.plain else "\n"
    rows = [[clean_text(cell, spellings, line_end) for cell in row[::step]] for row in block.rows]
    text = tables.add(
        rows, f"page {page}", header_rows=block.header_rows, continues=bool(block.continued_from)
    )
    return "\n".join([*lines, text])


def _count_colours(table: Block, graphics: Graphics) -> int:
    """Lighter and darker shades of one hue count once."""
    cells = (s for s in graphics.shapes if s.filled and not s.slanted and table.area.holds(s.box))
    fills = {tuple(cell.fill) for cell in cells}
    return len(
        {round(rgb_to_hsv(*fill)[0] * 12) % 12 for fill in fills if max(fill) - min(fill) > 25}
    )
