"""Finds the texts that stand beside a paragraph, and must not be read between its lines."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from gaia_agent.layout.geometry import Box, Line
from gaia_agent.layout.stacks import (
    Stack,
    are_drawn_as_row,
    are_in_step,
    runs_on,
    side_by_side,
    stacks_of,
)
from gaia_agent.layout.text import is_amount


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
