"""Stacks: lines that a file draws one after the other, each just below the last.

A stack is a paragraph, a text box, a label or a table's cell. Two that stand side by side are
either cells of one row, or have nothing to do with each other and must not be mixed.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from gaia_agent.layout.geometry import Box, Line
from gaia_agent.layout.text import HYPHEN, LIST_MARKER, count_words, is_unfinished, is_wordy

_WORD = re.compile(r"[^\W\d_]{4}|[\u2e80-\ud7ff]")
_LINE_GAP = 1.0  # heights of a line


@dataclass(eq=False)
class Stack:
    lines: list[Line]
    area: Box
    number: int  # its place in the file's order

    @property
    def boxes(self) -> list[Box]:
        return [box for line in self.lines for box in line]

    @property
    def has_words(self) -> bool:
        return any(_WORD.search(box.text) for box in self.boxes)

    @property
    def is_text(self) -> bool:
        """Whether it has running sentences or a list's items, as a column of cells has not."""
        starts = [line[0].text.split()[0] for line in self.lines]
        items = sum(
            bool(LIST_MARKER.fullmatch(start)) and (len(line) > 1 or line[0].text != start)
            for start, line in zip(starts, self.lines, strict=True)
        )
        running = sum(map(runs_on, self.lines, self.lines[1:]))
        return items > 1 or running * 3 >= max(len(self.lines), 2)


def stacks_of(boxes: Iterable[Box]) -> list[Stack]:
    """In the file's order. Pictures, and text whose order is unknown, are in none."""
    stacks: list[Stack] = []
    drawn = (box for box in boxes if box.text and box.order >= 0)
    for box in sorted(drawn, key=lambda box: (box.order, box.left)):
        if stacks and _goes_on_line(stacks[-1].lines, box):
            stacks[-1].lines[-1].append(box)
        elif stacks and _starts_next_line(stacks[-1].lines[-1], box):
            stacks[-1].lines.append([box])
        else:
            stacks.append(Stack([[box]], Box(*box.edges), len(stacks)))
            continue
        area = stacks[-1].area
        area.left, area.right = min(area.left, box.left), max(area.right, box.right)
        area.top, area.bottom = min(area.top, box.top), max(area.bottom, box.bottom)
    return stacks


def _goes_on_line(lines: list[Line], box: Box) -> bool:
    line, last = lines[-1], lines[-1][-1]
    if box.top > last.bottom or box.bottom < last.top:
        return False
    gap = -box.overlap(last.left, last.right)
    if gap < 0 and box.y - last.y > last.height / 2:
        return False
    is_item = len(line) == 1 and bool(LIST_MARKER.fullmatch(last.text))
    is_justified = len(lines) > 1 and box.right < lines[-2][-1].right + 1 and box.text[0].islower()
    return gap < (3 if is_item or is_justified else 0.75) * max(box.height, last.height)


def _starts_next_line(line: Line, box: Box) -> bool:
    last = line[-1]
    gap = (box.top - last.bottom) / max(box.height, last.height, 1)
    is_below = box.y > last.y and gap < _LINE_GAP
    return is_below and box.overlap(line[0].left - 2 * last.height, last.right) > 0


def runs_on(above: Line, line: Line) -> bool:
    """Whether a sentence goes on from one line to the next."""
    end = " ".join(box.text for box in above)
    if end.endswith(HYPHEN):
        return True
    if count_words(end) < 2 or not _WORD.search(end) or end[-1] in ".:。：":
        return False
    # Chinese and Japanese have no capitals, but their lines are equally long until the last.
    is_full = end[-1] >= "\u2e80" and len(end) > 9 and above[-1].right > line[-1].right - 2
    return is_full or is_unfinished(end) or line[0].text[0].islower()


def side_by_side(stacks: list[Stack]) -> Iterator[tuple[Stack, Stack]]:
    """Each pair that shares some height, the left one first."""
    reaching: list[Stack] = []
    for stack in sorted(stacks, key=lambda stack: stack.area.top):
        start = stack.area.top + stack.lines[0][0].height / 4
        reaching = [other for other in reaching if other.area.bottom > start]
        for other in reaching:
            yield (other, stack) if other.area.x < stack.area.x else (stack, other)
        reaching.append(stack)


def are_drawn_as_row(left: Stack, right: Stack) -> bool:
    """Whether the file goes straight from one to the other, as from a cell to the next."""
    if abs(right.number - left.number) != 1:
        return False
    slack = 0.35 * max(left.lines[0][0].height, right.lines[0][0].height)
    first, second = sorted((left, right), key=lambda stack: stack.number)
    start = second.lines[0][0]
    return (
        any(abs(line[0].y - start.y) < slack for line in first.lines)
        or abs(left.area.y - right.area.y) < slack
        or abs(left.area.bottom - right.area.bottom) < slack
    )


def are_in_step(left: Stack, right: Stack) -> bool:
    """Whether they are lined up too exactly for chance, and are not both running text."""
    slack = 0.12 * max(left.lines[0][0].height, right.lines[0][0].height)
    shorter, longer = sorted((left.lines, right.lines), key=len)
    shared = sum(any(abs(a[0].y - b[0].y) < slack for b in longer) for a in shorter)
    is_label = len(shorter) < 3 and abs(left.area.top - right.area.top) < 4 * slack
    is_centred = abs(left.area.y - right.area.y) < slack
    is_lined_up = shared > 0.7 * len(shorter) or is_centred or is_label
    return is_lined_up and not (left.is_text and right.is_text)


def is_in_column(box: Box, others: list[Box]) -> bool:
    if len(box.text) > 1 and not is_wordy(box.text):  # an amount is seldom lined up with a heading
        return any(other.overlap(box.left - box.height, box.right) > 0 for other in others)
    shifts = ((box.left - other.left, box.right - other.right, box.x - other.x) for other in others)
    return min(map(abs, chain(*shifts))) < 1
