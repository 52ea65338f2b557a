"""Joins lines into paragraphs."""

import re
from itertools import pairwise
from statistics import median

from gaia_agent.layout.blocks import Block, with_asides
from gaia_agent.layout.code import code_lines
from gaia_agent.layout.geometry import Box, Line, around, lines_of, rows_of
from gaia_agent.layout.order.asides import stacks_aside
from gaia_agent.layout.text import (
    CAPTION,
    HYPHEN,
    LIST_MARKER,
    NOTE,
    count_words,
    is_right_to_left,
    is_unfinished,
    is_wordy,
    join_words,
)

_ITEM = re.compile(
    r"[^\w\s]|\(?([a-z]|[ivx]+)[.)]|\[\w+]|\[icon|\d\d?:\d\d|\d{1,2}[.)]"
)  # a marker, or a time
_WORD = re.compile(r"(?<!\S)[^\W\d_]{3}")
_UNSPACED = re.compile("[\u3001-\u30ff\u4e00-\u9fff\uff01-\uff60]")
_APART = 1.5  # heights of a line; text beyond such a gap is something else


def paragraphs(lines: list[Line]) -> list[Block]:
    """A text that stands beside a paragraph comes before or after it, and not between its lines."""
    aside = stacks_aside(lines)
    if not aside:
        return _join_lines(lines)
    taken = {box for stack in aside for box in stack.boxes}
    blocks = paragraphs(rows_of(box for line in lines for box in line if box not in taken))
    return with_asides(blocks, [(s.area, _join_lines(lines_of(s.boxes))) for s in aside])


def _join_lines(lines: list[Line]) -> list[Block]:
    found: list[Block] = []
    code = code_lines(lines)
    texts = [
        around(line, typed or line_text(line)) for line, typed in zip(lines, code, strict=True)
    ]
    for index, (line, pieces) in enumerate(zip(texts, lines, strict=True)):
        above = texts[index - 1]
        is_code = code[index - 1] or code[index]
        near = texts[max(index - 4, 0) : index + 4]
        wraps = index > 0 and not is_code and _wraps(above, line, near)
        # In double-spaced text a sentence runs on over a wide gap.
        apart = line.top - above.bottom > (1.8 if wraps else 0.7) * line.height
        ends_word = above.text.endswith(HYPHEN) and line.text.lstrip()[:1].islower()
        if not index or (apart and not ends_word):
            found.append(Block(line, line.text, [pieces]))
        else:
            text = line.text.lstrip() if wraps else line.text
            found[-1].text += (_joint(above.text, text) if wraps else "\n") + text
            found[-1].lines.append(pieces)
            found[-1].area = around([found[-1].area, line])
    return found


def join_justified(lines: list[Line]) -> list[Line]:
    """Makes one phrase of each line whose spaces are stretched to the edges of the prose by it."""
    lines = lines.copy()
    forwards = [(n, n - 1) for n in range(1, len(lines))]
    for index, other in [*forwards, *((other, index) for index, other in reversed(forwards))]:
        line, prose = lines[index], lines[other][0]
        if len(line) == 1 or len(lines[other]) > 1 or prose.text.count(" ") < 3:
            continue
        height = prose.height
        is_flush = (
            abs(line[-1].right - prose.right) < height / 4
            and abs(line[0].left - prose.left) < 2 * height
        )
        is_near = abs(line[0].y - prose.y) < 1.6 * height
        is_spaced = all(b.left - a.right < 2.5 * height for a, b in pairwise(line))
        if (
            is_flush
            and is_near
            and is_spaced
            and sum(is_wordy(box.text) for box in line) * 2 > len(line)
        ):
            step = -1 if is_right_to_left(prose.text) else 1
            lines[index] = [around(line, join_words(box.text for box in line[::step]))]
    return lines


def line_text(line: Line) -> str:
    """Things that only stand side by side are parted by ` | `, so that two names are not one."""
    if len(line) == 1:
        return line[0].text
    gaps = [(b.left - a.right) / max(a.height, b.height, 1) for a, b in pairwise(line)]
    if is_right_to_left("".join(box.text for box in line)):
        line, gaps = line[::-1], gaps[::-1]
    text, stretched = line[0].text, is_stretched(line)
    for (before, box), gap in zip(pairwise(line), gaps, strict=True):
        apart = gap > _APART and not stretched and not is_label(before.text)
        text += f" | {box.text}" if apart and not before.text.endswith(":") else f" {box.text}"
    return text


def is_label(text: str) -> bool:
    """Whether it only introduces what follows, as `1.`, `Source:` and `Table 2.` do."""
    if len(text) > 14:
        return bool(LIST_MARKER.fullmatch(text))
    mark = (len(text) < 4 and not any(map(str.isalnum, text))) or (
        len(text) == 1 and text.islower()
    )
    return mark or bool(LIST_MARKER.fullmatch(text) or NOTE.match(text) or CAPTION.match(text))


def is_stretched(line: Line) -> bool:
    """Whether it is a justified line of prose, with equal wide gaps between single words."""
    gaps = [b.left - a.right for a, b in pairwise(line)]
    if len(gaps) < 3 or max(gaps) > 4 * line[0].height:
        return False
    usual = median(gaps)
    equal = sum(abs(gap - usual) < 0.06 * usual for gap in gaps)
    single = sum(" " not in box.text for box in line)
    lower = sum(box.text[0].islower() for box in line)
    return equal > max(2, 0.6 * len(gaps)) and single > 0.7 * len(line) and lower > 1


def _wraps(above: Box, line: Box, near: list[Box]) -> bool:
    """Whether a line only ended because it was full. Verse, lists and formulas keep their lines."""
    words, is_open = count_words(above.text), is_unfinished(above.text)
    first_word = line.text.split()[0]
    if words < (3 if is_open else 5) or " | " in above.text + line.text:
        return False
    if above.text.endswith(":") and line.right < above.x:
        return False
    if _ITEM.fullmatch(first_word) or _is_formula(above.text) or _is_formula(line.text):
        return False
    if abs(line.height - above.height) > line.height / 4:
        return False
    letters = 1 if _UNSPACED.match(first_word) else len(first_word) + 1
    needed = above.right + line.width / len(line.text) * letters + line.height
    longer = sum(other.right > needed for other in near)
    # Any list has a longest line, but only a margin makes several end at about the same place.
    full = sum(abs(other.right - above.right) < 0.12 * above.width for other in near)
    if longer >= full or (full < 2 and words < 9 and not is_open):
        return False
    if above.text[-1] in ";{}" and full < 4:  # as a line of code or a list's item ends
        return False
    if line.text[0].islower():
        return needed > line.right
    # A capital letter may start a heading or an entry, so require more signs of wrapping.
    spacing = min(b.top - a.bottom for a, b in pairwise(near))
    is_even = line.top - above.bottom < max(spacing, 0) + line.height / 3
    if _UNSPACED.match(above.text[-1]):
        is_open = full > 1 and above.text[-1] not in "。：！？）"
    # A justified line is full beyond doubt.
    is_flush = sum(abs(other.right - above.right) < 0.5 for other in near) > 2
    return (is_open or (is_flush and above.text[-1].islower())) and is_even and not longer


def _joint(above: str, line: str) -> str:
    """A line may break where there is no space: in Chinese, in an address, or after a hyphen."""
    if _UNSPACED.match(above[-1]) and _UNSPACED.match(line[0]):
        return ""
    word = above.rpartition(" ")[2]
    if len(word) > 1 and word[-1] in "-‐‑" and not line.startswith(("and ", "or ", "to ")):
        return ""
    return "\n" if "://" in word or word.startswith("www.") else " "


def _is_formula(text: str) -> bool:
    return "=" in text and len(_WORD.findall(text)) < 2
