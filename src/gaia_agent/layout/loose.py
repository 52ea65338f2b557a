"""Finds texts that only happen to stand side by side, as on a slide, a poster or a CV."""

from bisect import bisect
from collections.abc import Iterator
from itertools import chain, pairwise

from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Box, Line
from gaia_agent.layout.stacks import (
    Stack,
    are_drawn_as_row,
    are_in_step,
    runs_on,
    side_by_side,
    stacks_of,
)
from gaia_agent.layout.text import is_amount, is_right_to_left

_MOST_STRAYS = 1


def _count_lines(stacks: set[Stack]) -> int:
    return sum(len(stack.lines) for stack in stacks)


def stacks_aside(lines: list[Line]) -> list[Stack]:
    """Of each two stacks that reading line by line would mix up, the smaller."""
    boxes = [box for line in lines for box in line]
    if all(a.order <= b.order for a, b in pairwise(boxes)):  # as is usual
        return []
    places = {box: index for index, box in enumerate(boxes)}
    aside: set[Stack] = set()
    for pair in side_by_side(stacks_of(boxes)):
        if _would_mix(*pair, places):
            smaller = min(pair, key=lambda stack: (len(stack.lines), -stack.number))
            aside.update(pair if are_drawn_as_row(*pair) else [smaller])
    return sorted(aside, key=lambda stack: stack.number)


def _would_mix(left: Stack, right: Stack, places: dict[Box, int]) -> bool:
    """A date at the end of a CV's line, or a value after its label, stays on that line."""
    if not (left.has_words or right.has_words):
        return False  # the pieces of a formula
    small, large = sorted((left, right), key=lambda stack: stack.lines[0][0].height)
    if len(large.lines) == 1 and sum(map(large.area.level_with, small.boxes)) > 2:
        return True  # a large number beside its text
    breaks = [*_breaks(left, right, places), *_breaks(right, left, places)]
    if any(runs_on(*lines) for lines in breaks):
        return True
    if not breaks or _are_labels_and_values(left, right):
        return False
    are_long = min(len(left.lines), len(right.lines)) > 1
    return are_long and (are_drawn_as_row(left, right) or not are_in_step(left, right))


def _are_labels_and_values(left: Stack, right: Stack) -> bool:
    """A form or a price list may be drawn a column at a time."""
    amounts = sum(is_amount(line[-1].text) for line in right.lines)
    labels = sum(line[-1].text.endswith(":") for line in left.lines)
    return amounts * 2 > len(right.lines) or labels * 2 > len(left.lines)


def _breaks(stack: Stack, other: Stack, places: dict[Box, int]) -> Iterator[tuple[Line, Line]]:
    """The stack's pairs of lines between which one of the other's would be read."""
    others = sorted(places[line[0]] for line in other.lines)
    for above, line in pairwise(stack.lines):
        if bisect(others, places[above[-1]]) < bisect(others, places[line[0]]):
            yield above, line


def is_scattered(boxes: list[Box]) -> bool:
    """Whether few of the texts that stand side by side are lined up, as a table's cells are."""
    pairs = list(side_by_side(stacks_of(boxes)))
    stacks = {stack for pair in pairs for stack in pair}
    is_one_row = len(pairs) * 2 == len(stacks) * (len(stacks) - 1)
    if is_one_row and sum(stack.is_text for stack in stacks) * 2 >= len(stacks) > 0:
        return True  # text boxes, which are drawn just as a row's cells are
    return _count_lines(_strays(pairs)) * 2 > _count_lines(stacks)


def has_unsure_order(blocks: list[Block], regions: list[list[Box]]) -> bool:
    """Whether texts stand about as a diagram's labels do, or as a poster's sections do.

    The order of a poster is sure only if the file draws it in the same one.
    """
    strays = (_strays(list(side_by_side(stacks_of(region)))) for region in regions)
    if sum(stack.has_words for stack in chain(*strays)) > _MOST_STRAYS:
        return True
    if any(map(_has_ragged_cells, blocks)) or _has_cut_sentence(blocks):
        return True
    texts = [block for block in blocks if block.lines and len(block.text) > 10]
    ups = sum(b.area.top < a.area.top - 5 for a, b in pairwise(texts))
    against = sum(b.lines[0][0].order < a.lines[0][0].order for a, b in pairwise(texts))
    return ups > 1 and against > 1


def _has_cut_sentence(blocks: list[Block]) -> bool:
    """Whether other text comes between two lines of a sentence."""
    boxes = (box for block in blocks if not block.rows for line in block.lines for box in line)
    places = {box: index for index, box in enumerate(boxes)}
    return any(
        places[line[0]] != places[above[-1]] + 1
        and runs_on(above, line)
        and not is_right_to_left(line[0].text)
        for stack in stacks_of(places)
        for above, line in pairwise(stack.lines)
    )


def _has_ragged_cells(block: Block) -> bool:
    """Whether it looks like a table, but none was found, so that its columns are lost."""
    if not any(len(line) > 2 for line in block.lines):
        return False
    counts = [line.count(" | ") for line in block.text.split("\n")]
    return any(a != b and min(a, b) > 1 for a, b in pairwise(counts))


def _strays(pairs: list[tuple[Stack, Stack]]) -> set[Stack]:
    tied = {s for pair in pairs if are_drawn_as_row(*pair) or are_in_step(*pair) for s in pair}
    return {stack for pair in pairs for stack in pair} - tied
