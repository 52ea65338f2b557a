"""Boxes on an upright page, and the phrases and lines that they form. `y` grows downwards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from gaia_agent.layout.text import RIGHT_TO_LEFT, join_words

Span = tuple[float, float]  # left and right


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float
    text: str = ""
    order: int = 0  # in which the file draws it; -1 if that is unknown
    upright: bool = True
    words: Sequence["Box"] = ()  # of a phrase
    pitch: float = 0  # the width of each letter, if it is a word in a typewriter font

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def edges(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    def holds(self, other: "Box") -> bool:
        # It is called very often, so it spares the calls of `x` and `y`.
        return (
            self.top <= (other.top + other.bottom) / 2 <= self.bottom
            and self.left <= (other.left + other.right) / 2 <= self.right
        )

    def overlap(self, left: float, right: float) -> float:
        """The width that it shares with that span; negative for the gap between them."""
        return min(self.right, right) - max(self.left, left)

    def padded(self, across: float, down: float) -> "Box":
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def level_with(self, other: "Box") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.45 * min(self.bottom - self.top, other.bottom - other.top)


Line = list[Box]  # from left to right


def around(boxes: Sequence[Box], text: str = "") -> Box:
    return Box(
        min(box.left for box in boxes),
        min(box.top for box in boxes),
        max(box.right for box in boxes),
        max(box.bottom for box in boxes),
        text,
        boxes[0].order,
    )


def phrase_of(words: Sequence[Box]) -> Box:
    phrase = around(words, join_words(word.text for word in words))
    phrase.words = words
    return phrase


def cut(phrase: Box, starts: set[Box]) -> list[Box]:
    """The phrase in pieces, of which each but the first begins with one of these words."""
    if starts.isdisjoint(phrase.words):
        return [phrase]
    edges = {0, len(phrase.words), *(n for n, word in enumerate(phrase.words) if word in starts)}
    return [phrase_of(phrase.words[start:end]) for start, end in pairwise(sorted(edges))]


def gap_between(above: Line, line: Line) -> float:
    """In heights of a line."""
    return (line[0].top - above[0].bottom) / max(line[0].height, 1)


def phrases(words: Iterable[Box]) -> list[Box]:
    """Joins words that are drawn one after the other with no more than a space between."""
    found: list[Box] = []
    members: list[Box] = []
    end = 0
    for word in words:
        last = found[-1] if found else None
        if last and last.upright == word.upright and _follows(last, word):
            # pdfium breaks the line around a raised or lowered letter.
            touches = abs(word.left - last.right) < 0.1 * word.height
            joined = touches and word.order - end > 1
            last.text += word.text if joined else f" {word.text}"
            members.append(word)
            last.left, last.right = min(last.left, word.left), max(last.right, word.right)
        else:
            members = [word]
            found.append(Box(*word.edges, word.text, word.order, word.upright, members))
        end = word.order + len(word.text)
    return found


def _follows(last: Box, word: Box) -> bool:
    if not word.upright:
        before = last.words[-1]
        across = -before.overlap(word.left, word.right)
        down = max(word.top - before.bottom, before.top - word.bottom)
        return max(across, down) < 0.75 * min(word.width, word.height) + 2
    if last.left < word.left and word.right < last.right - last.height:
        return False  # it was filled in afterwards, as a footnote's mark may be
    gap = max(word.left - last.right, last.left - word.right)
    return gap < 0.75 * max(last.height, word.height) and last.level_with(word)


def rows_of(boxes: Iterable[Box]) -> list[Line]:
    """Top to bottom, each from left to right."""
    if len(boxes := list(boxes)) < 2:  # as in most of a table's cells
        return [boxes] if boxes else []
    rows: list[Line] = []
    for box in sorted(boxes, key=lambda box: box.y):
        if rows and _beside(rows[-1][0], box) and _beside(rows[-1][-1], box):
            rows[-1].append(box)
        else:
            rows.append([box])
    return [sorted(row, key=lambda box: box.left) for row in rows]


def lines_of(pieces: Iterable[Box]) -> list[Line]:
    """As `rows_of`, with the phrases that touch joined, in whatever order they were drawn."""
    lines = []
    for row in rows_of(pieces):
        line = row[:1]
        for piece in row[1:]:
            lower, higher = sorted((piece.height, line[-1].height))
            touches = piece.left - line[-1].right < 0.3 * lower and higher < 3 * lower
            if touches and (joined := _interleave(line[-1], piece)):
                line[-1] = joined
            else:
                line.append(piece)
        lines.append(line)
    return lines


def _interleave(phrase: Box, other: Box) -> Box | None:
    """Merges two phrases. None if their words overlap or are not on one line."""
    if RIGHT_TO_LEFT.search(phrase.text + other.text) or not phrase.level_with(other):
        return None
    if other.left >= phrase.right - other.height / 5:
        parts = [phrase, other]
    else:
        parts = sorted([*(phrase.words or [phrase]), *(other.words or [other])], key=lambda w: w.x)
        if any(a.right - b.left > a.height / 3 for a, b in pairwise(parts)):
            return None
    joined = around(parts, parts[0].text)
    joined.words = [word for part in parts for word in part.words or [part]]
    for before, part in pairwise(parts):
        raised = len(part.text) < 4 and part.bottom < before.bottom - before.height / 4
        joined.text += f"^{part.text.lstrip('^')}" if raised else f" {part.text}"
    return joined


def _beside(box: Box, other: Box) -> bool:
    stacked = box.left < other.x < box.right or other.left < box.x < other.right
    return box.level_with(other) and not (stacked and other.y - box.y > other.height / 4)
