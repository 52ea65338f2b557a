"""From the boxes of text that OCR finds to a page's text, by the layout that PDFs get too."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypedDict

from gaia_agent.layout import page
from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Box, Line
from gaia_agent.layout.prose import line_text
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.text import HYPHEN, count_words, is_amount

DOUBT_START = "(OCR is unsure "
UNSURE = f"{DOUBT_START}here: words or their order may be wrong; use look.)"

_CONFIDENT = 0.9  # clean print is nearly always above this, and handwriting often below
_MOST_UNSURE = 1 / 15  # of a page's lines, or of its words
_MOST_NAMED = 8  # doubtful words
_MOST_RUNNING_LINES = 2  # a page's header and its footer
_PARAGRAPH = 15  # words
_LEAST_FILLED = 0.6  # of a table's cells; with fewer, a value may well be in the wrong row


class TextBox(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float
    confidence: float = 1
    doubtful: Sequence[str] = ()  # its words that have a letter in doubt


class OcrTable(TypedDict):
    rows: list[list[str]]
    header_rows: int


OcrBlock = str | OcrTable
WriteTable = Callable[[OcrTable], str]


def arrange(
    boxes: Sequence[TextBox], figures: Sequence[TextBox] = (), illegible: int = 0
) -> list[OcrBlock]:
    """The paragraphs and tables of an upright page, after `UNSURE` if they are in doubt.

    A figure's text is its mark, which the words in it follow. `illegible` counts the lost lines.
    """
    pieces = [_without_margin(box) for box in boxes if box.text.strip()]
    areas = [Box(own.left, own.top, own.right, own.bottom, own.text, -1) for own in figures]
    finished: page.Finished = {}
    for area in sorted(areas, key=lambda area: area.width * area.height):
        inside = [piece for piece in pieces if area.holds(piece)]
        pieces = [piece for piece in pieces if not area.holds(piece)]
        finished[area] = [Block(area, area.text), *page.arrange(inside, Rules(), {})]
    blocks = page.arrange(pieces, Rules(), finished)
    is_unsure = _has_unsure_words(boxes, illegible) or _has_unsure_order(blocks)
    missed = [f"[{illegible} more line(s) could not be made out]"] if illegible else []
    return [*([UNSURE] if is_unsure else []), *map(_content, blocks), *missed, *_doubts(boxes)]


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


def _doubts(boxes: Sequence[TextBox]) -> list[str]:
    """Numbers come first, as their context cannot mend them."""
    words = dict.fromkeys(word for box in boxes for word in box.doubtful)
    named = sorted(words, key=lambda word: not any(map(str.isdigit, word)))[:_MOST_NAMED]
    more = f" and {len(words) - len(named)} more" if len(words) > len(named) else ""
    return [f"{DOUBT_START}of {', '.join(named)}{more}; use look.)"] if named else []


def _has_unsure_words(boxes: Sequence[TextBox], illegible: int) -> bool:
    doubtful = sum(len(box.doubtful) for box in boxes)
    if doubtful > max(1, _MOST_UNSURE * sum(len(box.text.split()) for box in boxes)):
        return True
    unsure = illegible + sum(box.confidence < _CONFIDENT for box in boxes)
    return bool(boxes) and unsure > max(1, _MOST_UNSURE * (len(boxes) + illegible))


def _has_unsure_order(blocks: list[Block]) -> bool:
    """Whether many texts form neither lines of prose nor a regular table."""
    if any(block.is_scattered or block.is_unclear or _is_sparse(block) for block in blocks):
        return True
    if any(map(_has_paragraphs, blocks)):
        return True
    lines = [line for block in blocks if not block.rows for line in block.lines]
    if sum(map(_is_beside_prose, lines)) > _MOST_RUNNING_LINES:
        return True
    return sum(map(_is_out_of_step, lines)) > max(1, _MOST_UNSURE * len(lines))


def _is_sparse(block: Block) -> bool:
    cells = [cell for row in block.rows[block.header_rows :] for cell in row]
    return sum(map(bool, cells)) < _LEAST_FILLED * len(cells)


def _has_paragraphs(block: Block) -> bool:
    """Without its rules, such a table cannot be told from two columns of text."""
    rows = [row for row in block.rows if any(count_words(cell) > _PARAGRAPH for cell in row)]
    return len(rows) * 3 > len(block.rows)


def _is_beside_prose(line: Line) -> bool:
    """Whether it joins a line of prose to words that stand far off, as another column's do."""
    return any(
        b.left - a.right > 2 * a.height
        and max(count_words(a.text), count_words(b.text)) > 5
        and min(count_words(a.text), count_words(b.text)) > 0
        for a, b in pairwise(line)
    )


def _is_out_of_step(line: Line) -> bool:
    """Whether its texts only happen to be at about one level."""
    return any(abs(a.y - b.y) > min(a.height, b.height) / 4 for a, b in pairwise(line))


def _is_regular(table: Block) -> bool:
    """A dense grid of numbers is a table even where some of its cells are unclear."""
    if not table.is_unclear:
        return True
    cells = [cell for row in table.rows for cell in row if cell]
    is_numeric = sum(map(is_amount, cells)) * 2 > len(cells)
    return is_numeric and len(table.columns) > 3 and not _is_sparse(table)


def _content(block: Block) -> OcrBlock:
    if not block.rows:
        return "\n".join(map(line_text, block.lines)) or block.text
    if not _is_regular(block):
        return "\n".join(" | ".join(box.text for box in line) for line in block.lines)
    rows = [[cell.replace(HYPHEN, "-") for cell in row] for row in block.rows]
    return {"rows": rows, "header_rows": block.header_rows}
