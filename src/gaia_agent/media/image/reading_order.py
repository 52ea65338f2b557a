"""From the boxes of text that OCR finds to a page's text, by the layout that PDFs get too."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypedDict

from gaia_agent.layout import page
from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Box
from gaia_agent.layout.prose import line_text
from gaia_agent.layout.rules import Rules


class TextBox(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float


class OcrTable(TypedDict):
    rows: list[list[str]]
    header_rows: int


OcrBlock = str | OcrTable
WriteTable = Callable[[OcrTable], str]


def arrange(boxes: Sequence[TextBox]) -> list[OcrBlock]:
    """The paragraphs and tables of an upright page."""
    pieces = [_without_margin(box) for box in boxes if box.text.strip()]
    return list(map(_content, page.arrange(pieces, Rules(), {})))


def write_blocks(blocks: Sequence[OcrBlock], write_table: WriteTable | None = None) -> str:
    """By default a table's cells are parted by ` | `, and blank ones keep their place."""
    write_table = write_table or _write_rows
    return "\n\n".join(block if isinstance(block, str) else write_table(block) for block in blocks)


def _write_rows(table: OcrTable) -> str:
    return "\n".join(" | ".join(row).strip() for row in table["rows"])


def _without_margin(box: TextBox) -> Box:
    """The detector's margin can reach across a narrow gutter."""
    margin = min(box.bottom - box.top, box.right - box.left) / 4
    return Box(
        box.left + margin, box.top, box.right - margin, box.bottom, box.text.strip(), order=-1
    )


def _content(block: Block) -> OcrBlock:
    if block.rows:
        return {"rows": block.rows, "header_rows": block.header_rows}
    return "\n".join(map(line_text, block.lines))
