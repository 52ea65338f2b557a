"""Tells when texts have no sure order, as on a diagram or a poster."""

from itertools import chain, pairwise

from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Box
from gaia_agent.layout.stacks import (
    Stack,
    are_drawn_as_row,
    are_in_step,
    runs_on,
    side_by_side,
    stacks_of,
)
from gaia_agent.layout.text import is_right_to_left

_MOST_STRAYS = 1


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


def _count_lines(stacks: set[Stack]) -> int:
    return sum(len(stack.lines) for stack in stacks)
