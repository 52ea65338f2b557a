"""Reading order: column by column where the page has columns, else top to bottom."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import accumulate, chain, pairwise

from gaia_agent.layout.geometry import Box, around, rows_of
from gaia_agent.layout.order.rows import cuts_rows
from gaia_agent.layout.order.sidebars import sidebar_splits
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.stacks import runs_on, stacks_of
from gaia_agent.layout.text import count_words, is_amount, is_right_to_left, is_wordy


def regions(boxes: list[Box], rules: Rules, margins: Container[Box] = ()) -> Iterator[list[Box]]:
    """Splits the page at its longest gutter between columns, and each part again.

    What stands in the `margins` above and below belongs to no column.
    """
    body = [box for box in boxes if box not in margins]
    splits = [split for x in _gutters(body) for split in _splits(body, x, rules)]
    splits += sidebar_splits(body, rules)
    splits = [split for split in splits if not cuts_rows(*split, body)]
    if not splits:
        yield boxes
        return
    best = max(splits, key=lambda split: (sum(map(len, split)), -_switches(*split)))
    left, right = _with_headings(*_largest_band(*best), body, rules)
    if is_right_to_left("".join(box.text for box in right)):
        left, right = right, left
    top = min(box.y for box in left + right)
    left, right = _with_whole_sentences(left, right, body)
    taken = {*left, *right}
    above = [box for box in boxes if box not in taken and box.y < top]
    below = [box for box in boxes if box not in taken and box.y >= top]
    for region in filter(None, (above, left, right, below)):
        yield from regions(region, rules, margins)


def _largest_band(left: list[Box], right: list[Box]) -> tuple[list[Box], list[Box]]:
    """A gutter may run on by chance between things above the columns, such as a paper's authors.

    The file draws those before either column, and a white band sets them off.
    """
    in_left = set(left)
    drawn = sorted((box for box in left + right if box.order >= 0), key=lambda box: box.order)
    tops = list(accumulate((box.top for box in reversed(drawn)), min))[::-1]
    levels, bottom = [], -float("inf")
    for (box, following), top in zip(pairwise(drawn), tops[1:], strict=True):
        bottom = max(bottom, box.bottom)
        if box not in in_left and following in in_left and top - bottom > box.height:
            levels.append((top + bottom) / 2)
    bands: dict[int, tuple[list[Box], list[Box]]] = defaultdict(lambda: ([], []))
    for box in left + right:
        bands[bisect(levels, box.y)][box not in in_left].append(box)
    largest = max(bands.values(), key=lambda band: min(map(len, band)))
    return largest if min(map(len, largest)) > 1 else (left, right)


def _with_whole_sentences(
    left: list[Box], right: list[Box], boxes: list[Box]
) -> tuple[list[Box], list[Box]]:
    """A paragraph may run on past the gutter's end, as when it flows around a picture."""
    sides = [left.copy(), right.copy()]
    side_of = {box: side for side in sides for box in side}
    for stack in stacks_of(boxes):
        for index, (above, line) in enumerate(pairwise(stack.lines), start=1):
            upper, lower = side_of.get(above[0]), side_of.get(line[0])
            side = lower if upper is None else upper
            if side is None or (upper and lower) or not runs_on(above, line):
                continue
            for box in chain(*(stack.lines[index:] if upper else stack.lines[:index])):
                if box not in side_of:
                    side_of[box] = side
                    side.append(box)
    return sides[0], sides[1]


def _with_headings(
    left: list[Box], right: list[Box], boxes: list[Box], rules: Rules
) -> tuple[list[Box], list[Box]]:
    """A heading may begin in the gutter, and so is whole only if the page is split further left."""
    column, edge = around(right), max(box.right for box in left) + 1
    over = column.top - 3 * right[0].height
    if any(edge < box.left < column.left - 1 and over < box.y < column.top for box in boxes):
        for wider_left, wider_right in _splits(boxes, edge, rules):
            added = {*wider_left, *wider_right} - {*left, *right}
            is_same = set(left) <= set(wider_left) and set(right) <= set(wider_right)
            are_headings = all(box.y < column.top and count_words(box.text) < 5 for box in added)
            if is_same and are_headings and len(added) <= 6:
                return wider_left, wider_right
    return left, right


def is_prose(box: Box) -> bool:
    return box.width > 8 * box.height and (box.text.count(" ") > 2 or not box.text.isascii())


def _gutters(boxes: list[Box]) -> list[float]:
    """Where a column could start: a left edge that lines share, with words to its left."""
    wordy = [box for box in boxes if box.text.count(" ") > 1 or is_prose(box)]
    # A price list's column ends with its amounts, and pictures may stand between two columns.
    ends = Counter(round(a.right) for a in boxes if is_amount(a.text)).most_common(4)
    others = [end + 8.0 for end, count in ends if count > 2]
    others += [box.left - 1 for box in boxes if not box.text][:12]
    others = [x for x in others if sum(b.left > x and is_wordy(b.text) for b in boxes) > 3]
    if not wordy:
        return others
    first_end = min(box.right for box in wordy)
    step = max(min(box.height for box in wordy) / 4, 1)  # OCR's edges are not exact
    edges = Counter(box.left // step for box in boxes if box.left > first_end)
    shared = [edge for edge, count in edges.most_common(8) if count > 1]
    # Centred lines share no left edge, so if there are few, try each one's edge.
    own = [box.left // step for box in wordy if box.left > first_end]
    starts = dict.fromkeys(shared + (own if len(own) < 12 else []))
    return [*(edge * step - step for edge in starts), *others]


def _splits(boxes: list[Box], x: float, rules: Rules) -> Iterator[tuple[list[Box], list[Box]]]:
    """The two sides of `x`, for each stretch in which nothing crosses it."""
    crossings = [box.y for box in boxes if box.left < x < box.right]
    crossings += (rule.y for rule in rules.horizontal if rule.left + 30 < x < rule.right - 30)
    crossings.sort()
    stretches: dict[int, list[Box]] = defaultdict(list)
    for box in boxes:
        if not box.left < x < box.right:
            stretches[bisect(crossings, box.y)].append(box)
    for index, stretch in stretches.items():
        for part in _whole_then_bands(_without_table_end(stretch, x) if index else stretch):
            left, right = [b for b in part if b.x < x], [b for b in part if b.x >= x]
            if len(left) > 1 and len(right) > 1 and _are_columns(left, right):
                yield left, right
                break


def _without_table_end(stretch: list[Box], x: float) -> list[Box]:
    """The last rows of a wide table may happen to leave a gap at the gutter."""
    if sum(map(is_prose, stretch)) < 4:
        return stretch
    rows = rows_of(stretch)
    start = 0
    for index, row in enumerate(rows):
        if any(map(is_prose, row)) and len(row) < 4:
            break
        if len({box.x < x for box in row if is_amount(box.text)}) == 2:
            start = index + 1
    return [box for row in rows[start:] for box in row]


def _whole_then_bands(stretch: list[Box]) -> Iterator[list[Box]]:
    """The stretch, then its parts between white bands: a table may stand above columns."""
    yield stretch
    if len(stretch) < 6:
        return
    bands: list[list[Box]] = []
    bottom = -float("inf")
    for box in sorted(stretch, key=lambda box: box.top):
        if box.top - bottom > 0.8 * box.height:
            bands.append([])
        bands[-1].append(box)
        bottom = max(bottom, box.bottom)
    if len(bands) > 1:
        yield from (band for band in bands if sum(map(is_prose, band)) > max(5, 0.8 * len(band)))


def _switches(left: list[Box], right: list[Box]) -> int:
    """How often the file's own order changes sides."""
    sides = [
        (b.order, side) for side, boxes in enumerate((left, right)) for b in boxes if b.order >= 0
    ]
    return sum(a[1] != b[1] for a, b in pairwise(sorted(sides)))


def _are_columns(left: list[Box], right: list[Box]) -> bool:
    """Whether these are columns of prose, and not a table's, which are read across."""
    sides = left, right
    if _are_two_lists(left, right) or _have_pictures_between(left, right):
        return True
    if all(box.order < 0 for box in left + right):
        return all(_flows(side) or _has_long_lines(side) for side in sides)
    prose = [[box for box in side if is_prose(box)] for side in sides]
    if _switches(left, right) <= max(1, min(len(left), len(right)) // 4):
        levels = {round(box.bottom) for box in left}
        in_step = sum(round(box.bottom) in levels for box in right) > 0.8 * len(right)
        if min(map(len, prose)) > 1 or (not in_step and max(map(len, prose)) > 2):
            return True
        return all(map(_flows, sides))
    # The file draws row by row, so it is columns only if sentences continue down each side.
    return all(
        len(lines) > max(2, 0.7 * len(side))
        and sum(line.text[0].islower() for line in lines) > 0.55 * len(lines)
        for lines, side in zip(prose, sides, strict=True)
    )


def _are_two_lists(left: list[Box], right: list[Box]) -> bool:
    """Whether each has names with amounts, as on a menu, and their lines are out of step."""
    if not any(is_wordy(box.text) for box in right) or not any(is_amount(b.text) for b in left):
        return False
    sides = rows_of(left), rows_of(right)
    for rows in sides:
        priced = sum(is_wordy(row[0].text) and is_amount(row[-1].text) for row in rows)
        if priced < max(3, len(rows) / 3):
            return False
    levels = sorted(row[0].bottom for row in sides[0])
    in_step = sum(
        bisect(levels, row[0].bottom - 1) < bisect(levels, row[0].bottom + 1) for row in sides[1]
    )
    return in_step < 0.6 * len(sides[1])


def _have_pictures_between(left: list[Box], right: list[Box]) -> bool:
    """A table may have a column of pictures too, but is drawn row by row."""
    pictures = [box for box in right if not box.text]
    if not pictures:
        return False
    texts = [[box for box in side if is_wordy(box.text)] for side in (left, right)]
    fewer, more = sorted(map(len, texts))
    if fewer < max(3, more / 2):
        return False
    start = min(box.left for box in texts[1])
    between = sum(box.height for box in pictures if box.x < start)
    return between > 0.4 * around(texts[0]).height and _switches(left, right) < 0.7 * fewer


def _flows(side: list[Box]) -> bool:
    """Whether its lines begin in the middle of a sentence, as a table's cells do not."""
    if sum(is_amount(box.text) for box in side) * 4 > len(side):
        return False
    rows = rows_of(side)
    wordy = [row for row in rows if min(count_words(box.text) for box in row) >= 3]
    running = [row for row in wordy if row[0].text[:1].islower()]
    return len(wordy) >= max(2, len(rows) / 2) and len(running) >= len(wordy) / 3


def _has_long_lines(side: list[Box]) -> bool:
    rows = rows_of(side)
    long = [row for row in rows if min(count_words(box.text) for box in row) >= 5]
    return len(long) >= max(2, 0.7 * len(rows))
