"""Turns the lines of a header into rows, with each heading over the columns that it spans."""

from dataclasses import dataclass
from itertools import chain, pairwise

from gaia_agent.layout.geometry import Box, Line, Span, cut
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.tables.columns import nearest_column, split_at_columns
from gaia_agent.layout.text import HYPHEN, is_unfinished


@dataclass(eq=False)
class _Heading:
    box: Box
    columns: range


def header_rows(lines: list[Line], columns: list[Span], rules: Rules) -> list[list[str]]:
    """The header's rows. Wrapped names are joined, and a spanning cell's text is repeated."""
    if _ends_in_shared_unit(lines, columns, rules):
        *label, unit = lines[-1]
        rows = header_rows([*lines[:-1], label] if label else lines[:-1], columns, rules)
        return [*rows, [rows[-1][0], *[unit.text] * (len(columns) - 1)]]
    below: list[_Heading] = []  # from the bottom up
    extents = columns.copy()
    for line in reversed(lines):
        pieces = split_at_columns(line, columns)
        if not below:
            pieces = [name for box in pieces for name in _split_names(box, columns)]
        headings = _place(pieces, extents)
        if below:
            _widen(headings, below, extents, rules)
        else:
            _widen_names(headings, list(chain(*lines)), extents, rules)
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


def _ends_in_shared_unit(lines: list[Line], columns: list[Span], rules: Rules) -> bool:
    """Whether a note such as `(in millions)` is centred under the ruled names of all the values."""
    if len(lines) < 2 or len(columns) < 3:
        return False
    *others, unit = lines[-1]
    left, right = columns[1][0], columns[-1][1]
    return (
        unit.text.startswith("(")
        and unit.text.endswith(")")
        and all(nearest_column(box, columns) == 0 for box in others)
        and abs(unit.x - (left + right) / 2) < (right - left) / 4
        and bool(rules.between(lines[-2][0].y, unit.y))
    )


def _split_names(phrase: Box, columns: list[Span]) -> list[Box]:
    """The names of narrow columns may be a mere space apart. Each is then aligned with its own."""
    covered = [span for span in columns if phrase.overlap(*span) > 0]
    if not 1 < len(covered) <= len(phrase.words):
        return [phrase]
    starts: set[Box] = set()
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
        if marked := _marked_columns(heading, line, under, columns, rules):
            heading.columns = marked
        elif (
            under and len(under.columns) > 1 and abs(under.box.x - heading.box.x) < under.box.height
        ):
            heading.columns = under.columns  # its first line
        elif under and len(line) == 1 and set(heading.columns) < set(under.columns):
            heading.columns = range(1, len(columns))  # narrower than what it heads, so a title
        elif len(heading.columns) == 1 and is_unfinished(heading.box.text.rstrip(",")):
            continue
        elif groups and _heads(heading, groups[index], columns):
            heading.columns = groups[index]
        elif under and _tops_tall_name(heading, under, below, len(columns)):
            continue
        elif under and (ruled := _columns_of_rule(heading, under, columns, rules)):
            free = range(max(start, ruled[0]), min(stop, ruled[-1] + 1))
            heading.columns = _centred_range(heading, free, columns)
        elif under and not _is_part_of(heading, under, len(headings), columns):
            heading.columns = _centred_range(heading, range(start, stop), columns)


def _widen_names(line: list[_Heading], header: Line, columns: list[Span], rules: Rules) -> None:
    """A name's rule may also run over a column with no name, as over a change and its share."""
    for name in line:
        marked = _marked_columns(name, line, None, columns, rules)
        taken = {n for other in line if other is not name for n in other.columns}
        beside = (box for box in header if box.overlap(name.box.left, name.box.right) < 0)
        taken |= {nearest_column(box, columns) for box in beside} - set(name.columns)
        if name.columns.start and set(marked) > set(name.columns) and taken.isdisjoint(marked):
            name.columns = marked


def _marked_columns(
    heading: _Heading,
    line: list[_Heading],
    under: _Heading | None,
    columns: list[Span],
    rules: Rules,
) -> range:
    """The columns of values that rules give to this heading; empty if there are none."""
    left, right = _marked_span(heading, line, under, (columns[0][0], columns[-1][1]), rules)
    inside = [n for n, span in enumerate(columns) if left < sum(span) / 2 < right]
    if set(inside).isdisjoint(heading.columns):
        return range(0)
    return range(max(inside[0], 1), inside[-1] + 1)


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


def _tops_tall_name(heading: _Heading, under: _Heading, below: list[_Heading], count: int) -> bool:
    """Whether it is the first line of a name that has more lines than most of the `count` do."""
    box, name = heading.box, under.box
    is_stacked = abs(box.x - name.x) < box.height / 2 and name.top - box.bottom < box.height / 4
    beside = sum(len(other.columns) for other in below if other.box.level_with(name))
    return len(heading.columns) == 1 and is_stacked and beside * 2 < count - 1


def _columns_of_rule(
    heading: _Heading, under: _Heading, columns: list[Span], rules: Rules
) -> list[int]:
    """Those along a rule that parts the heading from the name below it."""
    between = rules.between(heading.box.y, under.box.y)
    own = [rule for rule in between if rule.left < heading.box.x < rule.right]
    return [n for rule in own[:1] for n, span in enumerate(columns) if rule.overlap(*span) > 0]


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
            if texts[-1].endswith("-") and texts[-1][-2:-1].isalpha():
                texts[-1] = texts[-1][:-1] + HYPHEN
            texts[-1] += f" {heading.box.text}"
        else:
            texts.append(heading.box.text)
    return texts
