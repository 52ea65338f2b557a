"""TeX draws the underscore of `timer_clk` as a short rule, which leaves a gap in the text."""

from bisect import bisect
from operator import attrgetter

from gaia_agent.layout.geometry import Box
from gaia_agent.layout.text import is_wordy
from gaia_agent.readers.pdf.graphics import Graphics

_KERN = 0.15  # of a line's height: the widest gap beside an underscore
_LONGEST_RUN = 2  # more are a dashed line, or a blank to fill in
_LEVEL = attrgetter("y")


def with_underscores(words: list[Box], graphics: Graphics) -> list[Box]:
    if not graphics.dashes:
        return words
    dashes = sorted(graphics.dashes, key=_LEVEL)
    rules = sorted([*graphics.rules, *dashes], key=_LEVEL)
    joined: list[Box] = []
    open_end: list[Box] = []  # the underscores that end the word before
    for word in words:
        low = _between(dashes, word.y + word.height / 6, word.bottom) if word.upright else []
        leading, trailing = (_run_beside(word, side, low, rules) for side in (-1, 1))
        if leading and leading == open_end:
            joined[-1].text += word.text
            joined[-1].right = word.right
        else:
            if leading and is_wordy(word.text):
                word.text, word.left = "_" * len(leading) + word.text, leading[0].left
            joined.append(word)
        open_end = trailing if trailing and is_wordy(joined[-1].text) else []
        if open_end:
            joined[-1].text += "_" * len(open_end)
            joined[-1].right = open_end[-1].right
    return joined


def _between(rules: list[Box], top: float, bottom: float) -> list[Box]:
    return rules[bisect(rules, top, key=_LEVEL) : bisect(rules, bottom, key=_LEVEL)]


def _run_beside(word: Box, side: int, dashes: list[Box], rules: list[Box]) -> list[Box]:
    """The underscores just before (-1) or after (1) a word, from the left."""
    run: list[Box] = []
    for dash in sorted(dashes, key=lambda dash: side * dash.x):
        last = run[-1] if run else word
        gap = dash.left - last.right if side > 0 else last.left - dash.right
        if -0.5 < gap < _KERN * word.height and 0.2 < dash.width / word.height < 0.6:
            run.append(dash)
    if len(run) > _LONGEST_RUN or any(_is_piece(dash, rules) for dash in run):
        return []
    return run[::side]


def _is_piece(dash: Box, rules: list[Box]) -> bool:
    """Whether it touches another rule, as the part of an underline between two words does."""
    level = _between(rules, dash.y - 0.3, dash.y + 0.3)
    return any(r.edges != dash.edges and r.overlap(dash.left, dash.right) > -0.1 for r in level)
