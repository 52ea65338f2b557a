"""Finds the cells that span several rows or columns of a table that has few rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice, pairwise, takewhile
from statistics import median

from gaia_agent.layout.geometry import Box, Line, Span, around, phrase_of
from gaia_agent.layout.tables.columns import place_in_columns
from gaia_agent.layout.text import is_amount


@dataclass(slots=True, eq=False)
class Spanning(Box):
    """It stands in the first of its rows."""

    reach: float = 0  # the bottom of the last


def lift_spanning_cells(lines: list[Line]) -> list[Line]:
    """Such a cell is drawn with its first row, but is centred on all of them.

    Gives the lines with those cells moved up, or nothing if there are none.
    """
    drawn = sorted(chain(*lines), key=lambda box: box.order)
    if not drawn or drawn[0].order < 0:
        return []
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
    first, end = texts[-1][0], len(drawn) - len(texts[-1])
    for text in reversed(texts[:-1]):
        steps_up = first.left > text[0].right and text[-1].y - first.y > first.height / 3
        later = (box for box in islice(drawn, end, None) if box not in lifted)
        if steps_up and (cell := _spanning_cell(text, later)):
            cells.append(cell)
            lifted.update(text)
            number[cell] = number[first]
        else:
            first = text[0]
        end -= len(text)
    if not cells:
        return []
    rows: list[Line] = [[] for _ in lines]
    for box in sorted(drawn + cells, key=lambda box: box.left):
        if box not in lifted:
            rows[number[box]].append(box)
    return list(filter(None, rows))


def has_shared_amount(lines: list[Line], columns: list[Span]) -> bool:
    """Whether an amount is centred on two columns. In either, or in both, it would mislead."""
    rows = [place_in_columns(line, columns) for line in lines if len(line) < len(columns)]
    full = [line for line in lines if len(line) == len(columns)]
    for n in range(1, len(columns) - 1) if len(full) > 1 else ():
        left, right = (median(line[at].x for line in full) for at in (n, n + 1))
        alone = (own[0] for row in rows if len(own := row[n] + row[n + 1]) == 1)
        if any(
            is_amount(b.text) and abs(2 * b.x - left - right) < (right - left) / 4 for b in alone
        ):
            return True
    return False


def spread_labels(groups: list[list[list[str]]]) -> None:
    """Where rules part the rows into groups, a label in the middle of each belongs to all of it."""
    tall = [rows for rows in groups if len(rows) > 2]
    labels = list(map(_group_label, tall))
    if len(groups) > 1 and all(labels) and any(not rows[0][0] or not rows[-1][0] for rows in tall):
        for rows, label in zip(tall, labels, strict=True):
            for row in rows:
                row[0] = label


def _group_label(rows: list[list[str]]) -> str:
    """The one text in the first column, if it is about centred on rows that all have values."""
    filled = [n for n, row in enumerate(rows) if row[0]]
    if not filled or filled[-1] - filled[0] >= len(filled):
        return ""
    above, below = filled[0], len(rows) - 1 - filled[-1]
    lines = list(dict.fromkeys(rows[n][0] for n in filled))
    is_one_text = len(lines) == 1 or (above and below and len(lines) < 4)
    is_centred = abs(above - below) < 2 and all(any(row[1:]) for row in rows)
    return " ".join(lines) if is_one_text and is_centred else ""


def _spanning_cell(text: Line, later: Iterable[Box]) -> Spanning | None:
    """`later` is what is drawn next, which must leave the cell's column empty."""
    whole = phrase_of(text)
    rows: list[list[Box]] = []
    for box in takewhile(lambda box: box.overlap(whole.left, whole.right) < 0, later):
        if not rows or (box.right < rows[-1][-1].left and box.y > max(b.bottom for b in rows[-1])):
            if rows and rows[-1][0].y > 2 * whole.y - rows[0][0].y:
                break
            rows.append([])
        rows[-1].append(box)
    first = rows[0][0] if rows else whole
    rows = list(
        takewhile(lambda row: any(b.overlap(first.left, first.right) > 0 for b in row), rows)
    )
    areas = [around(list(chain(*rows[:count]))) for count in range(2, len(rows) + 1)]
    if not (area := min(areas, key=lambda area: abs(area.y - whole.y), default=None)):
        return None
    is_short = len(text) == 1 or (whole.left < area.left and whole.height < 0.7 * area.height)
    if not is_short or abs(area.y - whole.y) > 0.5 * text[0].height:
        return None
    edges = whole.left, first.top, whole.right, first.bottom
    return Spanning(*edges, whole.text, whole.order, reach=area.bottom)
