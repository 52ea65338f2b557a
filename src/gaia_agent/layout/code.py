"""Program code and other typewritten text, whose lines, indents and spaces are kept."""

from itertools import groupby, pairwise
from statistics import median

from gaia_agent.layout.geometry import Box, Line

_FEWEST_WORDS = 3  # fewer may be an address or a name that fills a line of prose
_WIDE = "\u2e80"  # the scripts from here on are equally wide in any font


def code_lines(lines: list[Line]) -> list[str]:
    """For each line, its text if it is in a typewriter font, and else nothing."""
    widths = list(map(_letter_width, lines))
    for index, line in enumerate(lines):
        # A blank numbered line, or a call with a Chinese argument, has no word to go by.
        if index and widths[index - 1] and not _words(line) and line[0].text[0].isascii():
            widths[index] = widths[index - 1]
    sizes: dict[float, list[int]] = {}
    for width, group in groupby(range(len(lines)), widths.__getitem__):
        run = list(group)
        if width and len({word.text for n in run for word in _words(lines[n])}) >= _FEWEST_WORDS:
            sizes.setdefault(width, []).extend(run)
    texts = [""] * len(lines)
    for width, own in sizes.items():
        left, pitch = min(lines[n][0].left for n in own), _pitch([lines[n] for n in own], width)
        for index in own:
            texts[index] = _typed(lines[index], left, pitch)
    return texts


def is_typed(line: Line) -> bool:
    return bool(_letter_width(line))


def _words(line: Line) -> list[Box]:
    """Without a line's number and lone signs, which may be in another font."""
    words = [word for phrase in line for word in phrase.words if max(word.text) < _WIDE]
    if words and words[0].text.isdecimal() and not words[0].pitch:
        del words[0]
    return [word for word in words if word.pitch or any(map(str.isalnum, word.text))]


def _letter_width(line: Line) -> float:
    """0 unless the line is in a typewriter font."""
    if not any(word.pitch for phrase in line for word in phrase.words):
        return 0
    return round(min((word.pitch for word in _words(line)), default=0), 1)


def _pitch(lines: list[Line], width: float) -> float:
    """From one letter to the next. A listing may centre its words on a grid that is wider."""
    steps = [
        (b.x - a.x) / ((len(a.text) + len(b.text)) / 2 + 1)
        for line in lines
        for a, b in pairwise(_words(line))
        if 0.8 * width < b.left - a.right < 1.8 * width
    ]
    return median(steps or [width])


def _typed(line: Line, left: float, pitch: float) -> str:
    words = [word for phrase in line for word in phrase.words or [phrase]]
    text = " " * round((words[0].left - left) / pitch) + words[0].text
    for before, word in pairwise(words):
        gap = (word.left - before.right) / pitch
        # A line's number may be in small type, and then takes more room here than on the page.
        is_number = before is words[0] and before.text.isdecimal() and not before.pitch
        if gap > 1.6 or is_number:
            text = f"{text} ".ljust(round((word.left - left) / pitch) + is_number)
        elif abs(gap) > 0.6 or not _may_touch(before, word):
            text += " "
        text += word.text
    return text


def _may_touch(before: Box, word: Box) -> bool:
    """A listing leaves a little room around its signs, which is no space."""
    has_sign = not (before.text[-1] + word.text[0]).isalnum()
    return has_sign and bool(before.pitch and word.pitch)
