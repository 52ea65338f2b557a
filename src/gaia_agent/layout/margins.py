"""What stands in a page's margins, and would else fall into its text."""

from collections import defaultdict
from itertools import pairwise

from gaia_agent.layout.geometry import Box, phrases, rows_of
from gaia_agent.layout.order.columns import is_prose
from gaia_agent.layout.text import count_words

_FEWEST_LINE_NUMBERS = 4
_MARGIN = 0.12  # of the page's height


def line_numbers(words: list[Box]) -> list[list[Box]]:
    """Each run of numbers that counts the lines of the prose beside it."""
    numbers = [word for word in words if word.text.isdecimal() and len(word.text) < 5]
    stacks: list[list[Box]] = []
    for number in sorted(numbers, key=lambda box: box.left):
        if stacks and number.left < stacks[-1][0].right:
            stacks[-1].append(number)
        else:
            stacks.append([number])
    runs = [run for stack in stacks[:2] + stacks[2:][-2:] if (run := _longest_count(stack))]
    return [run for run in runs if _is_beside_prose(run, words)]


def _longest_count(stack: list[Box]) -> list[Box]:
    """The longest run that counts up by ones, or by fives."""
    runs: dict[int, list[list[Box]]] = defaultdict(list)
    for a, b in pairwise(sorted(stack, key=lambda box: box.y)):
        step = int(b.text) - int(a.text)
        if runs[step] and runs[step][-1][-1] is a:
            runs[step][-1].append(b)
        else:
            runs[step].append([a, b])
    longest = max(runs[1] + runs[5], key=len, default=[])
    return longest if len(longest) >= _FEWEST_LINE_NUMBERS else []


def _is_beside_prose(run: list[Box], words: list[Box]) -> bool:
    """A table's or a list's numbers stand beside cells, or beside the start of a sentence."""
    own = set(run)
    level = [w for w in words if run[0].top < w.y < run[-1].bottom and w not in own]
    left, right = min(box.left for box in run), max(box.right for box in run)
    before, after = [w for w in level if w.x < right], [w for w in level if w.x > left]
    if not level or min(len(before), len(after)) > len(run) / 4 + 1:
        return False
    lines = rows_of(phrases(level))
    nearest = [line[0] if len(after) > len(before) else line[-1] for line in lines]
    beside = [box for box in nearest if any(box.level_with(number) for number in run)]
    wordy = [box for box in beside if count_words(box.text) >= 5]
    running = sum(box.text[0].islower() for box in wordy)
    has_cells = sum(len(line) > 2 for line in lines) * 2 > len(lines)
    # Prose fills its lines, and each of them is counted.
    widest = max(box.width for box in nearest)
    is_full = sum(box.width > 0.75 * widest for box in beside) * 2 > len(beside)
    is_counted = int(run[-1].text) - int(run[0].text) + 1 > 0.8 * len(lines)
    is_text = len(wordy) * 2 > len(beside) and running * 3 > len(wordy)
    return is_text and is_full and is_counted and not has_cells


def page_number(pieces: list[Box]) -> list[Box]:
    """A number alone at the foot, which would else fall between two columns."""
    if len(pieces) < 2:
        return []
    above, last = sorted(pieces, key=lambda piece: piece.y)[-2:]
    return [last] if last.text.isdigit() and last.top > above.bottom + last.height else []


def running_lines(pieces: list[Box], page: Box) -> set[Box]:
    """The page's head and foot: what stands near its edge, with a white band before the rest."""
    downwards = [(box.top - page.top, box.bottom - page.top, box) for box in pieces]
    upwards = [(page.bottom - box.bottom, page.bottom - box.top, box) for box in pieces]
    found: set[Box] = set()
    for spans in (downwards, upwards):
        outer: list[Box] = []
        reach = 0.0
        for start, end, box in sorted(spans, key=lambda span: span[0]):
            if outer and start - reach > min(box.height, outer[-1].height):
                is_text = any(map(is_prose, outer)) or any(_goes_on(box, own) for own in outer)
                found.update([] if is_text and len(rows_of(outer)) > 1 else outer)
                break
            if end > _MARGIN * page.height:
                break
            outer.append(box)
            reach = max(reach, end)
    return found


def _goes_on(inner: Box, outer: Box) -> bool:
    """Whether one is drawn straight after the other and under it, as the lines of a column are."""
    first, second = sorted((inner, outer), key=lambda box: box.y)
    is_next = 0 < second.order - first.order < 2 * len(first.text) + 5  # letters may be spaced
    return is_next and abs(first.left - second.left) < 1
