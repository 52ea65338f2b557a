"""Program code and other typewritten text, whose lines and indents are kept."""

from itertools import pairwise

from gaia_agent.layout.geometry import Box, Line

_SLACK = 0.02  # of a letter's width
_FEWEST_LETTERS = 6  # that differ; a few may be equally wide in any font
_WIDE = "\u2e80"  # the scripts from here on are equally wide in any font
_MOST_SPACES = 4  # inside a line, where more would only line things up


def code_lines(lines: list[Line]) -> list[str]:
    """For each line, its text if it is in a typewriter font, and else nothing."""
    pitches = [_pitch(line) for line in lines]
    for index, line in enumerate(lines):
        # A call with a Chinese argument has no word to measure.
        if index and not _words(line) and line[0].text[0].isascii():
            pitches[index] = pitches[index - 1]
    typed: list[int] = []
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or not _is_equal(pitches[start], pitches[end]):
            if pitches[start] and _has_many_letters(lines[start:end]):
                typed += range(start, end)
            start = end
    texts = [""] * len(lines)
    for index in typed:
        left = min(lines[n][0].left for n in typed if _is_equal(pitches[n], pitches[index]))
        texts[index] = _typed(lines[index], left, pitches[index])
    return texts


def _is_equal(pitch: float, other: float) -> bool:
    return abs(other - pitch) < _SLACK * pitch


def _words(line: Line) -> list[Box]:
    words = [word for phrase in line for word in phrase.words if max(word.text) < _WIDE]
    is_numbered = len(words) > 1 and words[0].text.isdecimal()  # perhaps in another font
    return words[1:] if is_numbered else words


def _pitch(line: Line) -> float:
    """The width of each of its letters; 0 if they differ."""
    if not (words := _words(line)):
        return 0
    pitch = words[0].width / len(words[0].text)
    is_even = all(_is_equal(pitch, word.width / len(word.text)) for word in words)
    return pitch if is_even else 0


def _has_many_letters(lines: list[Line]) -> bool:
    words = {word.text for line in lines for word in _words(line) if not word.text.isdecimal()}
    return len(words) > 2 and len(set(filter(str.isalpha, "".join(words)))) >= _FEWEST_LETTERS


def _typed(line: Line, left: float, pitch: float) -> str:
    text = " " * round((line[0].left - left) / pitch) + line[0].text
    for before, phrase in pairwise(line):
        spaces = max(round((phrase.left - before.right) / pitch), 1)
        is_indent = before is line[0] and before.text.isdecimal()
        text += " " * (spaces if is_indent else min(spaces, _MOST_SPACES)) + phrase.text
    return text
