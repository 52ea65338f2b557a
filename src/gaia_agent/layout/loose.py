"""Finds texts that only happen to stand side by side, as on a slide, a poster or a CV."""

from bisect import bisect
from collections import defaultdict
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

_MOST_GUTTERS = 12
_FEWEST_LINES = 7  # of a column; fewer may be a table's header

Split = tuple[list[Box], list[Box]]


def loose_splits(boxes: list[Box]) -> Iterator[Split]:
    """The two sides of each gutter that no line crosses, and no row of a table."""
    stacks = stacks_of(boxes)
    if all(len(stack.lines) == 1 for stack in stacks):
        return
    pairs = list(side_by_side(stacks))
    rows = [pair for pair in pairs if are_drawn_as_row(*pair)]
    cells = {stack for pair in rows for stack in pair}
    apart = [
        (left, right)
        for left, right in pairs
        if max(len(left.lines), len(right.lines)) > 1
        if not {left, right} <= cells or (left.is_text and right.is_text)
    ]
    gutters = dict.fromkeys(round(right.area.left) - 1 for _, right in apart)
    for x in list(gutters)[:_MOST_GUTTERS]:
        across = [(a, b) for a, b in pairs if a.area.x < x <= b.area.x]
        crossings = [box.y for box in boxes if box.left < x < box.right]
        for stretch in _stretches(boxes, x, crossings):
            own = set(stretch)
            ties = [(a, b) for a, b in rows if a.area.x < x <= b.area.x and b.lines[0][0] in own]
            tied = {box for pair in ties for stack in pair for box in stack.boxes}
            rest = [box for box in stretch if box not in tied]
            for part in _stretches(rest, x, [box.y for box in tied]):
                if _are_unrelated(across, set(part)):
                    yield [b for b in part if b.x < x], [b for b in part if b.x >= x]


def _stretches(boxes: list[Box], x: float, crossings: list[float]) -> list[list[Box]]:
    """The boxes on both sides of `x`, from each level at which something crosses it to the next."""
    crossings = sorted(crossings)
    stretches: dict[int, list[Box]] = defaultdict(list)
    for box in boxes:
        if not box.left < x < box.right:
            stretches[bisect(crossings, box.y)].append(box)
    return [own for own in stretches.values() if len({box.x < x for box in own}) == 2]


def _are_unrelated(across: list[tuple[Stack, Stack]], part: set[Box]) -> bool:
    """Whether, of the stacks in the part that face each other, most are out of step."""
    facing = [pair for pair in across if not any(part.isdisjoint(stack.boxes) for stack in pair)]
    if not facing:
        return False
    in_step = {stack for pair in facing if are_in_step(*pair) for stack in pair}
    sides = [set(side) for side in zip(*facing, strict=True)]
    if max(map(_count_lines, sides)) < _FEWEST_LINES:
        return False
    if any(sum(stack.has_words for stack in side) * 2 <= len(side) for side in sides):
        return False  # times or amounts, which belong to the text beside them
    smaller = min(sides, key=_count_lines)
    return _count_lines(smaller & in_step) * 2 < _count_lines(smaller)


def _count_lines(stacks: set[Stack]) -> int:
    return sum(len(stack.lines) for stack in stacks)


def stacks_aside(lines: list[Line]) -> list[Stack]:
    """Of each two stacks that reading line by line would mix up, the smaller."""
    boxes = [box for line in lines for box in line]
    if all(a.order <= b.order for a, b in pairwise(boxes)):  # as is usual
        return []
    places = {box: index for index, box in enumerate(boxes)}
    aside = {
        min(pair, key=lambda stack: (len(stack.lines), -stack.number))
        for pair in side_by_side(stacks_of(boxes))
        if _would_mix(*pair, places)
    }
    return sorted(aside, key=lambda stack: stack.number)


def _would_mix(left: Stack, right: Stack, places: dict[Box, int]) -> bool:
    """A date at the end of a CV's line, or a value after its label, stays on that line."""
    if not (left.has_words or right.has_words):
        return False  # the pieces of a formula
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


def count_strays(boxes: list[Box]) -> int:
    """How many texts stand beside others at no fixed place, as a diagram's labels do."""
    return sum(stack.has_words for stack in _strays(list(side_by_side(stacks_of(boxes)))))


def _strays(pairs: list[tuple[Stack, Stack]]) -> set[Stack]:
    tied = {s for pair in pairs if are_drawn_as_row(*pair) or are_in_step(*pair) for s in pair}
    return {stack for pair in pairs for stack in pair} - tied
