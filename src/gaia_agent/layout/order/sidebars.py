"""Finds columns that are no prose, as on a slide, a poster or a CV, by how little lines up."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from gaia_agent.layout.geometry import Box, around
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.stacks import Stack, are_drawn_as_row, are_in_step, side_by_side, stacks_of

_MOST_GUTTERS = 16
_FEWEST_LINES = 7  # of a column; fewer may be a table's header
_LINE = 14  # points, by which a panel or table counts as lines

Pair = tuple[Stack, Stack]


def sidebar_splits(boxes: list[Box], rules: Rules) -> Iterator[tuple[list[Box], list[Box]]]:
    """The two sides of each gutter that no line crosses, and no row of a table."""
    stacks = stacks_of(boxes)
    pairs = list(side_by_side(stacks))
    rows = [pair for pair in pairs if are_drawn_as_row(*pair)]
    if not (gutters := _gutters(boxes, stacks, pairs, rows)):
        return
    area = around(boxes)
    wide = [r.y for r in rules.horizontal if r.overlap(area.left, area.right) > 0.9 * area.width]
    in_order = sorted(rows, key=lambda pair: pair[0].number)
    for x in gutters:
        cells = {stack for a, b in rows if a.area.x < x <= b.area.x for stack in (a, b)}
        for pair in chain(in_order, reversed(in_order)):  # the other cells of those rows
            if not cells.isdisjoint(pair):
                cells.update(pair)
        tied = {box for stack in cells for box in stack.boxes}
        crossing = {box for box in boxes if box in tied or box.left < x < box.right}
        levels = sorted([*wide, *(box.y for box in crossing)])
        stretches: dict[int, list[Box]] = defaultdict(list)
        for box in boxes:
            if box not in crossing:
                stretches[bisect(levels, box.y)].append(box)
        for stretch in stretches.values():
            left, right = [b for b in stretch if b.x < x], [b for b in stretch if b.x >= x]
            if left and right and _are_unrelated(left, right, stacks, pairs):
                yield left, right


def _gutters(
    boxes: list[Box], stacks: list[Stack], pairs: list[Pair], rows: list[Pair]
) -> list[int]:
    """Just before whatever has something to its left that is no cell of its row."""
    cells = {stack for pair in rows for stack in pair}
    edges = [
        right.area.left
        for left, right in pairs
        if not {left, right} <= cells or (left.is_text and right.is_text)
        if max(len(left.lines), len(right.lines)) > 1
    ]
    parts = [box for box in boxes if not box.text]
    areas = [*parts, *(stack.area for stack in stacks if stack not in cells)]
    for part in parts:
        edges += (max(part.left, area.left) for area in areas if _face(part, area))
    return list(dict.fromkeys(round(edge) - 1 for edge in edges))[:_MOST_GUTTERS]


def _face(box: Box, other: Box) -> bool:
    is_level = box.top < other.bottom and other.top < box.bottom
    return is_level and box.overlap(other.left, other.right) < 0


class _Side:
    """`sizes` has the lines of each of its stacks, panels and tables, by their areas."""

    def __init__(self, boxes: list[Box], stacks: list[Stack]) -> None:
        own = set(boxes)
        self.stacks = {stack for stack in stacks if not own.isdisjoint(stack.boxes)}
        self.parts = [box for box in boxes if not box.text]
        self.sizes = {part: part.height / _LINE for part in self.parts if part.order >= 0}
        self.sizes |= {stack.area: len(stack.lines) for stack in self.stacks}

    @property
    def is_wordy(self) -> bool:
        """Times and amounts belong to the text beside them."""
        return sum(not stack.has_words for stack in self.stacks) * 2 < len(self.sizes)


def _are_unrelated(
    left: list[Box], right: list[Box], stacks: list[Stack], pairs: list[Pair]
) -> bool:
    """Whether most of the smaller side's text faces something, but is not lined up with it."""
    first, second = _Side(left, stacks), _Side(right, stacks)
    smaller, larger = sorted((first, second), key=lambda side: sum(side.sizes.values()))
    if sum(larger.sizes.values()) < _FEWEST_LINES or not (first.is_wordy and second.is_wordy):
        return False
    if sum(smaller.sizes.values()) < 2:
        return False  # one line, such as a date
    if not any(_face(a, b) for a in first.sizes for b in second.sizes):
        return False  # texts and their pictures, which change sides
    across = [(a, b) for a, b in pairs if a in first.stacks and b in second.stacks]
    in_step: Counter[Box] = Counter()  # lines
    for a, b in (pair for pair in across if are_in_step(*pair)):
        in_step.update({a.area: len(b.lines), b.area: len(a.lines)})
    loose = 0.0
    for area, size in smaller.sizes.items():
        faced = [other for other in (*larger.sizes, *larger.parts) if _face(area, other)]
        parts = [other for other in faced if area in smaller.parts or other in larger.parts]
        if faced and not any(_are_lined_up(area, own) for own in parts):
            loose += max(size - 2 * in_step[area], 0)
    return loose * 2 > sum(smaller.sizes.values())


def _are_lined_up(box: Box, other: Box) -> bool:
    """As a label and its field are, or two cards of a row."""
    if max(box.height, other.height) < 3 * _LINE:
        return True
    is_label = min(box.height, other.height) < 3 * _LINE
    slack = _LINE if is_label else _LINE / 4
    return abs(box.top - other.top) < slack or abs(box.y - other.y) < slack
