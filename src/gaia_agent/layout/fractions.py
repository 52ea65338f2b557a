"""Writes a stacked fraction on its line, as `1/6` or `(a + b)/2`."""

import re
from bisect import bisect
from collections.abc import Sequence

from gaia_agent.layout.geometry import Box, around
from gaia_agent.layout.text import join_words

_ONE_TERM = re.compile(r"[\w.^!]+")
_OPERATORS = set("=≈<>≤≥+×·")
_REACH = 16  # points above and below a bar


def join_fractions(words: list[Box], rules: Sequence[Box]) -> tuple[list[Box], list[Box]]:
    """The words with each fraction as one, and the rules that are no fraction's bar."""
    signs = sorted(word.y for word in words if word.text in _OPERATORS)
    if not signs:
        return words, list(rules)
    by_level = sorted(words, key=lambda word: word.y)
    levels = [word.y for word in by_level]
    replaced: dict[Box, Box | None] = {}
    others = []
    for rule in rules:
        # A bar is level with its formula's signs, while a table's rule runs between two lines.
        if rule.height > 2 or bisect(signs, rule.y - 3) == bisect(signs, rule.y + 3):
            others.append(rule)
            continue
        near = by_level[bisect(levels, rule.y - _REACH) : bisect(levels, rule.y + _REACH)]
        if found := _fraction(rule, [word for word in near if word not in replaced]):
            fraction, parts = found
            replaced |= dict.fromkeys(parts)
            replaced[parts[0]] = fraction
        else:
            others.append(rule)
    return [own for word in words if (own := replaced.get(word, word))], others


def _fraction(bar: Box, near: list[Box]) -> tuple[Box, list[Box]] | None:
    """One word for the fraction, and the words that it stands for."""
    inside = [word for word in near if bar.left < word.x < bar.right]
    above = [w for w in inside if w.y < bar.y and bar.y - w.bottom < w.height / 2]
    below = [w for w in inside if w.y > bar.y and w.top - bar.y < w.height / 2]
    beside = [w for w in near if w not in inside and abs(w.y - bar.y) < w.height / 4]
    if not (above and below and beside):
        return None
    neighbour = max(beside, key=lambda word: word.overlap(bar.left, bar.right))
    if neighbour.overlap(bar.left, bar.right) < -neighbour.height:
        return None
    halves = around(above), around(below)
    slack = neighbour.height / 3
    is_centred = all(abs(half.x - bar.x) < slack for half in halves)
    if not is_centred or abs(max(half.width for half in halves) - bar.width) > slack:
        return None
    text = f"{_term(above)}/{_term(below)}"
    first = min(above + below, key=lambda word: word.order)
    fraction = Box(bar.left, neighbour.top, bar.right, neighbour.bottom, text, first.order)
    return fraction, [first, *above, *below]


def _term(words: list[Box]) -> str:
    text = join_words(word.text for word in sorted(words, key=lambda word: word.left))
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
