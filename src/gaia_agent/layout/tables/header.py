"""Finds the header of a table that has few rules: its lines, and the columns under each heading."""

from dataclasses import dataclass
from itertools import pairwise

from gaia_agent.layout.geometry import Box, Line, Span, cut, gap_between
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.tables.columns import nearest_column, split_at_columns
from gaia_agent.layout.tables.rows import CLOSER, interlocks, row_spacing
from gaia_agent.layout.text import (
    could_be_names,
    holds_data,
    is_amount,
    is_placeholder,
    is_unfinished,
)

_MOST_LINES = 8


def count_header_lines(lines: list[Line], rules: Rules, table: Span) -> int:
    """0 if the table begins with data."""
    labels_end = min(line[0].right for line in lines if len(line) > 1)
    labels_end = max(labels_end, table[0] + 3 * lines[0][0].height)

    def cells(line: Line) -> list[str]:
        """Without the row's label."""
        return [box.text for box in line if box.left >= labels_end]

    first = next(n for n, line in enumerate(lines) if len(line) > 1)
    data = next((n for n, line in enumerate(lines) if holds_data(cells(line))), len(lines))
    if first + 1 < len(lines) and all(
        is_amount(line[0].text) and line[0].left < labels_end for line in lines[first : first + 2]
    ):
        data = min(data, first)
    ruled = [
        n
        for n in range(first + 1, min(len(lines), _MOST_LINES + 2))
        if rules.divide(lines[n - 1], lines[n], table)
    ]
    if ruled and ruled[0] <= min(data, _MOST_LINES) and _is_header(lines[: ruled[0]], labels_end):
        # A rule may also part the headings from the names below them.
        is_stacked = len(ruled) > 1 and ruled[1] == data and lines[ruled[0]][0].left >= labels_end
        depth = ruled[1] if is_stacked else ruled[0]
        while (
            depth - 1 > first
            and not cells(lines[depth - 1])
            and gap_between(*lines[depth - 2 : depth]) > 0.3
        ):
            depth -= 1  # the label of the first rows
        return depth
    if data <= first or (ruled[:1] == [data + 1] and not cells(lines[data - 1])):
        # Amounts, such as ages, name the columns if they have no label, or a rule of their own.
        has_label = lines[data][0].left < labels_end
        own_rule = ruled[:1] == [data + 1] and data + 2 not in ruled and len(lines) > data + 3
        others_labelled = all(line[0].left < labels_end for line in lines[data + 1 : data + 3])
        if own_rule or (not has_label and others_labelled and len(lines[data]) > 1):
            return data + 1
        if data <= first:
            return data if cells(lines[data - 1]) else 0
    amounts = [is_amount(text) for text in cells(lines[data])] if data < len(lines) else []
    is_numeric = data <= _MOST_LINES and sum(amounts) * 3 > len(amounts) * 2
    if is_numeric and len(amounts) > 1:
        coded = (
            n
            for n in range(first + 1, data)
            if is_amount(lines[n][0].text) and lines[n][0].left < labels_end
        )
        named = [n for n in range(next(coded, data)) if cells(lines[n])]
        if named and not any(all(map(is_placeholder, cells(lines[n]))) for n in named[1:]):
            return named[-1] + 1
    if (
        not is_numeric
        and data > first + 1
        and first == 0
        and lines[0][0].left < labels_end
        and not could_be_names([box.text for box in lines[0]])
    ):
        return 0
    depth, spacing = first + 1, row_spacing(lines)
    while depth < min(data, len(lines) - 1, _MOST_LINES):
        above, line = lines[depth - 1 : depth + 1]
        near = gap_between(above, line) < spacing - CLOSER or interlocks(above, line)
        has_label = line[0].left < labels_end and line[0].text[0] != "("
        all_unlabelled = all(other[0].left >= labels_end for other in lines[:depth])
        if not (near or not has_label or (all_unlabelled and is_numeric and len(line) > 1)):
            break
        depth += 1
    return depth


def _is_header(lines: list[Line], labels_end: float) -> bool:
    """Whether the lines above a first rule are a header, and not a table of words."""
    whole = [line for line in lines if line[0].left < labels_end and len(line) > 1]
    return sum(not line[0].text.lstrip("(")[:1].islower() for line in whole) < 3


@dataclass(eq=False)
class _Heading:
    box: Box
    columns: range


def header_rows(lines: list[Line], columns: list[Span], rules: Rules) -> list[list[str]]:
    """A name's lines are joined. A heading is repeated over its columns, and a name downwards."""
    below: list[_Heading] = []  # from the bottom up
    extents = columns.copy()
    for line in reversed(lines):
        pieces = split_at_columns(line, columns)
        if not below:
            pieces = [name for box in pieces for name in _split_names(box, columns)]
        headings = _place(pieces, extents)
        if below:
            _widen(headings, below, extents, rules)
        for heading in headings:
            if len(heading.columns) == 1 and not any(
                heading.columns[0] in h.columns for h in below
            ):
                _extend_column(extents, heading)
        below += reversed(headings)
    stacks = [
        _stack([heading for heading in reversed(below) if n in heading.columns])
        for n in range(len(columns))
    ]
    depth = max(map(len, stacks))
    return [
        [stack[min(n, len(stack) - 1)] if stack else "" for stack in stacks] for n in range(depth)
    ]


def _split_names(phrase: Box, columns: list[Span]) -> list[Box]:
    """The names of narrow columns may be a mere space apart. Each is then aligned with its own."""
    covered = [span for span in columns if phrase.overlap(*span) > 0]
    if not 1 < len(covered) <= len(phrase.words):
        return [phrase]
    starts = set()
    for (_, left), (right, _) in pairwise(covered):
        pairs = [(a, b) for a, b in pairwise(phrase.words) if b.left > left and a.right < right]
        middle = (left + right) / 2
        # The widest gap in the gutter, and of equal ones the nearest to its middle.
        pairs.sort(
            key=lambda pair: (round(pair[0].right - pair[1].left), abs(pair[1].left - middle))
        )
        starts.update(word for _, word in pairs[:1])
    names = cut(phrase, starts)
    fit = all(
        min(abs(name.x - (left + right) / 2), abs(name.right - right)) < 0.4 * name.height
        for name, (left, right) in zip(names, covered, strict=False)
    )
    return names if fit and len(names) == len(covered) else [phrase]


def _extend_column(extents: list[Span], name: _Heading) -> None:
    """A heading is centred over the names below it, which may be wider than their cells."""
    n = name.columns[0]
    left, right = min(extents[n][0], name.box.left), max(extents[n][1], name.box.right)
    if (n == 0 or extents[n - 1][1] < left) and (
        n + 1 == len(extents) or right < extents[n + 1][0]
    ):
        extents[n] = left, right


def _place(line: Line, columns: list[Span]) -> list[_Heading]:
    """Each phrase with the columns that it stands over."""
    if len(line) == len(columns) and nearest_column(line[0], columns) == 0:
        return [_Heading(box, range(n, n + 1)) for n, box in enumerate(line)]
    nearest = [nearest_column(box, columns) for box in line]
    headings = []
    for box, own in zip(line, nearest, strict=True):
        covered = [
            n
            for n, (left, right) in enumerate(columns)
            if n == own
            or (n not in nearest and n and box.overlap(left, right) > (right - left) / 5)
        ]
        headings.append(_Heading(box, range(covered[0], covered[-1] + 1)))
    return headings


def _widen(line: list[_Heading], below: list[_Heading], columns: list[Span], rules: Rules) -> None:
    """Gives each heading all the columns that it spans."""
    headings = [heading for heading in line if heading.columns.start]  # not the labels' own
    groups = _repeated_groups(below, len(headings))
    for index, heading in enumerate(headings):
        start = headings[index - 1].columns.stop if index else 1
        stop = headings[index + 1].columns.start if index + 1 < len(headings) else len(columns)
        under = next((h for h in reversed(below) if heading.columns[0] in h.columns), None)
        marked = _marked_span(heading, line, under, (columns[0][0], columns[-1][1]), rules)
        inside = [n for n, span in enumerate(columns) if marked[0] < sum(span) / 2 < marked[1]]
        if set(inside) & set(heading.columns) and inside[-1] > 0:
            heading.columns = range(max(inside[0], 1), inside[-1] + 1)
        elif (
            under and len(under.columns) > 1 and abs(under.box.x - heading.box.x) < under.box.height
        ):
            heading.columns = under.columns  # its first line
        elif len(heading.columns) == 1 and is_unfinished(heading.box.text.rstrip(",")):
            continue
        elif groups and _heads(heading, groups[index], columns):
            heading.columns = groups[index]
        elif under and not _is_part_of(heading, under, len(headings), columns):
            heading.columns = _centred_range(heading, range(start, stop), columns)


def _marked_span(
    heading: _Heading, line: list[_Heading], under: _Heading | None, table: Span, rules: Rules
) -> Span:
    """The extent of a rule under this heading alone, or of the ruled cell that it has to itself."""
    box = heading.box
    lower = min(under.box.y if under else box.bottom + box.height, box.y + 2 * box.height)
    spans = [(rule.left, rule.right) for rule in rules.between(box.y, lower)]
    before, after = rules.walls(table[0], box.x, box.y), rules.walls(box.x, table[1], box.y)
    if before or after:
        spans.append((before[-1] if before else table[0], after[0] if after else table[1]))

    def is_own(span: Span) -> bool:
        left, right = span
        is_alone = [other for other in line if left < other.box.x < right] == [heading]
        is_centred = abs(box.x - (left + right) / 2) < (right - left) / 6
        at_edge = min(box.left - left, right - box.right) < box.height
        return is_alone and right - left > box.width + 2 and (is_centred or at_edge)

    return min(filter(is_own, spans), key=lambda span: span[1] - span[0], default=(0, 0))


def _repeated_groups(below: list[_Heading], count: int) -> list[range]:
    """The columns in so many groups, if the same names come again in each."""
    names = {n: h.box.text for h in reversed(below) for n in h.columns if n}
    places = sorted(names)
    if count < 2 or len(places) < 2 * count:
        return []
    for skipped in range(3):  # a total may stand before the groups
        size = (len(places) - skipped) // count
        groups = [places[skipped + n * size :][:size] for n in range(count)]
        texts = {tuple(names[n] for n in group) for group in groups}
        if size > 1 and len(texts) == 1 and len(set(*texts)) > 1:
            return [range(group[0], group[-1] + 1) for group in groups]
    return []


def _heads(heading: _Heading, group: range, columns: list[Span]) -> bool:
    """Whether it stands over the group's middle, or its start."""
    left, right = columns[group[0]][0], columns[group[-1]][1]
    is_centred = abs(heading.box.x - (left + right) / 2) < (right - left) / 6
    return is_centred or heading.columns[0] == group[0]


def _is_part_of(heading: _Heading, under: _Heading, headings: int, columns: list[Span]) -> bool:
    """Whether it is the first line of the name below it."""
    if len(heading.columns) > 1:
        return False
    box, name = heading.box, under.box
    if (
        min(abs(box.x - name.x), abs(box.left - name.left), abs(box.right - name.right))
        > box.height
    ):
        return False
    over_all = abs(box.x - (columns[1][0] + columns[-1][1]) / 2) < 1.5 * box.height
    return headings > 1 or not over_all or name.text[0].islower()


def _centred_range(heading: _Heading, free: range, columns: list[Span]) -> range:
    """The widest run of free columns over whose middle the heading stands, or else the best."""
    own, box = heading.columns, heading.box
    runs = [
        range(start, stop)
        for start in range(min(free.start, own.start), own.start + 1)
        for stop in range(own.stop, max(free.stop, own.stop) + 1)
    ]

    def shift(run: range) -> float:
        return abs((columns[run[0]][0] + columns[run[-1]][1]) / 2 - box.x)

    least = min(map(shift, runs))
    return max((run for run in runs if shift(run) < least + box.height), key=len, default=own)


def _stack(headings: list[_Heading]) -> list[str]:
    """One column's headings from the top, with the lines of each joined."""
    texts: list[str] = []
    for above, heading in zip([None, *headings], headings, strict=False):
        if above and above.columns == heading.columns:
            texts[-1] += f" {heading.box.text}"
        else:
            texts.append(heading.box.text)
    return texts
