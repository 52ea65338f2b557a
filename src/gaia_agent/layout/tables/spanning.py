"""Finds the cells that span several rows of a table that has few rules."""

from dataclasses import dataclass
from itertools import chain, pairwise, takewhile

from gaia_agent.layout.geometry import Box, Line, phrase_of, rows_of


@dataclass(slots=True, eq=False)
class Spanning(Box):
    """It stands in the first of its rows."""

    reach: float = 0  # a level just below the last


def lift_spanning_cells(lines: list[Line]) -> list[Line]:
    """Such a cell is drawn with its first row, but is centred on all of them."""
    drawn = sorted(chain(*lines), key=lambda box: box.order)
    if not drawn or drawn[0].order < 0:
        return lines
    texts = [[drawn[0]]]  # each with its wrapped lines
    for above, box in pairwise(drawn):
        is_under = above.overlap(box.left, box.right) > 0 and box.y > above.y
        if is_under and box.top - above.bottom < box.height / 2:
            texts[-1].append(box)
        else:
            texts.append([box])
    number = {box: n for n, line in enumerate(lines) for box in line}
    cells: list[Box] = []
    lifted: set[Box] = set()
    first = texts[-1][0]
    for text in reversed(texts[:-1]):
        if cell := _spanning_cell(text, first, drawn, lifted):
            cells.append(cell)
            lifted.update(text)
            number[cell] = number[first]
        else:
            first = text[0]
    if not cells:
        return lines
    rows: list[Line] = [[] for _ in lines]
    for box in sorted(drawn + cells, key=lambda box: box.left):
        if box not in lifted:
            rows[number[box]].append(box)
    return list(filter(None, rows))


def _spanning_cell(text: Line, first: Box, drawn: list[Box], lifted: set[Box]) -> Spanning | None:
    """`first` is the next cell that is drawn, and so is in the first of the rows."""
    if first.left < text[0].right or text[-1].y - first.y < first.height / 3:
        return None
    whole, slack = phrase_of(text), 0.6 * first.height
    reach = 2 * whole.y - first.y + slack
    later = takewhile(lambda box: first.top < box.y < reach, drawn[drawn.index(first) :])
    others = [box for box in later if box not in lifted]
    rows = rows_of(others)
    if len(rows) <= len(text) or rows[-1][0].y < reach - 2 * slack or len(rows[-1]) < 2:
        return None
    is_drawn_by_rows = list(chain(*rows)) == others
    if not is_drawn_by_rows or any(box.overlap(whole.left, whole.right) > 0 for box in others):
        return None
    return Spanning(
        whole.left, first.top, whole.right, first.bottom, whole.text, whole.order, reach=reach
    )
