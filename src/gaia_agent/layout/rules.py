"""The straight lines that are drawn on a page."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from gaia_agent.layout.geometry import Box, Line, Span, cut

NEAR = 3  # points within which two rules meet
_SHORTEST_PIECE = 7  # points; shorter ones are the dashes of a broken line


class Rules:
    """Vertical rules are kept transposed, so that the same code serves both kinds."""

    def __init__(self, drawn: Sequence[Box] = (), shading: Sequence[Box] = ()) -> None:
        self.horizontal = join_rules(
            Box(r.left, r.y, r.right, r.y) for r in drawn if r.width > r.height
        )
        self.vertical = join_rules(
            Box(r.top, r.x, r.bottom, r.x) for r in drawn if r.width <= r.height
        )
        self._pieces = [r for r in drawn if r.height > max(r.width, _SHORTEST_PIECE)]
        self._ys = [rule.top for rule in self.horizontal]
        self._xs = [rule.top for rule in self.vertical]
        edges = (Box(box.left, y, box.right, y) for box in shading for y in (box.top, box.bottom))
        self._dividers = join_rules([*self.horizontal, *edges])
        self._divider_ys = [rule.top for rule in self._dividers]

    def between(self, top: float, bottom: float) -> list[Box]:
        """The horizontal rules between those levels."""
        return self.horizontal[bisect(self._ys, top) : bisect(self._ys, bottom)]

    def divide(self, above: Line, line: Line, table: Span) -> bool:
        """Whether a rule, or the edge of shading, runs across the table between two lines."""
        left, right = table
        slack = (right - left) / 12
        top, bottom = above[0].y, line[0].y
        whole = self._dividers[bisect(self._divider_ys, top) : bisect(self._divider_ys, bottom)]
        if any(rule.left < left + slack and rule.right > right - slack for rule in whole):
            return True
        for _, level in groupby(self.between(top, bottom), key=lambda rule: rule.top):
            own = [rule for rule in level if rule.overlap(left, right) > 0]  # one for each column
            covers = sum(rule.overlap(left, right) for rule in own) > 0.7 * (right - left)
            if covers and own[0].left < left + NEAR and own[-1].right > right - slack:
                return True
        return False

    def walls(self, left: float, right: float, y: float) -> list[float]:
        """The places between `left` and `right` at which a vertical rule crosses the level `y`."""
        rules = self.vertical[bisect(self._xs, left) : bisect(self._xs, right)]
        return [rule.top for rule in rules if rule.left <= y <= rule.right]

    def seams(self, x: float, top: float, bottom: float) -> list[float]:
        """The levels between those at which a new piece of the vertical rule at `x` begins."""
        pieces = (r for r in self._pieces if top < r.top < bottom and abs(r.x - x) <= NEAR)
        return sorted({piece.top for piece in pieces})

    def cut_at_walls(self, phrase: Box) -> list[Box]:
        if not (walls := self.walls(phrase.left, phrase.right, phrase.y)):
            return [phrase]
        if any(w.left + w.height < x < w.right - w.height for w in phrase.words for x in walls):
            return [phrase]  # rules that run through its words are a background
        pairs = pairwise(phrase.words)
        return cut(
            phrase, {b for a, b in pairs if any(a.right - 1 < x < b.left + 1 for x in walls)}
        )


def take_typed_rules(words: list[Box]) -> tuple[list[Box], list[Box]]:
    """The rules that are typed as a line of dashes, and the other words."""
    typed = {word for word in words if len(word.text) > 5 and not word.text.strip("-=")}
    if not typed:
        return [], words
    others = [word for word in words if word not in typed]
    # Beside other words, dashes rather stand for a missing value.
    typed = {dashes for dashes in typed if not any(map(dashes.level_with, others))}
    rules = [Box(dashes.left, dashes.y, dashes.right, dashes.y) for dashes in typed]
    return rules, [word for word in words if word not in typed]


def join_rules(rules: Iterable[Box]) -> list[Box]:
    """Joins level rules that continue one another. From top to bottom."""
    level = -float("inf")
    levels: dict[float, list[Box]] = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: rule.top):
        level = rule.top if rule.top - level > NEAR else level
        levels[level].append(rule)
    joined: list[Box] = []
    for level, pieces in levels.items():
        for piece in sorted(pieces, key=lambda rule: rule.left):
            if joined and joined[-1].top == level and piece.left - joined[-1].right <= NEAR:
                joined[-1].right = max(joined[-1].right, piece.right)
            else:
                joined.append(Box(piece.left, level, piece.right, level))
    return joined
