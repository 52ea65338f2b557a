"""From the boxes of text that OCR finds to a page's text, by the layout that PDFs get too."""

from collections.abc import Sequence
from typing import NamedTuple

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


def arrange(boxes: Sequence[TextBox]) -> str:
    """The text of an upright page. Cells are parted by ` | `, and blank ones keep their place."""
    pieces = [_without_margin(box) for box in boxes if box.text.strip()]
    return "\n\n".join(map(_text, page.arrange(pieces, Rules(), {})))


def _without_margin(box: TextBox) -> Box:
    """The detector's margin can reach across a narrow gutter."""
    margin = min(box.bottom - box.top, box.right - box.left) / 4
    return Box(
        box.left + margin, box.top, box.right - margin, box.bottom, box.text.strip(), order=-1
    )


def _text(block: Block) -> str:
    if block.rows:
        return "\n".join(" | ".join(row).strip() for row in block.rows)
    return "\n".join(map(line_text, block.lines))
