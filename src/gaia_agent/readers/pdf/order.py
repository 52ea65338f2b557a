"""Reading order: column by column where the page has columns, else top to bottom."""

import itertools
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator

from gaia_agent.readers.pdf.bidi import is_right_to_left
from gaia_agent.readers.pdf.blocks import Block
from gaia_agent.readers.pdf.geometry import Box, phrases, rows_of
from gaia_agent.readers.pdf.tables import aligned
from gaia_agent.readers.pdf.tables.ruled import take_tables


def page_blocks(words: list[Box], rules: list[Box], figures: list[Box]) -> list[Block]:
    tables, words = take_tables(words, rules)
    pieces = phrases(words)
    footer = _page_number(pieces)
    pieces = [piece for piece in pieces if piece not in footer]
    # A figure that text flows around, or lies on, would cut a sentence in two.
    floating = [f for f in figures if any(f.top < piece.y < f.bottom for piece in pieces)]
    finished = {table.area: table for table in tables}  # they take their place among the lines
    finished |= {box: Block(box, box.text) for box in figures if box not in floating}
    blocks: list[Block] = []
    for region in _regions([*(piece for piece in pieces if piece.upright), *finished]):
        own = sorted((box for box in region if box in finished), key=lambda box: (box.y, box.x))
        levels = [box.y for box in own]
        between: list[list[Box]] = [[] for _ in range(len(own) + 1)]
        for box in region:
            if box not in finished:
                between[bisect(levels, box.y)].append(box)
        for lines, area in itertools.zip_longest(between, own):
            blocks += [
                *aligned.blocks_of(rows_of(lines or [])),
                *([finished[area]] if area else []),
            ]
    aside = [*(piece for piece in pieces if not piece.upright), *floating, *footer]
    return [*blocks, *(Block(piece, piece.text) for piece in aside)]


def _page_number(pieces: list[Box]) -> list[Box]:
    """A number alone at the foot, which would else fall between two columns."""
    *above, last = sorted(pieces, key=lambda piece: piece.y)[-2:] or [Box(0, 0, 0, 0)]
    return (
        [last] if above and last.text.isdigit() and last.top > above[0].bottom + last.height else []
    )


def _regions(boxes: list[Box]) -> Iterator[list[Box]]:
    splits = [split for x in _gutters(boxes) for split in _splits(boxes, x)]
    if not splits:
        yield boxes
        return
    left, right = max(splits, key=lambda split: (sum(map(len, split)), -_switches(*split)))
    if is_right_to_left("".join(box.text for box in right)):
        left, right = right, left
    taken = {*left, *right}
    top = min(box.y for box in taken)
    above = [box for box in boxes if box not in taken and box.y < top]
    below = [box for box in boxes if box not in taken and box.y >= top]
    for region in filter(None, (above, left, right, below)):
        yield from _regions(region)


def _is_prose(box: Box) -> bool:
    wide = bool(box.words) and box.width > 8 * box.height
    return wide and (box.text.count(" ") > 2 or not box.text.isascii())


def _gutters(boxes: list[Box]) -> list[float]:
    """Where a column could start: a left edge that lines share, with prose beside it."""
    ends = [box.right for box in boxes if _is_prose(box)]
    first_end = min(ends, default=float("inf"))
    edges = Counter(round(box.left) for box in boxes if box.left > first_end)
    return [x - 2 for x, count in edges.most_common(8) if count > 1]


def _splits(boxes: list[Box], x: float) -> Iterator[tuple[list[Box], list[Box]]]:
    """The two sides of `x`, for each stretch in which nothing crosses it."""
    crossings = sorted(box.y for box in boxes if box.left < x < box.right)
    stretches: dict[int, list[Box]] = defaultdict(list)
    for box in boxes:
        if not box.left < x < box.right:
            stretches[bisect(crossings, box.y)].append(box)
    for stretch in stretches.values():
        left, right = [b for b in stretch if b.x < x], [b for b in stretch if b.x >= x]
        if len(left) > 1 and len(right) > 1 and _are_columns(left, right):
            yield left, right


def _switches(left: list[Box], right: list[Box]) -> int:
    """How often the file's own order changes sides."""
    sides = [
        (b.order, side) for side, boxes in enumerate((left, right)) for b in boxes if b.order >= 0
    ]
    return sum(a[1] != b[1] for a, b in itertools.pairwise(sorted(sides)))


def _are_columns(left: list[Box], right: list[Box]) -> bool:
    """Whether these are columns of prose, and not a table's, which are read across."""
    prose = [[box for box in side if _is_prose(box)] for side in (left, right)]
    if _switches(left, right) <= max(1, min(len(left), len(right)) // 4):
        levels = {round(box.bottom) for box in left}
        in_step = sum(round(box.bottom) in levels for box in right) > 0.8 * len(right)
        return min(map(len, prose)) > 1 or (not in_step and max(map(len, prose)) > 2)
    # Drawn across the page: only sentences that run on down each side make it columns.
    return all(
        len(lines) > max(2, 0.7 * len(side))
        and sum(line.text[0].islower() for line in lines) > 0.55 * len(lines)
        for lines, side in zip(prose, (left, right), strict=True)
    )
