"""Frames around a few words of a sentence, as code and keys have. They divide nothing."""

from bisect import bisect

from gaia_agent.layout.geometry import Box, around

_BORDER = 1  # points by which a frame's rules may lie off its edges
# In heights of a line:
_HIGHEST = 1.8
_PADDING = 0.7  # from the frame to its words
_SPACE = 0.4  # from the frame to the sentence's next word


def drop_inline_frames(
    words: list[Box], rules: list[Box], frames: list[Box]
) -> tuple[list[Box], list[Box]]:
    """The other rules, and the other frames."""
    if not rules or not frames:
        return rules, frames
    by_level = sorted(words, key=lambda word: word.y)
    levels = [word.y for word in by_level]
    inline = []
    for frame in frames:
        line = by_level[bisect(levels, frame.top) : bisect(levels, frame.bottom)]
        beside = _find_neighbours(frame, line)
        if any(not _is_in_next_cell(word, frame, rules) for word in beside):
            inline.append(frame)
    borders = {rule for frame in inline for rule in rules if _lies_on(rule, frame)}
    return [r for r in rules if r not in borders], [f for f in frames if f not in inline]


def _find_neighbours(frame: Box, line: list[Box]) -> list[Box]:
    """The words that run on from a frame which its own words fill."""
    if not line or frame.height > _HIGHEST * max(word.height for word in line):
        return []
    if not (held := list(filter(frame.holds, line))):
        return []
    text = around(held)
    if max(text.left - frame.left, frame.right - text.right) > _PADDING * text.height:
        return []
    near = (w for w in line if frame.overlap(w.left, w.right) > -_SPACE * w.height)
    return [word for word in near if word not in held]


def _is_in_next_cell(word: Box, frame: Box, rules: list[Box]) -> bool:
    """Whether the frame's upper and lower edges run on past the word, as a table's rules do."""
    levels = [rule.y for rule in rules if rule.left <= word.x <= rule.right]
    return all(any(abs(y - edge) <= _BORDER for y in levels) for edge in (frame.top, frame.bottom))


def _lies_on(rule: Box, frame: Box) -> bool:
    return (
        frame.top - _BORDER <= rule.top
        and rule.bottom <= frame.bottom + _BORDER
        and frame.left - _BORDER <= rule.left
        and rule.right <= frame.right + _BORDER
    )
