"""What lies on text: watermarks, and lines drawn on words."""

import itertools
import re
from bisect import bisect
from collections.abc import Sequence
from statistics import median

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.content import Content

_BODY_HEIGHT = 10  # points; a map's many tiny labels must not make ordinary text large
_LARGE = 1.8  # times the usual height of a line


def take_watermark(words: list[Box], content: Content) -> tuple[str, list[Box]]:
    """The watermark's text, and the other words."""
    if not (heights := [word.height for word in words if word.upright]):
        return "", words
    usual = max(median(heights), _BODY_HEIGHT)
    styles = {w: content.style(w) for w in words if not w.upright or w.height > _LARGE * usual}
    marking = set()
    for word, style in styles.items():
        large = style.size > _LARGE * usual
        if style.slanted and (large or style.pale):
            marking.add(style)
        elif large and (style.pale or len(word.text) > 2):
            inset = word.height / 5
            ink = Box(word.left, word.top + inset, word.right, word.bottom - inset)
            covered = sum(ink.holds(other) for other in words if other not in styles)
            is_huge = style.pale and style.size > 2 * _LARGE * usual
            if covered > (not style.pale) or (is_huge and not _has_ground(word, content)):
                marking.add(style)
    mark = [word for word, style in styles.items() if style in marking]
    if not mark:
        return "", words
    # pdfium may give slanted text letter by letter.
    runs = itertools.groupby((word.text for word in mark), key=lambda text: len(text) == 1)
    texts = [text for single, run in runs for text in (["".join(run)] if single else run)]
    once = re.sub(r"^(.{1,100}? )\1+$", r"\1", " ".join(texts) + " ").strip()  # it may be tiled
    return once, [w for w in words if styles.get(w) not in marking]


def _has_ground(word: Box, content: Content) -> bool:
    """Whether it stands on a picture or a dark shape, where a pale heading is easy to read."""
    graphics = content.graphics
    grounds = [box for box, _ in graphics.pictures] + [s.box for s in graphics.shapes if s.dark]
    return any(ground.holds(word) for ground in grounds)


def take_lines_on_text(rules: Sequence[Box], words: list[Box]) -> list[Box]:
    """Marks struck-through words with `~~`. Returns the rules that are not lines on text."""
    by_level = sorted((word for word in words if word.upright), key=lambda word: word.y)
    levels = [word.y for word in by_level]
    others, struck = [], []
    for rule in rules:
        near = (
            by_level[bisect(levels, rule.y - 12) : bisect(levels, rule.y + 6)]
            if rule.height < 2
            else []
        )
        over = (word for word in near if rule.left < word.x < rule.right)
        # A rule along the top of a word belongs to the line above.
        on = [word for word in over if word.y - word.height / 4 < rule.y < word.bottom + 1]
        if not on or not _fits(rule, on := sorted(on, key=lambda word: word.left)):
            others.append(rule)
        elif all(-0.15 < (rule.y - word.y) / max(word.height, 1) < 0.17 for word in on):
            struck.append(on)
    for on in struck:
        if not on[0].text.startswith("~~"):
            on[0].text = f"~~{on[0].text}"
            on[-1].text += "~~"
    return others


def _fits(rule: Box, words: list[Box]) -> bool:
    """Whether it runs under one phrase from its start to its end, or to the space after it."""
    height = words[0].height
    if abs(rule.left - words[0].left) > 0.8 or not -0.8 < rule.right - words[-1].right < height / 3:
        return False
    if any(b.left - a.right > height for a, b in itertools.pairwise(words)):
        return False
    return sum(word.width for word in words) > 0.7 * rule.width
