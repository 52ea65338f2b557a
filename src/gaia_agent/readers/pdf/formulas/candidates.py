"""Finds the words and rules of a page that may belong to a formula."""

import re
from bisect import bisect
from collections.abc import Iterator
from statistics import median

from gaia_agent.layout.geometry import Box, around
from gaia_agent.readers.pdf.formulas.signs import (
    LIMIT_WORDS,
    MATHS,
    MAY_BE_LARGE,
    ONLY_IN_FORMULAS,
)
from gaia_agent.readers.pdf.graphics import Graphics
from gaia_agent.readers.pdf.text.letters import Letters

_FORMULA_SIGN = re.compile(f"[{ONLY_IN_FORMULAS}]")
_WIDEST_BAR = 40  # heights of a line
_MOST_BARS = 400


class Lines:
    """Words by their level."""

    def __init__(self, words: list[Box], *, has_roots: bool) -> None:
        self.words = sorted(words, key=lambda word: word.top + word.bottom)
        self._levels = [word.y for word in self.words]
        self.has_roots = has_roots
        self.height = median([word.height for word in words[::7]] or [0])  # of a usual line

    def at(self, y: float, reach: float) -> list[Box]:
        return self.words[bisect(self._levels, y - reach) : bisect(self._levels, y + reach)]


def find_candidates(
    lines: Lines, bars: list[Box], letters: Letters, graphics: Graphics
) -> Iterator[Box]:
    """The words near a sign of a formula. Measuring every letter would double a page's time."""
    height = lines.height
    for x, y in graphics.baseline_changes():
        for word in lines.at(y - height / 4, height):
            is_level = word.top - height / 4 < y < word.bottom + height / 3
            if is_level and word.left + 0.5 < x < word.right + 0.4 * height:
                yield from lines.at(word.y, word.height)
                break
    for bar in bars:
        yield from lines.at(bar.y, 2.2 * height)
    has_maths = MATHS.search(letters.text)
    for word in lines.words if has_maths else ():
        is_tall = word.text[0] in MAY_BE_LARGE and word.height > 1.45 * height
        if is_tall or word.text in LIMIT_WORDS or _FORMULA_SIGN.search(word.text):
            yield from lines.at(word.y, word.height / 2 + 1.3 * height)


def find_bars(lines: Lines, graphics: Graphics, roots: list[Box]) -> list[Box]:
    """The rules that may be a formula's: words fill them, and they are no edge of a cell or box."""
    rules = {rule.edges: rule for rule in graphics.rules + graphics.dashes}  # a short one is both
    level = [rule for rule in rules.values() if rule.height < min(2, rule.width)]
    starts = {(round(rule.left), round(rule.top)) for rule in level}
    joints = starts & {(round(rule.right), round(rule.top)) for rule in level}
    bars = [
        rule
        for rule in level
        if joints.isdisjoint((round(x), round(rule.top)) for x in (rule.left, rule.right))
        if _is_filled(rule, lines) or any(map(rule.padded(0, 3 * lines.height).holds, roots))
    ]
    walls = [rule for rule in graphics.rules if rule.height > rule.width] if bars else []
    return [bar for bar in bars[:_MOST_BARS] if not _meets_wall(bar, walls)]


def _is_filled(rule: Box, lines: Lines) -> bool:
    left, right, y, height = rule.left, rule.right, rule.y, lines.height
    if right - left > _WIDEST_BAR * height:
        return False
    beside = lines.at(y + height, 2 * height) if lines.has_roots else []
    if any("√" in word.text and word.left < left < word.right + 1 for word in beside):
        return True
    is_centred = False
    for side in (1, -1):
        level = lines.at(y + side * 0.7 * height, 0.7 * height)
        own = [word for word in level if word.left < right and word.right > left]
        if not own:  # every bar has something under it
            return False
        reaches = any(word.left < left + height / 3 for word in own)
        if reaches and sum(word.overlap(left, right) for word in own) > 0.6 * (right - left):
            return side == 1 or is_centred or any(word.bottom < y + height / 10 for word in own)
        below = around(own)
        is_centred = abs(below.x - rule.x) < height / 5 and below.width < rule.width
    return False


def _meets_wall(bar: Box, walls: list[Box]) -> bool:
    left, top, right, bottom = bar.padded(1.5, 1.5).edges
    return any(
        w.left < right and w.right > left and w.top < bottom and w.bottom > top for w in walls
    )
